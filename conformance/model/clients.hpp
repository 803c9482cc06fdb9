// The projects that use sharing and peer access: which claims each feature needs, as read in the project's source.
//
// Each is one file in conformance/clients. Its keys are named as the members below are, without "is_". A feature's
// `switch` is its Workaround, and its `fallback` that one's. Its `files` are its sources, at the client's `revision`
// unless a [revisions] table lists them. The files of PyTorch, vLLM, SGLang, LMCache and cuda-python were read one at a
// time, at revisions of different ages, so those clients may have more features than are listed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "model/source_reference.hpp"

namespace cts {

// The environment variables that are set.
using Variables = std::map<std::string, std::string>;

CTS_ENUM(WorkaroundKind, environment, flag, build_option);

// Where a feature is used: within one GPU or through the host, only between peers, or in both ways.
CTS_ENUM(Scope, local, peers, either);

// What a client needs of the machine for one way of working.
struct Reliance {
  std::vector<std::string> claims{};
  Scope scope = Scope::local;
  bool needs_shm = false;  // It keeps files of its own in /dev/shm.
  int shm_mib_a_gpu = 0;
  int shm_mib_a_host_link = 0;  // for each step of a ring through all the GPUs that cannot go from peer to peer
};

// A test of the first of some variables that is set.
struct Condition {
  std::vector<std::string> names{};
  std::vector<std::string> values{};  // One of them is an item of its value. With none, any value will do.
};

// The switch that keeps a client from using a feature.
struct Workaround {
  WorkaroundKind kind = WorkaroundKind::environment;
  std::string name{};
  std::string value{};  // a flag may have none
  SourceReference source{};
  std::optional<Reliance> fallback{};  // what the client uses instead; without it, `doctor` never offers the switch
  std::vector<std::string> also{};     // other values that do as well

  // As it is pasted into a shell.
  [[nodiscard]] std::string text() const;
};

struct Feature {
  std::string name{};
  std::vector<std::string> claims{};
  std::vector<SourceReference> sources{};
  bool is_opt_in = false;  // the client uses it only if asked to
  std::optional<Workaround> workaround{};
  Scope scope = Scope::local;
  bool needs_shm = false;
  std::string part_of{};  // an earlier feature, whose switch avoids this one too
  Condition turned_on_by{};
  Condition turned_off_by{};     // besides its switch
  int since_driver = 0;          // It is on by default from this CUDA version of the driver.
  bool is_tried_first = false;   // Each process tries the first claim, and does without the feature if that fails.
  bool is_for_clusters = false;  // It is used if NVML gives a cluster UUID, whatever the machine lacks.
  bool is_across_nodes = false;  // A job on one node does not use it.

  [[nodiscard]] Reliance reliance() const { return {claims, scope, needs_shm}; }
};

// A value of a variable that keeps the client's first feature to some classes of link.
struct LinkLimit {
  Workaround setting{};
  std::vector<std::string> links{};  // how their labels begin
};

struct Client {
  std::string name{};   // of its file, in lower case
  std::string title{};  // as the project spells it
  std::string repository{};
  std::vector<Feature> features{};
  std::vector<std::string> uses{};       // other clients, through which it works on several GPUs
  bool needs_peers = false;              // It cannot work on several GPUs without peer access.
  std::vector<std::string> built_on{};   // other clients, through which it works on any number of GPUs
  Variables sets{};                      // for those, unless the user has
  std::vector<LinkLimit> link_limits{};  // the narrowest first
  Condition shares_a_gpu_if{};           // Each GPU then has at least two of its ranks.
  // What it needs on several GPUs of such a machine, and `doctor` does not check.
  std::string unchecked_without_peers{};
  std::string unchecked_on_mig{};
  std::string checked_by_running{};  // the version with which `check-clients` passed; empty if it was only read
};

void to_json(Json& out, const Feature& feature);
void to_json(Json& out, const Client& client);

// In the order of their names.
std::vector<Client> read_clients(const fs::path& folder);

}  // namespace cts
