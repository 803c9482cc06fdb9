#include "capture/cupti/kernel_pointers.hpp"

#include <bit>
#include <cstring>

namespace cts::capture {
namespace {

constexpr std::size_t most_pointers = 32;
constexpr std::size_t largest_plain_parameter = 64;

std::optional<std::vector<std::size_t>> sizes_of_parameters(CUfunction function) {
  // A launch takes either kind of handle, and each of these refuses the other's.
  for (const char* symbol : {"cuKernelGetParamInfo", "cuFuncGetParamInfo"}) {
    auto* const ask = driver_function<CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*)>(symbol);
    std::vector<std::size_t> sizes;
    std::size_t offset = 0;
    std::size_t size = 0;
    CUresult result = CUDA_ERROR_NOT_FOUND;
    while (ask != nullptr && (result = ask(function, sizes.size(), &offset, &size)) == CUDA_SUCCESS)
      sizes.push_back(size);
    if (result == CUDA_ERROR_INVALID_VALUE) return sizes;
  }
  return std::nullopt;
}

// As another process's pointer from cudaMalloc does, which is in none of our ranges.
bool looks_allocated(Word value) { return value >> 44U == 7 && value % 256 == 0; }

}  // namespace

void KernelPointers::add_range(Word start, Word bytes) {
  Word end = start + bytes;
  const std::scoped_lock lock{mutex_};
  for (auto next = ends_.upper_bound(end); next != ends_.begin() && std::prev(next)->second >= start;) {
    start = std::min(start, std::prev(next)->first);
    end = std::max(end, std::prev(next)->second);
    ends_.erase(std::prev(next));
  }
  ends_[start] = end;
}

void KernelPointers::forget_kernels() {
  const std::scoped_lock lock{mutex_};
  kernels_.clear();
}

bool KernelPointers::is_in_a_range(Word address) const {
  if (ends_.empty() || address < ends_.begin()->first || address >= ends_.rbegin()->second) return false;
  return address < std::prev(ends_.upper_bound(address))->second;
}

std::shared_ptr<const KernelPointers::Kernel> KernelPointers::kernel_of(CUfunction function, const char* name) {
  std::unique_lock lock{mutex_};
  if (const auto found = kernels_.find(function); found != kernels_.end() && found->second->name == name)
    return found->second;
  lock.unlock();
  auto kernel = std::make_shared<const Kernel>(
      Kernel{name, Capture::of_this_process().add_name(name), sizes_of_parameters(function)});
  lock.lock();
  return kernels_[function] = kernel;
}

void KernelPointers::add_to(Entry& launch, CUfunction function, const char* name, void** arguments) {
  if (function == nullptr || name == nullptr) return;
  const auto kernel = kernel_of(function, name);
  launch.fields.object = kernel->number;
  if (!kernel->sizes || (arguments == nullptr && !kernel->sizes->empty())) return;
  const std::scoped_lock lock{mutex_};
  for (std::size_t index = 0; index < kernel->sizes->size(); ++index) {
    const std::size_t size = (*kernel->sizes)[index];
    if (arguments[index] == nullptr || index > 127) return;
    for (std::size_t at = 0; at + sizeof(Word) <= size; at += sizeof(Word)) {
      Word value = 0;
      std::memcpy(&value, static_cast<const char*>(arguments[index]) + at, sizeof value);
      if (!is_in_a_range(value) && !(size == sizeof(Word) && looks_allocated(value))) continue;
      if (launch.list.size() == most_pointers) return;
      launch.list.push_back(std::bit_cast<Word>(KernelPointer{value, index, size > largest_plain_parameter}));
    }
  }
  launch.fields.flags = 1;
}

}  // namespace cts::capture
