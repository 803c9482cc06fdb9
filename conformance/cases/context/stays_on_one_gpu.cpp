// Work on one GPU, from the main thread and from a new one, leaves no context, memory or NVML entry on any other.
#include "cases/context/footprint.hpp"

namespace cts::context_stays_on_one_gpu {
namespace {

void work_on(int gpu) {
  CTS_ALLOCATE(cudaSetDevice(gpu));
  do_ordinary_work();
}

void worker(Rank& rank) {
  const int own = rank.gpus() - 1;
  const Footprint footprint;
  work_on(own);
  footprint.check("main_thread", own, own);
  Thread{[own] { work_on(own); }}.join();
  footprint.check("new_thread", own, own);
}

const Case declaration{{.id = "context.stays_on_one_gpu",
                        .needs = {Need::two_gpus},
                        .shape = Shape::machine,
                        .claims = {"context.only_where_used"},
                        .roles = {{"worker", worker}},
                        .catches = {"stray_context_on_gpu_0", "listed_on_every_gpu"}}};

}  // namespace
}  // namespace cts::context_stays_on_one_gpu
