// With events, streams and waits.
#include <thread>

#include "trace/side.hpp"

namespace mistakes {
namespace {

void read_after_meeting(const Side& side) {
  void* memory = open(side);
  side.meet();
  side.meet();
  expect_bytes(memory, 2);
  CHECK(cudaIpcCloseMemHandle(memory));
}

// The wrong one tells the peer without having waited.
Role write_and_tell(const std::function<void(void*)>& write) {
  return [write](const Side& side) {
    void* memory = share(side);
    side.meet();
    write(memory);
    if (!side.wrong) CHECK(cudaDeviceSynchronize());
    side.meet();
    side.await_end();
    CHECK(cudaFree(memory));
  };
}

void write_late(void* memory, cudaStream_t stream) {
  keep_busy(stream);
  CHECK(cudaMemsetAsync(memory, 2, size, stream));
}

void wait_and_read(const Side& side) {
  void* memory = open(side);
  cudaEvent_t event = open_event(side);
  side.meet();
  side.meet();
  CHECK(cudaStreamWaitEvent(nullptr, event, 0));
  expect_bytes(memory, 2);
  CHECK(cudaEventDestroy(event));
  CHECK(cudaIpcCloseMemHandle(memory));
}

const Add unfinished_memset{{"read_unfinished_memset", "access.race",
                             write_and_tell([](void* memory) { write_late(memory, nullptr); }), read_after_meeting}};

const Add unfinished_copy{{"trust_a_device_copy_to_block", "access.race", write_and_tell([](void* memory) {
                             void* source = allocate();
                             write_late(source, nullptr);
                             CHECK(cudaMemcpy(memory, source, size, cudaMemcpyDeviceToDevice));
                           }),
                           read_after_meeting}};

const Add unfinished_kernel{{"read_unfinished_kernel", "access.race", write_and_tell([](void* memory) {
                               fill_with_kernel(allocate(), 2, nullptr);  // Loading a kernel may wait for the GPU.
                               keep_busy(nullptr);
                               fill_with_kernel(memory, 2, nullptr);
                             }),
                             read_after_meeting, "gpu"}};

const Add kernel_reads{{"kernel_reads_unfinished_memset", "access.race",
                        write_and_tell([](void* memory) { write_late(memory, nullptr); }),
                        [](const Side& side) {
                          void* memory = open(side);
                          void* own = allocate();
                          side.meet();
                          side.meet();
                          copy_with_kernel(own, memory, nullptr);
                          expect_bytes(own, 2);
                          CHECK(cudaIpcCloseMemHandle(memory));
                        },
                        "gpu"}};

const Add overwrite{{"overwrite_while_read", "access.race",
                     [](const Side& side) {
                       void* memory = share(side);
                       side.meet();
                       CHECK(cudaMemset(memory, 2, size));
                       CHECK(cudaDeviceSynchronize());
                       side.meet();
                       side.await_end();
                     },
                     [](const Side& side) {
                       void* memory = open(side);
                       void* own = allocate();
                       keep_busy(nullptr);
                       CHECK(cudaMemcpyAsync(own, memory, size, cudaMemcpyDeviceToDevice, nullptr));
                       if (!side.wrong) CHECK(cudaStreamSynchronize(nullptr));
                       side.meet();
                       side.meet();
                       expect_bytes(own, 1);
                       CHECK(cudaIpcCloseMemHandle(memory));
                     }}};

const Add wrong_stream{{"record_on_the_wrong_stream", "access.race",
                        [](const Side& side) {
                          void* memory = share(side);
                          cudaEvent_t event = share_event(side);
                          cudaStream_t stream = new_stream();
                          side.meet();
                          write_late(memory, stream);
                          CHECK(cudaEventRecord(event, side.wrong ? nullptr : stream));
                          side.meet();
                          side.await_end();
                          CHECK(cudaDeviceSynchronize());
                        },
                        wait_and_read}};

const Add wrong_gpu{{"wait_for_the_wrong_gpu", "access.race",
                     [](const Side& side) {
                       void* memory = share(side);
                       side.meet();
                       write_late(memory, nullptr);
                       CHECK(cudaSetDevice(side.wrong ? 1 : 0));
                       CHECK(cudaDeviceSynchronize());
                       side.meet();
                       side.await_end();
                     },
                     read_after_meeting, "pxb-4"}};

const Add early_wait{{"wait_before_the_record", "event.wait_before_record",
                      [](const Side& side) {
                        void* memory = nullptr;
                        cudaIpcMemHandle_t handle{};
                        CHECK(cudaMalloc(&memory, size));
                        CHECK(cudaIpcGetMemHandle(&handle, memory));
                        side.send(handle);
                        cudaEvent_t event = share_event(side);
                        side.meet();
                        if (side.wrong) side.meet();
                        if (side.wrong) side.await_end();
                        write_late(memory, nullptr);
                        CHECK(cudaEventRecord(event, nullptr));
                        side.meet();
                        side.await_end();
                      },
                      wait_and_read}};

// The right ones here are ordered by a flag alone.
const Add flag_by_kernels{{"skip_the_flag_kernel", "access.race",
                           [](const Side& side) {
                             void* memory = share(side);
                             void* flag = share(side);
                             side.meet();
                             write_late(memory, nullptr);
                             set_flag(flag, nullptr);
                             side.meet();
                             side.await_end();
                           },
                           [](const Side& side) {
                             void* memory = open(side);
                             void* flag = open(side);
                             side.meet();
                             side.meet();
                             if (!side.wrong) await_flag(flag, nullptr);
                             expect_bytes(memory, 2);
                             for (void* opened : {memory, flag}) CHECK(cudaIpcCloseMemHandle(opened));
                           },
                           "gpu"}};

const Add flag_by_values{
    {"skip_the_wait_for_a_value", "access.race",
     [](const Side& side) {
       void* memory = share(side);
       const auto flag = reinterpret_cast<CUdeviceptr>(share(side));
       const auto write_value = DRIVER(cuStreamWriteValue32);
       side.meet();
       write_late(memory, nullptr);
       CHECK(write_value(nullptr, flag, 2, 0));
       side.meet();
       CHECK(cudaDeviceSynchronize());
       side.await_end();
     },
     [](const Side& side) {
       void* memory = open(side);
       void* flag = open(side);
       void* own = allocate();
       if (!side.wrong)
         CHECK(DRIVER(cuStreamWaitValue32)(nullptr, reinterpret_cast<CUdeviceptr>(flag), 2, CU_STREAM_WAIT_VALUE_EQ));
       CHECK(cudaMemcpyAsync(own, memory, size, cudaMemcpyDeviceToDevice, nullptr));
       side.meet();
       side.meet();
       expect_bytes(own, 2);
       for (void* opened : {memory, flag}) CHECK(cudaIpcCloseMemHandle(opened));
     }}};

const Add unwaited_exit{{"exit_with_queued_write", "exit.with_queued_work",
                         [](const Side& side) {
                           share(side);
                           side.await_end();
                         },
                         [](const Side& side) {
                           void* memory = open(side);
                           write_late(memory, nullptr);
                           if (side.wrong) return;
                           CHECK(cudaDeviceSynchronize());
                           CHECK(cudaIpcCloseMemHandle(memory));
                         }}};

// The runtime's first call in a thread can fail in the driver, and be made again.
const Add in_threads{{"read_unfinished_memset_in_threads", "access.race", write_and_tell([](void* memory) {
                        std::thread{write_late, memory, nullptr}.join();
                      }),
                      [](const Side& side) {
                        void* memory = nullptr;
                        std::thread{[&] { memory = open(side); }}.join();
                        side.meet();
                        side.meet();
                        std::thread{[&] { expect_bytes(memory, 2); }}.join();
                        std::thread{[&] { CHECK(cudaIpcCloseMemHandle(memory)); }}.join();
                      }}};

const Add plain_event{
    {"export_a_plain_event", "event.wrong_flags", [](const Side& side) {
       cudaEvent_t event = nullptr;
       cudaIpcEventHandle_t handle{};
       CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | (side.wrong ? 0 : cudaEventInterprocess)));
       CHECK(cudaIpcGetEventHandle(&handle, event));
     }}};

