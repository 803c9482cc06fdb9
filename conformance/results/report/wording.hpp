// What every kind of report says in the same words.
#pragma once

#include "results/judge/certificate.hpp"
#include "results/judge/twins.hpp"
#include "results/report/result_words.hpp"

namespace cts {

using Fields = std::vector<std::pair<std::string, std::string>>;

// SIMULATED and FAULT INJECTED, if they apply.
std::vector<std::string> banners(const std::string& simulated, const std::string& fault);

std::string platform_line(const Platform& platform);

// Whatever stood between the cases and the machine's own driver.
Fields layer_fields(const Plan& plan);

// Text that may quote a stored value, with the value put as people would say it.
std::string in_plain_words(const std::string& text);

std::string gpus_tested_text(const Results& results);
// That, with the pairs and the areas.
std::string coverage_line(const Results& results);
std::string headline(ExitCode code);
std::string excluded_line(const Plan& plan, std::size_t most_named);

// What keeps the run from being green besides its cases. Empty if nothing does.
std::string platform_trouble(const Results& results);
// What a verdict does not cover. Each part begins with a full stop.
std::string verdict_caveats(const Plan& plan);
// What follows the headline. Unless the run is green, it counts only the cases that are not.
std::string verdict_text(const Results& results);
// Counts the rest. Empty if there are none.
std::string other_cases_line(const Results& results);

// A line that belongs beside the verdict.
struct Remark {
  std::string text;
  bool rules_out_green = false;
};

std::vector<Remark> remarks_on(const Results& results);

// Runs the case once, with the seed of that repeat.
std::string repeat_command(const Plan& plan, const std::string& case_id, int repeat);

// In GB/s, without the unit.
std::string speed_text(double speed);
std::string about_speeds(bool is_simulated);

// A median and its spread.
std::string cost_text(const Measurement& cost);

inline constexpr std::string_view about_twins =
    "A weakened twin is the same test with its ordering taken out. How often it fails is never judged.";

// How often a weakened twin failed. Where it never did, this says that a pass shows little.
std::string twin_text(std::uint64_t failures, std::uint64_t messages);
std::string twin_text(const TwinTotal& total);

// "Likely cause" where something failed, and a milder word where nothing did.
std::string cause_title(Severity severity);
inline std::string cause_title(const Diagnosis& diagnosis) { return cause_title(diagnosis.severity); }

// The certificate's lists that are not empty, each under its title.
std::vector<std::pair<std::string, std::vector<std::string>>> statements_of(const Certificate& certificate);

}  // namespace cts
