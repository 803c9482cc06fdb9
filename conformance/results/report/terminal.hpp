// Text for a person at a terminal, or in a CI log.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "base/text.hpp"
#include "results/report/wording.hpp"

namespace cts {

enum class Colour { none, red, green, yellow, dim, bold };

// Prints to standard output at once, with control characters replaced. Colour appears only on a terminal.
void say(std::string_view text, Colour colour = Colour::none);

// Whether the command line has --verbose.
bool& is_verbose();

// Throws if some of that was lost. A reader that has left, as `head` does, has lost nothing.
void require_all_said();

// Writes a command's main output, and throws if it does not all arrive.
void emit(std::string_view text);

void complain(std::string_view message);

Colour colour_of(ExitCode code);

// Says SIMULATED or FAULT INJECTED, if either applies.
void print_banner(const std::string& simulated, const std::string& fault);

// The banner, the platform in one line, and what the run is judged against.
void print_heading(
    const Plan& plan, const Expectations& expectations,
    std::string_view without_file = "no expected file matches this machine: judged against the documentation alone");

void print_case_line(const CaseResult& result, std::size_t number, std::size_t total);

void print_observations(const CaseResult& result, const Claims& claims);

// For each finding that needs attention: the promise, wanted and seen, the process, the line, and how to repeat it.
void print_findings(const std::vector<CaseResult>& cases, const Plan& plan, const Claims& claims);

// Costs, and how often the weakened twins failed.
void print_measurements(const std::vector<CaseResult>& cases);

// The evidence, the causes and the next steps.
void print_diagnosis(const Diagnosis& diagnosis);

// Costs, every finding, the pair matrix, the diagnosis and the clients.
void print_details(const Results& results, const Claims& claims);

// All that follows the cases, down to the verdict or the certificate.
void print_conclusion(const Results& results, const Claims& claims, const std::string& folder,
                      const Certificate* certificate = nullptr);

void print_platform(const Platform& platform);

void print_certificate(const Certificate& certificate);

// One line on a terminal's standard error, which is gone afterwards.
class ProgressLine {
 public:
  ProgressLine() { show("starting CUDA"); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  [[nodiscard]] bool is_shown() const { return is_shown_; }

  // A line that wrapped could not be erased, so the terminal is told to cut it off.
  void show(const std::string& text) const {
    if (is_shown_) std::fputs(fmt::format("\r\x1b[K\x1b[?7l{}\x1b[?7h", text).c_str(), stderr);
  }

 private:
  bool is_shown_ = isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
};

}  // namespace cts
