#include "features/explain/explanation.hpp"

#include "base/text.hpp"
#include "results/report/client_wording.hpp"
#include "toolkit/audit.hpp"

namespace cts {
namespace {

class Explainer {
 public:
  Explainer(const Knowledge& known, ScreenAnswer& answer)
      : known_(known), claims_(known.expectations.claims), answer_(answer) {}

  void of_call(const std::string& function) const {
    Lines ids;
    for (const auto& [id, claim] : claims_.by_id) {
      const auto cites_it = [&](const Citation& citation) { return citation.function == function; };
      if (std::ranges::any_of(claim.citations, cites_it)) ids.push_back(id);
    }
    add_measured(function, known_, answer_);
    add_errors_of(function, known_, answer_);
    answer_.next_step(trace_step);
    add_header(known_.toolkit ? known_.toolkit->sentences(function) : Lines{});
    add_rules({function});
    section("What the suite checks",
            ids.empty() ? Lines{"No claim cites this call's documentation."} : with_cases(ids));
    if (known_.callers.contains(function))
      section("Cases that call it", {joined_briefly(known_.callers.at(function), most_cases)});
    if (answer_.is_verbose()) section(recorded_title, recorded_for_claims(ids, known_));
    add_clients(ids);
  }

  void of_error(const CudaError& error, const Occasion& occasion) const {
    add_causes(error, occasion, known_, answer_);
    if (!occasion.call.empty()) add_measured(occasion.call, known_, answer_);
    answer_.next_step(trace_step);
    answer_.next_step("To see what works on this machine: ipc-cts doctor");
    if (!answer_.is_verbose()) return;
    const Lines& names = error.names;
    Lines meanings;
    for (const ErrorCode& one : known_.error_codes) {
      if (one.number == error.number) meanings.push_back(fmt::format("{} ({}): {}", one.name, one.number, one.meaning));
    }
    add_header(meanings);
    section("Where it has been seen on real platforms", recorded_for_errors(names, known_));
    Lines situations;
    for (const auto& one : names) {
      for (const auto& id : known_.expecters.contains(one) ? known_.expecters.at(one) : Lines{})
        add_once(situations, id + ". " + find_case(known_.cases, id)->summary);
    }
    section("Cases that look for it", situations);
  }

  void of_case(const CaseInfo& info) const {
    Lines needs;
    for (const Need need : info.all_needs()) needs.push_back(name_of(need));
    section("", {info.summary, fmt::format("Profile {}; needs {}; in {}", name_of(info.profile),
                                           needs.empty() ? "only a GPU" : joined(needs), info.source)});
    const CaseLibrary* library = library_with(known_.libraries, info.id);
    answer_.next_step(fmt::format("ipc-cts run {}{}{}", info.id, info.disruptive ? " --disruptive" : "",
                                  library == nullptr ? "" : " --cases " + shell_word(library->path)));
    Lines lines;
    for (const auto& id : info.claims) lines.push_back(summary_of(claims_.find(id)));
    section("What it checks",
            lines.empty() ? Lines{"Nothing: it observes what the documentation leaves open."} : lines);
    add_documentation(info.claims);
    section(recorded_title, recorded_for_case(info, known_));
    add_clients(info.claims);
  }

  void of_claim(const Claim& claim) const {
    section("", {claim.says, fmt::format("Kind: {}. Source: {}", name_of(claim.kind), claim.source())});
    add_documentation({claim.id});
    section("Cases that check it", {joined(cases_checking(claim.id))});
    section(recorded_title, recorded_for_claims({claim.id}, known_));
    add_clients({claim.id});
  }

  void of_rule(const CallerRule& rule) const {
    static const std::map<RuleKind, std::string> meanings{
        {RuleKind::forbidden, "The documentation rules this out, or calls the result undefined."},
        {RuleKind::undocumented, "It may work, but the documentation does not promise that."},
        {RuleKind::advisory, "It breaks no rule of the documentation."}};
    section("", {rule.says, fmt::format("Kind: {}. {}", name_of(rule.kind), meanings.at(rule.kind))});
    section("Calls that it is about", {rule.calls.empty() ? "Any that is given such an object." : joined(rule.calls)});
    section("In a trace",
            {rule.unseen.empty() ? fmt::format("`ipc-cts trace` finds it. Severity: {}.", name_of(rule.severity))
                                 : "`ipc-cts trace` does not find it. " + rule.unseen});
  }

