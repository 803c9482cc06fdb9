find_package(Threads REQUIRED)

# All of these are used as headers only, so one search serves every distribution and version.
add_library(cts_third_party INTERFACE)
foreach(header boost/interprocess/mapped_region.hpp fmt/format.h nlohmann/json.hpp toml++/toml.h CLI/CLI.hpp)
  string(MAKE_C_IDENTIFIER "FOLDER_OF_${header}" folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(cts_third_party SYSTEM INTERFACE "${${folder}}")
endforeach()
target_compile_definitions(cts_third_party INTERFACE FMT_HEADER_ONLY)
target_link_libraries(cts_third_party INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# Static where the distribution has it, so that an installed tree can move.
find_library(CRYPTO_LIBRARY NAMES libcrypto.a crypto REQUIRED)
find_path(CRYPTO_HEADERS openssl/sha.h REQUIRED)
target_include_directories(cts_third_party SYSTEM INTERFACE "${CRYPTO_HEADERS}")

add_library(cts_cuda_headers INTERFACE)
target_include_directories(cts_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
set(CUDART_SONAME "libcudart.so.${CUDAToolkit_VERSION_MAJOR}")
