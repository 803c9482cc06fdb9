#include "capture/arguments.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

namespace cts::capture {
namespace {

constexpr Word lowest_mark = Word{1} << 62U;

template <class Value>
const Value* pointer_in(Word word) {
  return reinterpret_cast<const Value*>(word);  // NOLINT(performance-no-int-to-ptr)
}

Word address_of(const void* pointer) { return reinterpret_cast<Word>(pointer); }

// A handle of all zeros has the key 0.
void add_keys(const void* handle, Fields& fields) {
  std::array<Word, sizeof(CUipcMemHandle) / sizeof(Word)> words{};
  std::memcpy(words.data(), handle, sizeof words);
  fields.key = words == decltype(words){} ? 0 : hash_of(words);
  const std::span bytes = std::as_writable_bytes(std::span{words});
  std::fill(std::ranges::find(bytes, std::byte{0}), bytes.end(), std::byte{0});
  fields.cut_key = hash_of(words);
}

// Every exported descriptor is of one device file. But a read lock stays with the open file wherever that is sent, and
// shows in /proc, so its offset can name the export. Gives 0 where there are no such locks.
Word mark_of(int descriptor) {
  std::ifstream lines{"/proc/self/fdinfo/" + std::to_string(descriptor)};
  for (std::string line; std::getline(lines, line);) {
    Word last_byte = 0;
    if (line.starts_with("lock:")) std::istringstream{line.substr(line.rfind(' '))} >> last_byte;
    if (last_byte >= lowest_mark) return last_byte;
  }
  return 0;
}

Word marked(int descriptor) {
  const std::array<Word, 2> unique{now(), this_thread_id()};
  struct flock lock {};
  lock.l_type = F_RDLCK;
  lock.l_start = static_cast<off_t>(lowest_mark + (hash_of(unique) >> 3U));
  lock.l_len = 1;
  fcntl(descriptor, F_OFD_SETLK, &lock);
  return mark_of(descriptor);
}

// One side of a copy of rows. An array has no address.
struct Side {
  Word start = 0;
  Word pitch = 0;
  Word height = 0;
  std::array<Word, 3> position{};
};

// The fields that are put together from several arguments.
class Reader {
 public:
  Reader(bool has_succeeded, Entry& entry) : has_succeeded_(has_succeeded), entry_(entry), fields_(entry.fields) {}

  void read(Role role, const std::byte* argument) {
    if (role == Role::handle) return add_keys(argument, fields_);
    Word value = 0;
    std::memcpy(&value, argument, std::min(size_of(role), sizeof value));
    if (role < Role::new_object) return read_number(role, value);
    const bool is_output = role < Role::handle_at;
    if (is_output ? has_succeeded_ : value != 0 || role == Role::shareable) read_pointer(role, value);
  }

  void finish() {
    if (fields_.count > 0 && (object_pitch_ != 0 || other_pitch_ != 0)) {
      fields_.object_span = (fields_.count - 1) * object_pitch_;
      fields_.other_span = (fields_.count - 1) * other_pitch_;
    }
    if (new_pitch_ != 0) fields_.size = new_pitch_ * std::exchange(fields_.count, 0);
    if (shareable_) read_shareable(*shareable_);
    for (Word index = 0; index < std::min<Word>(length_, most_list_words / 3); ++index) read_item(index);
    if (entry_.head.kind == Kind::copy_batch && length_ * 3 > most_list_words) entry_.head.kind = Kind::unknown_order;
  }

