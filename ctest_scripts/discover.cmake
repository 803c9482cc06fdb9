# Read by ctest each time that it runs. Asks ipc-cts for one test a case, between a set-up and a summary.
# It is the CTestTestfile.cmake at the root of a build or installed tree, and ctest reads it from that folder.
execute_process(COMMAND pwd -P OUTPUT_VARIABLE root OUTPUT_STRIP_TRAILING_WHITESPACE)

execute_process(COMMAND test -w "${root}" RESULT_VARIABLE read_only)
if(NOT "$ENV{IPC_CTS_OUT}" STREQUAL "")
  get_filename_component(results "$ENV{IPC_CTS_OUT}" ABSOLUTE BASE_DIR "$ENV{PWD}")
elseif(read_only)
  set(results "$ENV{PWD}/results")
else()
  set(results "${root}/results")
endif()

execute_process(COMMAND "${root}/bin/ipc-cts" ctest --out "${results}" discover
  OUTPUT_VARIABLE tests ERROR_VARIABLE problem RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot list the cases (${failed}). ${problem}")
endif()
cmake_language(EVAL CODE "${tests}")
