// The one screen of `doctor`.
#include "base/text.hpp"
#include "features/doctor/formats.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

std::string peer_access_text(const DoctorVerdict& answer, const Platform& platform) {
  std::size_t peers = 0;
  std::size_t failing = 0;
  for (const PairHealth& one : answer.pairs) {
    peers += one.are_peers ? 1 : 0;
    failing += one.are_peers && is_failure(one.status) ? 1 : 0;
  }
  const std::size_t others = platform.ordered_pairs().size() - peers;
  const std::string rest =
      others == 0 ? "" : fmt::format(" The other {} have none, and copy through the host.", others);
  switch (answer.peer_access) {
    case PeerState::works: return fmt::format("works on all {} that have it.{}", counted(peers, "pair"), rest);
    case PeerState::broken:
      return fmt::format("is broken on {} of the {} that have it.{}", failing, counted(peers, "pair"), rest);
    case PeerState::unknown: return "was not fully checked.";
    case PeerState::absent: break;
  }
  return platform.gpu_count() == 1 ? "is absent: there is one GPU."
                                   : "is absent: copies between GPUs go through the host.";
}

std::string grid_cell(const PairHealth& one) {
  if (one.status == Status::timeout) return "HANG";
  if (is_failure(one.status)) return "FAIL";
  if (one.status != Status::pass) return "?";
  if (!one.bandwidth) return "ok";
  return fmt::format("{:.{}f}{}{}", *one.bandwidth, *one.bandwidth < 100 ? 1 : 0,
                     one.are_peers || one.pair.one_gpu() ? "" : "h", one.is_slow ? "!" : "");
}

void print_grid(const DoctorVerdict& answer, int gpus) {
  std::map<Pair, std::string> cells;
  std::size_t width = 2;
  std::string all;
  for (const PairHealth& one : answer.pairs) {
    all += cells[one.pair] = grid_cell(one);
    width = std::max(width, cells[one.pair].size());
  }
  std::vector<std::string> legend{"GB/s from the row's GPU to the column's"};
  for (const auto& [mark, meaning] : {std::pair{'h', "through the host"}, {'!', "slow"}, {'?', "no answer"}}) {
    if (all.find(mark) != std::string::npos) legend.push_back(fmt::format("{} {}", mark, meaning));
  }
  say(fmt::format("  {}\n     ", joined(legend, "; ")), Colour::dim);
  for (int to = 0; to < gpus; ++to) say(fmt::format(" {:>{}}", to, width), Colour::bold);
  for (int from = 0; from < gpus; ++from) {
    say(fmt::format("\n  {:>3}", from), Colour::bold);
    for (int to = 0; to < gpus; ++to) {
      const std::string text = cells.contains({from, to}) ? cells.at({from, to}) : "?";
      const bool is_bad = text == "HANG" || text == "FAIL";
      say(fmt::format(" {:>{}}", text, width), is_bad ? Colour::red : Colour::none);
    }
  }
  say("\n");
}

void remark_on_staging(const DoctorVerdict& answer) {
  constexpr std::size_t most_named = 4;
  std::vector<std::string> labels;
  for (const PairHealth& one : answer.pairs) {
    if (one.is_faster_staged) labels.push_back(one.pair.label());
  }
  if (labels.empty()) return;
  say(fmt::format("  Copies on {} are over twice as fast through the host. That alone is no fault.\n",
                  joined_briefly(labels, most_named)));
}

// Features that are used only on request, and that nothing here has asked for.
std::string caveats_of(const ClientAdvice& client) {
  constexpr std::size_t most_named = 2;
  std::string text;
  for (const auto& [status, words] :
       {std::pair{FeatureStatus::broken, "do not use"}, {FeatureStatus::unknown, "no answer"}}) {
    std::vector<std::string> names;
    std::string cause;
    for (const FeatureAdvice& feature : client.features) {
      if (feature.status != status || feature.is_avoided) continue;
      names.push_back(feature.name);
      if (cause.empty() && status == FeatureStatus::broken) cause = fmt::format(" ({})", feature.evidence.why);
    }
    if (!names.empty()) text += fmt::format("; {}: {}{}", words, joined_briefly(names, most_named), cause);
  }
  return text;
}