void destroy_between_meetings(const Side& side) {
  cudaEvent_t event = share_event(side);
  CHECK(cudaEventRecord(event, nullptr));
  side.meet();
  if (side.wrong) CHECK(cudaEventDestroy(event));
  side.meet();
  side.await_end();
}

void share_event_until_the_end(const Side& side) {
  share_event(side);
  side.await_end();
}

const Add destroyed_event{
    {"wait_for_a_destroyed_event", "event.exporter_destroyed", destroy_between_meetings, [](const Side& side) {
       cudaEvent_t event = open_event(side);
       side.meet();
       side.meet();
       CHECK(cudaEventSynchronize(event));
       CHECK(cudaEventDestroy(event));
     }}};

const Add early_destroy{
    {"destroy_an_event_first", "event.destroy_while_imported", destroy_between_meetings, [](const Side& side) {
       cudaEvent_t event = open_event(side);
       side.meet();
       side.meet();
       CHECK(cudaEventDestroy(event));
     }}};

const Add kept_event{{"keep_an_imported_event", "event.not_destroyed", share_event_until_the_end, [](const Side& side) {
                        cudaEvent_t event = open_event(side);
                        if (!side.wrong) CHECK(cudaEventDestroy(event));
                      }}};

const Add event_again{{"export_an_imported_event", "export.of_import", share_event_until_the_end, [](const Side& side) {
                         cudaEvent_t event = open_event(side);
                         cudaIpcEventHandle_t handle{};
                         if (side.wrong) CHECK(cudaIpcGetEventHandle(&handle, event));
                         CHECK(cudaEventDestroy(event));
                       }}};

