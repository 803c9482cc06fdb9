# Each folder is a target, so a dependency in the wrong direction fails to link.
add_library(cts_terms INTERFACE)
target_include_directories(cts_terms INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")

# The supervisor's side. None of it links CUDA.
cts_library(base SOURCES base/*.cpp USES cts_terms cts_third_party "${CRYPTO_LIBRARY}")
cts_library(ranks SOURCES ranks/*.cpp USES cts_base)
cts_library(catalogue SOURCES catalogue/*.cpp USES cts_base)
cts_library(platform SOURCES platform/*.cpp USES cts_ranks)
cts_library(judge SOURCES judge/*.cpp USES cts_catalogue cts_platform)
cts_library(report SOURCES report/*.cpp USES cts_judge)
cts_library(runner SOURCES runner/*.cpp USES cts_judge cts_machines)
cts_library(bundle SOURCES bundle/*.cpp USES cts_runner cts_report)
cts_library(pair SOURCES pair/*.cpp USES cts_runner cts_report)
cts_library(reproducer SOURCES reproducer/*.cpp USES cts_base)
cts_library(cli SOURCES cli/planning.cpp cli/concluding.cpp cli/commands/*.cpp USES cts_bundle cts_pair cts_reproducer)
add_executable(ipc-cts cli/main.cpp)
target_link_libraries(ipc-cts PRIVATE cts_cli)

list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
file(CONFIGURE OUTPUT generated/build_facts.hpp CONTENT [[
#pragma once
#define IPC_CTS_VERSION "@PROJECT_VERSION@"
#define IPC_CTS_TOOLKIT "@toolkit_headers@"
]])
target_include_directories(cts_runner PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")

# The ranks' side.
cts_library(kit SOURCES kit/*.cpp kit/*.cu USES cts_terms CUDA::cudart ${CMAKE_DL_LIBS})
cts_library(cases TYPE OBJECT SOURCES cases/*/*.cpp USES cts_kit)
file(GLOB case_headers CONFIGURE_DEPENDS kit/*.hpp cases/*/*.hpp terms/*.hpp)
target_compile_options(cts_cases PRIVATE -O0) # their time is spent in the driver, and there are many to compile
cts_keep_cases_apart(cts_cases ${case_headers})
# Never linked: it is compiled so that a change to the kit cannot break it unseen.
cts_library(launcher TYPE OBJECT SOURCES reproducer/launcher/*.cpp USES cts_kit)
cts_library(player SOURCES rank_program/player.cpp rank_program/layers.cpp rank_program/describe.cpp USES cts_ranks cts_catalogue)
cts_library(probe TYPE OBJECT SOURCES rank_program/main.cpp rank_program/probe_*.cpp rank_program/shm_calls.cpp
  USES cts_player cts_platform cts_kit)
file(CONFIGURE OUTPUT generated/shm_calls.list CONTENT "{ shm_open; shm_unlink; };\n")
target_link_options(cts_probe INTERFACE "LINKER:--dynamic-list=${CMAKE_CURRENT_BINARY_DIR}/generated/shm_calls.list")
add_executable(ipc-cts-rank)
target_link_libraries(ipc-cts-rank PRIVATE cts_probe cts_cases)
