#pragma once

#include <functional>

#include "kit/calls.hpp"

namespace cts {

template <>
inline constexpr const char* release_name<cudaGraphExecDestroy> = "cudaGraphExecDestroy";

// The work that `queue` puts on a stream, captured and ready to launch.
class Graph {
 public:
  Graph(cudaStream_t stream, const std::function<void()>& queue) {
    CTS_MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    queue();
    CTS_MUST(cudaStreamEndCapture(stream, graph_.out()));
    CTS_MUST(cudaGraphInstantiate(executable_.out(), graph_.get(), 0));
  }

  void launch(cudaStream_t stream) const { CTS_MUST(cudaGraphLaunch(executable_.get(), stream)); }

 private:
  Owned<cudaGraph_t, cudaGraphDestroy> graph_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

}  // namespace cts
