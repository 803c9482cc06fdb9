// Which kinds of sharing work between two PID namespaces in which both processes are number 1, as in two containers.
#include "cases/isolation/across.hpp"

namespace cts::isolation_equal_pids {
namespace {

void exporter(Rank& rank) {
  rank.send("pid", getpid());
  export_everything(rank);
}

void importer(Rank& rank) {
  if (rank.receive<pid_t>("pid") != getpid()) rank.give_up("the launcher gave the two processes different numbers");
  const auto memory = [](void** pointer, cudaIpcMemHandle_t handle) {
    return CTS_TRY(cudaIpcOpenMemHandle(pointer, handle, cudaIpcMemLazyEnablePeerAccess));
  };
  const auto event = [](cudaEvent_t* opened, cudaIpcEventHandle_t handle) {
    return CTS_TRY(cudaIpcOpenEventHandle(opened, handle));
  };
  const auto pool = [](cudaMemPool_t* imported, void* descriptor) {
    return CTS_TRY(cudaMemPoolImportFromShareableHandle(imported, descriptor, pool_descriptor, 0));
  };
  const auto vmm = [](CUmemGenericAllocationHandle* imported, void* descriptor) {
    return CTS_TRY(CTS_DRIVER(cuMemImportFromShareableHandle)(imported, descriptor, vmm_descriptor));
  };
  import_everything(rank, {memory, event, pool, vmm});
}

const Case declaration{{.id = "isolation.equal_pids",
                        .needs = {Need::legacy_memory, Need::events},
                        .conditional_claims = {"open.maps", "event.query", "pool.pointer_shares", "vmm.shares"},
                        .roles = {{"exporter", exporter, Isolation::pid}, {"importer", importer, Isolation::pid}},
                        .catches = {"open_refused_in_pid_namespace"}}};

}  // namespace
}  // namespace cts::isolation_equal_pids