 private:
  void read_number(Role role, Word value) {
    switch (role) {
      case Role::flags:
      case Role::long_flags: fields_.flags = value; return;
      case Role::type: fields_.type = value; return;
      case Role::gpu: fields_.gpu = value; return;
      case Role::length:
      case Role::long_length: length_ = value; return;
      case Role::context: fields_.context = value != 0 ? value : fields_.context; return;
      case Role::object: fields_.object = value; return;
      case Role::other: fields_.other = value; return;
      case Role::stream: fields_.stream = value; return;
      case Role::size: fields_.size = value; return;
      case Role::size_in_2s: fields_.size = 2 * value; return;
      case Role::size_in_4s: fields_.size = 4 * value; return;
      case Role::offset: fields_.offset = value; return;
      case Role::rows:
        fields_.count = value;
        fields_.size = value == 0 ? 0 : fields_.size;
        return;
      case Role::object_pitch: object_pitch_ = value; return;
      case Role::other_pitch: other_pitch_ = value; return;
      default: return;
    }
  }

  // The runtime's structures for pools and grants lie as the driver's do.
  void read_pointer(Role role, Word value) {
    switch (role) {
      case Role::new_object: fields_.object = *pointer_in<Word>(value); return;
      case Role::new_pitch: new_pitch_ = *pointer_in<Word>(value); return;
      case Role::new_handle:
      case Role::handle_at: return add_keys(pointer_in<void>(value), fields_);
      case Role::new_shareable:
      case Role::shareable: shareable_ = {role, value}; return;
      case Role::pool_properties: return read_properties(*pointer_in<CUmemPoolProps>(value));
      case Role::physical_properties: return read_properties(*pointer_in<CUmemAllocationProp>(value));
      case Role::multicast_properties: return read_properties(*pointer_in<CUmulticastObjectProp>(value));
      case Role::driver_copy_2d: return read_copy(*pointer_in<CUDA_MEMCPY2D>(value));
      case Role::driver_copy_3d: return read_copy(*pointer_in<CUDA_MEMCPY3D>(value));
      case Role::runtime_copy_3d: return read_runtime_copy(*pointer_in<cudaMemcpy3DParms>(value));
      case Role::runtime_peer_copy_3d: return read_runtime_copy(*pointer_in<cudaMemcpy3DPeerParms>(value));
      case Role::launch_configuration: fields_.stream = address_of(pointer_in<CUlaunchConfig>(value)->hStream); return;
      case Role::grants: grants_ = pointer_in<CUmemAccessDesc>(value); return;
      case Role::destinations: batch_[0] = pointer_in<Word>(value); return;
      case Role::sources: batch_[1] = pointer_in<Word>(value); return;
      case Role::sizes: batch_[2] = pointer_in<Word>(value); return;
      case Role::value_operations: operations_ = pointer_in<CUstreamBatchMemOpParams>(value); return;
      default: return;
    }
  }

  static Word gpu_at(CUmemLocation location) {
    return location.type == CU_MEM_LOCATION_TYPE_DEVICE ? static_cast<unsigned>(location.id) : no_gpu;
  }

  void read_properties(const CUmemPoolProps& pool) {
    fields_.flags = pool.allocType;
    fields_.type = pool.handleTypes;
    fields_.gpu = gpu_at(pool.location);
  }

  void read_properties(const CUmemAllocationProp& memory) {
    fields_.type = memory.requestedHandleTypes;
    fields_.gpu = gpu_at(memory.location);
  }

  void read_properties(const CUmulticastObjectProp& team) {
    fields_.type = team.handleTypes;
    fields_.size = team.size;
    fields_.count = team.numDevices;
  }

  static Word start_of(CUmemorytype type, const void* on_host, CUdeviceptr on_gpu) {
    if (type == CU_MEMORYTYPE_ARRAY) return 0;
    return type == CU_MEMORYTYPE_HOST ? address_of(on_host) : on_gpu;
  }

