#include "base/text.hpp"
#include "features/commands.hpp"
#include "features/faults/fault_matrix.hpp"
#include "results/report/terminal.hpp"
#include "runner/clean_up.hpp"
#include "runner/planning.hpp"

namespace cts {
namespace {

struct FaultsOptions {
  Plan asked = default_plan();
  std::vector<std::string> globs;
  std::vector<std::string> libraries;
  bool json = false;
  bool list = false;
};

class FaultSurvey {
 public:
  FaultSurvey(const FaultsOptions& options, const Target& target, const std::vector<CaseInfo>& cases,
              const Claims& claims, RunCase run_one)
      : quiet_(options.json),
        run_one_(std::move(run_one)),
        target_(target),
        plan_(make_plan(options.asked, cases, target)),
        folder_(scratch_.path()) {
    folder_.begin(plan_);
    if (!quiet_) {
      print_banner(plan_.platform.simulated, "one at a time");
      say(platform_line(plan_.platform) + "\n", Colour::bold);
    }
    for (const CaseInfo& info : cases) {
      const CaseRun healthy = run(info, nullptr);
      const auto lost = std::ranges::find_if(healthy.outcomes, &Outcome::is_unlearnt);
      if (lost != healthy.outcomes.end()) {
        unlearnt_.push_back(fmt::format("{} has no answer even without a fault: {}", info.id, lost->value));
        continue;
      }
      // With nothing that a fault could turn, the case cannot be tried here. A healthy machine may deny what clients
      // rely on.
      const auto can_turn = [&](const Outcome& one) {
        if (one.status == Status::fail && !claims.find(one.claim).is_documented()) return false;
        return one.status != Status::unsupported && one.status != Status::inconclusive;
      };
      if (std::ranges::any_of(healthy.outcomes, can_turn)) {
        healthy_.emplace(info.id, healthy);
        tried_.push_back(info.id);
      } else {
        untried_.push_back(info.id);
      }
    }
  }

  void try_fault(const FaultInfo& fault, const std::vector<CaseInfo>& cases) {
    const std::size_t before = trials_.size();
    for (const CaseInfo& info : cases) {
      if (!contains(info.catches, fault.name) || !healthy_.contains(info.id)) continue;
      if (fault.needs && !plan_.platform.offers(*fault.needs)) continue;
      if (trials_.size() == before && !quiet_) say(fmt::format("\n{}: {}\n", fault.name, fault.says), Colour::bold);
      trials_.push_back(compare_runs(fault, healthy_.at(info.id), run(info, &fault)));
      if (!quiet_) print(trials_.back());
    }
    (trials_.size() > before ? faults_tried_ : faults_untried_).push_back(fault.name);
  }

  // A claim that is also checked `elsewhere`, by a case that was not asked for, may turn there.
  [[nodiscard]] std::vector<std::string> claims_never_turned(const Claims& claims,
                                                             const std::set<std::string>& elsewhere) const {
    std::set<std::string> checked;
    for (const auto& [id, healthy] : healthy_) checked.merge(integrity_claims_in(healthy, claims));
    const auto turned = claims_turned(trials_);
    std::vector<std::string> gaps;
    for (const auto& claim : checked) {
      if (!turned.contains(claim) && !elsewhere.contains(claim))
        gaps.push_back("no fault turned a check of the claim " + claim);
    }
    return gaps;
  }

  [[nodiscard]] ExitCode conclude(std::vector<std::string> gaps) const {
    for (auto& gap : gaps_in(trials_, tried_)) gaps.push_back(std::move(gap));
    if (quiet_) {
      emit(to_document(as_json(gaps)));
    } else {
      say(fmt::format("\n{} tried against {} in {}, and {} seen to turn. Not applicable here: {}, {}.\n",
                      counted(faults_tried_.size(), "fault"), counted(tried_.size(), "case"),
                      counted(trials_.size(), "trial"), counted(claims_turned(trials_).size(), "claim"),
                      counted(faults_untried_.size(), "fault"), counted(untried_.size(), "case")));
      for (const auto& gap : gaps) say("  " + gap + "\n", Colour::red);
      for (const auto& line : unlearnt_) say("  " + line + "\n", Colour::red);
      print_banner(plan_.platform.simulated, "");
      const bool is_whole = gaps.empty() && unlearnt_.empty();
      if (!tried_.empty() || !is_whole)
        say(is_whole ? "COMPLETE\n" : "INCOMPLETE\n", is_whole ? Colour::green : Colour::red);
    }
    if (!gaps.empty()) return ExitCode::red;
    if (!unlearnt_.empty()) return ExitCode::unjudged;
    return tried_.empty() ? ExitCode::skipped : ExitCode::green;
  }

 private:
  CaseRun run(const CaseInfo& info, const FaultInfo* fault) {
    Plan plan = plan_;
    if (fault != nullptr) plan.fault = fault->name;
    // A hang costs a whole deadline, so that is cut to a generous multiple of the healthy run.
    if (fault != nullptr && fault->symptom == Symptom::hang)
      plan.timeout = std::min(plan.timeout, 3 + 4 * healthy_.at(info.id).seconds);
    run_one_(info, 1, plan, target_, folder_);
    CaseRun result = folder_.read_case(info.id, 1);
    fs::remove(folder_.journal(info.id, 1));
    folder_.set_hung_pairs({});
    return result;
  }