  void of_client(const Client& client) const {
    section("",
            {fmt::format("{}, {}. This is from its source, and no case runs it.", client.title, client.repository)});
    if (!client.uses.empty()) section("", {"On several GPUs it also needs what these do: " + joined(client.uses)});
    answer_.next_step("To check this machine: ipc-cts doctor --for " + client.name);
    if (!answer_.is_verbose()) {
      Lines features;
      for (const Feature& feature : client.features) features.push_back(feature.name + ": " + avoidance_text(feature));
      return section("What it uses", features);
    }
    Lines ids;
    for (const Feature& feature : client.features) {
      Lines lines = with_cases(feature.claims);
      if (feature.needs_shm) lines.emplace_back("It keeps files of its own in /dev/shm.");
      for (const SourceReference& source : feature.sources) lines.push_back("Read in " + source.text());
      section(fmt::format("For {} ({})", feature.name, avoidance_text(feature)), lines);
      for (const auto& id : feature.claims) add_once(ids, id);
    }
    section(recorded_title, recorded_for_claims(ids, known_));
  }

 private:
  using Lines = std::vector<std::string>;
  static constexpr std::size_t most_cases = 12;
  static constexpr const char* recorded_title = "What real platforms did";
  static constexpr const char* trace_step = "To find a mistake in your program: ipc-cts trace -- COMMAND";

  void section(const std::string& title, const Lines& lines) const { answer_.section(title, lines); }

  static std::string summary_of(const Claim& claim) {
    return fmt::format("{}: {}{}", claim.id, claim.says,
                       claim.is_documented() ? "" : " (Clients assume this. It is not documented.)");
  }

  [[nodiscard]] Lines cases_checking(const std::string& claim) const {
    Lines ids;
    for (const CaseInfo& info : known_.cases) {
      if (contains(info.claims, claim)) ids.push_back(info.id);
    }
    return ids;
  }

  [[nodiscard]] Lines with_cases(const Lines& ids) const {
    constexpr std::size_t most_named = 4;
    Lines lines;
    for (const auto& id : ids)
      lines.push_back(summary_of(claims_.find(id)) + "\n  cases: " + joined_briefly(cases_checking(id), most_named));
    return lines;
  }

  void add_header(const Lines& sentences) const {
    if (!answer_.is_verbose()) return;
    if (known_.toolkit) return section("From the headers of CUDA " + known_.toolkit->version(), sentences);
    section("From CUDA's headers", {"No CUDA toolkit was found, so nothing is quoted. Name one with --toolkit DIR."});
  }

  void add_rules(const Lines& functions) const {
    Lines lines;
    for (const auto& [id, rule] : claims_.rules) {
      if (std::ranges::find_first_of(rule.calls, functions) != rule.calls.end())
        lines.push_back(fmt::format(
            "{}{}: {}", id, rule.kind == RuleKind::forbidden ? "" : " (" + name_of(rule.kind) + ")", rule.says));
    }
    section("What the caller must and must not do, in our words", lines);
  }

  void add_documentation(const Lines& ids) const {
    if (!answer_.is_verbose()) return;
    Lines functions;
    Lines quoted;
    for (const auto& id : ids) {
      const Claim claim = claims_.find(id);
      for (const Citation& citation : claim.citations) add_once(functions, citation.function);
      for (const SentenceAudit& found :
           known_.toolkit ? quotations(claim, *known_.toolkit) : std::vector<SentenceAudit>{})
        add_once(quoted, found.citation.function + ": " + found.text);
    }
    if (!functions.empty()) add_header(quoted);
    add_rules(functions);
  }

  void add_clients(const Lines& ids) const {
    Lines titles;
    for (const Client& client : known_.expectations.clients) {
      for (const Feature& feature : client.features) {
        if (std::ranges::find_first_of(ids, feature.claims) != ids.end()) add_once(titles, client.title);
      }
    }
    if (!titles.empty()) section("Clients that need it", {joined(titles)});
  }

  const Knowledge& known_;
  const Claims& claims_;
  ScreenAnswer& answer_;
};

void add_subject(const Subject& subject, const Occasion& occasion, const Knowledge& known, ScreenAnswer& answer) {
  if (subject.topic != Topic::error) answer.heading(fmt::format("{} ({})", subject.name, name_of(subject.topic)));
  const Explainer explainer{known, answer};
  const auto& clients = known.expectations.clients;
  const auto is_it = [&](const Client& client) { return client.name == subject.name; };
  switch (subject.topic) {
    case Topic::call: return explainer.of_call(subject.name);
    case Topic::error: return explainer.of_error(*known.error_named(subject.name), occasion);
    case Topic::test_case: return explainer.of_case(*find_case(known.cases, subject.name));
    case Topic::claim: return explainer.of_claim(known.expectations.claims.find(subject.name));
    case Topic::rule: return explainer.of_rule(known.expectations.claims.rules.at(subject.name));
    case Topic::client: return explainer.of_client(*std::ranges::find_if(clients, is_it));
  }
}

}  // namespace

void print_explanation(const std::vector<Subject>& subjects, const Occasion& occasion, const Knowledge& known,
                       AnswerLength length) {
  ScreenAnswer answer{length};
  for (const Subject& subject : subjects) add_subject(subject, occasion, known, answer);
  answer.print();
}

}  // namespace cts