  void read_copy(const CUDA_MEMCPY2D& copy) {
    set_rows(
        {start_of(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstPitch, 0, {copy.dstXInBytes, copy.dstY}},
        {start_of(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcPitch, 0, {copy.srcXInBytes, copy.srcY}},
        {copy.WidthInBytes, copy.Height, 1});
  }

  // The structure for peers has its contexts where this one has room to spare.
  void read_copy(const CUDA_MEMCPY3D& copy) {
    const Word to = start_of(copy.dstMemoryType, copy.dstHost, copy.dstDevice);
    const Word from = start_of(copy.srcMemoryType, copy.srcHost, copy.srcDevice);
    set_rows({to, copy.dstPitch, copy.dstHeight, {copy.dstXInBytes, copy.dstY, copy.dstZ}},
             {from, copy.srcPitch, copy.srcHeight, {copy.srcXInBytes, copy.srcY, copy.srcZ}},
             {copy.WidthInBytes, copy.Height, copy.Depth});
  }

  void read_runtime_copy(const auto& copy) {
    const auto side = [](cudaPitchedPtr memory, cudaPos at) {
      return Side{address_of(memory.ptr), memory.pitch, memory.ysize, {at.x, at.y, at.z}};
    };
    set_rows(side(copy.dstPtr, copy.dstPos), side(copy.srcPtr, copy.srcPos), copy.extent);
  }

  void set_rows(const Side& to, const Side& from, cudaExtent extent) {
    const auto first = [](const Side& side) {
      const auto [x, y, z] = side.position;
      return side.start == 0 ? 0 : side.start + x + (y + z * side.height) * side.pitch;
    };
    const auto span = [&](const Side& side) {
      return (extent.height - 1 + (extent.depth - 1) * side.height) * side.pitch;
    };
    fields_.object = first(to);
    fields_.other = first(from);
    fields_.count = extent.height * extent.depth;
    if (fields_.count == 0) return;
    fields_.size = extent.width;
    fields_.object_span = span(to);
    fields_.other_span = span(from);
  }

  void read_shareable(std::pair<Role, Word> shareable) {
    const auto [role, value] = shareable;
    if (fields_.type == fabric_handle) {
      if (value != 0) add_keys(pointer_in<void>(value), fields_);
    } else if (role == Role::new_shareable) {
      fields_.key = marked(*pointer_in<int>(value));
    } else {
      fields_.key = mark_of(static_cast<int>(fields_.other = value));
    }
  }

  void read_item(Word index) {
    auto& list = entry_.list;
    if (grants_ != nullptr) list.insert(list.end(), {gpu_at(grants_[index].location), Word{grants_[index].flags}});
    if (std::ranges::find(batch_, nullptr) == batch_.end())
      list.insert(list.end(), {batch_[0][index], batch_[1][index], batch_[2][index]});
    // Waits and writes have their addresses in one place, and the rest have none.
    if (operations_ != nullptr && operations_[index].operation != CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES &&
        operations_[index].operation != CU_STREAM_MEM_OP_BARRIER)
      list.push_back(operations_[index].waitValue.address);
    fields_.count = length_;
  }

  bool has_succeeded_;
  Entry& entry_;
  Fields& fields_;
  Word object_pitch_ = 0;
  Word other_pitch_ = 0;
  Word new_pitch_ = 0;
  Word length_ = 0;
  std::optional<std::pair<Role, Word>> shareable_;
  const CUmemAccessDesc* grants_ = nullptr;
  const CUstreamBatchMemOpParams* operations_ = nullptr;
  std::array<const Word*, 3> batch_{};
};

static_assert(offsetof(CUlaunchConfig, hStream) == offsetof(cudaLaunchConfig_t, stream));
static_assert(offsetof(CUDA_MEMCPY3D, Depth) == offsetof(CUDA_MEMCPY3D_PEER, Depth));
static_assert(offsetof(CUmemPoolProps, location) == offsetof(cudaMemPoolProps, location));
static_assert(sizeof(CUmemAccessDesc) == sizeof(cudaMemAccessDesc));

}  // namespace

void read_arguments(const Function& function, const std::byte* arguments, bool has_succeeded, Entry& entry) {
  Reader reader{has_succeeded, entry};
  std::size_t end = 0;
  for (const Role role : function.roles) {
    const std::size_t start = start_of_argument(end, size_of(role));
    reader.read(role, arguments + start);
    end = start + size_of(role);
  }
  reader.finish();
}

}  // namespace cts::capture