  static void print(const Trial& trial) {
    constexpr std::size_t most_named = 3;
    auto seen = trial.turned;
    if (seen.size() > most_named) {
      seen.resize(most_named);
      seen.push_back(fmt::format("{} more", trial.turned.size() - most_named));
    }
    if (!trial.remark.empty()) seen.push_back(in_plain_words(trial.remark));
    const char* miss = trial.fired ? "UNCAUGHT" : "NEVER FIRED";
    say(fmt::format("  {:<12}", trial.caught ? "caught" : miss), trial.caught ? Colour::green : Colour::red);
    say(fmt::format("{:<38}{}\n", trial.case_id, joined(seen)));
  }

  [[nodiscard]] Json as_json(const std::vector<std::string>& gaps) const {
    Json json{{"format", 1},
              {"simulated", !plan_.platform.simulated.empty()},
              {"platform", plan_.platform},
              {"complete", gaps.empty() && unlearnt_.empty() && !tried_.empty()},
              {"not_learnt", unlearnt_},
              {"gaps", gaps},
              {"cases_not_applicable", untried_},
              {"faults_not_applicable", faults_untried_},
              {"trials", Json::array()}};
    for (const Trial& trial : trials_) {
      json["trials"].push_back({{"fault", trial.fault},
                                {"case", trial.case_id},
                                {"fired", trial.fired},
                                {"caught", trial.caught},
                                {"turned", trial.turned},
                                {"claims", trial.claims},
                                {"remark", trial.remark}});
    }
    return json;
  }

  bool quiet_;
  RunCase run_one_;
  const Target& target_;
  Plan plan_;
  GuardedFolder scratch_;
  ResultsFolder folder_;
  std::map<std::string, CaseRun> healthy_;
  std::vector<Trial> trials_;
  std::vector<std::string> tried_, untried_, unlearnt_, faults_tried_, faults_untried_;
};

std::vector<std::string> faults_nobody_names(const std::vector<FaultInfo>& faults, const std::vector<CaseInfo>& cases) {
  std::vector<std::string> named_faults;
  for (const CaseInfo& info : cases) {
    for (const auto& name : info.catches) named_faults.push_back(find_fault(faults, name).name);
  }
  std::vector<std::string> gaps;
  for (const FaultInfo& fault : faults) {
    if (!contains(named_faults, fault.name)) gaps.push_back("no case names the fault " + fault.name);
  }
  return gaps;
}

std::set<std::string> claims_of_cases_left_out(const std::vector<CaseInfo>& all,
                                               const std::vector<std::string>& globs) {
  const auto asked_for = matching(all, globs);
  std::set<std::string> claims;
  for (const CaseInfo& info : all) {
    if (std::ranges::any_of(asked_for, [&](const CaseInfo& one) { return one.id == info.id; })) continue;
    claims.insert(info.claims.begin(), info.claims.end());
    claims.insert(info.conditional_claims.begin(), info.conditional_claims.end());
  }
  return claims;
}

ExitCode execute(const FaultsOptions& options, const CLI::App& parser, const RunCase& run_one) {
  refuse_other_variables(parser);
  const Installation installation = Installation::with_cases(options.libraries);
  const auto faults = installation.faults();
  if (options.list) {
    auto listed = faults;
    const auto cases = matching(installation.cases(), options.globs);
    std::erase_if(listed, [&](const FaultInfo& fault) {
      const auto names_it = [&](const CaseInfo& info) { return contains(info.catches, fault.name); };
      return !options.globs.empty() && std::ranges::none_of(cases, names_it);
    });
    if (options.json) emit(to_document(listed));
    for (const FaultInfo& fault : options.json ? std::vector<FaultInfo>{} : listed)
      emit(fmt::format("{:<34}{}\n", fault.name, fault.says));
    return ExitCode::green;
  }
  const auto cases = select_cases(installation.cases(), options.globs, Profile::full, options.asked.disruptive);
  auto gaps = faults_nobody_names(faults, installation.cases());
  const Target target{installation, target_of(options.asked)};
  const auto keep_alive = target.start_keep_alive();
  FaultSurvey survey{options, target, cases, installation.expectations().claims, run_one};
  for (const FaultInfo& fault : faults) survey.try_fault(fault, cases);
  const auto elsewhere = claims_of_cases_left_out(installation.cases(), options.globs);
  for (auto& gap : survey.claims_never_turned(installation.expectations().claims, elsewhere))
    gaps.push_back(std::move(gap));
  return survey.conclude(gaps);
}

}  // namespace

Subcommand add_faults_command(CLI::App& app, const RunCase& run_one) {
  CLI::App& parser = *app.add_subcommand("faults", "Run each fault against the cases that name it");
  const auto options = std::make_shared<FaultsOptions>();
  add_globs(parser, options->globs);
  add_json(parser, options->json);
  parser.add_flag("--list", options->list, "Only list the faults");
  add_libraries(parser, options->libraries);
  add_timeout(parser, options->asked);
  add_disruptive(parser, options->asked);
  add_target(parser, options->asked);
  read_variables(parser);
  return {parser, [options, &parser, run_one] { return execute(*options, parser, run_one); }};
}

}  // namespace cts