std::string advice_text(const ClientAdvice& client) {
  if (client.status >= ClientStatus::unknown) return client.why;
  const std::string caveats = (client.why.empty() ? "" : "; " + client.why) + caveats_of(client);
  if (client.status == ClientStatus::needs_setting) {
    std::vector<std::string> settings(client.settings.size());
    std::ranges::transform(client.settings, settings.begin(), std::mem_fn(&Workaround::text));
    return joined(settings, " ") + (caveats.empty() ? "" : "  # " + caveats.substr(2));
  }
  const bool is_set_up = std::ranges::any_of(client.features, [](const FeatureAdvice& feature) {
    return feature.is_avoided && feature.status == FeatureStatus::broken;
  });
  return fmt::format("no problem found in what {} uses{}{}", client.title,
                     is_set_up         ? " with its present settings"
                     : caveats.empty() ? ""
                                       : " by default",
                     caveats);
}

void print_evidence(const std::vector<ClientAdvice>& clients) {
  std::vector<std::string> run;
  std::vector<std::string> read;
  for (const ClientAdvice& client : clients) {
    if (client.checked_by_running.empty()) {
      read.push_back(client.name);
    } else {
      run.push_back(client.name + " " + client.checked_by_running);
    }
  }
  if (!run.empty()) say(fmt::format("  Checked by running, on one GPU: {}\n", joined(run)), Colour::dim);
  if (!read.empty()) say(fmt::format("  Checked only by reading: {}\n", joined(read)), Colour::dim);
}

void print_clients(const DoctorVerdict& answer) {
  say("\nClients, judged by the CUDA calls that each makes. None of them was run here.\n", Colour::bold);
  std::vector<std::string> sound;
  for (const ClientAdvice& client : answer.clients) {
    if (!is_verbose() && client.status == ClientStatus::works && advice_text(client).ends_with(" uses")) {
      sound.push_back(client.name);
      continue;
    }
    const Colour colour = client.status == ClientStatus::works    ? Colour::green
                          : client.status == ClientStatus::broken ? Colour::red
                                                                  : Colour::yellow;
    say(fmt::format("  {:<12}", client.name));
    say(fmt::format("{:<14}", replaced(name_of(client.status), "_", " ")), colour);
    say(in_plain_words(advice_text(client)) + "\n");
  }
  if (!sound.empty()) say(fmt::format("  No problem found for {}.\n", listed(sound)), Colour::green);
  if (answer.sound_gpus) say(fmt::format("  These GPUs work together: {}\n", answer.sound_gpus->text()));
  if (is_verbose()) print_evidence(answer.clients);
}

void print_cause_and_steps(const Diagnosis& diagnosis, const std::string& reason) {
  if (diagnosis.likely_cause != reason) {
    say(fmt::format("{}: ", cause_title(diagnosis)), Colour::bold);
    say(diagnosis.likely_cause + ".\n");
  }
  for (const auto& other : diagnosis.other_causes()) say("  Also: " + other + ".\n");
  if (!diagnosis.next_steps.empty()) say("Next steps (doctor changes no setting)\n", Colour::bold);
  for (const auto& step : diagnosis.next_steps) say("  - " + step + "\n");
}

}  // namespace

void print_verdict(const DoctorVerdict& answer) {
  constexpr std::size_t most_other_reasons = 3;
  print_banner(answer.simulated, answer.fault);
  const Colour colour = answer.health == Health::works    ? Colour::green
                        : answer.health == Health::broken ? Colour::red
                                                          : Colour::yellow;
  say(fmt::format("{}: {}.\n", name_of(answer.health), in_plain_words(answer.reason)), colour);
  auto others = answer.other_reasons;
  if (answer.diagnosis)
    for (const Explanation& one : answer.diagnosis->explanations) std::erase(others, one.text);
  if (!others.empty())
    say(fmt::format("  Also: {}.\n", in_plain_words(joined_briefly(others, most_other_reasons, "; "))));
  if (!answer.last_output.empty())
    say(fmt::format("  The last output before a process died:\n    {}\n",
                    replaced(answer.last_output, "\n", "\n    ")));
  if (answer.diagnosis) print_cause_and_steps(*answer.diagnosis, answer.reason);
  if (answer.platform) {
    const Platform& platform = *answer.platform;
    say((answer.diagnosis ? "\n" : "") + platform_line(platform) + "\n", Colour::dim);
    if (platform.gpus_installed() > platform.gpu_count()) {
      say(fmt::format("CUDA shows {} of the {} GPUs that are installed. To insist on all, add --require gpus=all\n",
                      platform.gpu_count(), platform.gpus_installed()));
    }
    say("\nPeer access ", Colour::bold);
    say(peer_access_text(answer, platform) + "\n");
    if (platform.gpu_count() > 1 || is_verbose()) print_grid(answer, platform.gpu_count());
    remark_on_staging(answer);
    print_clients(answer);
  }
  for (const auto& remark : answer.remarks) say(fmt::format("Caution: {}.\n", in_plain_words(remark)));
}

}  // namespace cts
