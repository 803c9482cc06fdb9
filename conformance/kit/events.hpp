// Sharing events through handles.
#pragma once

#include "kit/calls.hpp"
#include "kit/declaration.hpp"

namespace cts {

inline constexpr unsigned interprocess_flags = cudaEventInterprocess | cudaEventDisableTiming;

template <>
inline constexpr const char* release_name<cudaEventDestroy> = "cudaEventDestroy";

using Event = Owned<cudaEvent_t, cudaEventDestroy>;

inline Event make_event(unsigned flags = interprocess_flags) {
  Event event;
  CTS_MUST(cudaEventCreateWithFlags(event.out(), flags));
  return event;
}

inline cudaIpcEventHandle_t handle_of(const Event& event) {
  cudaIpcEventHandle_t handle{};
  CTS_MUST(cudaIpcGetEventHandle(&handle, event.get()));
  return handle;
}

inline Event open_event(const cudaIpcEventHandle_t& handle) {
  Event event;
  CTS_MUST(cudaIpcOpenEventHandle(event.out(), handle));
  return event;
}

// Creates an event and sends its handle.
inline Event offer_event(const std::string& name, Site site = Site{}) {
  Event event = make_event();
  this_rank().send(name, handle_of(event), site);
  return event;
}

inline Event open_event(const std::string& name, Site site = Site{}) {
  return open_event(this_rank().receive<cudaIpcEventHandle_t>(name, site));
}

// A whole role: offers "event", never recorded, until the other roles have returned.
inline void lend_event(Rank& rank) {
  const Event event = offer_event("event");
  rank.outlast();
}

}  // namespace cts
