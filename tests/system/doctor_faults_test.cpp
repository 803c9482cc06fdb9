// `doctor` against the whole table of faults.
#include "model/faults.hpp"
#include "system/doctor.hpp"

namespace cts {
namespace {

std::set<std::string> faults_beyond_doctor() {
  std::set<std::string> names;
  for (const auto& line : split(read_text(SOURCE_ROOT "/tests/data/faults-beyond-doctor.txt", mebibyte), '\n')) {
    if (!line.empty() && !line.starts_with('#')) names.insert(line);
  }
  return names;
}

class SlowDoctorFaults : public WithDoctor {
 protected:
  // The smallest that the fault can act on.
  [[nodiscard]] const std::string& machine_for(const FaultInfo& fault) const {
    if (fault.needs == Need::multicast) return switched_;
    return fault.needs == Need::peers || fault.needs == Need::two_gpus ? two_ : one_;
  }

  static Json answer_on(const std::string& machine, const std::string& fault = "") {
    Words words{"--format", "json", "--sim", machine};
    if (!fault.empty()) words.insert(words.end(), {"--fault", fault});
    const Json said = parse_json(doctor(words).text);
    EXPECT_NE(said["verdict"], "unknown") << said["fault"] << said["reason"];
    Json answer{said["verdict"]};
    for (const Json& client : said["clients"]) {
      answer.push_back(client["status"]);
      for (const Json& feature : client["features"]) answer.push_back(feature["status"]);
    }
    return answer;
  }

  // What the cases that are written for the fault find, if it is wrong data or breaks a default feature.
  std::string harm_of(const FaultInfo& fault) {
    Words words{"--sim", machine_for(fault), "--fault", fault.name};
    for (const CaseInfo& info : catalogue_) {
      if (contains(info.catches, fault.name)) words.push_back(info.id);
    }
    run(words);
    for (const auto& journal : entries_of(folder() + "/journals")) {
      if (has(read_text(journal, 64 * mebibyte), "\"wrong_data\":true")) return "wrong data";
    }
    for (const Json stored = results(); const Json& client : stored["affected_clients"]) {
      for (const Json& feature : client["features"]) {
        if (feature["opt_in"] == false && feature["known_deviations_only"] == false) return feature.dump();
      }
    }
    return "";
  }

  std::string one_ = machine(1, "X", small_gpus);
  std::string two_ = machine(2, "NV2", small_gpus);
  std::string switched_ = machine(3, "NV18", small_gpus);
  std::vector<CaseInfo> catalogue_ = read_catalogue(real_root + "/share/ipc-cts/cases.json");
  std::vector<FaultInfo> faults_ = read_faults(real_root + "/share/ipc-cts/faults.json");
};

// The table is tested in parts, which can run side by side.
constexpr std::size_t parts_of_the_table = 4;
class SlowDoctorFaultsInParts : public SlowDoctorFaults, public testing::WithParamInterface<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(, SlowDoctorFaultsInParts, testing::Range<std::size_t>(0, parts_of_the_table));

TEST_P(SlowDoctorFaultsInParts, EachThatDoesHarmChangesTheAnswerOrIsListed) {
  std::map<std::string, Json> healthy;
  const std::set<std::string> listed = faults_beyond_doctor();
  for (std::size_t index = GetParam(); index < faults_.size(); index += parts_of_the_table) {
    const FaultInfo& fault = faults_[index];
    const std::string& machine = machine_for(fault);
    if (!healthy.contains(machine)) healthy[machine] = answer_on(machine);
    if (answer_on(machine, fault.name) != healthy[machine]) {
      EXPECT_FALSE(listed.contains(fault.name)) << "doctor sees " << fault.name;
    } else if (!listed.contains(fault.name)) {
      EXPECT_EQ(harm_of(fault), "") << "doctor misses " << fault.name;
    }
  }
}

TEST_F(SlowDoctorFaults, HarmIsSeenAsWrongDataAndAsABrokenDefaultFeature) {
  EXPECT_EQ(harm_of(find_fault(faults_, "hundredth_open_private")), "wrong data");
  EXPECT_TRUE(has(harm_of(find_fault(faults_, "open_leaks_memory")), "close.counted"));
}

TEST_F(SlowDoctorFaults, TheListHasOnlyFaults) {
  for (const std::string& name : faults_beyond_doctor()) EXPECT_NO_THROW(find_fault(faults_, name)) << name;
}

}  // namespace
}  // namespace cts
