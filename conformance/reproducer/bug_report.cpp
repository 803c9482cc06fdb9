#include "reproducer/bug_report.hpp"

#include "base/markup.hpp"
#include "base/text.hpp"
#include "reproducer/script/step_descriptions.hpp"
#include "results/report/wording.hpp"
#include "toolkit/audit.hpp"

namespace cts {
namespace {

using Cells = std::vector<std::string>;

// As the object of "saw".
std::string thing_seen(const std::string& value) {
  return value == "untouched poison" ? "data that never arrived" : value;
}

std::string with_detail(const Check& check) {
  const std::string value = thing_seen(check.value);
  return check.detail.empty() || check.detail == check.value ? value : value + " (" + check.detail + ")";
}

// A bridge's or a GPU's address narrows down the machine.
std::string without_addresses(std::string text, const Platform& platform) {
  std::vector<std::string> bridges;
  for (int number = 0; number < platform.gpu_count(); ++number) {
    const Gpu& gpu = platform.gpu(number);
    if (!gpu.pci.empty()) text = replaced(text, gpu.pci, fmt::format("GPU_{}", number));
    for (const Bridge& bridge : gpu.bridges.value_or(std::vector<Bridge>{})) add_once(bridges, bridge.pci);
  }
  for (std::size_t index = 0; index < bridges.size(); ++index) {
    if (!bridges[index].empty()) text = replaced(text, bridges[index], fmt::format("BRIDGE_{}", index + 1));
  }
  return text;
}

std::string selection_of(const Platform& platform) {
  std::string text;
  for (const auto& [name, value] : platform.selecting_variables()) text += fmt::format("{}={} ", name, value);
  return text;
}

std::string assumption(const Claim& claim) {
  std::string text =
      as_markdown(claim.says) + " We found no documentation that promises this. This code relies on it:\n\n";
  for (const SourceReference& reference : claim.sources) text += "- " + as_markdown(reference.text()) + "\n";
  return text + "\n";
}

class BugReport {
 public:
  BugReport(const FailureReport& failure, const Claims& claims, const std::optional<Toolkit>& toolkit)
      : failure_(failure), plan_(failure.plan), claims_(claims), toolkit_(toolkit), lead_(lead_check(failure.result)) {
    plan_.expected.clear();
    plan_.disruptive = failure.info.disruptive;
    for (const Check& check : failure.result.checks) {
      const bool is_of_round =
          failure.round.empty() || check.round == failure.round || failure.info.shape == Shape::all_at_once;
      if (is_of_round) checks_.push_back(&check);
    }
  }

  [[nodiscard]] std::string text() const {
    return opening() + trigger() + costs() + documentation() + wanted_and_seen() + twins() + readings() + diagnosis() +
           steps() + platform_section(plan_, lead_.pair.value_or(Pair{}), failure_.identifies) + commands();
  }

 private:
  [[nodiscard]] bool went_wrong() const { return lead_.status >= Status::fail; }
  [[nodiscard]] bool asks() const { return lead_.status == Status::observed && !is_finding(lead_); }
  // Only then are the case's failures called contradictions.
  [[nodiscard]] bool is_all_documented() const {
    return std::ranges::all_of(failure_.info.claims,
                               [&](const std::string& id) { return claims_.find(id).is_documented(); });
  }
  [[nodiscard]] bool is_of_cost() const { return !is_finding(lead_) && failure_.info.area() == "cost"; }
  [[nodiscard]] std::string_view failure_heading() const { return is_all_documented() ? "CONTRADICTION" : "FAILED"; }
  [[nodiscard]] const Question* question() const {
    const auto found = claims_.questions.find(failure_.info.id);
    return found == claims_.questions.end() ? nullptr : &found->second;
  }

