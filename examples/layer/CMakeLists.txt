cmake_minimum_required(VERSION 3.22)
project(cap LANGUAGES CXX)
enable_testing()

find_package(CUDAToolkit REQUIRED)
add_library(cap SHARED layer.cpp)
target_compile_features(cap PRIVATE cxx_std_17)
target_include_directories(cap SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cap PRIVATE ${CMAKE_DL_LIBS})

find_package(ipc-cts REQUIRED)
ipc_cts_add_cases(cap_cases cases/refuses_more.cpp cases/largest_is_shared.cpp cases/claims.toml)
