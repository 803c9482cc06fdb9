add_executable(bare-context bare_context.cpp)
target_link_libraries(bare-context PRIVATE CUDA::cudart)

add_executable(gpu-work gpu_work.cpp)
target_link_libraries(gpu-work PRIVATE cts_kit)

add_executable(benchmark main.cpp tools.cpp on_gpu.cpp on_host.cpp exploring.cpp tracing.cpp)
configure_file(launches.py . COPYONLY)
target_include_directories(benchmark PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(benchmark PRIVATE -O0) # It only waits for other programs.
target_link_libraries(benchmark PRIVATE cts_supervisor cts_capture)
add_dependencies(benchmark bare-context gpu-work harness catalogues)
