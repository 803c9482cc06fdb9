#include "results/diagnosis/obstacles.hpp"

namespace cts {

std::string Advice::remedy() const {
  std::string lines;
  for (const auto& [title, text] : {std::pair{"Docker:", docker}, {"Kubernetes:", kubernetes}, {"Slurm:", slurm}}) {
    if (!text.empty()) lines += fmt::format("  {:<12}{}\n", title, text);
  }
  return lines;
}

void to_json(Json& out, const Advice& advice) {
  out = {{"name", advice.obstacle}, {"caution", advice.is_caution},    {"cause", advice.cause},
         {"docker", advice.docker}, {"kubernetes", advice.kubernetes}, {"slurm", advice.slurm}};
}

Advice advice_on(Obstacle obstacle, const std::string& both, const std::string& gpu) {
  switch (obstacle) {
    case Obstacle::private_shm:
      return {obstacle, both + " do not share /dev/shm, where the driver keeps interprocess events",
              "--ipc=shareable on the first container and --ipc=container:FIRST on the second, or --ipc=host on both",
              "in one pod, mount the same emptyDir (medium: Memory) at /dev/shm in both containers; in two pods, set "
              "hostIPC: true in both and mount nothing over /dev/shm"};
    case Obstacle::other_user:
      return {obstacle, both + " are different users, and an event's file in /dev/shm belongs to the exporter",
              "the same --user UID:GID on both, with the same mapping of users",
              "the same securityContext.runAsUser in both containers"};
    case Obstacle::no_common_gpu:
      return {obstacle, both + " see no GPU in common. Check CUDA_VISIBLE_DEVICES too",
              fmt::format("--gpus device={} on both", gpu),
              "a device plugin never gives one GPU to two containers; have both name one ResourceClaim in "
              "resources.claims",
              "srun --gpu-bind=none, since --gpus-per-task and other bindings hide each task's GPU from the rest"};
    case Obstacle::equal_pids:
      return {obstacle,
              both +
                  " have separate PID namespaces, and the driver takes two processes with the same number for one. "
                  "The first in each container is number 1",
              "--pid=container:FIRST on the second container, or --pid=host on both",
              "shareProcessNamespace: true in one pod, or hostPID: true in both of two"};
    case Obstacle::seccomp:
      return {obstacle,
              "a seccomp filter denies pidfd_getfd, by which some libraries take a descriptor from another process",
              "--cap-add SYS_PTRACE, or a seccomp profile that allows pidfd_getfd",
              "SYS_PTRACE in securityContext.capabilities.add, or a seccompProfile that allows pidfd_getfd"};
    case Obstacle::unknown: break;
  }
  return {obstacle,
          "not established: no difference that is known to break this was found. Run `ipc-cts run --profile quick` in "
          "each half alone. If both pass, remove the differences above one at a time"};
}

}  // namespace cts
