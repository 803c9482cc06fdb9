// A captured graph that reads and writes a mapping sees the exporter's latest data each time that it is launched.
#include "kit/graph.hpp"

#include "kit/memory.hpp"

namespace cts {
namespace {

constexpr int launches = 3;

void exporter(Rank& rank) {
  const Buffer input{block_bytes};
  const Buffer output{block_bytes};
  offer("input", input);
  offer("output", output);
  for (int index = 0; index < launches; ++index) {
    const Pattern pattern = rank.pattern(std::to_string(index));
    input.fill(pattern);
    output.poison(pattern);
    rank.meet("filled");
    rank.meet("launched");
    rank.check("launch_" + std::to_string(index), "open.maps", output.received(pattern));
  }
  rank.outlast();
}

void importer(Rank& rank) {
  const Buffer local{block_bytes, rank.pattern("unused")};
  const Mapping input{"input"};
  const Mapping output{"output"};
  const Stream stream;
  const Graph graph{stream.get(), [&] {
                      copy_by_kernel(local, input, stream.get());
                      copy_by_kernel(output, local, stream.get());
                    }};
  for (int index = 0; index < launches; ++index) {
    rank.meet("filled");
    graph.launch(stream.get());
    CTS_MUST(cudaStreamSynchronize(stream.get()));
    rank.meet("launched");
  }
}

const Case declaration{{.id = "memory.graph",
                        .needs = {Need::legacy_memory},
                        .claims = {"open.maps"},
                        .roles = {{"exporter", exporter}, {"importer", importer}},
                        .catches = {"graph_runs_once"}}};

}  // namespace
}  // namespace cts
