#include "features/containers/pair_report.hpp"

#include "base/text.hpp"
#include "results/report/terminal.hpp"

namespace cts {
namespace {

void print_sides(const std::string& title, const std::string& exporter, const std::string& importer, bool differs) {
  const std::string line = fmt::format("{:<16}{:<41} {:<41} {}", title, exporter, importer, differs ? "differs" : "");
  say(line.substr(0, line.find_last_not_of(' ') + 1) + "\n", differs ? Colour::yellow : Colour::none);
}

void print_halves(const Halves& halves) {
  const auto row = [&](const std::string& title, const std::function<std::string(const ContainerInfo&)>& value) {
    print_sides(title, value(halves.exporter), value(halves.importer),
                value(halves.exporter) != value(halves.importer));
  };
  print_sides("", "export half", "import half", false);
  for (const std::string kind : {"ipc", "mnt", "net", "pid", "user"}) {
    row(kind + " namespace", [&](const ContainerInfo& half) {
      return half.namespaces.contains(kind) ? half.namespaces.at(kind) : "unknown";
    });
  }
  print_sides("process number", std::to_string(halves.exporter.pid), std::to_string(halves.importer.pid), false);
  row("/dev/shm", [](const ContainerInfo& half) { return half.shm.empty() ? "missing" : half.shm; });
  print_sides("user", std::to_string(halves.exporter.user), std::to_string(halves.importer.user),
              !halves.are_one_user());
  for (std::size_t gpu = 0; gpu < std::max(halves.exporter.gpus.size(), halves.importer.gpus.size()); ++gpu) {
    row(fmt::format("GPU {}", gpu),
        [&](const ContainerInfo& half) { return gpu < half.gpus.size() ? half.gpus[gpu] : "none"; });
  }
  row("driver", [](const ContainerInfo& half) { return half.driver; });
  row("runtime", [](const ContainerInfo& half) { return half.runtime; });
  row("preloaded", [](const ContainerInfo& half) { return half.preload.empty() ? "nothing" : half.preload; });
  row("launcher", [](const ContainerInfo& half) { return half.launcher.empty() ? "none" : half.launcher; });
}

std::string predicate_of(SharingStatus status, bool is_plural) {
  if (is_plural && status == SharingStatus::works) return "work";
  if (is_plural && status == SharingStatus::fails) return "fail";
  return name_of(status);
}

// Such as "memory works, events fail".
std::string gist_of(const PairResult& result) {
  std::vector<std::string> parts;
  for (const auto& [kind, found] : result.kinds) {
    const bool is_plural = kind == Sharing::events || kind == Sharing::pools;
    parts.push_back((kind == Sharing::vmm ? "VMM" : name_of(kind)) + " " + predicate_of(found.status, is_plural));
  }
  return joined(parts);
}

}  // namespace

void print_pair(const PairResult& result) {
  print_halves(result.halves);
  const auto gpu = result.halves.common_gpu();
  say(gpu ? fmt::format("\nBoth halves used {}\n",
                        result.halves.exporter.gpus.at(static_cast<std::size_t>(gpu->source)))
          : "\nNo GPU is in common, so each half used its own GPU 0\n");
  for (const auto& [kind, found] : result.kinds) {
    say(fmt::format("{:<8}", name_of(kind)));
    const Colour otherwise = found.status == SharingStatus::fails ? Colour::red : Colour::yellow;
    say(fmt::format("{:<13}", name_of(found.status)), found.status == SharingStatus::works ? Colour::green : otherwise);
    say(found.remarks.empty() ? fmt::format("{} in {}\n", counted(found.checks_passed, "check"), joined(found.cases))
                              : in_plain_words(joined(found.remarks, "\n" + std::string(21, ' '))) + "\n");
  }
  for (const Advice& advice : advise(result)) {
    say(advice.is_caution ? "\nCaution: " : "\nLikely cause: ", Colour::bold);
    say(advice.cause + "\n" + advice.remedy());
  }
  say("\n");
  print_banner(result.halves.exporter.simulated, result.fault);
  say(fmt::format("{}: {}\n", headline(result.code()), gist_of(result)), colour_of(result.code()));
}

Json pair_json(const PairResult& result) {
  Json json{{"format", 1},
            {"simulated", !result.halves.exporter.simulated.empty()},
            {"fault_injected", !result.fault.empty()},
            {"exit_code", static_cast<int>(result.code())},
            {"export", result.halves.exporter},
            {"import", result.halves.importer},
            {"advice", advise(result)}};
  for (const auto& [kind, found] : result.kinds) {
    json["sharing"][name_of(kind)] = {{"result", found.status},
                                      {"cases", found.cases},
                                      {"checks_passed", found.checks_passed},
                                      {"remarks", found.remarks}};
  }
  return json;
}

}  // namespace cts
