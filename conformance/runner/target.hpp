// What the ranks run on: the hardware or a simulated machine, with or without a fault.
#pragma once

#include "model/platform.hpp"
#include "results/storage/installation.hpp"
#include "runner/process.hpp"
#include "runner/simulation/machine_file.hpp"

namespace cts {

struct TargetOptions {
  std::string sim{};
  std::string topology{};
  std::vector<std::string> launcher{};
};

inline TargetOptions target_of(const Plan& plan) { return {plan.sim, plan.topology, plan.launcher}; }

// The processes started from one of these share a machine. A simulated one is new each time.
struct Setting {
  Descriptor world{};
  Command command{};  // lacks only its words
};

class Target {
 public:
  using Leaving = std::unique_ptr<CapturedProcess>;

  // Reads and checks the files that the options name.
  Target(const Installation& installation, const TargetOptions& options);

  Target(const Installation& installation, sim::MachineFile machine)
      : installation_(installation), machine_(std::move(machine)) {}

  [[nodiscard]] const Installation& installation() const { return installation_; }
  [[nodiscard]] Setting setting(const std::string& fault = "",
                                sim::ShmFiles shm_files = sim::ShmFiles::as_the_driver) const;

  // With the simulated machine that another supervisor has made. On hardware, `world` is not open.
  [[nodiscard]] Setting setting_in(Descriptor world, const std::string& fault = "") const;
  // A simulated machine alone, whatever this environment preloads or hides.
  [[nodiscard]] Setting bare_setting() const;

  [[nodiscard]] bool is_simulated() const { return machine_.has_value(); }

  // Throws, with the cause, if the suite cannot run here. It asks a child that has a deadline: the supervisor never
  // calls CUDA, so that a stuck driver cannot stop it.
  [[nodiscard]] Platform probe(double timeout) const;
  // As `probe`, without the needs that only cases with isolated roles have. It does not wait for the probe's contexts
  // to go, which would spoil a case's reading of the whole device, and so the probe is left in `leaving`.
  [[nodiscard]] Platform probe_hastily(double timeout, Leaving& leaving) const;

  // The layers that a simulated machine gives no CUDA call to see.
  [[nodiscard]] std::vector<std::string> bypassed_layers(const Platform& platform) const;

  [[nodiscard]] std::optional<KernelLogMark> kernel_log_mark() const;
  // What cannot be read any more is left out.
  [[nodiscard]] FinalReadings final_readings(const Plan& plan) const;

  // After a hang or a crash: why the machine cannot be used any more, or nothing.
  [[nodiscard]] std::string ailment(const Platform& before, double timeout) const;

  // Keeps the driver initialised between cases, which makes each start faster. It holds no context, and has no
  // launcher.
  [[nodiscard]] std::unique_ptr<Process> start_keep_alive() const;

 private:
  [[nodiscard]] Json ask_rank_program(const std::vector<std::string>& question, double timeout,
                                      Leaving* leaving = nullptr) const;
  [[nodiscard]] Platform ask_driver(double timeout, Leaving* leaving = nullptr) const;
  [[nodiscard]] Platform with_host(Platform platform) const;
  // Calls `read` with the folder that has this machine's /sys, /proc and /dev.
  void with_system_root(sim::Moment moment, const std::function<void(const fs::path&)>& read) const;

  const Installation& installation_;
  std::vector<std::string> launcher_;
  std::string topology_file_;
  Matrix<std::string> topology_;
  std::optional<sim::MachineFile> machine_;
};

// For a program of the user's, on the machine and with the fault that are asked for.
Setting setting_for_user_program(const Installation& installation, const Plan& asked);

// Decides the needs that depend on what this user may do, by trying each in a process that does nothing else.
void probe_privileges(Platform& platform, const Command& ping);

}  // namespace cts
