cmake_minimum_required(VERSION 3.22)

project(ipc-cts VERSION 0.4.0 LANGUAGES CXX)

# The headers and the runtime must be those of the compiler, and not of the first toolkit on PATH.
if(IS_ABSOLUTE "${CMAKE_CUDA_COMPILER}" AND NOT CUDAToolkit_ROOT)
  get_filename_component(CUDAToolkit_ROOT "${CMAKE_CUDA_COMPILER}/../.." ABSOLUTE)
endif()
find_package(CUDAToolkit 12.1 REQUIRED)

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
# Machine code from the oldest generation that the toolkit supports, and PTX for what is yet to come.
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
else()
  set(CMAKE_CUDA_ARCHITECTURES 90) # CMake's own test of nvcc takes a second longer with them all
  enable_language(CUDA)
  if(CUDAToolkit_VERSION_MAJOR LESS 13)
    list(PREPEND CMAKE_CUDA_ARCHITECTURES 70-real 80-real)
  else()
    list(PREPEND CMAKE_CUDA_ARCHITECTURES 75-real 80-real)
  endif()
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
  endif()
endif()

option(IPC_CTS_WERROR "Turn warnings on, as errors" OFF)
option(IPC_CTS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IPC_CTS_TESTS "Build the project's own tests" OFF)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(conformance)
add_subdirectory(fixtures)
include(cmake/layout.cmake)
include(cmake/export.cmake)
include(cmake/package.cmake)

if(IPC_CTS_TESTS)
  add_subdirectory(tests)
  if(NOT IPC_CTS_SANITIZE)
    add_subdirectory(benchmarks)
  endif()
endif()
