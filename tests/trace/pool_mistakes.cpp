// With pools.
#include <unistd.h>

#include "trace/side.hpp"

namespace mistakes {
namespace {

void share_pool_until_the_end(const Side& side) {
  share_from_pool(side, share_pool(side));
  side.await_end();
}

void free_between_meetings(const Side& side) {
  void* memory = share_from_pool(side, share_pool(side));
  side.meet();
  CHECK(cudaFreeAsync(memory, nullptr));
  CHECK(cudaStreamSynchronize(nullptr));
  side.meet();
  side.await_end();
}

void destroy_pool_early(const Side& side) {
  cudaMemPool_t pool = share_pool(side);
  side.meet();
  if (side.wrong) CHECK(cudaMemPoolDestroy(pool));
  side.meet();
  side.await_end();
}

const Add pool_free_first{
    {"free_pool_memory_first", "free.before_importers", free_between_meetings, [](const Side& side) {
       void* memory = import_pointer(side, import_pool(side));
       if (!side.wrong) CHECK(cudaFree(memory));
       side.meet();
       side.meet();
       if (side.wrong) CHECK(cudaFree(memory));
     }}};

const Add pool_unfinished_free{
    {"importers_free_still_queued", "free.before_importers", free_between_meetings, [](const Side& side) {
       CHECK(cudaFreeAsync(import_pointer(side, import_pool(side)), nullptr));
       if (!side.wrong) CHECK(cudaStreamSynchronize(nullptr));
       side.meet();
       side.meet();
     }}};

const Add pool_free_in_use{
    {"free_on_another_stream", "free.while_in_use", share_pool_until_the_end, [](const Side& side) {
       void* memory = import_pointer(side, import_pool(side));
       cudaStream_t stream = new_stream();
       CHECK(cudaMemsetAsync(memory, 2, size, stream));
       usleep(100'000);  // so that a real GPU does not fault
       CHECK(cudaFreeAsync(memory, side.wrong ? nullptr : stream));
       CHECK(cudaDeviceSynchronize());
     }}};

const Add pool_too_soon{{"use_before_the_allocation", "pool.use_before_allocation",
                         [](const Side& side) {
                           void* memory = nullptr;
                           cudaMemPoolPtrExportData data{};
                           CHECK(cudaMallocFromPoolAsync(&memory, size, share_pool(side), nullptr));
                           if (!side.wrong) CHECK(cudaStreamSynchronize(nullptr));
                           CHECK(cudaMemPoolExportPointer(&data, memory));
                           side.send(data);
                           side.await_end();
                         },
                         [](const Side& side) {
                           void* memory = import_pointer(side, import_pool(side));
                           CHECK(cudaMemset(memory, 2, size));
                           CHECK(cudaDeviceSynchronize());
                           CHECK(cudaFree(memory));
                         }}};

const Add pool_allocate{
    {"allocate_from_an_import", "pool.allocate_from_import", share_pool_until_the_end, [](const Side& side) {
       cudaMemPool_t pool = import_pool(side);
       void* memory = nullptr;
       CHECK(side.wrong ? cudaMallocFromPoolAsync(&memory, size, pool, nullptr)
                        : cudaMallocAsync(&memory, size, nullptr));
     }}};

const Add pool_trim{{"trim_an_import", "pool.trim_import", share_pool_until_the_end, [](const Side& side) {
                       cudaMemPool_t pool = import_pool(side);
                       if (side.wrong) CHECK(cudaMemPoolTrimTo(pool, 0));
                     }}};

const Add pool_twice{{"import_a_pointer_twice", "import.twice", share_pool_until_the_end, [](const Side& side) {
                        cudaMemPool_t pool = import_pool(side);
                        auto data = side.receive<cudaMemPoolPtrExportData>();
                        void* memory = nullptr;
                        for (int time = 0; time < (side.wrong ? 2 : 1); ++time)
                          CHECK(cudaMemPoolImportPointer(&memory, pool, &data));
                        CHECK(cudaFree(memory));
                      }}};

const Add pool_revoke{{"revoke_the_pools_own_gpu", "pool.revoke_own_gpu",
                       [](const Side& side) {
                         CHECK(cudaSetDevice(0));
                         const cudaMemAccessDesc access{
                             {cudaMemLocationTypeDevice, 0},
                             side.wrong ? cudaMemAccessFlagsProtNone : cudaMemAccessFlagsProtReadWrite};
                         CHECK(cudaMemPoolSetAccess(share_pool(side), &access, 1));
                       },
                       [](const Side& side) { side.await_end(); }}};

const Add pool_destroy_first{
    {"destroy_a_pool_first", "pool.destroy_while_imported", destroy_pool_early, [](const Side& side) {
       cudaMemPool_t pool = import_pool(side);
       side.meet();
       side.meet();
       CHECK(cudaMemPoolDestroy(pool));
     }}};

const Add pool_destroyed{
    {"import_a_destroyed_pool", "pool.exporter_destroyed", destroy_pool_early, [](const Side& side) {
       void* descriptor = side.receive_descriptor();
       side.meet();
       side.meet();
       cudaMemPool_t pool = nullptr;
       CHECK(cudaMemPoolImportFromShareableHandle(&pool, descriptor, cudaMemHandleTypePosixFileDescriptor, 0));
     }}};

const Add pool_managed{{"share_a_managed_pool", "pool.share_managed", [](const Side& side) {
                          cudaMemPoolProps properties{};
                          properties.allocType = static_cast<cudaMemAllocationType>(
                              side.wrong ? 2 : 1);  // Toolkits before 13 have no name for it.
                          properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
                          properties.location.type = cudaMemLocationTypeDevice;
                          cudaMemPool_t pool = nullptr;
                          CHECK(cudaMemPoolCreate(&pool, &properties));
                        }}};

const Add pool_reset{{"reset_with_pool_memory", "reset.leaks_pool_memory",
                      [](const Side& side) {
                        void* memory = share_from_pool(side, share_pool(side));
                        if (!side.wrong) CHECK(cudaFree(memory));
                        CHECK(cudaDeviceReset());
                      },
                      [](const Side& side) { side.await_end(); }}};

}  // namespace
}  // namespace mistakes
