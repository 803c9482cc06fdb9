#include <set>

#include "base/text.hpp"
#include "features/compare/reports.hpp"
#include "results/report/wording.hpp"

namespace cts {
namespace {

constexpr std::size_t most_columns = 6;  // Further groups get tables of their own.
constexpr std::size_t most_open_rows = 25;
constexpr std::size_t most_names_shown = 3;

using Columns = std::vector<const FleetGroup*>;

// Checks of one case that came out alike in every column.
struct CheckRow {
  std::size_t trait = 0;  // the first of them
  std::vector<std::string> names{};
};

Html some_of(const std::vector<std::string>& names, const char* separator) {
  if (names.size() <= most_names_shown) return joined(names, separator);
  return folded(joined_briefly(names, most_names_shown - 1, separator), joined(names, separator));
}

class ComparisonPage {
 public:
  explicit ComparisonPage(const Comparison& comparison) : comparison_(comparison) {
    for (const FleetGroup& group : comparison.groups) all_.push_back(&group);
  }

  [[nodiscard]] Html differences() const {
    if (all_.empty()) return {};
    Html text =
        table_of_differences({all_.begin(), all_.begin() + std::min(std::ssize(all_), std::ptrdiff_t{most_columns})});
    for (std::size_t group = most_columns; group < all_.size(); ++group) {
      text += folded(fmt::format("{}: {} from the baseline", joined_briefly(all_[group]->members, most_names_shown),
                                 counted(all_[group]->behaviour.size(), "difference")),
                     table_of_differences({all_.front(), all_[group]}));
    }
    return text + side_note(
                      "Runs that behave alike share a column, and the largest group is the baseline. Settings are "
                      "shown because they may explain a difference.");
  }

  // The failures are in the open, and the rest is folded.
  [[nodiscard]] Html agreements() const {
    if (all_.empty()) return {};
    Html failures;
    Html others;
    std::size_t count = 0;
    const auto is_same = [&](std::size_t trait) { return !differs(trait, all_); };
    for (const CheckRow& row : rows_for(all_, is_same)) {
      TraitCell total{all_.front()->cells[row.trait].value};
      std::size_t runs = 0;
      for (const FleetGroup* group : all_) {
        total.unmeasured += group->cells[row.trait].unmeasured;
        runs += group->members.size();
      }
      const Html line{"tr", heading_of(row) + cell_of(row.trait, total, runs, false)};
      (has_failed(total) ? failures : others) += line;
      count += has_failed(total) ? 0 : row.names.size();
    }
    const auto table = [](const char* title, const Html& rows) {
      return Html{R"(div class="table")", html_table({title, "Every run"}, rows)};
    };
    return (failures.empty() ? Html{} : table("Failed checks", failures)) +
           folded(fmt::format("{} other checks and facts", count), table("Check", others));
  }

 private:
  [[nodiscard]] bool has_failed(TraitCell cell) const {
    const auto status = comparison_.values[cell.value].status;
    return status && is_failure(*status);
  }

  [[nodiscard]] static bool differs(std::size_t trait, const Columns& columns) {
    return std::ranges::any_of(columns, [&](const FleetGroup* group) {
      return group->cells[trait].value != columns.front()->cells[trait].value;
    });
  }

  [[nodiscard]] std::vector<CheckRow> rows_for(const Columns& columns,
                                               const std::function<bool(std::size_t)>& selects) const {
    std::vector<CheckRow> rows;
    std::map<std::pair<std::string, std::vector<std::uint32_t>>, std::size_t> index;
    for (std::size_t trait = 0; trait < comparison_.traits.size(); ++trait) {
      if (!selects(trait)) continue;
      std::vector<std::uint32_t> cells;
      for (const FleetGroup* group : columns)
        cells.insert(cells.end(), {group->cells[trait].value, group->cells[trait].unmeasured});
      const auto [entry, is_new] = index.try_emplace({comparison_.traits[trait].scope, cells}, rows.size());
      if (is_new) rows.push_back({trait});
      rows[entry->second].names.push_back(comparison_.traits[trait].name);
    }
    return rows;
  }

  [[nodiscard]] Html heading_of(const CheckRow& row) const {
    return {"th", Html{comparison_.traits[row.trait].scope} + Html{"small", some_of(row.names, ", ")}};
  }

  // A run that has no answer is grouped as if it agreed, and the cell must not say that it does.
  [[nodiscard]] Html cell_of(std::size_t trait, TraitCell cell, std::size_t runs, bool stands_out) const {
    if (cell.unmeasured == runs) return {R"(td class="none")", "not compared"};
    const TraitValue& value = comparison_.values[cell.value];
    Html text{in_plain_words(outcome_in_words(value.text))};
    const bool is_known = cell.value != 0 && cell.value == comparison_.traits[trait].known_value;
    if (is_known) text += Html{"small", "a known deviation"};
    if (cell.unmeasured > 0) text += Html{"small", "not compared in " + counted(cell.unmeasured, "run")};
    const char* tone = stands_out ? "warn" : "";
    if (value.status == Status::pass) tone = "good";
    if (has_failed(cell)) tone = is_known ? "warn" : "bad";
    if (cell.value == 0 || (value.status == Status::unsupported && !stands_out)) tone = "none";
    return {R"(td class="{}")", stands_out ? Html{"b", text} : text, tone};
  }

