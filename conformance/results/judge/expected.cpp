#include "results/judge/expected.hpp"

#include "base/text.hpp"
#include "base/toml.hpp"
#include "model/topology.hpp"
#include "results/judge/numbering.hpp"

namespace cts {
namespace {

using Version = std::vector<int>;

std::optional<Version> parse_version(std::string_view text) {
  Version version;
  for (const auto& part : split(text, '.')) {
    if (part.empty() || part.size() > 6 || part.find_first_not_of("0123456789") != std::string::npos)
      return std::nullopt;
    version.push_back(std::stoi(part));
  }
  return version.empty() || text.ends_with('.') ? std::nullopt : std::optional{version};
}

std::optional<std::pair<Version, Version>> parse_range(std::string_view text) {
  const auto dots = text.find("..");
  const auto first = parse_version(text.substr(0, dots));
  const auto last = dots == std::string_view::npos ? first : parse_version(text.substr(dots + 2));
  return first && last ? std::optional{std::pair{*first, *last}} : std::nullopt;
}

std::string read_versions(const Toml& match, const char* key) {
  std::string versions = match.text_or_empty(key);
  if (!versions.empty() && !parse_range(versions))
    match.at(key).refuse(R"(expected a branch ("580"), a version ("580.178.04") or a range ("570..580"))");
  return versions;
}

void read_match(const Toml& match, ExpectedFile& file) {
  match.allow_only({"simulated", "gpu", "gpus", "driver", "kernel_module"});
  file.simulated = match.text_or_empty("simulated");
  file.gpu = match.text_or_empty("gpu");
  if (const auto gpus = match.find("gpus")) file.gpus = static_cast<int>(gpus->integer(1, most_gpus));
  file.driver = read_versions(match, "driver");
  file.kernel_module = read_versions(match, "kernel_module");
}

Matrix<std::string> read_square(const Toml& rows, bool (*is_cell)(std::string_view), std::string_view cells) {
  Matrix<std::string> matrix;
  const auto items = rows.items();
  if (items.size() > most_gpus) rows.refuse(fmt::format("more than {} rows", most_gpus));
  for (const Toml& row : items) {
    const std::string text = row.text();
    const auto words = words_of(text);
    if (words.size() != items.size())
      row.refuse(fmt::format("expected {}, one for each row", counted(items.size(), "cell")));
    for (const auto word : words) {
      if (word != "X" && !is_cell(word)) row.refuse(fmt::format("unknown cell \"{}\"; expected {}", word, cells));
    }
    matrix.emplace_back(words.begin(), words.end());
  }
  return matrix;
}

void read_platform(const Toml& platform, ExpectedFile& file) {
  platform.allow_only({"has", "links", "peers", "layers", "launcher"});
  if (const auto layers = platform.find("layers"))
    for (const auto& library : layers->texts()) file.layers.insert(layer_name(library));
  if (const auto launcher = platform.find("launcher")) file.has_launcher = launcher->boolean();
  if (const auto has = platform.find("has")) {
    for (const Toml& item : has->items()) {
      if (contains(file.has, item.choice<Need>())) item.refuse(item.text() + " is listed twice");
      file.has.push_back(item.choice<Need>());
    }
  }
  if (const auto links = platform.find("links")) {
    const auto is_link = [](std::string_view word) { return word == unknown_link || is_link_label(word); };
    file.links = read_square(*links, is_link, "a link class such as PXB or NV18");
  }
  if (const auto peers = platform.find("peers")) {
    const auto is_answer = [](std::string_view word) { return word == "yes" || word == "no"; };
    for (const auto& row : read_square(*peers, is_answer, "yes or no")) {
      auto& cells = file.peers.emplace_back();
      for (const auto& word : row) cells.push_back(word == "yes");
    }
  }
}

ExpectedLine read_known_line(const std::string& key, const Toml& line, const std::vector<Deviation>& deviations) {
  const std::string id = line.at("known").text();
  for (const Deviation& deviation : deviations) {
    if (deviation.id != id) continue;
    if (!contains(deviation.checks, key))
      line.refuse(fmt::format("the deviation {} is about {}", id, joined(deviation.checks)));
    return {deviation.status, deviation.value, deviation.says, line.place(), false, id};
  }
  line.refuse(fmt::format("{} has no deviation named \"{}\"", deviations_file_name, id));
}

ExpectedLine read_line(const std::string& key, const Toml& line, const std::vector<Deviation>& deviations) {
  line.allow_only({"observed", "known", "fail", "blocked", "crash", "timeout", "reason"});
  auto entries = line.entries();
  std::erase_if(entries, [](const auto& entry) { return entry.first == "reason"; });
  if (entries.size() != 1) line.refuse("expected exactly one of observed, known, fail, blocked, crash and timeout");
  const auto& [word, value] = entries.front();
  const auto status = named<Status>(word);
  if (!status) return read_known_line(key, line, deviations);
  const std::string reason = trimmed(line.text_or_empty("reason"));
  if (is_failure(*status) && reason.empty()) line.refuse("a failure that is no known deviation needs a written reason");
  return {*status, value.text(), reason, line.place()};
}

void require_exact_name(const std::string& key, const Toml& line, const std::vector<CaseInfo>& cases) {
  const auto slash = key.find('/');
  if (slash == std::string::npos) line.refuse(fmt::format(R"(expected "case/check" in quotes, found "{}")", key));
  if (!is_replay(key) && find_case(cases, key.substr(0, slash)) == nullptr) {
    line.refuse(
        fmt::format("there is no case named \"{}\"; names are exact, with no globs, and a case of your own needs a run "
                    "with --cases",
                    key.substr(0, slash)));
  }
  if (key.find_first_of("*?") != std::string::npos) line.refuse("names are exact, with no globs");
}

// Every bad line is reported at once, in the file's order.
std::map<std::string, ExpectedLine> read_outcomes(const Toml& outcomes, const std::vector<CaseInfo>& cases,
                                                  const std::vector<Deviation>& deviations) {
  constexpr std::size_t most_reported = 1000;
  std::map<std::string, ExpectedLine> lines;
  std::vector<std::string> mistakes;
  auto entries = outcomes.entries();
  std::ranges::stable_sort(
      entries, [](const auto& one, const auto& other) { return one.second.begin().line < other.second.begin().line; });
  for (const auto& [key, line] : entries) {
    try {
      require_exact_name(key, line, cases);
      lines[key] = read_line(key, line, deviations);
    } catch (const Error& mistake) {
      mistakes.emplace_back(mistake.what());
    }
    if (mistakes.size() == most_reported) fail("{}\nand the rest was not read", joined(mistakes, "\n"));
  }
  if (!mistakes.empty()) fail("{}", joined(mistakes, "\n"));
  return lines;
}

}  // namespace

std::vector<Deviation> read_deviations(const fs::path& file) {
  const Toml root = Toml::read(file, expected_format);
  root.allow_only({"format", "deviations"});
  std::vector<Deviation> deviations;
  for (const auto& [id, table] : root.at("deviations").entries()) {
    table.allow_only({"claim", "checks", "status", "value", "says", "control", "seen"});
    const auto status = table.find("status");
    deviations.push_back({id, table.at("claim").text(), table.at("checks").texts(),
                          status ? status->choice<Status>() : Status::fail, table.at("value").text(),
                          table.at("says").text()});
    if (!is_failure(deviations.back().status)) table.refuse("a deviation's status is fail, blocked, crash or timeout");
    if (table.at("seen").texts().empty()) table.refuse("a deviation must say where it was seen");
  }
  return deviations;
}

const Deviation* deviation_for(const std::vector<Deviation>& deviations, const std::string& key,
                               const Outcome& outcome) {
  const auto found = std::ranges::find_if(deviations, [&](const Deviation& deviation) {
    return contains(deviation.checks, key) && deviation.status == outcome.status && deviation.value == outcome.value &&
           (outcome.claim.empty() || outcome.claim == deviation.claim);
  });
  return found == deviations.end() ? nullptr : &*found;
}

std::string layer_name(const fs::path& library) {
  const std::string name = library.filename();
  const auto version = name.find(".so.");
  return version == std::string::npos ? name : name.substr(0, version) + ".so";
}

bool driver_matches(std::string_view wanted, std::string_view version) {
  const auto range = parse_range(wanted);
  const auto actual = parse_version(version);
  if (!range || !actual) return false;
  const auto cut_to = [&](const Version& bound) {
    return Version{actual->begin(),
                   actual->begin() + static_cast<std::ptrdiff_t>(std::min(bound.size(), actual->size()))};
  };
  return cut_to(range->first) >= range->first && cut_to(range->second) <= range->second;
}

bool is_earlier_release(std::string_view one, std::string_view other) {
  return parse_version(one) < parse_version(other);
}

bool ExpectedFile::matches(const Platform& platform) const {
  if (!simulated.empty() || !platform.simulated.empty()) return simulated == platform.simulated;
  const auto is_that_gpu = [&](const Gpu& one) { return one.name == gpu; };
  return std::ranges::all_of(platform.gpus, is_that_gpu) && (!gpus || gpus == platform.gpu_count()) &&
         matches_driver(platform) && matches_kernel_module(platform) &&
         (links.empty() || find_numbering(*this, platform));
}

bool ExpectedFile::matches_driver(const Platform& platform) const {
  return driver.empty() || driver_matches(driver, platform.serving_driver());
}

// Without NVML the module's version is unknown, and is taken to be the library's.
bool ExpectedFile::matches_kernel_module(const Platform& platform) const {
  const std::string& version = platform.driver.empty() ? platform.user_driver : platform.driver;
  return wanted_kernel_module().empty() || driver_matches(wanted_kernel_module(), version);
}

bool ExpectedFile::knows(const std::string& case_id, const Outcome& outcome) const {
  return !existed || existed->has(case_id, outcome) || lines.contains(case_id + "/" + outcome.name);
}

void ExpectedFile::excuse_lines_after(const std::string& release, const Inventory& first_release) {
  if (!existed || !is_earlier_release(release, existed->release)) return;
  for (auto& [key, line] : lines) {
    const std::string id = key.substr(0, key.find('/'));
    line.may_be_absent = existed->has_check(id, key) && !first_release.has_check(id, key);
  }
}

ExpectedFile expected_in(const Toml& root, const std::vector<CaseInfo>& cases,
                         const std::vector<Deviation>& deviations) {
  root.allow_only({"format", "match", "platform", "existed", "outcomes"});
  ExpectedFile expected{.name = root.path().string(), .source = root.source()};
  if (const auto match = root.find("match")) read_match(*match, expected);
  if (const auto platform = root.find("platform")) read_platform(*platform, expected);
  if (const auto existed = root.find("existed")) expected.existed = read_inventory(*existed);
  if (const auto outcomes = root.find("outcomes")) expected.lines = read_outcomes(*outcomes, cases, deviations);
  return expected;
}

ExpectedFile read_expected(const fs::path& file, const std::vector<CaseInfo>& cases,
                           const std::vector<Deviation>& deviations) {
  return expected_in(Toml::read(file, expected_format), cases, deviations);
}

std::vector<ExpectedFile> read_expected_files(const fs::path& folder, const std::vector<CaseInfo>& cases,
                                              const std::vector<Deviation>& deviations, std::string_view simulated) {
  simulated = simulated.substr(0, simulated.find_first_of("\"'\\"));  // A file may have these escaped.
  std::vector<ExpectedFile> files;
  for (const auto& path : entries_of(folder)) {
    if (is_named_as_toml(path) && path.filename() != deviations_file_name &&
        read_text(path, 4 * mebibyte).find(simulated) != std::string::npos)
      files.push_back(read_expected(path, cases, deviations));
  }
  return files;
}

std::optional<ExpectedFile> find_expected(std::vector<ExpectedFile> files, const Platform& platform) {
  std::erase_if(files, [&](const ExpectedFile& file) { return !file.matches(platform); });
  const auto needs_renumbering = [&](const ExpectedFile& file) {
    return !file.links.empty() && file.links != platform.probed_links;
  };
  if (!std::ranges::all_of(files, needs_renumbering)) std::erase_if(files, needs_renumbering);
  if (files.size() > 1)
    fail("both {} and {} match this machine; narrow a [match], or name one with --expected", files[0].name,
         files[1].name);
  return files.empty() ? std::nullopt : std::optional{std::move(files.front())};
}

}  // namespace cts