const Add other_context{{"record_in_another_context", "event.record_in_other_context",
                         [](const Side& side) {
                           cudaEvent_t event = share_event(side);
                           CHECK(cudaSetDevice(side.wrong ? 1 : 0));
                           CHECK(cudaEventRecord(event, nullptr));
                         },
                         [](const Side& side) { side.await_end(); }, "pxb-4"}};

const Add other_gpu{{"record_on_another_gpu", "event.record_on_other_gpu", share_event_until_the_end,
                     [](const Side& side) {
                       CHECK(cudaSetDevice(side.wrong ? 1 : 0));
                       cudaEvent_t event = open_event(side);
                       CHECK(cudaEventRecord(event, nullptr));
                       CHECK(cudaEventDestroy(event));
                     },
                     "pxb-4"}};

const Add default_stream{{"destroy_the_default_stream", "stream.destroy_default", [](const Side& side) {
                            CHECK(cudaStreamDestroy(side.wrong ? cudaStreamLegacy : new_stream()));
                          }}};

const Add managed_value{{"value_in_managed_memory", "stream.value_in_managed_memory", [](const Side& side) {
                           void* flag = nullptr;
                           CHECK(side.wrong ? cudaMallocManaged(&flag, 4096, cudaMemAttachGlobal)
                                            : cudaMalloc(&flag, 4096));
                           CHECK(DRIVER(cuStreamWriteValue32)(nullptr, reinterpret_cast<CUdeviceptr>(flag), 1, 0));
                           CHECK(cudaDeviceSynchronize());
                         }}};

const Add long_batch{{"batch_of_300_values", "stream.batch_too_long", [](const Side& side) {
                        CUstreamBatchMemOpParams write{};
                        write.writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
                        write.writeValue.address = reinterpret_cast<CUdeviceptr>(allocate());
                        std::vector batch(side.wrong ? 300 : 255, write);
                        CHECK(
                            DRIVER(cuStreamBatchMemOp)(nullptr, static_cast<unsigned>(batch.size()), batch.data(), 0));
                      }}};

}  // namespace
}  // namespace mistakes