  [[nodiscard]] Html setting_rows(const Columns& columns) const {
    Html rows;
    for (const auto& [trait, members_by_value] : comparison_.variations) {
      Html row{"th", Html{trait} + Html{"small", "setting"}};
      for (const FleetGroup* group : columns) {
        const std::set<std::string> own{group->members.begin(), group->members.end()};
        std::vector<std::string> values;
        for (const auto& [value, members] : members_by_value) {
          const auto count = std::ranges::count_if(members, [&](const auto& one) { return own.contains(one); });
          if (count > 0)
            values.push_back(count == 1 || count == std::ssize(own) ? value
                                                                    : fmt::format("{} ({} runs)", value, count));
        }
        row += Html{"td", some_of(values, "; ")};
      }
      rows += Html{"tr", row};
    }
    return rows;
  }

  [[nodiscard]] Html cause_row(const Columns& columns) const {
    Html row{"th", "Diagnosis"};
    bool has_any = false;
    for (const FleetGroup* group : columns) {
      Html causes;
      for (const auto& [cause, members] : group->likely_causes) {
        const std::string where = members == group->members ? "" : " on " + joined_briefly(members, most_names_shown);
        causes += Html{"p", fmt::format("{}{}: {}", cause_title(comparison_.severities.at(cause)), where, cause)};
        has_any = true;
      }
      row += Html{"td", causes};
    }
    return has_any ? Html{"tr", row} : Html{};
  }

  [[nodiscard]] Html table_of_differences(const Columns& columns) const {
    std::vector<Html> titles{""};
    for (const FleetGroup* group : columns) {
      const char* kind = group == all_.front() && all_.size() > 1 ? "Baseline, " : "";
      titles.push_back(some_of(group->members, ", ") + Html{"small", kind + counted(group->members.size(), "run")});
    }
    auto rows = rows_for(columns, [&](std::size_t trait) { return differs(trait, columns); });
    // A check that is absent only follows from a failure or a lack.
    std::stable_partition(rows.begin(), rows.end(), [&](const CheckRow& row) {
      const auto has_it = [&](const FleetGroup* group) { return group->cells[row.trait].value != 0; };
      return std::ranges::all_of(columns, has_it) ||
             std::ranges::any_of(columns, [&](const FleetGroup* group) { return has_failed(group->cells[row.trait]); });
    });
    Html open_rows = setting_rows(columns) + cause_row(columns);
    Html other_rows;
    for (std::size_t number = 0; number < rows.size(); ++number) {
      const std::size_t trait = rows[number].trait;
      Html line = heading_of(rows[number]);
      for (const FleetGroup* group : columns)
        line += cell_of(trait, group->cells[trait], group->members.size(),
                        group->cells[trait].value != columns.front()->cells[trait].value);
      (number < most_open_rows ? open_rows : other_rows) += Html{"tr", line};
    }
    Html text = html_table(titles, open_rows);
    if (rows.empty()) text += Html{"p", "No check differs."};
    if (!other_rows.empty())
      text += folded(counted(rows.size() - most_open_rows, "more row"), html_table(titles, other_rows));
    return {R"(div class="table")", text};
  }

  const Comparison& comparison_;
  Columns all_;
};

Html comparison_header(const Comparison& comparison, const NodeVerdicts* node_verdicts) {
  const std::string line = comparison_line(comparison);
  Html text{"h1", node_verdicts == nullptr ? line : certified_count_line(*node_verdicts)};
  if (node_verdicts != nullptr) text += Html{"p", line};
  if (!comparison.groups.empty())
    text += Html{"p", "The first run of the baseline: " + comparison.groups.front().platform};
  const bool is_good =
      comparison.code() == ExitCode::green && (node_verdicts == nullptr || node_verdicts->is_all_certified());
  const char* good_tone = comparison.is_caution() ? "warn" : "good";
  Html header{R"(header class="{}")", text, is_good ? good_tone : "bad"};
  for (const auto& banner : comparison_banners(comparison)) header += Html{R"(p class="banner warn")", banner};
  return header;
}

Html runs_without_results(const Comparison& comparison) {
  if (comparison.silent.empty()) return {};
  const Html list = html_fields(comparison.silent);
  return comparison.silent.size() <= most_open_rows ? list : folded(counted(comparison.silent.size(), "run"), list);
}

Html cases_not_compared(const Comparison& comparison) {
  Fields fields;
  for (const auto& [member, cases] : comparison.unmeasured) fields.emplace_back(member, joined(cases));
  if (fields.empty()) return {};
  return folded(counted(fields.size(), "run") + " had checks that were inconclusive, not allowed or not run",
                html_fields(fields));
}

}  // namespace

std::string comparison_page(const Comparison& comparison, const NodeVerdicts* node_verdicts) {
  const ComparisonPage page{comparison};
  const Html body =
      comparison_header(comparison, node_verdicts) +
      section("Nodes", node_verdicts == nullptr ? Html{} : Html{"pre", node_verdicts_table(*node_verdicts)}) +
      section("No results", runs_without_results(comparison)) + section("Differences", page.differences()) +
      section("Bandwidth", bandwidth_grid(comparison)) + section("The same in every run", page.agreements()) +
      section("Not compared", cases_not_compared(comparison));
  return body.page("ipc-cts compare: " + comparison_line(comparison) +
                   (comparison.simulated > 0 ? " (SIMULATED)" : ""));
}

}  // namespace cts
