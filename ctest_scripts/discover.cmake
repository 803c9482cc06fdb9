# Read by ctest each time that it runs. Asks ipc-cts for one test a case, between a set-up and a summary.
# It is the CTestTestfile.cmake at the root of a build or installed tree, and ctest reads it from that folder.
# A project with cases of its own includes it, having set ipc_cts_root and ipc_cts_libraries.
execute_process(COMMAND pwd -P OUTPUT_VARIABLE here OUTPUT_STRIP_TRAILING_WHITESPACE)
set(program "${here}/bin/ipc-cts")
set(results results)
set(own "")
foreach(library IN LISTS ipc_cts_libraries)
  if(NOT EXISTS "${library}")
    add_test(ipc-cts.not_built "${library}") # It fails, and the project's other tests still run.
    return()
  endif()
  set(program "${ipc_cts_root}/bin/ipc-cts")
  set(results ipc-cts-ctest)
  list(APPEND own --only-own --cases "${library}")
endforeach()

execute_process(COMMAND test -w "${here}" RESULT_VARIABLE read_only)
if(NOT "$ENV{IPC_CTS_OUT}" STREQUAL "")
  get_filename_component(results "$ENV{IPC_CTS_OUT}" ABSOLUTE BASE_DIR "$ENV{PWD}")
elseif(read_only)
  set(results "$ENV{PWD}/${results}")
else()
  set(results "${here}/${results}")
endif()

execute_process(COMMAND "${program}" ctest --out "${results}" ${own} discover
  OUTPUT_VARIABLE tests ERROR_VARIABLE problem RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Cannot list the cases (${failed}). ${problem}")
endif()
cmake_language(EVAL CODE "${tests}")