  [[nodiscard]] std::string opening() const {
    const std::string& id = failure_.info.id;
    std::string title = id + " found no contradiction";
    if (is_of_cost()) title = "What it costs: " + id;
    if (asks()) title = "Please clarify the documentation: " + (question() != nullptr ? question()->asks : id);
    if (lead_.status == Status::observed && is_finding(lead_))
      title = fmt::format("{}: {} has changed to {}", id, lead_.name, thing_seen(lead_.value));
    if (went_wrong()) {
      title = lead_.status == Status::fail
                  ? fmt::format("{}: wanted {}, and saw {}", id, lead_.wanted, thing_seen(lead_.value))
                  : fmt::format("{}: {} ({})", id, name_of(lead_.status), lead_.value);
    }
    std::string text = "# " + as_markdown(title) + "\n\n";
    const CaseRun& run = failure_.result.run;
    for (const auto& line : banners(run.simulated.empty() ? plan_.platform.simulated : run.simulated,
                                    run.fault.empty() ? plan_.fault : run.fault)) {
      text += "**" + as_markdown(line) + ". Do not send it to a vendor.**\n\n";
    }
    if (lead_.status == Status::observed && is_finding(lead_)) {
      text += "The documentation does not fix this value. It differs from what was recorded for this platform" +
              (lead_.recorded ? ", which was " + as_markdown(*lead_.recorded) : "") + ".\n\n";
    }
    if (failure_.repeats > 1 && is_finding(lead_))
      text +=
          fmt::format("It showed in {} of {} runs of the test.\n\n", failure_.repeats_with_finding, failure_.repeats);
    if (lead_.verdict == Verdict::known) text += as_markdown(lead_.note) + "\n\n";
    return text + "What the test looks for: " + as_markdown(failure_.info.summary) + "\n\n";
  }

  [[nodiscard]] std::string trigger() const {
    if (!failure_.script || !failure_.script->has_finding()) return "";
    const char* caveat = failure_.is_shrunk ? "" : " Other steps, listed below, may matter too.";
    return "## Trigger\n\n" + trigger_of(*failure_.script, failure_.is_shrunk) + caveat + "\n\n";
  }

  [[nodiscard]] std::string costs() const {
    std::string rows;
    for (const Measurement& one : failure_.result.run.measurements) {
      if (is_of_cost() && one.is_cost() && (!one.pair || one.pair == lead_.pair))
        rows += markdown_row({one.name, cost_text(one)});
    }
    return rows.empty() ? "" : "## Measured\n\n" + markdown_table({"What", "Median (10th to 90th percentile)"}, rows);
  }

  [[nodiscard]] std::string diagnosis() const {
    if (!failure_.diagnosis) return "";
    const auto bullets = [](const std::vector<std::string>& items) {
      std::string text;
      for (const auto& item : items) text += "- " + as_markdown(item) + "\n";
      return text;
    };
    const Diagnosis& found = *failure_.diagnosis;
    const std::string others = bullets(found.other_causes());
    const std::string text = fmt::format(
        "## Diagnosis\n\nFrom all the cases of the run. It reasons from evidence and proves nothing.\n\n"
        "**{}:** {}\n\n{}Evidence:\n\n{}\nNext steps:\n\n{}\n",
        cause_title(found), as_markdown(found.likely_cause), others.empty() ? "" : "Also:\n\n" + others + "\n",
        in_plain_words(bullets(found.evidence)), bullets(found.next_steps));
    return failure_.identifies ? text : without_addresses(text, plan_.platform);
  }

  [[nodiscard]] std::string documentation() const {
    Cells ids;
    for (const Check* check : checks_) {
      // A replay's other failures are of other bytes, which its reproducer does not have.
      if (check->status == Status::fail && (check == &lead_ || !is_replay(failure_.info.id)))
        add_once(ids, check->claim);
    }
    std::string promises;
    std::string assumptions;
    for (const auto& id : ids.empty() ? failure_.info.claims : ids) {
      const Claim claim = claims_.find(id);
      if (claim.is_documented()) {
        promises += promise_of(claim, toolkit_);
      } else {
        assumptions += assumption(claim);
      }
    }
    if (asks()) promises += "We found nothing that fixes the values observed below.\n\n";
    return (promises.empty() ? "" : "## What the documentation says\n\n" + promises) +
           (assumptions.empty() ? "" : "## What clients rely on\n\n" + assumptions);
  }

