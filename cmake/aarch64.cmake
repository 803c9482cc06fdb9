# The tool chain of ctest_scripts/check-arm, which fills this folder.
cmake_path(SET arm NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../build/arm")

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_SYSROOT "${arm}/sysroot")
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR "${arm}/qemu/usr/bin/qemu-aarch64" -L "${CMAKE_SYSROOT}")

set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CUDA_HOST_COMPILER aarch64-linux-gnu-g++)
set(CUDAToolkit_BIN_DIR "${arm}/cuda/targets/aarch64-linux/bin") # nvcc, if asked, names its x86-64 folder
set(CUDAToolkit_NVCC_EXECUTABLE "${arm}/cuda/bin/nvcc")

set(CMAKE_FIND_ROOT_PATH "${arm}/cuda")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
