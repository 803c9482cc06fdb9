// An allocation of the cap succeeds, and one of a byte more is refused.
#include "../cap.hpp"
#include "kit/memory.hpp"

namespace cts::cap_refuses_more {
namespace {

void worker(Rank& rank) {
  Owned<void*, cudaFree> largest;
  CTS_MUST(cudaMalloc(largest.out(), cap_bytes));
  Owned<void*, cudaFree> too_large;
  rank.check("refused", "cap.enforced",
             returns(cudaErrorNotPermitted, CTS_TRY(cudaMalloc(too_large.out(), cap_bytes + 1))));
}

const Case declaration{
    {.id = "cap.refuses_more", .profile = Profile::quick, .claims = {"cap.enforced"}, .roles = {{"worker", worker}}}};

}  // namespace
}  // namespace cts::cap_refuses_more
