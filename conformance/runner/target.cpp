#include "runner/target.hpp"

#include <numeric>

#include "base/text.hpp"
#include "model/start_problem.hpp"
#include "model/topology.hpp"
#include "runner/clean_up.hpp"
#include "runner/host.hpp"
#include "runner/signals.hpp"

namespace cts {
namespace {

const std::vector<std::string> simulator_layers{"libipc-cts-simulator.so", "libipc-cts-nvml.so"};

std::string appended(const char* variable, const std::string& addition) {
  const std::string before = environment(variable);
  return before.empty() ? addition : before + ":" + addition;
}

// A preloaded library may print too.
std::optional<std::string> answer_in(const std::string& text) {
  const auto start = text.rfind("\n{\"probe\":");
  const auto end = start == std::string::npos ? start : text.find('\n', start + 1);
  return end == std::string::npos ? std::nullopt : std::optional{text.substr(start, end - start)};
}

bool has_answer(const std::string& text) { return answer_in(text).has_value(); }

}  // namespace

Target::Target(const Installation& installation, const TargetOptions& options)
    : installation_(installation), launcher_(options.launcher), topology_file_(options.topology) {
  if (!options.topology.empty()) topology_ = read_topology(options.topology);
  if (!options.sim.empty()) machine_ = sim::load_machine(options.sim, installation.data("machines"), topology_);
}

Setting Target::setting(const std::string& fault, sim::ShmFiles shm_files) const {
  return setting_in(machine_ ? sim::create_world(machine_->machine, shm_files) : Descriptor{}, fault);
}

Setting Target::bare_setting() const {
  Setting bare = setting("", sim::ShmFiles::none);
  std::vector<int> gpus(static_cast<std::size_t>(machine_->machine.gpus));
  std::iota(gpus.begin(), gpus.end(), 0);
  bare.command.environment["LD_PRELOAD"] = joined(simulator_layers, ":");
  bare.command.environment["CUDA_VISIBLE_DEVICES"] = fmt::format("{}", fmt::join(gpus, ","));
  return bare;
}

Setting Target::setting_in(Descriptor world, const std::string& fault) const {
  Setting setting{std::move(world)};
  setting.command.launcher = launcher_;
  Environment& variables = setting.command.environment;
  std::vector<std::string> layers;  // a layer after the simulator would be bypassed
  if (!fault.empty()) {
    layers.emplace_back("libipc-cts-faults.so");
    variables["IPC_CTS_ACTIVE_FAULT"] = fault;
  }
  if (machine_) {
    layers.insert(layers.end(), simulator_layers.begin(), simulator_layers.end());
    setting.command.inherited.push_back(setting.world.get());
    variables[sim::world_variable] = sim::world_address(setting.world);
  }
  if (layers.empty()) return setting;
  // LD_PRELOAD cannot carry a path with a space in it, so the folder goes on the search path.
  variables["LD_PRELOAD"] = appended("LD_PRELOAD", joined(layers, ":"));
  variables["LD_LIBRARY_PATH"] = appended("LD_LIBRARY_PATH", installation_.fixtures());
  return setting;
}

Json Target::ask_rank_program(const std::vector<std::string>& question, double timeout, Leaving* leaving) const {
  Setting probing = setting();
  probing.command.words = question;
  probing.command.words.insert(probing.command.words.begin(), installation_.rank_program());
  auto process = std::make_unique<CapturedProcess>(probing.command);
  const auto [text, ending, launcher_fault] =
      leaving == nullptr ? process->output(timeout) : process->output(timeout, has_answer);
  const auto answer = answer_in(text);
  if (launcher_fault != LauncherFault::none) {
    fail("{}{}",
         ending ? launcher_failure(launcher_fault, *ending)
                : fmt::format("the launcher had not started the rank program after {:g} s", timeout),
         trimmed(text).empty() ? "" : ": " + trimmed(text));
  } else if (leaving != nullptr && answer) {
    *leaving = std::move(process);
  } else if (!ending) {
    throw CannotStart{{StartCause::driver_hangs,
                       fmt::format("the platform probe had no answer from the driver in {:g} s", timeout),
                       "If `nvidia-smi` hangs too, the GPU needs a reset or the machine a reboot; if it is only slow, "
                       "raise --timeout"}};
  } else if (ending != clean_exit || !answer) {
    fail("the platform probe ended with {}: {}", *ending, trimmed(text));
  }
  return parse_json(*answer)["probe"];
}

Platform Target::ask_driver(double timeout, Leaving* leaving) const {
  std::vector<std::string> question{"probe"};
  if (machine_ ? machine_->machine.wsl : is_wsl("/")) question.emplace_back("wsl");
  const Json answer = ask_rank_program(question, timeout, leaving);
  if (answer.contains("start_problem"))
    throw CannotStart{json_as<StartProblem>(answer["start_problem"], "the platform probe")};
  if (answer.contains("problem")) fail("{}", answer["problem"].get<std::string>());
  auto platform = json_as<Platform>(answer["platform"], "the platform probe");
  require_consistent(platform, "the platform probe");
  if (machine_ && platform.simulated.empty()) fail("the simulator was asked for, but did not serve the probe");
  return platform;
}

void Target::with_system_root(sim::Moment moment, const std::function<void(const fs::path&)>& read) const {
  if (!machine_) return read("/");
  const GuardedFolder root;
  sim::write_system_files(*machine_, moment, root.path());
  read(root.path());
}

Platform Target::with_host(Platform platform) const {
  with_system_root(sim::Moment::before_cases, [&](const fs::path& root) { probe_sysfs(platform, root); });
  probe_surroundings(platform.host);
  if (machine_) set_shm_room(platform.host, machine_->shm_free_bytes);
  if (!topology_.empty()) relabel(platform, topology_, topology_file_);
  return platform;
}

Platform Target::probe_hastily(double timeout, Leaving& leaving) const {
  return with_host(ask_driver(timeout, &leaving));
}

Platform Target::probe(double timeout) const {
  Platform platform = with_host(ask_driver(timeout));
  probe_privileges(platform, {.words = {installation_.rank_program(), "ping"}, .launcher = launcher_});
  return platform;
}

std::vector<std::string> Target::bypassed_layers(const Platform& platform) const {
  if (platform.simulated.empty() || platform.layers.empty()) return {};
  return json_as<std::vector<std::string>>(ask_rank_program({"bypassed"}, default_timeout), "the list of layers");
}

std::optional<KernelLogMark> Target::kernel_log_mark() const {
  std::optional<KernelLogMark> mark;
  with_system_root(sim::Moment::before_cases, [&](const fs::path& root) { mark = mark_kernel_log(root); });
  return mark;
}

FinalReadings Target::final_readings(const Plan& plan) const {
  constexpr double seconds_for_nvml = 10;
  const auto& gpus = plan.platform.gpus;
  std::vector<std::string> question{"counters"};
  for (const Gpu& gpu : gpus) question.push_back(gpu.pci);
  FinalReadings readings;
  try {
    readings.counters = json_as<std::vector<ErrorCounters>>(ask_rank_program(question, seconds_for_nvml)["counters"],
                                                            "the error counters");
  } catch (const Error&) {
    // The kernel's own readings matter most when the driver no longer answers.
  }
  readings.counters.resize(gpus.size());
  with_system_root(sim::Moment::after_cases, [&](const fs::path& root) {
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) add_aer_counters(readings.counters[gpu], gpus[gpu].pci, root);
    if (plan.kernel_log) readings.kernel_events = kernel_events_since(*plan.kernel_log, plan.platform, root);
  });
  return readings;
}

std::string Target::ailment(const Platform& before, double timeout) const {
  try {
    // A short deadline chosen for the cases must not condemn a GPU that is merely slow to start.
    constexpr double least_patience = 30;
    const int count = ask_driver(std::max(timeout, least_patience)).gpu_count();
    return count == before.gpu_count() ? "" : fmt::format("{} of {} GPUs are left", count, before.gpu_count());
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
}

Setting setting_for_user_program(const Installation& installation, const Plan& asked) {
  // Work that runs at once would hide a missing wait. The user's own switches come later, and so count.
  TargetOptions target = target_of(asked);
  if (!target.sim.empty()) target.sim.insert(std::min(target.sim.find(','), target.sim.size()), ",work=deferred");
  // Nobody would clear up the files that the real driver leaves in /dev/shm.
  return Target{installation, target}.setting(asked.fault, sim::ShmFiles::none);
}

std::unique_ptr<Process> Target::start_keep_alive() const {
  if (machine_) return nullptr;
  return std::make_unique<Process>(Command{.words = {installation_.rank_program(), "keep"}});
}

}  // namespace cts
