// Two processes send each other GPU memory as tagged messages. With an argument it prints the version.
#include <ucp/api/ucp.h>

#include <array>
#include <cstring>

#include "ranks.cuh"

ucs_status_t finish(ucp_worker_h worker, ucs_status_ptr_t request) {
  if (!UCS_PTR_IS_PTR(request)) return UCS_PTR_STATUS(request);
  ucs_status_t status = UCS_INPROGRESS;
  while ((status = ucp_request_check_status(request)) == UCS_INPROGRESS) ucp_worker_progress(worker);
  ucp_request_free(request);
  return status;
}

ucp_ep_h connect(ucp_worker_h worker, Rank rank) {
  ucp_address_t* own = nullptr;
  std::size_t length = 0;
  MUST(ucp_worker_get_address(worker, &own, &length));
  std::array<char, 8192> address{};
  require(length <= address.size(), "the worker's address is too long");
  std::memcpy(address.data(), own, length);
  ucp_worker_release_address(worker, own);
  address = rank.exchange(address);
  ucp_ep_params_t to{UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, reinterpret_cast<ucp_address_t*>(address.data())};
  ucp_ep_h other = nullptr;
  MUST(ucp_ep_create(worker, &to, &other));
  return other;
}

void play(Rank rank) {
  const ucp_params_t features{UCP_PARAM_FIELD_FEATURES, UCP_FEATURE_TAG};
  const ucp_worker_params_t plain_worker{};
  const ucp_request_param_t plain{};
  ucp_context_h context = nullptr;
  ucp_worker_h worker = nullptr;
  MUST(ucp_init(&features, nullptr, &context));
  MUST(ucp_worker_create(context, &plain_worker, &worker));
  const ucp_ep_h other = connect(worker, rank);
  int* const buffer = allocate();
  for (int turn = 1; turn <= turns; ++turn) {
    if (turn % 2 == rank.number) {
      fill(buffer, turn);
      MUST(finish(worker, ucp_tag_send_nbx(other, buffer, bytes, turn, &plain)));
    } else {
      MUST(finish(worker, ucp_tag_recv_nbx(worker, buffer, bytes, turn, ~ucp_tag_t{}, &plain)));
      check(buffer, pattern(turn));
    }
  }
  // The other may still need this worker's answers.
  char done = 0;
  require(send(rank.socket, &done, 1, 0) == 1, "sending to the other rank");
  while (recv(rank.socket, &done, 1, MSG_DONTWAIT) != 1) ucp_worker_progress(worker);
  ucp_worker_destroy(worker);
  ucp_cleanup(context);
}

int main(int count, char**) {
  if (count == 1) return run_two_ranks(play);
  std::puts(ucp_get_version_string());
}
