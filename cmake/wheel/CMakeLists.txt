# What pip configures. It is a project of its own because the real one cannot start until its compilers are installed.
cmake_minimum_required(VERSION 3.22)
project(ipc-cts-wheel LANGUAGES NONE)

set(IPC_CTS_BUILD "" CACHE PATH "A finished build to make the wheel from, in place of a new one")
if(NOT IPC_CTS_BUILD)
  set(IPC_CTS_BUILD "${PROJECT_BINARY_DIR}/suite")
  execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/build.sh" "${IPC_CTS_BUILD}" INPUT_FILE /dev/null RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Cannot build ipc-cts. The reason is above.")
  endif()
endif()
install(SCRIPT "${IPC_CTS_BUILD}/cmake_install.cmake")
