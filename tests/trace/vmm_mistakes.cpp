// With VMM and multicast.
#include <unistd.h>

#include "trace/side.hpp"

namespace mistakes {
namespace {

constexpr auto descriptor_type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

void share_physical(const Side& side) {
  send_physical(side, create_physical());
  side.await_end();
}

const Add odd_size{{"size_off_the_granularity", "vmm.off_granularity", [](const Side& side) {
                      const CUmemAllocationProp properties = shareable_properties();
                      Physical physical = 0;
                      CHECK(DRIVER(cuMemCreate)(&physical, side.wrong ? 3 * mib : 4 * mib, &properties, 0));
                    }}};

const Add no_grant{{"use_before_the_grant", "access.not_granted", share_physical,
                    [](const Side& side) {
                      const CUdeviceptr address = reserve();
                      CHECK(DRIVER(cuMemMap)(address, size, 0, import_physical(side), 0));
                      if (!side.wrong) CHECK(grant(address));
                      CHECK(cudaMemset(pointer(address), 2, size));
                      CHECK(cudaDeviceSynchronize());
                    },
                    "pxb-4"}};  // It would fault a real GPU.

const Add only_number{
    {"send_a_descriptors_number", "open.not_exported",
     [](const Side& side) {
       int descriptor = -1;
       CHECK(DRIVER(cuMemExportToShareableHandle)(&descriptor, create_physical(), descriptor_type, 0));
       side.wrong ? side.send(descriptor) : side.send_descriptor(descriptor);
       side.await_end();
     },
     [](const Side& side) {
       void* descriptor =
           side.wrong ? pointer(static_cast<CUdeviceptr>(side.receive<int>())) : side.receive_descriptor();
       Physical physical = 0;
       CHECK(DRIVER(cuMemImportFromShareableHandle)(&physical, descriptor, descriptor_type));
     }}};

const Add own_handle{{"send_the_own_handle", "vmm.sends_own_handle",
                      [](const Side& side) {
                        side.wrong ? side.send(create_physical()) : send_physical(side, create_physical());
                        side.await_end();
                      },
                      [](const Side& side) {
                        void* shareable = side.wrong ? side.receive<void*>() : side.receive_descriptor();
                        Physical physical = 0;
                        CHECK(DRIVER(cuMemImportFromShareableHandle)(&physical, shareable, descriptor_type));
                      }}};

const Add made_up_handle{{"map_no_handle", "use.unknown_object", [](const Side& side) {
                            CHECK(DRIVER(cuMemMap)(reserve(), size, 0, side.wrong ? 0 : create_physical(), 0));
                          }}};

const Add released{{"map_a_released_handle", "use.after_destroy", [](const Side& side) {
                      const Physical physical = create_physical();
                      const CUdeviceptr address = reserve();
                      if (side.wrong) CHECK(DRIVER(cuMemRelease)(physical));
                      CHECK(DRIVER(cuMemMap)(address, size, 0, physical, 0));
                    }}};

const Add release_twice{{"release_twice", "vmm.release_unpaired", share_physical, [](const Side& side) {
                           const Physical physical = import_physical(side);
                           for (int time = 0; time < (side.wrong ? 2 : 1); ++time)
                             CHECK(DRIVER(cuMemRelease)(physical));
                         }}};

const Add early_grant{{"grant_before_the_map", "vmm.not_mapped",
                       [](const Side& side) { CHECK(grant(side.wrong ? reserve() : map(create_physical()))); }}};

const Add map_offset{{"map_at_an_offset", "map.offset_not_zero", [](const Side& side) {
                        CHECK(DRIVER(cuMemMap)(reserve(), side.wrong ? size / 2 : size, side.wrong ? size / 2 : 0,
                                               create_physical(), 0));
                      }}};

const Add map_half{{"map_a_half", "map.wrong_size", [](const Side& side) {
                      CHECK(DRIVER(cuMemMap)(reserve(), side.wrong ? size / 2 : size, 0, create_physical(), 0));
                    }}};

const Add map_flags{{"map_with_flags", "flags.not_zero", [](const Side& side) {
                       CHECK(DRIVER(cuMemMap)(reserve(), size, 0, create_physical(), side.wrong ? 1 : 0));
                     }}};

const Add small_room{{"reserve_too_little", "map.outside_reservation", [](const Side& side) {
                        CHECK(DRIVER(cuMemMap)(reserve(side.wrong ? size / 2 : size), size, 0, create_physical(), 0));
                      }}};

const Add map_twice{{"map_over_a_mapping", "map.already_mapped", [](const Side& side) {
                       const CUdeviceptr address = map(create_physical());
                       if (!side.wrong) unmap(address);
                       CHECK(DRIVER(cuMemMap)(address, size, 0, create_physical(), 0));
                     }}};

const Add unmap_half{{"unmap_a_half", "unmap.partial", [](const Side& side) {
                        CHECK(DRIVER(cuMemUnmap)(map(create_physical()), side.wrong ? size / 2 : size));
                      }}};

const Add free_mapping{{"free_a_mapping", "free.of_mapping", [](const Side& side) {
                          const CUdeviceptr address = map(create_physical());
                          side.wrong ? CHECK(cudaFree(pointer(address))) : unmap(address);
                        }}};

const Add free_reservation{{"free_a_mapped_reservation", "vmm.free_mapped_addresses", [](const Side& side) {
                              const CUdeviceptr address = map(create_physical());
                              if (!side.wrong) unmap(address);
                              CHECK(DRIVER(cuMemAddressFree)(address, size));
                            }}};

// On a real GPU the write must not really be lost, since the fault would be the GPU's.
Role release_while_writing(const std::function<void(CUdeviceptr)>& release) {
  return [release](const Side& side) {
    const CUdeviceptr address = map(import_physical(side));
    CHECK(cudaMemsetAsync(pointer(address), 2, size, nullptr));
    usleep(100'000);
    if (!side.wrong) CHECK(cudaStreamSynchronize(nullptr));
    release(address);
  };
}

const Add unmap_in_use{{"unmap_without_waiting", "unmap.while_in_use", share_physical, release_while_writing(unmap)}};

const Add revoke_in_use{
    {"revoke_without_waiting", "grant.while_in_use", share_physical,
     release_while_writing([](CUdeviceptr address) { CHECK(grant(address, CU_MEM_ACCESS_FLAGS_PROT_READ)); })}};

const Add no_channel{{"fabric_without_a_channel", "fabric.no_channel", [](const Side& side) {
                        CUmemAllocationProp properties = shareable_properties();
                        if (side.wrong) properties.requestedHandleTypes = static_cast<CUmemAllocationHandleType>(8);
                        Physical physical = 0;
                        CHECK(DRIVER(cuMemCreate)(&physical, size, &properties, 0));
                      }}};

const Add odd_dma_buf{
    {"dma_buf_off_a_page", "dma_buf.unaligned", [](const Side& side) {
       const auto address = reinterpret_cast<CUdeviceptr>(allocate()) + (side.wrong ? 512 : 0);
       int descriptor = -1;
       CHECK(DRIVER(cuMemGetHandleForAddressRange)(&descriptor, address, mib, CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0));
     }}};

Physical team_of(int added) {
  const CUmulticastObjectProp properties{2, size, descriptor_type, 0};
  Physical team = 0;
  CHECK(DRIVER(cuMulticastCreate)(&team, &properties));
  for (int gpu = 0; gpu < added; ++gpu) CHECK(DRIVER(cuMulticastAddDevice)(team, gpu));
  return team;
}

Mistake of_multicast(const char* name, const char* rule, const Role& owner) {
  return {name, rule, owner, [](const Side& /*side*/) {}, "nvswitch-8"};
}

const Add small_team{of_multicast("bind_before_the_team_is_whole", "multicast.incomplete_team", [](const Side& side) {
  if (side.wrong) alarm(2);
  CHECK(DRIVER(cuMulticastBindMem)(team_of(side.wrong ? 1 : 2), 0, create_physical(), 0, size, 0));
})};

const Add odd_team{of_multicast("multicast_size_off_the_granularity", "multicast.bad_range", [](const Side& side) {
  const CUmulticastObjectProp properties{2, side.wrong ? 3 * mib : size, descriptor_type, 0};
  Physical team = 0;
  CHECK(DRIVER(cuMulticastCreate)(&team, &properties));
})};

const Add bind_private{of_multicast("bind_private_memory", "multicast.wrong_memory", [](const Side& side) {
  CUmemAllocationProp properties = shareable_properties();
  if (side.wrong) properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_NONE;
  Physical physical = 0;
  CHECK(DRIVER(cuMemCreate)(&physical, size, &properties, 0));
  CHECK(DRIVER(cuMulticastBindMem)(team_of(2), 0, physical, 0, size, 0));
})};

const Add unbind_half{of_multicast("unbind_a_half", "multicast.unbind_other_range", [](const Side& side) {
  const Physical team = team_of(2);
  CHECK(DRIVER(cuMulticastBindMem)(team, 0, create_physical(), 0, size, 0));
  CHECK(DRIVER(cuMulticastUnbind)(team, 0, 0, side.wrong ? size / 2 : size));
})};

}  // namespace
}  // namespace mistakes
