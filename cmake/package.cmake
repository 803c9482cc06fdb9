install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/ipc-cts)
# Those two pages are for work in a clone.
install(DIRECTORY docs DESTINATION share/doc/ipc-cts PATTERN architecture.md EXCLUDE PATTERN development.md EXCLUDE)
install(DIRECTORY recipes DESTINATION share/ipc-cts USE_SOURCE_PERMISSIONS)
install(PROGRAMS ctest_scripts/certify-fleet DESTINATION bin RENAME ipc-cts-certify-fleet)

set(IPC_CTS_NOTICES "" CACHE PATH "A folder with the licences of the libraries that the package contains")
if(IPC_CTS_NOTICES)
  install(DIRECTORY "${IPC_CTS_NOTICES}/" DESTINATION share/doc/ipc-cts/third-party)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_PACKAGE_FILE_NAME
  "ipc-cts-${PROJECT_VERSION}-cuda${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/build[^/]*/" "/ipc-cts-results/")

# For the Debian package. ctest_scripts/package adds its prefix and what it depends on.
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/debian.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The ipc-cts authors")
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "conformance suite for CUDA inter-process sharing and peer access")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It brings its own CUDA runtime, and needs an NVIDIA driver except on its simulator.")
# cpack would ask dpkg, and say i386 where there is none.
string(REPLACE x86_64 amd64 architecture "${CMAKE_SYSTEM_PROCESSOR}")
string(REPLACE aarch64 arm64 CPACK_DEBIAN_PACKAGE_ARCHITECTURE "${architecture}")

include(CPack)
