// With memory handles.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "trace/side.hpp"

namespace mistakes {
namespace {

void share_until_the_end(const Side& side) {
  void* memory = share(side);
  side.await_end();
  CHECK(cudaFree(memory));
}

void export_and_keep(void* memory) {
  cudaIpcMemHandle_t handle{};
  CHECK(cudaIpcGetMemHandle(&handle, memory));
}

void read_between_meetings(const Side& side) {
  void* memory = open(side);
  side.meet();
  side.meet();
  expect_bytes(memory, 1);
  CHECK(cudaIpcCloseMemHandle(memory));
}

void open_late(const Side& side) {
  const auto handle = side.receive<cudaIpcMemHandle_t>();
  side.meet();
  CHECK(cudaIpcCloseMemHandle(open(handle)));
}

const Add free_while_open{{"free_while_open", "free.while_imported",
                           [](const Side& side) {
                             void* memory = share(side);
                             side.meet();
                             if (side.wrong) CHECK(cudaFree(memory));  // the early free
                             side.meet();
                             side.await_end();
                           },
                           read_between_meetings}};

const Add free_before_open{{"free_before_open", "import.exporter_freed",
                            [](const Side& side) {
                              void* memory = share(side);
                              if (side.wrong) CHECK(cudaFree(memory));
                              side.meet();
                              side.await_end();
                            },
                            open_late}};

const Add exit_before_open{{"exit_before_open", "import.exporter_exited",
                            [](const Side& side) {
                              share(side);
                              if (!side.wrong) side.await_end();
                            },
                            [](const Side& side) {
                              const auto handle = side.receive<cudaIpcMemHandle_t>();
                              if (side.wrong) side.await_end();
                              CHECK(cudaIpcCloseMemHandle(open(handle)));
                            }}};

const Add killed_before_open{{"killed_before_open", "import.exporter_exited",
                              [](const Side& side) {
                                share(side);
                                if (side.wrong) raise(SIGKILL);
                                side.meet();
                                side.await_end();
                              },
                              open_late}};

const Add exit_while_open{{"exit_while_open", "import.exporter_exited",
                           [](const Side& side) {
                             share(side);
                             side.meet();
                             if (!side.wrong) side.meet();
                             if (!side.wrong) side.await_end();
                           },
                           read_between_meetings}};

const Add reset_while_open{{"reset_while_open", "import.exporter_freed",
                            [](const Side& side) {
                              share(side);
                              side.meet();
                              if (side.wrong) CHECK(cudaDeviceReset());
                              side.meet();
                              side.await_end();
                            },
                            read_between_meetings}};

const Add exit_first{{"exit_before_the_close", "exit.while_imported",
                      [](const Side& side) {
                        share(side);
                        side.meet();
                        if (!side.wrong) side.await_end();
                      },
                      [](const Side& side) {
                        void* memory = open(side);
                        side.meet();
                        if (side.wrong) side.await_end();
                        CHECK(cudaIpcCloseMemHandle(memory));
                      }}};

const Add open_own{{"open_own_handle", "open.own_handle", [](const Side& side) {
                      cudaIpcMemHandle_t handle{};
                      CHECK(cudaIpcGetMemHandle(&handle, allocate()));
                      if (side.wrong) open(handle);
                    }}};

const Add never_close{{"never_close", "free.while_imported",
                       [](const Side& side) {
                         for (int turn = 0; turn < 3; ++turn) {
                           void* memory = share(side);
                           side.meet();
                           CHECK(cudaFree(memory));
                         }
                         side.meet();
                       },
                       [](const Side& side) {
                         for (int turn = 0; turn < 3; ++turn) {
                           void* memory = open(side);
                           if (!side.wrong) CHECK(cudaIpcCloseMemHandle(memory));
                           side.meet();
                         }
                         side.meet();
                       }}};

const Add open_at_exit{{"still_open_at_exit", "close.missing", share_until_the_end, [](const Side& side) {
                          void* memory = open(side);
                          if (!side.wrong) CHECK(cudaIpcCloseMemHandle(memory));
                        }}};

const Add export_pooled{{"export_pool_memory", "export.wrong_allocator", [](const Side& side) {
                           void* memory = nullptr;
                           CHECK(side.wrong ? cudaMallocAsync(&memory, size, nullptr) : cudaMalloc(&memory, size));
                           export_and_keep(memory);
                         }}};

const Add export_managed{{"export_managed_memory", "export.wrong_allocator", [](const Side& side) {
                            void* memory = nullptr;
                            CHECK(side.wrong ? cudaMallocManaged(&memory, size, cudaMemAttachGlobal)
                                             : cudaMalloc(&memory, size));
                            export_and_keep(memory);
                          }}};

const Add export_mapped{{"export_vmm_memory", "export.wrong_allocator", [](const Side& side) {
                           export_and_keep(side.wrong ? pointer(map(create_physical())) : allocate());
                         }}};

const Add export_again{{"export_an_import", "export.wrong_allocator", share_until_the_end, [](const Side& side) {
                          void* memory = open(side);
                          if (side.wrong) export_and_keep(memory);
                          CHECK(cudaIpcCloseMemHandle(memory));
                        }}};

const Add export_freed{{"export_after_free", "use.after_free", [](const Side& side) {
                          void* memory = allocate();
                          if (side.wrong) CHECK(cudaFree(memory));
                          export_and_keep(memory);
                        }}};

const Add unfilled{{"open_unfilled_handle", "open.not_exported", share_until_the_end, [](const Side& side) {
                      const auto handle = side.receive<cudaIpcMemHandle_t>();
                      if (void* memory = open(side.wrong ? cudaIpcMemHandle_t{} : handle))
                        CHECK(cudaIpcCloseMemHandle(memory));
                    }}};

const Add as_text{{"send_handle_as_text", "open.not_exported", share_until_the_end, [](const Side& side) {
                     const auto handle = side.receive<cudaIpcMemHandle_t>();
                     cudaIpcMemHandle_t copy{};
                     std::memcpy(&copy, &handle, side.wrong ? strnlen(handle.reserved, sizeof handle) : sizeof handle);
                     if (void* memory = open(copy)) CHECK(cudaIpcCloseMemHandle(memory));
                   }}};

const Add with_prefix{{"handle_with_a_prefix", "open.not_exported", share_until_the_end, [](const Side& side) {
                         const auto handle = side.receive<cudaIpcMemHandle_t>();
                         const std::string message = "\1c" + std::string{handle.reserved, sizeof handle};
                         cudaIpcMemHandle_t copy{};
                         message.copy(copy.reserved, sizeof copy, side.wrong ? 0 : 2);
                         if (void* memory = open(copy)) CHECK(cudaIpcCloseMemHandle(memory));
                       }}};

const Add no_flags{{"open_without_the_flag", "open.wrong_flags", share_until_the_end, [](const Side& side) {
                      void* memory = nullptr;
                      CHECK(cudaIpcOpenMemHandle(&memory, side.receive<cudaIpcMemHandle_t>(),
                                                 side.wrong ? 0 : cudaIpcMemLazyEnablePeerAccess));
                      if (memory != nullptr) CHECK(cudaIpcCloseMemHandle(memory));
                    }}};

const Add two_contexts{{"open_in_two_contexts", "open.from_two_contexts", share_until_the_end, [](const Side& side) {
                          const auto handle = side.receive<cudaIpcMemHandle_t>();
                          void* memory = open(handle);
                          CUcontext context = nullptr;
                          using Create = CUresult (*)(CUcontext*, void*, int, unsigned, CUdevice);
                          if (side.wrong)
                            CHECK(reinterpret_cast<Create>(driver_function("cuCtxCreate"))(&context, nullptr, 0, 0, 0));
                          open(handle);
                          for (int close = 0; close < 2 && !side.wrong; ++close) CHECK(cudaIpcCloseMemHandle(memory));
                        }}};

const Add close_twice{{"close_twice", "close.not_open", share_until_the_end, [](const Side& side) {
                         void* memory = open(side);
                         for (int close = 0; close < (side.wrong ? 2 : 1); ++close)
                           CHECK(cudaIpcCloseMemHandle(memory));
                       }}};

const Add free_import{{"free_an_import", "free.of_import", share_until_the_end, [](const Side& side) {
                         CHECK(side.wrong ? cudaFree(open(side)) : cudaIpcCloseMemHandle(open(side)));
                       }}};

const Add free_twice{{"free_twice", "free.twice", [](const Side& side) {
                        void* memory = allocate();
                        export_and_keep(memory);
                        for (int free = 0; free < (side.wrong ? 2 : 1); ++free) CHECK(cudaFree(memory));
                      }}};

const Add after_close{{"read_after_close", "use.after_close", share_until_the_end, [](const Side& side) {
                         void* memory = open(side);
                         if (side.wrong) CHECK(cudaIpcCloseMemHandle(memory));
                         expect_bytes(memory, 1);
                         if (!side.wrong) CHECK(cudaIpcCloseMemHandle(memory));
                       }}};

const Add interior{{"forget_the_offset", "export.interior_pointer",
                    [](const Side& side) {
                      char* memory = static_cast<char*>(allocate());
                      CHECK(cudaMemset(memory + mib, 2, mib));
                      CHECK(cudaDeviceSynchronize());
                      cudaIpcMemHandle_t handle{};
                      CHECK(cudaIpcGetMemHandle(&handle, side.wrong ? memory + mib : memory));
                      side.send(handle);
                      side.await_end();
                    },
                    [](const Side& side) {
                      char* memory = static_cast<char*>(open(side));
                      expect_bytes(side.wrong ? memory : memory + mib, 2, mib);
                      CHECK(cudaIpcCloseMemHandle(memory));
                    }}};

void share_with_its_address(const Side& side) {
  void* filler = nullptr;
  for (int time = 0; time < 64; ++time) CHECK(cudaMalloc(&filler, size));  // so that the two addresses differ
  side.send(share(side));
  side.await_end();
}

const Add foreign{{"use_the_owners_address", "use.not_imported", share_with_its_address, [](const Side& side) {
                     void* memory = open(side);
                     void* owners = side.receive<void*>();
                     CHECK(cudaMemset(side.wrong ? owners : memory, 2, size));
                     CHECK(cudaDeviceSynchronize());
                     CHECK(cudaIpcCloseMemHandle(memory));
                   }}};

// The two share a block, which stays mapped, so the kernel does not fault.
const Add kernel_after_close{{"kernel_after_close", "use.after_close",
                              [](const Side& side) {
                                for (int time = 0; time < 2; ++time) share(side, 4096);
                                side.await_end();
                              },
                              [](const Side& side) {
                                void* memory = open(side);
                                void* neighbour = open(side);
                                if (side.wrong) CHECK(cudaIpcCloseMemHandle(memory));
                                set_flag(memory, nullptr);
                                CHECK(cudaDeviceSynchronize());
                                if (!side.wrong) CHECK(cudaIpcCloseMemHandle(memory));
                                CHECK(cudaIpcCloseMemHandle(neighbour));
                              },
                              "gpu"}};

const Add past_end{{"read_past_the_end", "access.out_of_bounds",
                    [](const Side& side) {
                      share(side, 4096);
                      side.await_end();
                    },
                    [](const Side& side) {
                      void* memory = open(side);
                      expect_bytes(memory, 1, side.wrong ? 8192 : 4096);
                      CHECK(cudaIpcCloseMemHandle(memory));
                    }}};

const Add overlap{{"copy_onto_itself", "copy.overlap", share_until_the_end, [](const Side& side) {
                     char* memory = static_cast<char*>(open(side));
                     CHECK(
                         cudaMemcpy(memory + (side.wrong ? mib : 2 * mib), memory, 2 * mib, cudaMemcpyDeviceToDevice));
                     CHECK(cudaDeviceSynchronize());
                     CHECK(cudaIpcCloseMemHandle(memory));
                   }}};

const Add wide_rows{
    {"rows_wider_than_pitch", "copy.wider_than_pitch", share_until_the_end, [](const Side& side) {
       void* memory = open(side);
       CHECK(cudaMemcpy2D(allocate(), 1024, memory, side.wrong ? 512 : 1024, 1024, 8, cudaMemcpyDeviceToDevice));
       CHECK(cudaDeviceSynchronize());
       CHECK(cudaIpcCloseMemHandle(memory));
     }}};

const Add fresh_managed{
    {"copy_into_fresh_managed", "copy.into_fresh_managed", share_until_the_end, [](const Side& side) {
       void* memory = open(side);
       void* own = nullptr;
       CHECK(side.wrong ? cudaMallocManaged(&own, size, cudaMemAttachGlobal) : cudaMalloc(&own, size));
       CHECK(cudaMemcpy(own, memory, size, cudaMemcpyDefault));
       CHECK(cudaDeviceSynchronize());
       CHECK(cudaIpcCloseMemHandle(memory));
     }}};

const Add late_fork{{"fork_after_cuda", "fork.after_start", [](const Side& side) {
                       if (side.wrong) allocate();
                       if (fork() != 0) {
                         wait(nullptr);
                         return;
                       }
                       void* memory = nullptr;
                       CHECK(cudaMalloc(&memory, size));
                       _exit(0);
                     }}};

const Add non_peer{{"open_on_a_non_peer", "peer.not_peers", share_until_the_end,
                    [](const Side& side) {
                      int are_peers = 0;
                      CHECK(cudaDeviceCanAccessPeer(&are_peers, 1, 0));
                      CHECK(cudaSetDevice(side.wrong || are_peers != 0 ? 1 : 0));
                      if (void* memory = open(side)) CHECK(cudaIpcCloseMemHandle(memory));
                    },
                    "no-peer-2"}};

const Add enable_non_peer{{"enable_a_non_peer", "peer.not_peers",
                           [](const Side& side) {
                             int are_peers = 0;
                             CHECK(cudaSetDevice(0));
                             CHECK(cudaDeviceCanAccessPeer(&are_peers, 0, 1));
                             if (side.wrong || are_peers != 0) CHECK(cudaDeviceEnablePeerAccess(1, 0));
                           },
                           [](const Side& /*side*/) {}, "no-peer-2"}};

const Add nine_peers{{"enable_nine_peers", "peer.too_many",
                      [](const Side& side) {
                        for (int gpu = 1; gpu <= (side.wrong ? 9 : 8); ++gpu) CHECK(cudaDeviceEnablePeerAccess(gpu, 0));
                      },
                      [](const Side& /*side*/) {}, "pcie-10"}};

const Add stray_context{{"stray_context", "context.unused",
                         [](const Side& side) {
                           if (side.wrong) CHECK(cudaFree(nullptr));
                           CHECK(cudaSetDevice(1));
                           allocate();
                         },
                         [](const Side& /*side*/) {}, "pxb-4"}};

}  // namespace
}  // namespace mistakes
