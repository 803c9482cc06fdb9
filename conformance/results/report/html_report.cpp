#include "base/text.hpp"
#include "results/judge/speeds.hpp"
#include "results/report/answer.hpp"
#include "results/report/client_wording.hpp"
#include "results/report/findings.hpp"
#include "results/report/formats.hpp"
#include "results/report/html.hpp"

namespace cts {
namespace {

const char* tone_of(Status status, Verdict verdict) {
  if (verdict >= Verdict::unjudged) return "bad";
  if (status == Status::unsupported) return "none";
  return status >= Status::inconclusive ? "warn" : "good";
}

std::string title_of(const Results& results, const Certificate* certificate) {
  if (certificate == nullptr) return headline(results.code);
  return certificate->is_granted() ? "CERTIFICATE GRANTED" : "CERTIFICATE DENIED";
}

// A shared run has no node.
std::string node_and_date(const Plan& plan) {
  const std::string date = replaced(replaced(plan.began, "T", " "), "Z", " UTC");
  return plan.node.empty() || date.empty() ? plan.node + date : plan.node + ", " + date;
}

Html verdict_header(const Results& results, const Certificate* certificate) {
  const bool is_good = certificate != nullptr ? certificate->is_granted() : results.code == ExitCode::green;
  auto lines = answer_lines(results, "RESULTS_DIR");
  if (certificate != nullptr) {
    lines.emplace(lines.begin(), whose_verdict);
  } else if (red_findings(results).empty()) {
    lines.insert(lines.begin(), as_sentence(verdict_text(results)));
  } else if (const std::string caveats = verdict_caveats(results.plan); !caveats.empty()) {
    lines.push_back(caveats.substr(2) + ".");
  }
  Html text = Html{"h1", title_of(results, certificate)} + Html{"p", Html{"b", lines.front()}};
  for (const auto& line : part_of(lines, 1, lines.size())) text += Html{"p", line};
  text += Html{"p", trimmed(coverage_line(results) + " " + other_cases_line(results))};
  for (const Remark& remark : remarks_on(results)) {
    if (!remark.rules_out_green) text += Html{"p", as_sentence(remark.text)};
  }
  text += Html{"p", joined({node_and_date(results.plan), platform_line(results.plan.platform)}, ": ")};
  for (const auto& [label, value] : layer_fields(results.plan)) text += Html{"p", fmt::format("{}: {}", label, value)};
  Html header{R"(header class="{}")", text, is_good ? "good" : "bad"};
  for (const auto& line : banners(results.simulated, results.fault)) header += Html{R"(p class="banner warn")", line};
  return header;
}

Html statements(const Results& results, const Certificate* certificate) {
  if (certificate == nullptr) {
    const auto lacks = lacks_in(results.cases, results.plan.platform);
    return lacks.empty() ? Html{} : section("Skipped", html_list(lacks));
  }
  Html text;
  for (const auto& [title, lines] : statements_of(*certificate)) {
    constexpr std::size_t most_open = 12;
    text += lines.size() > most_open ? folded(Html{"b", fmt::format("{} ({})", title, lines.size())}, html_list(lines))
                                     : Html{"h3", title} + html_list(lines);
  }
  return section("The certificate", text);
}

Html grid_cell(const PairRow* row, const std::string& link, const PairSpeeds& speeds) {
  if (row == nullptr) return {R"(td class="none")", link == "X" ? Html{} : Html{"skipped"} + Html{"small", link}};
  std::vector<std::string> troubled;
  for (const auto& [mechanism, entry] : row->cells) {
    if (entry.status != Status::pass) troubled.push_back(replaced(name_of(mechanism), "_", " "));
  }
  const std::string kind = row->pair.one_gpu() ? "one GPU" : link + (row->advertised ? "" : ", not peers");
  Html text = Html{"b", name_of(word_for(row->status))} + Html{"small", trimmed(kind + " " + manner_of(row->status))};
  if (const auto speed = speeds.find(row->pair); speed != speeds.end() && speed->second.trials > 0)
    text += Html{"small", speed_text(speed->second.typical) + " GB/s"};
  if (!troubled.empty()) text += Html{"small", joined(troubled)};
  return {R"(td class="{}")", text,
          tone_of(row->status, is_failure(row->status) ? Verdict::regressed : Verdict::expected)};
}

Html pair_grid(const Results& results) {
  if (results.matrix.empty()) return {};
  const Platform& platform = results.plan.platform;
  const PairSpeeds speeds = pair_speeds(results.cases, platform);
  std::map<Pair, const PairRow*> rows;
  Html details;
  for (const PairRow& row : results.matrix) {
    rows[row.pair] = &row;
    std::vector<Html> cells{row.pair.label(), row.link};
    for (const Mechanism mechanism : all_of<Mechanism>()) {
      const Status status = row.cells.contains(mechanism) ? row.cells.at(mechanism).status : Status::unsupported;
      const char* tone = tone_of(status, is_failure(status) ? Verdict::regressed : Verdict::expected);
      cells.push_back(mark(name_of(word_for(status)), tone));
    }
    details += html_row(cells);
  }
  std::vector<Html> titles{"from \\ to"};
  Html grid;
  for (int source = 0; source < platform.gpu_count(); ++source) {
    titles.emplace_back(fmt::format("GPU {}", source));
    Html line{"th", titles.back()};
    for (int destination = 0; destination < platform.gpu_count(); ++destination) {
      line += grid_cell(rows[{source, destination}], cell(platform.links, {source, destination}), speeds);
    }
    grid += Html{"tr", line};
  }
  std::vector<Html> columns{"pair", "link"};
  for (const Mechanism mechanism : all_of<Mechanism>()) columns.emplace_back(name_of(mechanism));
  return Html{R"(div class="grid")", html_table(titles, grid)} +
         side_note("Data flows from the row to the column. Two processes on one GPU are no evidence about peers.") +
         (speeds.empty() ? Html{} : side_note(about_speeds(!results.simulated.empty()))) +
         folded("Each pair by mechanism", html_table(columns, details));
}

Html diagnosis_part(const std::optional<Diagnosis>& diagnosis) {
  if (!diagnosis) return {};
  const auto titled = [](const char* title, std::vector<std::string> items) {
    std::ranges::transform(items, items.begin(), in_plain_words);
    return items.empty() ? Html{} : Html{"h3", title} + html_list(items);
  };
  return Html{"p", Html{"b", cause_title(*diagnosis) + ":"} + diagnosis->likely_cause} +
         titled("Also", diagnosis->other_causes()) + titled("Evidence", diagnosis->evidence) +
         titled("Next steps (the suite changes no setting)", diagnosis->next_steps);
}

Html findings_part(const Results& results, const Claims& claims) {
  auto groups = grouped_findings(results.cases);
  std::ranges::stable_sort(
      groups, [](const auto& one, const auto& other) { return one.first->verdict > other.first->verdict; });
  Html text;
  for (const FindingGroup& group : groups) {
    constexpr std::size_t most_named = 40;
    const Check& check = *group.first;
    text += folded(mark(name_of(word_for(check)), tone_of(check.status, check.verdict)) +
                       Html{"b", group.names.front()} + symptom_of(group),
                   html_fields(explain(group, results.plan, claims, most_named)));
  }
  return text;
}

Html clients_part(const std::vector<AffectedClient>& clients) {
  Html rows;
  Html known_rows;
  for (const AffectedClient& client : clients) {
    for (const AffectedFeature& one : client.features) {
      constexpr std::size_t most_cases = 6;
      (one.by_known_deviations_alone ? known_rows : rows) +=
          html_row({Html{"b", client.title}, one.feature.name,
                    Html{joined(one.claims)} + Html{"small", "in " + joined_briefly(one.cases, most_cases)},
                    avoidance_text(one.feature)});
    }
  }
  if (clients.empty()) return {};
  const std::vector<Html> titles{"Client", "Feature", "Needs", "Switch"};
  Html text = side_note(std::string{about_affected_clients});
  if (!rows.empty()) text += html_table(titles, rows);
  if (!known_rows.empty()) text += folded(known_deviations_line(clients), html_table(titles, known_rows));
  return text;
}

Html claims_part(const Results& results, const Claims& claims) {
  std::map<std::string, std::map<std::string, std::pair<Status, Verdict>>> cases_by_claim;
  for (const CaseResult& result : results.cases) {
    for (const Check& check : result.checks) {
      if (check.claim.empty()) continue;
      auto& [status, verdict] = cases_by_claim[check.claim][result.run.id];
      status = std::max(status, check.status);
      verdict = std::max(verdict, check.verdict);
    }
  }
  Html rows;
  for (const auto& [id, cases] : cases_by_claim) {
    const Claim claim = claims.find(id);
    Html links;
    for (const auto& [case_id, worst] : cases) {
      const std::string label = worst.first == Status::pass ? case_id : case_id + ": " + name_of(word_for(worst.first));
      links += Html{R"(a href="#{}")", mark(label, tone_of(worst.first, worst.second)), case_id};
    }
    rows += html_row(
        {Html{"b", id} + Html{"small", name_of(claim.kind)}, Html{claim.says} + Html{"small", claim.source()}, links});
  }
  std::vector<std::string> unchecked;
  for (const auto& [id, claim] : claims.by_id) {
    if (!cases_by_claim.contains(id)) unchecked.push_back(id + ": " + claim.says);
  }
  Html text = rows.empty() ? Html{} : html_table({"Claim", "What should hold, in our words", "Cases"}, rows);
  if (!unchecked.empty())
    text += folded(counted(unchecked.size(), "claim") + " that this run did not check", html_list(unchecked));
  return text;
}

Html costs_part(const Results& results) {
  Html text;
  for (const CaseResult& result : results.cases) {
    Html rows;
    for (const Measurement& cost : result.run.measurements) {
      if (cost.is_cost()) rows += html_row({cost.name, cost_text(cost)});
    }
    if (!rows.empty()) text += folded(result.run.id, html_table({"What", "Median (10th to 90th percentile)"}, rows));
  }
  if (text.empty()) return {};
  return side_note(results.simulated.empty() ? "Costs are never judged."
                                             : "SIMULATED: these are the host's times, and no GPU's.") +
         text;
}

Html twins_part(const Results& results) {
  Html totals;
  for (const TwinTotal& total : twin_totals(results.cases)) {
    totals += html_row(
        {total.case_id + "/" + total.check, mark(twin_text(total), total.never_failed_on.empty() ? "good" : "warn")});
  }
  if (totals.empty()) return {};
  Html each;
  for (const CaseResult& result : results.cases) {
    for (const WeakenedTwin& twin : result.run.twins)
      each += html_row({result.run.id + "/" + twin.name(), twin_text(twin.failures, twin.messages)});
  }
  const std::vector<Html> titles{"Check", "Its weakened twin"};
  return side_note(std::string{about_twins}) + html_table(titles, totals) +
         folded("Each pair", html_table(titles, each));
}

Html cases_part(const Results& results) {
  Html rows;
  for (const CaseResult& result : results.cases) {
    const CaseRun& run = result.run;
    if (run.repeat > 1 && result.checks.empty()) continue;
    Html remarks;
    Fields observations;
    for (const Check& check : result.checks) {
      if (check.status == Status::observed) observations.emplace_back(check.name, check.value);
    }
    if (result.status == Status::unsupported && !result.checks.empty()) remarks += result.checks.front().value;
    if (!observations.empty())
      remarks += folded(counted(observations.size(), "observation"), html_fields(observations));
    if (!run.log.empty()) remarks += folded("The end of its log", Html{"pre", run.log});
    const Html name = run.repeat == 1 ? Html{R"(span id="{}")", run.id, run.id}
                                      : Html{fmt::format("{} (repeat {})", run.id, run.repeat)};
    rows += html_row(
        {name, mark(name_of(word_for(result)), tone_of(result.status, result.verdict)) + manner_of(result.status),
         fmt::format("{:.2f}", run.seconds), remarks});
  }
  return html_table({"Case", "Result", "Seconds", ""}, rows);
}

Html run_part(const Plan& plan, const Fields& provenance) {
  Html gpus;
  for (int number = 0; number < plan.platform.gpu_count(); ++number) {
    const Gpu& gpu = plan.platform.gpu(number);
    gpus += html_row({std::to_string(number), gpu.name, gpu.pci, gpu.uuid, name_of(gpu.iommu)});
  }
  Fields fields{{"Kernel", plan.platform.host.kernel}, {"ipc-cts", plan.version},
                {"Profile", name_of(plan.profile)},    {"Seed", std::to_string(plan.seed)},
                {"libcuda", plan.platform.libcuda},    {"Links labelled from", plan.topology}};
  fields.insert(fields.end(), provenance.begin(), provenance.end());
  return html_table({"GPU", "Model", "PCI address", "UUID", "IOMMU"}, gpus) + html_fields(fields);
}

}  // namespace

std::string html_report(const Results& results, const Claims& claims, const Certificate* certificate,
                        const Fields& provenance) {
  const Html stated = statements(results, certificate);
  const Html body = verdict_header(results, certificate) + (certificate != nullptr ? stated : Html{}) +
                    section("Pairs", pair_grid(results)) + section("Diagnosis", diagnosis_part(results.diagnosis)) +
                    section("Findings", findings_part(results, claims)) +
                    section("Clients", clients_part(results.affected_clients)) +
                    (certificate != nullptr ? Html{} : stated) + section("Claims", claims_part(results, claims)) +
                    section("Weakened twins", twins_part(results)) + section("Costs", costs_part(results)) +
                    section("Cases", cases_part(results)) + section("This run", run_part(results.plan, provenance));
  return body.page(
      fmt::format("ipc-cts: {}{}", title_of(results, certificate), results.simulated.empty() ? "" : " (SIMULATED)"));
}

}  // namespace cts
