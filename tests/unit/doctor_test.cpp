// The tables of `doctor`: its checklist, and the clients' settings.
#include "features/doctor/checklist.hpp"
#include "features/doctor/examination.hpp"
#include "features/doctor/settings.hpp"
#include "model/clients.hpp"
#include "support.hpp"

namespace cts {
namespace {

std::vector<CaseInfo> cases_of_doctor() {
  return doctor_cases(read_catalogue(BUILD_ROOT "/share/ipc-cts/cases.json"), 2);
}

TEST(Checklist, HasOnlyCasesThatCanShareProcesses) {
  for (const CaseInfo& info : cases_of_doctor()) {
    EXPECT_LE(info.roles.size(), 2U) << info.id;
    EXPECT_FALSE(info.disruptive) << info.id;
    for (const RoleInfo& role : info.roles) EXPECT_EQ(role.isolation, Isolation::none) << info.id;
    const std::string_view foundation = checklist_item(info.id).rests_on;
    EXPECT_TRUE(foundation.empty() || (is_foundation(foundation) && checklist_item(foundation).rests_on.empty()))
        << info.id;
  }
}

// Only optional features need the three, and their cases take processes of their own.
TEST(Checklist, ChecksAllButThreeOfTheClaimsThatClientsNeed) {
  std::set<std::string> unchecked;
  for (const Client& client : read_clients(SOURCE_ROOT "/conformance/clients")) {
    for (const Feature& feature : client.features) unchecked.insert(feature.claims.begin(), feature.claims.end());
  }
  for (const CaseInfo& info : cases_of_doctor()) {
    for (const auto& claim : info.claims) unchecked.erase(claim);
  }
  EXPECT_EQ(unchecked,
            (std::set<std::string>{"open.hidden_owner", "pool.data_is_not_a_handle", "vmm.lives_while_referenced"}));
}

Feature feature_of(const std::string& client_name, const std::string& name) {
  for (const Client& client : read_clients(SOURCE_ROOT "/conformance/clients")) {
    for (const Feature& feature : client.features) {
      if (client.name == client_name && feature.name == name) return feature;
    }
  }
  fail("{} has no feature {}", client_name, name);
}

TEST(Settings, AvoidingLlNeverForcesLl128On) {
  const Feature ll = feature_of("nccl", "LL protocol");
  const Feature ll128 = feature_of("nccl", "LL128 protocol");
  EXPECT_EQ(switch_for(ll, {{"NCCL_PROTO", "^LL"}}).text(), "NCCL_PROTO=Simple");
  EXPECT_EQ(switch_for(ll128, {{"NCCL_PROTO", "^LL"}}).value, "^LL,LL128");
  for (const Feature& feature : {ll, ll128}) {
    for (const char* both : {"Simple", "simple", "^LL,LL128", "^ll128,ll"})
      EXPECT_TRUE(is_made(feature.workaround.value(), {{"NCCL_PROTO", both}})) << both;
    for (const char* neither : {"^LL", "LL,LL128", "^Simple", ""})
      EXPECT_FALSE(is_made(feature.workaround.value(), {{"NCCL_PROTO", neither}})) << neither;
  }
}

TEST(Settings, AnExclusionJoinsThoseThatAreThere) {
  const Feature transport = feature_of("ucx", "cuda_ipc transport");
  EXPECT_EQ(switch_for(transport, {{"UCX_TLS", "^gdr_copy"}}).value, "^gdr_copy,cuda_ipc");
  EXPECT_TRUE(is_made(transport.workaround.value(), {{"UCX_TLS", "^gdr_copy,cuda_ipc"}}));
  EXPECT_FALSE(is_made(transport.workaround.value(), {{"UCX_TLS", "rc,cuda_ipc"}}));
}

TEST(Settings, PytorchHeedsItsFirstVariableAndItsLastItem) {
  const Condition on = feature_of("pytorch", "expandable segments").turned_on_by;
  const std::string yes = "expandable_segments:True";
  EXPECT_EQ(variable_meeting(on, {{"PYTORCH_ALLOC_CONF", yes}}), "PYTORCH_ALLOC_CONF");
  EXPECT_FALSE(variable_meeting(on, {{"PYTORCH_ALLOC_CONF", yes}, {"PYTORCH_CUDA_ALLOC_CONF", "backend:native"}}));
  EXPECT_FALSE(variable_meeting(on, {{"PYTORCH_CUDA_ALLOC_CONF", yes + ",expandable_segments:False"}}));
  EXPECT_FALSE(variable_meeting(on, {}));
}

}  // namespace

}  // namespace cts
