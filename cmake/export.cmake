# What find_package(ipc-cts) reads, in an installed tree and in the build tree.
include(CMakePackageConfigHelpers)
set(package "${PROJECT_BINARY_DIR}/lib/cmake/ipc-cts")
configure_file(cmake/ipc-cts-config.cmake.in "${package}/ipc-cts-config.cmake" @ONLY)
configure_file(ctest_scripts/discover.cmake "${package}" COPYONLY)
write_basic_package_version_file("${package}/ipc-cts-config-version.cmake" COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${package}" DESTINATION lib/cmake)
install(DIRECTORY examples DESTINATION share/ipc-cts USE_SOURCE_PERMISSIONS PATTERN build EXCLUDE)