  [[nodiscard]] std::string wanted_and_seen() const {
    std::string failures;
    std::string controls;
    for (const Check* check : checks_) {
      if (check->status == Status::observed || check->status == Status::unsupported) continue;
      if (check->status == Status::pass && failure_.info.shape == Shape::all_at_once && check->pair != lead_.pair)
        continue;
      const std::string seen =
          (check->status == Status::pass || check->status == Status::fail ? "" : name_of(check->status) + ": ") +
          with_detail(*check);
      (check->status == Status::pass ? controls : failures) +=
          markdown_row({check->name, check->role, check->wanted.empty() ? "a normal end" : check->wanted, seen});
    }
    const Cells titles{"Check", "Process", "Wanted", "Seen"};
    std::string text = failures.empty() ? "" : markdown_table(titles, failures);
    Cells others;
    for (const Check& check : failure_.result.checks) {
      if (is_failure(check.status) && check.pair && !contains(checks_, &check)) add_once(others, check.pair->label());
    }
    if (!others.empty()) text += "It also fails on these pairs of GPUs: " + joined_briefly(others, 16) + ".\n\n";
    if (!controls.empty())
      text += fmt::format("These checks, in the same run, {}:\n\n{}",
                          is_all_documented() ? "were as documented" : "passed", markdown_table(titles, controls));
    return text.empty() ? "" : "## Wanted and seen\n\n" + text;
  }

  [[nodiscard]] std::string twins() const {
    std::string rows;
    for (const WeakenedTwin& twin : failure_.result.run.twins) {
      const auto is_its_check = [name = twin.name()](const Check* check) { return check->name == name; };
      if (std::ranges::any_of(checks_, is_its_check))
        rows += markdown_row({twin.name(), twin_text(twin.failures, twin.messages)});
    }
    if (rows.empty()) return "";
    return fmt::format("## Weakened twins\n\n{}\n\n{}", about_twins,
                       markdown_table({"Check", "Its weakened twin"}, rows));
  }

  // The last thing that the same process did before it made the observation.
  [[nodiscard]] std::string call_before(const Check& check) const {
    if (!failure_.trace.empty()) return call_before_check(failure_.trace, check.role, check.local_name);
    std::string call;
    for (const Record& record : failure_.records) {
      if (record.role != check.role) continue;
      if (const auto* step = record.as<record::Step>()) call = step->text;
      const auto* seen = record.as<record::Observation>();
      if (seen != nullptr && seen->name == check.local_name) break;
    }
    return call;
  }

  [[nodiscard]] std::string reading_text(const Reading& reading, std::size_t number) const {
    std::string rows;
    bool fits = true;
    for (const auto& prediction : reading.predicts) {
      const auto found =
          std::ranges::find_if(checks_, [&](const Check* check) { return check->local_name == prediction.first; });
      const std::string seen = found == checks_.end() ? "not observed" : (*found)->value;
      fits &= seen == prediction.second;
      rows += markdown_row({prediction.first, prediction.second, seen});
    }
    return fmt::format("**Reading {}.** {} The evidence {} it.\n\n{}", number, as_markdown(reading.says),
                       fits ? "fits" : "does not fit",
                       markdown_table({"Observation", "This reading predicts", "Seen"}, rows));
  }

  [[nodiscard]] std::string readings() const {
    std::string rows;
    for (const Check* check : checks_) {
      if (check->status == Status::observed)
        rows += markdown_row({check->name, check->value, check->role, call_before(*check)});
    }
    if (rows.empty()) return "";
    std::string text = "## Observed\n\n" + markdown_table({"Observation", "Value", "Process", "From the call"}, rows);
    if (!asks()) return text;
    for (std::size_t index = 0; question() != nullptr && index < question()->readings.size(); ++index)
      text += reading_text(question()->readings[index], index + 1);
    return text +
           "Please say in the documentation which of these a program may rely on, or that it may rely on none.\n\n";
  }

