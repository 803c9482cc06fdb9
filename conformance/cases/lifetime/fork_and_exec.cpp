// An importer that forks and execs another program keeps its mapping.
#include "kit/memory.hpp"
#include "kit/threads.hpp"

namespace cts::lifetime_fork_and_exec {
namespace {

void exporter(Rank& rank) { rank.check("write_after_exec", "open.maps", lend_buffer_expecting(rank, "reply")); }

void importer(Rank& rank) {
  const auto offered = rank.receive<Offer>("buffer");
  Opened opened;
  CTS_MUST(cudaIpcOpenMemHandle(opened.out(), offered.handle, cudaIpcMemLazyEnablePeerAccess));
  const Region mapping{opened.get(), offered.bytes};
  rank.check("read_before_exec", "open.maps", mapping.holds(rank.pattern("data")));
  const Child child{[](const Child& self) { self.exec_shell(); }};
  rank.observe("child_ends", child.wait());
  rank.check("read_after_exec", "open.maps", still_holds(mapping, rank.pattern("data")));
  mapping.fill(rank.pattern("reply"));
}

const Case declaration{{.id = "lifetime.fork_and_exec",
                        .needs = {Need::legacy_memory},
                        .claims = {"open.maps"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"second_read_all_ones"}}};

}  // namespace
}  // namespace cts::lifetime_fork_and_exec
