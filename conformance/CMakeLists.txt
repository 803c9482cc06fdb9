file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS *.?pp *.cu *.cuh)
set(include_check "${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake")
add_custom_command(OUTPUT includes.checked
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${CMAKE_CURRENT_SOURCE_DIR}" -P "${include_check}"
  COMMAND "${CMAKE_COMMAND}" -E touch includes.checked
  DEPENDS ${all_sources} "${include_check}" VERBATIM)
add_custom_target(check_includes ALL DEPENDS includes.checked)

add_library(cts_headers INTERFACE)
target_include_directories(cts_headers INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")

# Each library is compiled as one file. There are few, because each pays seconds for the same library templates.
cts_library(common SOURCES base/*.cpp model/*.cpp calls/*.cpp channel/*.cpp USES cts_headers cts_third_party "${CRYPTO_LIBRARY}")

# ipc-cts. None of it links CUDA.
cts_library(supervisor SOURCES toolkit/*.cpp results/*/*.cpp runner/*.cpp runner/*/*.cpp reproducer/*.cpp reproducer/*/*.cpp USES cts_common)
cts_library(rules SOURCES rules/*.cpp features/trace/*/*.cpp USES cts_common)
target_compile_options(cts_rules PRIVATE $<$<NOT:$<BOOL:${IPC_CTS_SANITIZE}>>:-O2>) # a trace has millions of calls
cts_library(features SOURCES features/*/*.cpp features/explore/*/*.cpp cli/*.cpp USES cts_supervisor cts_rules cts_dwarf)
add_executable(ipc-cts cli/main.cpp)
target_link_libraries(ipc-cts PRIVATE cts_features)

list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
file(CONFIGURE OUTPUT generated/build_facts.hpp CONTENT [[
#pragma once
#define IPC_CTS_VERSION "@PROJECT_VERSION@"
#define IPC_CTS_TOOLKIT "@toolkit_headers@"
]])
file(STRINGS "${toolkit_headers}/driver_types.h" runtime_results REGEX "^ *cuda(Success|Error[A-Za-z]+) *= *[0-9]+")
file(STRINGS "${toolkit_headers}/cuda.h" driver_results REGEX "^ *CUDA_(SUCCESS|ERROR_[A-Z_]+) *= *[0-9]+")
string(REGEX REPLACE " *([A-Za-z_]+) *= *([0-9]+)[^;]*;" "{\\2, \"\\1\"},\n" results "${runtime_results};${driver_results};")
file(CONFIGURE OUTPUT generated/result_names.inc CONTENT "${results}")
target_include_directories(cts_supervisor PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")

# What `trace` loads into the user's processes.
cts_library(capture SOURCES capture/*.cpp USES cts_headers cts_cuda_headers ${CMAKE_DL_LIBS})
set_target_properties(cts_capture PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(cts_capture PRIVATE -O2)
if(CUPTI_LIBRARY AND CUPTI_HEADERS)
  add_library(ipc-cts-trace MODULE capture/cupti/injection.cpp capture/cupti/kernel_pointers.cpp)
  target_include_directories(ipc-cts-trace SYSTEM PRIVATE "${CUPTI_HEADERS}")
  target_compile_options(ipc-cts-trace PRIVATE -O2)
  target_link_libraries(ipc-cts-trace PRIVATE cts_capture "${CUPTI_LIBRARY}")
  file(CONFIGURE OUTPUT generated/injection.map CONTENT "{ global: InitializeInjection; local: *; };\n")
  # The driver passes over a library that does not load, and says nothing.
  target_link_options(ipc-cts-trace PRIVATE LINKER:--no-undefined,-z,nodelete
    "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/generated/injection.map")
endif()

# ipc-cts-rank.
cts_library(kit SOURCES kit/*.cpp kit/all_kernels.cu USES cts_headers CUDA::cudart ${CMAKE_DL_LIBS})
target_compile_options(cts_kit PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-O2>) # a replay compares data on the host
cts_library(cases TYPE OBJECT SOURCES cases/*/*.cpp USES cts_kit)
cts_keep_cases_apart(cts_cases)
cts_library(rank SOURCES rank/*.cpp rank/calls/*.cpp USES cts_common cts_kit)
target_link_options(cts_rank INTERFACE "LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/rank/exported.list")
target_link_libraries(cts_rank INTERFACE gcc_s) # An exception cannot pass between two unwinders, and a user's case may throw.
target_link_options(cts_rank INTERFACE LINKER:--wrap=_exit,--wrap=raise) # see rank/launcher_monitor_end.cpp
add_executable(ipc-cts-rank rank/main.cpp)
target_link_libraries(ipc-cts-rank PRIVATE cts_rank cts_cases)
# An installed tree has libcrypto only for the supervisor, so a rank must not need it.
set_source_files_properties(base/sha256.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(ipc-cts-rank PRIVATE LINKER:--as-needed)