  // A run stored by 0.2.0 has no trace. Its journal has each call as the case spells it.
  [[nodiscard]] std::string steps_in_journal() const {
    std::string lines;
    int number = 0;
    for (const Record& record : failure_.records) {
      std::string what;
      if (const auto* step = record.as<record::Step>()) what = step->text;
      if (const auto* seen = record.as<record::Observation>())
        what = fmt::format("=> observed {}: {}", seen->name, seen->value);
      if (const auto* check = record.as<record::Check>()) {
        what = check->agrees ? fmt::format("=> {}: {}", check->name, check->seen)
                             : fmt::format("=> {} {}: wanted {}, seen {}", failure_heading(), check->name,
                                           check->wanted, check->seen);
      }
      if (const auto trouble = trouble_in(record))
        what = fmt::format("=> {}: {} {}", kind_name(record), trouble->what, trouble->detail);
      if (!what.empty()) lines += fmt::format("{:>3}  {:<10} {}\n", ++number, record.role, trimmed(what));
    }
    return lines;
  }

  [[nodiscard]] std::string steps() const {
    if (failure_.script) return steps_section(*failure_.script, failure_heading());
    return "## Steps\n\nThe processes ran side by side.\n\n" +
           markdown_block(failure_.trace.empty() ? steps_in_journal() : listing_of(failure_.trace, failure_heading())) +
           "\n";
  }

  [[nodiscard]] std::string reproducer() const {
    if (!failure_.script) return as_markdown(failure_.about_reproducer) + "\n";
    const std::string what = failure_.script->calls(script::Helper::print_times)
                                 ? "It prints its own figures, by the host's clock."
                                 : fmt::format("It prints what was wanted and seen, and exits 1 on a {}.",
                                               is_all_documented() ? "contradiction" : "failure");
    return trimmed(fmt::format("The attached `repro.cu` needs only the CUDA toolkit. {} {}", what,
                               as_markdown(failure_.about_reproducer))) +
           "\n\n" + markdown_block(failure_.build_command + "\n" + variables_of_run(plan_) + "./repro", "sh");
  }

  [[nodiscard]] std::string commands() const {
    const bool is_own = library_with(plan_.libraries, failure_.info.id) != nullptr;
    const std::string source =
        fmt::format("\n## The test's source\n\nThis is `{}`{}.\n\n{}", failure_.info.source,
                    is_own ? "" : " of ipc-cts " + failure_.version, markdown_block(trimmed(failure_.source), "cpp"));
    return fmt::format(
               "## To reproduce\n\n{}\nThe results above are from the conformance suite ipc-cts {}{}. This repeats "
               "them:\n\n",
               reproducer(), as_markdown(plan_.version),
               is_own ? ", with a case that is our own and no part of it" : "") +
           markdown_block(
               selection_of(plan_.platform) + repeat_command(plan_, failure_.info.id, failure_.result.run.repeat),
               "sh") +
           (failure_.source.empty() ? "" : source);
  }

