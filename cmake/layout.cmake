# The build tree mirrors an installed one, so the programs find their parts in the same way in both.
set(share "${PROJECT_BINARY_DIR}/share/ipc-cts")
file(MAKE_DIRECTORY "${share}")

set_target_properties(ipc-cts PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set_target_properties(ipc-cts-rank PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/ipc-cts"
  INSTALL_RPATH "$ORIGIN/../../lib/ipc-cts")
set(layers ipc-cts-simulator ipc-cts-nvml ipc-cts-faults ipc-cts-trace-preload)
set_target_properties(${layers} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ipc-cts/fixtures")

install(TARGETS ipc-cts-rank DESTINATION libexec/ipc-cts)
install(TARGETS ${layers} DESTINATION lib/ipc-cts/fixtures)
get_target_property(cudart CUDA::cudart IMPORTED_LOCATION)
file(REAL_PATH "${cudart}" cudart)
install(FILES "${cudart}" DESTINATION lib/ipc-cts RENAME "${CUDART_SONAME}")

# The shared libraries that a target needs go with it, but for the C library's and the compiler's.
function(cts_install_with_libraries target place libraries path_to_libraries)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${path_to_libraries}")
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags) # so that the path serves their own needs too
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET ${target}-needs DESTINATION ${place})
  install(RUNTIME_DEPENDENCY_SET ${target}-needs DESTINATION ${libraries}
    PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|util|pthread|gcc_s|stdc[+][+]))[.]so")
endfunction()
cts_install_with_libraries(ipc-cts bin lib/ipc-cts/supervisor ../lib/ipc-cts/supervisor)
if(TARGET ipc-cts-trace)
  set_target_properties(ipc-cts-trace PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ipc-cts/trace")
  cts_install_with_libraries(ipc-cts-trace lib/ipc-cts/trace lib/ipc-cts/trace .)
endif()

foreach(folder conformance/claims conformance/clients expected fixtures/machines)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${share}/${name}" SYMBOLIC)
  install(DIRECTORY "${folder}" DESTINATION share/ipc-cts)
endforeach()

foreach(name required-cases.toml checks-of-0.2.0.toml)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/conformance/${name}" "${share}/${name}" SYMBOLIC)
  install(FILES conformance/${name} DESTINATION share/ipc-cts)
endforeach()

# Reproducers are made from these.
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/conformance" "${share}/sources" SYMBOLIC)
install(DIRECTORY conformance/cases conformance/kit DESTINATION share/ipc-cts/sources)
foreach(header IN LISTS KIT_SUPPORT_HEADERS)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES conformance/${header} DESTINATION share/ipc-cts/sources/${folder})
endforeach()
install(DIRECTORY conformance/reproducer/whole_case/launcher DESTINATION share/ipc-cts/sources/reproducer/whole_case)

# In a file, so that a commit does not make the programs stale.
add_custom_target(revision ALL COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${share}/revision"
  -P "${PROJECT_SOURCE_DIR}/cmake/revision.cmake" VERBATIM)
install(FILES "${share}/revision" DESTINATION share/ipc-cts)

# The supervisor links neither the cases nor the faults, and reads what they declare from these.
add_custom_command(OUTPUT "${share}/cases.json"
  COMMAND ipc-cts-rank catalogue "${PROJECT_SOURCE_DIR}" "${share}/cases.json"
  DEPENDS ipc-cts-rank VERBATIM)
add_custom_command(OUTPUT "${share}/faults.json"
  COMMAND ipc-cts-rank faults $<TARGET_FILE:ipc-cts-faults> "${share}/faults.json"
  DEPENDS ipc-cts-rank ipc-cts-faults VERBATIM)
add_custom_target(catalogues ALL DEPENDS "${share}/cases.json" "${share}/faults.json")
install(FILES "${share}/cases.json" "${share}/faults.json" DESTINATION share/ipc-cts)

# ctest at the root of either tree runs the suite. The project's own tests are in the build tree's tests folder.
configure_file(ctest_scripts/discover.cmake "${PROJECT_BINARY_DIR}/CTestTestfile.cmake" COPYONLY)
install(FILES "${PROJECT_BINARY_DIR}/CTestTestfile.cmake" DESTINATION .)
