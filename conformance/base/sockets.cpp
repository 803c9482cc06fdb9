#include "base/sockets.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/error.hpp"

namespace cts {
namespace {

constexpr std::size_t most_descriptors = 16;
constexpr std::size_t longest_parcel = 1U << 16U;

struct Envelope {
  iovec contents;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> control{};
  msghdr header{};

  explicit Envelope(std::string& text) : contents{text.data(), text.size()} {
    header.msg_iov = &contents;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
};

}  // namespace

Channel make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "create a pipe");
  return {Descriptor{ends[0]}, Descriptor{ends[1]}};
}

Channel make_socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "create a socket pair");
  return {Descriptor{ends[0]}, Descriptor{ends[1]}};
}

void send_parcel(int socket, std::string_view text, const std::vector<int>& descriptors) {
  if (text.size() > longest_parcel || descriptors.size() > most_descriptors) fail("a message is too large to send");
  std::string contents{text};
  Envelope envelope{contents};
  const std::size_t bytes = descriptors.size() * sizeof(int);
  if (bytes > 0) {
    cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(bytes);
    std::memcpy(CMSG_DATA(rights), descriptors.data(), bytes);
  }
  envelope.header.msg_controllen = bytes > 0 ? CMSG_SPACE(bytes) : 0;
  checked(sendmsg(socket, &envelope.header, MSG_NOSIGNAL | MSG_DONTWAIT), "send a message");
}

std::optional<Parcel> receive_parcel(int socket, double seconds) {
  if (!wait_readable({socket}, seconds)) return std::nullopt;
  Parcel parcel{std::string(longest_parcel, '\0'), {}};
  Envelope envelope{parcel.text};
  const auto size = checked(recvmsg(socket, &envelope.header, MSG_CMSG_CLOEXEC), "receive a message");
  parcel.text.resize(static_cast<std::size_t>(size));
  if (cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header); rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    for (std::size_t at = 0; CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(rights) + at, sizeof number);
      parcel.descriptors.emplace_back(number);
    }
  }
  if (size == 0) fail("the connection was closed");
  if ((envelope.header.msg_flags & MSG_TRUNC) != 0) fail("a message is too large to receive");
  if ((envelope.header.msg_flags & MSG_CTRUNC) != 0) fail("cannot receive descriptors; raise the limit (ulimit -n)");
  return parcel;
}

bool wait_readable(const std::vector<int>& descriptors, double seconds) {
  std::vector<pollfd> watched;
  watched.reserve(descriptors.size());
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  return poll(watched.data(), watched.size(), static_cast<int>(std::ceil(std::clamp(seconds, 0.0, 1e6) * 1000))) > 0;
}

}  // namespace cts