  const FailureReport& failure_;
  Plan plan_;
  const Claims& claims_;
  const std::optional<Toolkit>& toolkit_;
  const Check& lead_;
  std::vector<const Check*> checks_;
};

}  // namespace

std::string markdown_row(Cells cells) {
  std::ranges::transform(cells, cells.begin(), as_markdown);
  return "| " + joined(cells, " | ") + " |\n";
}

std::string markdown_table(const Cells& titles, const std::string& rows) {
  return markdown_row(titles) + "|" + joined(Cells(titles.size(), "---"), "|") + "|\n" + rows + "\n";
}

std::string promise_of(const Claim& claim, const std::optional<Toolkit>& toolkit) {
  std::map<std::string, Cells> sentences_by_function;
  for (const SentenceAudit& found : toolkit ? quotations(claim, *toolkit) : std::vector<SentenceAudit>{}) {
    sentences_by_function[found.citation.function].push_back("> " + as_markdown(found.text));
  }
  std::string text;
  for (const auto& [function, sentences] : sentences_by_function) {
    text += fmt::format("From the comment on `{}` in `{}` of CUDA {}:\n\n{}\n\n", function,
                        function.starts_with("cuda") ? "cuda_runtime_api.h" : "cuda.h", toolkit->version(),
                        joined(sentences, "\n>\n"));
  }
  return text + fmt::format("Our paraphrase{}, which is not a quotation: {}\n\n",
                            text.empty() ? " of " + as_markdown(claim.source()) : "", as_markdown(claim.says));
}

std::string platform_section(const Plan& plan, Pair pair, bool identifies) {
  const Platform& machine = plan.platform;
  std::string rows = markdown_row({"Machine", platform_line(machine)}) + markdown_row({"Kernel", machine.host.kernel});
  for (int number = 0; number < machine.gpu_count(); ++number) {
    if (number != pair.source && number != pair.destination) continue;
    const Gpu& gpu = machine.gpu(number);
    rows +=
        markdown_row({fmt::format("GPU {}", number),
                      fmt::format("{}, compute capability {}, compute mode {}, MIG {}, MPS {}, IOMMU {}{}", gpu.name,
                                  gpu.compute_capability, name_of(gpu.compute_mode), name_of(gpu.mig), name_of(gpu.mps),
                                  name_of(gpu.iommu), identifies ? ", " + gpu.uuid + " at " + gpu.pci : "")});
  }
  if (!pair.one_gpu() && contains(machine.ordered_pairs(), pair)) {
    Cells bridges;
    for (const Bridge& bridge : machine.path(pair).value_or(std::vector<Bridge>{}))
      bridges.push_back(name_of(bridge.acs));
    rows += markdown_row(
        {"Link " + pair.label(),
         fmt::format("{}, {}advertised as peers; ACS on its bridges: {}", cell(machine.links, pair),
                     cell(machine.peers, pair) ? "" : "not ", bridges.empty() ? "none is visible" : joined(bridges))});
  }
  for (const auto& [label, value] : layer_fields(plan)) rows += markdown_row({label, value});
  if (!plan.node.empty()) rows += markdown_row({"Host", plan.node});
  return "## Platform\n\n" + markdown_table({"What", "Value"}, rows);
}

std::string steps_section(const script::Script& script, std::string_view failure_heading) {
  return "## Steps\n\nThese are the steps of `repro.cu`, in its order, each with the process that takes it and what it "
         "returned.\n\n" +
         markdown_block(listing_of(script.steps, failure_heading)) + "\n";
}

const Check& lead_check(const CaseResult& result) {
  const auto weight = [](const Check& check) {
    static const std::vector<Status> order{Status::unsupported, Status::inconclusive, Status::pass, Status::observed};
    return std::tuple{is_finding(check) && is_red(check.verdict),
                      std::ranges::find(order, check.status) - order.begin(), is_red(check.verdict),
                      check.pair && !check.pair->one_gpu(), !check.role.empty()};
  };
  return *std::ranges::max_element(result.checks,
                                   [&](const Check& one, const Check& other) { return weight(one) < weight(other); });
}

bool is_finding(const Check& check) {
  return is_failure(check.status) || (check.status == Status::observed && is_red(check.verdict));
}

std::string variables_of_run(const Plan& plan) {
  return selection_of(plan.platform) + (plan.preload.empty() ? "" : "LD_PRELOAD=" + shell_word(plan.preload) + " ") +
         (plan.launcher.empty() ? "" : shell_line(plan.launcher) + " ");
}

std::string bug_report(const FailureReport& failure, const Claims& claims, const std::optional<Toolkit>& toolkit) {
  return BugReport{failure, claims, toolkit}.text();
}

}  // namespace cts
