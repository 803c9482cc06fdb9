enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE PRE_TEST)
add_compile_options(-O0)
# The sanitizers are for the code under test, and would double the time that the tests take to compile.
set(uninstrumented -fno-sanitize=all -g0)

function(cts_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(${name}_tests PRIVATE ${uninstrumented})
  target_link_libraries(${name}_tests PRIVATE GTest::gtest_main ${arg_USES})
  target_compile_definitions(${name}_tests PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}" BUILD_ROOT="${PROJECT_BINARY_DIR}"
    NVCC="${CMAKE_CUDA_COMPILER}")
endfunction()

# Functions, called directly.
cts_tests(unit USES cts_features cts_rank cts_capture)
gtest_discover_tests(unit_tests DISCOVERY_TIMEOUT 60 PROPERTIES LABELS sanitize)

# A second installation whose cases misbehave on purpose. It shares all the rest with the real one.
set(harness "${CMAKE_CURRENT_BINARY_DIR}/harness")
file(MAKE_DIRECTORY "${harness}/bin" "${harness}/share/ipc-cts/expected")
file(CREATE_LINK "${PROJECT_BINARY_DIR}/lib" "${harness}/lib" SYMBOLIC)
foreach(name claims clients machines faults.json checks-of-0.2.0.toml sources)
  file(CREATE_LINK "${PROJECT_BINARY_DIR}/share/ipc-cts/${name}" "${harness}/share/ipc-cts/${name}" SYMBOLIC)
endforeach()
configure_file(../expected/known-deviations.toml "${harness}/share/ipc-cts/expected" COPYONLY)
configure_file(../ctest_scripts/discover.cmake "${harness}/CTestTestfile.cmake" COPYONLY)
add_executable(harness_rank harness/cases.cpp ../conformance/rank/main.cpp)
target_link_libraries(harness_rank PRIVATE cts_rank)
set_target_properties(harness_rank PROPERTIES OUTPUT_NAME ipc-cts-rank RUNTIME_OUTPUT_DIRECTORY "${harness}/libexec/ipc-cts")
add_custom_command(OUTPUT "${harness}/share/ipc-cts/cases.json" "${harness}/bin/ipc-cts"
  COMMAND harness_rank catalogue "${PROJECT_SOURCE_DIR}" "${harness}/share/ipc-cts/cases.json"
  COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:ipc-cts> "${harness}/bin/ipc-cts"
  DEPENDS harness_rank ipc-cts VERBATIM)
add_custom_target(harness ALL DEPENDS "${harness}/share/ipc-cts/cases.json" "${harness}/bin/ipc-cts")

# A user's own preloaded libraries: one breaks a promise, one loses the GPU, one has other troubles, and one
# hooks only the driver.
add_library(driver_hook SHARED harness/driver_hook.cpp)
add_library(user_preload SHARED harness/user_preload.cpp)
add_library(lost_gpu SHARED harness/lost_gpu.cpp)
target_link_libraries(lost_gpu PRIVATE ${CMAKE_DL_LIBS})
add_library(troubles SHARED harness/troubles.cpp)
target_include_directories(troubles PRIVATE ../fixtures)
target_link_libraries(troubles PRIVATE cts_headers cts_cuda_headers ${CMAKE_DL_LIBS})

# Programs with one mistake each, for `trace`. The static one is for a real GPU.
file(GLOB sources CONFIGURE_DEPENDS trace/*.cpp trace/*.cu)
add_library(mistake_objects OBJECT ${sources})
target_include_directories(mistake_objects PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(mistake_objects PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=all> -g)
target_link_libraries(mistake_objects PRIVATE cts_headers cts_cuda_headers)
set_target_properties(mistake_objects PROPERTIES CUDA_ARCHITECTURES 75-virtual)
add_executable(mistakes)
target_link_libraries(mistakes PRIVATE mistake_objects CUDA::cudart Threads::Threads)
add_executable(mistakes-static)
target_link_libraries(mistakes-static PRIVATE mistake_objects CUDA::cudart_static)

# The commands, run as a user runs them. One program can test any tree, so a sanitized tree borrows a plain one's.
if(IPC_CTS_SYSTEM_TESTS)
  add_executable(system_tests IMPORTED)
  set_target_properties(system_tests PROPERTIES IMPORTED_LOCATION "${IPC_CTS_SYSTEM_TESTS}")
else()
  cts_tests(system USES cts_features cts_rank)
endif()
function(cts_system_tests filter)
  gtest_discover_tests(system_tests DISCOVERY_TIMEOUT 60 TEST_FILTER "${filter}"
    PROPERTIES ENVIRONMENT "TEST_TREE=${PROJECT_BINARY_DIR}" ${ARGN})
endfunction()
# A suite's name gives its label. Slow ones take seconds of work or of waiting, and are not run under the sanitizers.
# Long ones are exhaustive, and are left to `test --long`. The dearest start first, so that no core idles at the end.
set(slowest "SlowFaults.*:SlowShrinking.*:SlowDoctorFaults*")
cts_system_tests("-Slow*:Long*" TIMEOUT 300 LABELS sanitize)
cts_system_tests("Slow*-${slowest}" TIMEOUT 1200 LABELS slow COST 100)
cts_system_tests("${slowest}" TIMEOUT 1200 LABELS slow COST 200)
cts_system_tests("Long*" TIMEOUT 7200 LABELS long COST 1000)

# An ordinary CUDA program, run on the simulator. Each test gets a process and a machine of its own.
cts_tests(simulator USES cts_kit)
file(STRINGS simulator/hostility_test.cpp lines REGEX "^TEST\\(")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS simulator/hostility_test.cpp)
foreach(line IN LISTS lines)
  string(REGEX REPLACE "^TEST\\(([A-Za-z]+), ([A-Za-z]+)\\).*" "\\1.\\2" name "${line}")
  add_test(NAME ${name} COMMAND ipc-cts exec --sim pcie-10 --
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:simulator_tests> --gtest_filter=${name})
  set_tests_properties(${name} PROPERTIES LABELS sanitize)
endforeach()

add_test(NAME Scripts.SetUp COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/scripts/setup_test.sh")
add_test(NAME Scripts.Manual COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/scripts/manual_test.sh" "${PROJECT_BINARY_DIR}")
add_test(NAME Scripts.ClientAgreement COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/clients/agreement_test.py" "${PROJECT_BINARY_DIR}")
add_test(NAME Scripts.Slurm COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/scripts/slurm_test.sh" "${PROJECT_BINARY_DIR}")
add_test(NAME Scripts.Prolog COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/scripts/prolog_test.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(Scripts.Slurm Scripts.Prolog PROPERTIES LABELS slow COST 300 TIMEOUT 600 SKIP_RETURN_CODE 77)

# In other builds it is only known to the linter.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/readers.cpp)
target_include_directories(fuzz_readers PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(fuzz_readers PRIVATE cts_features)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)

# A test builds the example as a user would. This is for the linter.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../examples/layer/layer.cpp ../examples/layer/cases/*.cpp)
add_library(example_layer OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(example_layer PRIVATE cts_headers cts_cuda_headers)
set_target_properties(example_layer PROPERTIES UNITY_BUILD OFF)
