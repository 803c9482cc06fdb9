// Legal programs made from a seed, in which one wait, close or free can be removed or moved. Each change says which
// rule it breaks, from how the program is built and with no help from the rules.
#include <bit>
#include <cstdio>
#include <random>

#include "trace/side.hpp"

namespace mistakes {
namespace {

enum class Allocator { legacy, pool, vmm };
enum class Wait { stream, gpu, polling, event_on_stream, event_on_host, by_second_stream };

// Both processes go through all of it, and each makes its own calls. With no side it only lists the changes.
class Program {
 public:
  Program(unsigned seed, int change, const Side* side, bool is_owner)
      : random_(seed), change_(change), side_(side), is_owner_(is_owner) {}

  void play() {
    both([&] {
      streams_ = {nullptr, new_stream(), new_stream(), cudaStreamPerThread};
      own_ = allocate();
      event_ = is_owner_ ? share_event(*side_) : open_event(*side_);
      pool_ = is_owner_ ? share_pool(*side_) : import_pool(*side_);
    });
    for (int round = 0; round < 3; ++round) share_one(static_cast<Allocator>(below(3)));
    by(false, [&] { CHECK(cudaEventDestroy(event_)); });
    if (side_ != nullptr && is_owner_) side_->await_end();
  }

 private:
  void share_one(Allocator allocator) {
    const bool is_legacy = allocator == Allocator::legacy;
    const char* const early_free = is_legacy ? "free.while_imported" : "free.before_importers";
    // VMM memory outlives its exporter's use of it.
    const bool is_freed_at_once = allocator != Allocator::vmm && is_changed("import.exporter_freed");
    both([&] {
      if (is_owner_) create(allocator);
      if (is_owner_ && is_freed_at_once) release(allocator);
      if (!is_owner_ && allocator == Allocator::vmm) memory_ = pointer(map(import_physical(*side_)));
      if (!is_owner_ && allocator != Allocator::vmm) handle_ = side_->receive<cudaIpcMemHandle_t>();
    });
    if (allocator != Allocator::vmm) by(false, [&] { import(allocator); });
    if (is_freed_at_once) return;
    for (int turn = below(3); turn >= 0; --turn) hand_over(below(2) == 0);
    const bool is_closed_early = is_changed(allocator == Allocator::pool ? "use.after_free" : "use.after_close");
    if (is_closed_early) by(false, [&] { release(allocator); });
    by(false, [&] {
      CHECK(cudaMemset(memory_, 1, 4096));
      CHECK(cudaDeviceSynchronize());
    });
    const bool is_never_closed = allocator != Allocator::vmm && is_changed(early_free);
    const bool is_freed_first = allocator != Allocator::vmm && is_changed(early_free);
    if (!is_never_closed && !is_closed_early) by(is_freed_first, [&] { release(allocator); });
    by(!is_freed_first, [&] { release(allocator); });
  }

  void create(Allocator allocator) {
    if (allocator == Allocator::legacy) memory_ = static_cast<char*>(share(*side_));
    if (allocator == Allocator::pool) memory_ = static_cast<char*>(share_from_pool(*side_, pool_));
    if (allocator == Allocator::vmm) {
      const Physical physical = create_physical();
      memory_ = pointer(map(physical));
      send_physical(*side_, physical);
    }
  }

  void import(Allocator allocator) {
    auto data = std::bit_cast<cudaMemPoolPtrExportData>(handle_);
    if (allocator == Allocator::pool) CHECK(cudaMemPoolImportPointer(reinterpret_cast<void**>(&memory_), pool_, &data));
    if (allocator == Allocator::legacy) memory_ = static_cast<char*>(open(handle_));
  }

  void release(Allocator allocator) {
    if (allocator == Allocator::vmm) return unmap(reinterpret_cast<CUdeviceptr>(memory_));
    CHECK(allocator == Allocator::legacy && !is_owner_ ? cudaIpcCloseMemHandle(memory_) : cudaFree(memory_));
  }

  void hand_over(bool writer) {
    const std::size_t offset = 4096 * static_cast<std::size_t>(below(512));
    const std::size_t bytes = 4096 * static_cast<std::size_t>(1 + below(64));
    const int value = 2 + below(100);
    const bool by_copy = below(2) == 0;
    const auto wait = static_cast<Wait>(below(6));
    cudaStream_t writing = streams_.at(static_cast<std::size_t>(below(4)));
    cudaStream_t reading = streams_.at(static_cast<std::size_t>(below(4)));
    const bool is_removed = is_changed("access.race");
    const bool is_moved_up = is_changed("access.race");
    by(writer, [&] {
      if (is_moved_up) wait_as_writer(wait, writing);
      CHECK(cudaMemsetAsync(by_copy ? own_ : memory_ + offset, value, bytes, writing));
      if (by_copy) CHECK(cudaMemcpyAsync(memory_ + offset, own_, bytes, cudaMemcpyDeviceToDevice, writing));
      if (!is_moved_up && !(is_removed && wait < Wait::event_on_stream)) wait_as_writer(wait, writing);
    });
    by(!writer, [&] {
      if (wait == Wait::event_on_host && !is_removed) CHECK(cudaEventSynchronize(event_));
      if (wait != Wait::event_on_host && wait >= Wait::event_on_stream && !is_removed)
        CHECK(cudaStreamWaitEvent(reading, event_, 0));
      expect_bytes(memory_ + offset, value, bytes, reading);
    });
    if (is_removed || is_moved_up) both([] { CHECK(cudaDeviceSynchronize()); });
  }

  void wait_as_writer(Wait wait, cudaStream_t stream) const {
    if (wait == Wait::stream) return CHECK(cudaStreamSynchronize(stream));
    if (wait == Wait::gpu) return CHECK(cudaDeviceSynchronize());
    if (wait == Wait::polling) {
      while (cudaStreamQuery(stream) == cudaErrorNotReady) {
      }
      return;
    }
    if (wait == Wait::by_second_stream) {
      cudaEvent_t between = nullptr;
      CHECK(cudaEventCreate(&between));
      CHECK(cudaEventRecord(between, stream));
      CHECK(cudaStreamWaitEvent(stream = streams_[2], between, 0));
      CHECK(cudaEventDestroy(between));
    }
    CHECK(cudaEventRecord(event_, stream));
  }

  void by(bool owner, const std::function<void()>& steps) {
    both([&] {
      if (owner == is_owner_) steps();
    });
  }

  void both(const std::function<void()>& steps) {
    if (side_ == nullptr) return;
    steps();
    side_->meet();
  }

  bool is_changed(const char* rule) {
    if (side_ == nullptr) std::puts(rule);
    return ++changes_ == change_;
  }

  int below(unsigned limit) { return static_cast<int>(random_() % limit); }

  std::mt19937 random_;
  int change_;
  int changes_ = 0;
  const Side* side_;
  bool is_owner_;
  cudaIpcMemHandle_t handle_{};
  std::array<cudaStream_t, 4> streams_{};
  void* own_ = nullptr;
  char* memory_ = nullptr;
  cudaEvent_t event_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace

int run_generated(unsigned seed, int change) {
  const auto role = [=](bool is_owner) {
    return [=](const Side& side) { Program{seed, change, &side, is_owner}.play(); };
  };
  if (change >= 0) return run(role(true), role(false), change != 0);
  Program{seed, change, nullptr, true}.play();
  return 0;
}

}  // namespace mistakes
