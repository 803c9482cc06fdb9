#include "kit/region.hpp"

#include <algorithm>
#include <array>

#include "kit/mismatch.hpp"

namespace cts {

Region Region::window(std::size_t offset, std::size_t size) const {
  if (offset + size > size_) this_rank().stop(record::Error{"a window lies outside its region"});
  Region result = *this;
  result.offset_ += offset;
  result.size_ = size;
  return result;
}

Region Region::slice(std::size_t offset, std::size_t size, std::size_t guard) const {
  if (offset + size > bytes_) this_rank().stop(record::Error{"a slice lies outside its region"});
  Region result = *this;
  result.offset_ = std::min(offset, guard);
  result.base_ += offset - result.offset_;
  result.size_ = size;
  result.bytes_ = result.offset_ + std::min(size + guard, bytes_ - offset);
  return result;
}

void Region::fill(Pattern pattern) const {
  const OnGpu on{gpu_};
  cudaStream_t stream = scratch_buffers().stream.get();
  const Job job{.destination = base_, .size = bytes_, .pattern = pattern.from(-static_cast<std::int64_t>(offset_))};
  CTS_QUIETLY(launch(Kernel::fill, job, stream));
  CTS_QUIETLY(cudaStreamSynchronize(stream));
}

void Region::store(Pattern pattern, cudaStream_t stream) const {
  CTS_MUST(launch(Kernel::fill, {.destination = data(), .size = size_, .pattern = pattern}, stream));
}

void Region::deliver(Pattern pattern) const {
  const OnGpu on{gpu_};
  store(pattern, scratch_buffers().stream.get());
  CTS_QUIETLY(cudaStreamSynchronize(scratch_buffers().stream.get()));
}

namespace {

const std::string all_right = "every byte right";

using Parts = std::array<Job, 3>;  // the payload, and the guards before and after it

std::array<Tally, 3> tallies_of(const Parts& parts, cudaStream_t stream) {
  const Untraced one_step;
  std::array<Tally, 3> tallies{};
  CTS_QUIETLY(cudaMemcpyAsync(parts[0].tally, tallies.data(), sizeof tallies, cudaMemcpyHostToDevice, stream));
  for (const Job& part : parts) {
    if (part.size > 0) CTS_QUIETLY(launch(Kernel::compare, part, stream));
  }
  CTS_QUIETLY(cudaMemcpyAsync(tallies.data(), parts[0].tally, sizeof tallies, cudaMemcpyDeviceToHost, stream));
  CTS_QUIETLY(cudaStreamSynchronize(stream));
  return tallies;
}

Mismatch mismatch_in(const Job& part, const Tally& tally, cudaStream_t stream) {
  const Untraced only_explains;
  std::vector<std::uint8_t> sample(std::min<std::size_t>(mismatch_sample, part.size - tally.first));
  CTS_QUIETLY(cudaMemcpyAsync(sample.data(), part.source + tally.first, sample.size(), cudaMemcpyDefault, stream));
  CTS_QUIETLY(cudaStreamSynchronize(stream));
  return classify(tally, part.pattern, sample);
}

}  // namespace

Finding Region::compare(Pattern payload, Pattern guards) const {
  const OnGpu on{gpu_};
  cudaStream_t stream = scratch_buffers().stream.get();
  auto* on_gpu = static_cast<Tally*>(scratch_buffers().scratch.get());
  const std::size_t end = offset_ + size_;
  const Parts parts{Job{nullptr, data(), size_, payload, on_gpu},
                    Job{nullptr, base_, offset_, guards.from(-static_cast<std::int64_t>(offset_)), on_gpu + 1},
                    Job{nullptr, base_ + end, bytes_ - end, guards.from(static_cast<std::int64_t>(size_)), on_gpu + 2}};
  const auto tallies = tallies_of(parts, stream);
  // A script makes one comparison: of the whole where that is one pattern, and else of the part that decides.
  const auto verdict_on = [&](const Job& part, bool is_right) {
    if (payload.flipped == guards.flipped)
      return none_wrong(is_right, {base_, bytes_, parts[1].pattern, on_gpu, stream});
    return none_wrong(is_right, {part.source, part.size, part.pattern, on_gpu, stream});
  };
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Job& part = parts[index];
    const Tally& tally = tallies[index];
    if (tally.compared != part.size) return {false, all_right, "the comparison did not run"};
    if (tally.wrong == 0) continue;
    const std::string extent = std::to_string(tally.wrong) + " of " + std::to_string(part.size) +
                               " bytes wrong, the first at offset " +
                               std::to_string(part.source + tally.first - data());
    if (index > 0) return of_data(that(verdict_on(part, false), all_right, "guard bytes changed", extent));
    const auto [shape, shift] = mismatch_in(part, tally, stream);
    return of_data(that(verdict_on(part, false), all_right, shape,
                        extent + (shift == 0 ? "" : ", from " + std::to_string(shift) + " bytes further on")));
  }
  return that(verdict_on(parts[0], true), all_right, "");
}

std::vector<std::uint8_t> host_bytes(Pattern pattern, std::size_t size) {
  std::vector<std::uint8_t> bytes(size);
  fill_body({.destination = bytes.data(), .size = size, .pattern = pattern}, Lane{});
  recorder_hooks().note_host_fill(bytes.data(), size, pattern);
  return bytes;
}

Finding host_holds(std::span<const std::uint8_t> bytes, Pattern pattern) {
  std::vector<std::uint8_t> wanted(bytes.size());
  fill_body({.destination = wanted.data(), .size = wanted.size(), .pattern = pattern}, Lane{});
  const bool is_right = std::equal(bytes.data(), bytes.data() + bytes.size(), wanted.data());
  return of_data(that(none_wrong(is_right, {bytes.data(), bytes.size(), pattern}), all_right, "wrong bytes"));
}

void copy_by_kernel(const Region& destination, const Region& source, cudaStream_t stream) {
  CTS_MUST(launch(Kernel::copy, {destination.data(), source.data(), source.size()}, stream));
}

Allocation allocate(std::size_t bytes) {
  Allocation allocation;
  CTS_ALLOCATE_BYTES(bytes, cudaMalloc(allocation.out(), bytes));
  return allocation;
}

std::size_t affordable(std::size_t wanted, std::size_t count) {
  std::size_t free = 0;
  std::size_t total = 0;
  CTS_QUIETLY(cudaMemGetInfo(&free, &total));
  const std::size_t bytes = std::min(wanted, free / 4 / count) / 2_MiB * 2_MiB;
  if (bytes == 0) this_rank().give_up("too little free GPU memory");
  this_rank().measure("size", static_cast<double>(bytes), "bytes");
  return bytes;
}

}  // namespace cts
