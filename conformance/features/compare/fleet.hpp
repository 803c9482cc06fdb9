// Groups runs that behave alike. Each is kept as one number a trait, so time and memory grow with the runs alone.
#pragma once

#include <unordered_map>

#include "results/judge/results.hpp"

namespace cts {

struct Contrast {
  std::string scope;  // a case, or the platform
  std::string name;   // a check of that case, or a fact about the platform
  std::string usual;
  std::string here;

  [[nodiscard]] std::string trait() const { return scoped_name(scope, name); }
};

// A check, or a fact about the platform.
struct Trait {
  std::string scope;
  std::string name;
  std::uint32_t known_value = 0;  // the value that is a known deviation, if a run had one
};

struct TraitValue {
  std::string text{};
  std::optional<Status> status{};  // of a check, whose text begins with it
};

// What a group has for a trait.
struct TraitCell {
  std::uint32_t value = 0;       // its place in Comparison::values; zero if the trait is absent
  std::uint32_t unmeasured = 0;  // members that have no answer, and were taken to agree
};

struct FleetGroup {
  std::vector<std::string> members{};
  std::string platform{};
  int cases_failing = 0;
  // Each with the members that have it. Runs that behave alike may differ in their readings, and so in their causes.
  std::vector<std::pair<std::string, std::vector<std::string>>> likely_causes{};
  std::vector<Contrast> behaviour{};  // against the first group
  std::vector<TraitCell> cells{};     // by trait
};

// A version or a setting that is not the same everywhere. It may explain a difference, and is none itself.
struct Variation {
  std::string trait;
  std::vector<std::pair<std::string, std::vector<std::string>>> members_by_value;  // the commonest first
};

struct SlowPair {
  std::string member;
  Pair pair;
  std::string link;
  double speed;
  double usual;  // the median over the links of that class between GPUs of that model

  [[nodiscard]] std::string text() const;
};

struct PairReading {
  double speed = 0;
  double usual = 0;  // as in SlowPair; zero where too few links were measured to say
};

struct RunSpeeds {
  std::string member{};
  std::map<Pair, PairReading> pairs{};
};

struct Comparison {
  std::vector<FleetGroup> groups{};  // the largest first
  std::vector<Trait> traits{};
  std::vector<TraitValue> values{};
  std::vector<RunSpeeds> speeds{};  // of the runs that measured any
  std::vector<Variation> variations{};
  std::vector<std::pair<std::string, std::vector<std::string>>> unmeasured{};  // a member, and cases that others ran
  std::vector<SlowPair> slow{};                                                // the furthest below its median first
  std::vector<std::pair<std::string, std::string>> silent{};                   // a member with no results, and why
  std::map<std::string, Severity> severities{};                                // of the groups' likely causes
  std::size_t degraded = 0;
  std::size_t simulated = 0;
  std::size_t faulty = 0;
  std::size_t cases = 0;           // that some run planned, and that a machine or its user was not simply unable to run
  std::size_t shared_cases = 0;    // of those, the ones that every run has a result for
  std::size_t unlearnt_cases = 0;  // that some run planned and has no answer for
  bool has_no_case_in_common = false;
  bool slow_fails = false;

  // Agreement in a few cases says little about the rest.
  [[nodiscard]] bool shares_enough() const { return shared_cases > 0 && shared_cases * 10 >= cases * 9; }
  [[nodiscard]] bool is_whole() const { return silent.empty() && shares_enough() && unlearnt_cases == 0; }
  [[nodiscard]] ExitCode code() const;
  [[nodiscard]] bool is_caution() const { return slow.size() + degraded > 0 && code() == ExitCode::green; }
};

class Fleet {
 public:
  // The catalogue says which cases run on one pair of each class of link.
  explicit Fleet(std::vector<CaseInfo> catalogue = {}) : catalogue_(std::move(catalogue)) {}

  void add(const std::string& name, const std::string& platform, const Results& results);

  [[nodiscard]] Comparison compare() const;

 private:
  using Values = std::vector<std::uint32_t>;  // by trait; zero, or past the end, where the run has no such trait

  using LinkKind = std::pair<std::string, std::string>;  // the GPU model and the link

  struct Member {
    FleetGroup alone;
    Values values{};
    std::unordered_set<std::uint32_t> whole_cases{};  // those in which a trait that is absent is a difference
    std::unordered_set<std::size_t> unprobed{};       // the needs that are newer than its release
    std::vector<std::tuple<Pair, LinkKind, double>> speeds{};
  };

  struct Speed {
    std::size_t member;
    Measurement measured;
  };

  struct CaseTally {
    std::size_t answered = 0;
    std::size_t excused = 0;  // by a lack or a neighbour
    bool is_unlearnt = false;
  };

  // Gives each distinct text a number, from zero.
  struct Interner {
    std::vector<std::string> texts;
    std::unordered_map<std::string, std::uint32_t> numbers;
    std::uint32_t operator()(const std::string& text);
  };

  // Gives the trait's number.
  std::uint32_t note(Member& member, const std::string& scope, const std::string& trait, const std::string& value);
  void note_platform(Member& member, const Results& results);
  void tally_cases(const std::vector<CaseResult>& cases);
  void note_case(Member& member, const CaseResult& result, const Plan& plan);
  [[nodiscard]] bool has_measured(const Member& member, std::size_t trait) const;
  [[nodiscard]] Values consensus() const;
  [[nodiscard]] std::vector<Contrast> contrasts(const Values& usual, const Values& here) const;
  [[nodiscard]] std::map<LinkKind, double> median_speeds() const;
  [[nodiscard]] std::vector<SlowPair> slow_pairs() const;
  [[nodiscard]] std::vector<RunSpeeds> run_speeds() const;
  void add_legend(Comparison& comparison) const;

  std::vector<CaseInfo> catalogue_;
  Interner traits_;
  Interner scopes_;
  Interner values_{{"absent"}, {{"absent", 0}}};
  std::vector<std::uint32_t> scope_of_;     // by trait
  std::vector<std::string> local_name_of_;  // by trait
  std::vector<Member> members_;
  std::map<std::string, std::map<std::string, std::vector<std::string>>> settings_;
  std::map<LinkKind, std::vector<Speed>> speeds_;
  std::unordered_map<std::uint32_t, TraitValue> check_values_;     // by value
  std::unordered_map<std::uint32_t, std::uint32_t> known_values_;  // by trait
  std::map<std::string, CaseTally> tallies_;
  Comparison counts_;
};

}  // namespace cts
