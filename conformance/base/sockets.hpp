// Messages that carry descriptors, over sockets that keep message boundaries.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.hpp"

namespace cts {

struct Channel {
  Descriptor reader;
  Descriptor writer;
};

Channel make_pipe();
Channel make_socket_pair();

struct Parcel {
  std::string text;
  std::vector<Descriptor> descriptors;
};

void send_parcel(int socket, std::string_view text, const std::vector<int>& descriptors = {});

// Nothing if no message arrives within `seconds`. Throws if the other end has closed.
std::optional<Parcel> receive_parcel(int socket, double seconds);

// Whether one of the descriptors can be read within `seconds`. A signal ends the wait early.
bool wait_readable(const std::vector<int>& descriptors, double seconds);

}  // namespace cts
