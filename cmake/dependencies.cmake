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

# elfutils turns a trace's addresses into files and lines.
add_library(cts_dwarf INTERFACE)
find_library(DWARF_LIBRARY dw REQUIRED)
find_path(DWARF_HEADERS elfutils/libdwfl.h REQUIRED)
target_include_directories(cts_dwarf SYSTEM INTERFACE "${DWARF_HEADERS}")
target_link_libraries(cts_dwarf INTERFACE "${DWARF_LIBRARY}")

# The set-up scripts put it in build/cupti if the toolkit has none. Without it, `trace` works only on the simulator.
file(GLOB cupti_folders "${CUDAToolkit_BIN_DIR}/../extras/CUPTI" "${CUDAToolkit_BIN_DIR}/../targets/*"
  "${PROJECT_SOURCE_DIR}/build/cupti-${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}/targets/*")
find_library(CUPTI_LIBRARY cupti HINTS "${CUDAToolkit_LIBRARY_DIR}" ${cupti_folders} PATH_SUFFIXES lib64 lib)
find_path(CUPTI_HEADERS cupti_callbacks.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${cupti_folders} PATH_SUFFIXES include)

add_library(cts_cuda_headers INTERFACE)
target_include_directories(cts_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
set(CUDART_SONAME "libcudart.so.${CUDAToolkit_VERSION_MAJOR}")
