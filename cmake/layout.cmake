# The build tree mirrors an installed one, so the programs find their parts in the same way in both.
set(share "${PROJECT_BINARY_DIR}/share/ipc-cts")
file(MAKE_DIRECTORY "${share}")

set_target_properties(ipc-cts PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set_target_properties(ipc-cts-rank PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/ipc-cts"
  INSTALL_RPATH "$ORIGIN/../../lib/ipc-cts")
set(layers ipc-cts-simulator ipc-cts-nvml ipc-cts-faults ipc-cts-trace-preload)
set_target_properties(${layers} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ipc-cts/fixtures")
# It needs the simulator, which is preloaded under the runtime's name. auditwheel wants a file of that name.
set_target_properties(ipc-cts-nvml PROPERTIES INSTALL_RPATH "$ORIGIN/..")

# cts_install(<folder> <targets>...) installs them with no search path but their own. conda-forge's compiler adds its
# folder, which may later be gone, or be somebody else's in /tmp.
function(cts_install folder)
  install(TARGETS ${ARGN} DESTINATION ${folder})
  foreach(target IN LISTS ARGN)
    install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\"
      NEW_RPATH \"$<TARGET_PROPERTY:${target},INSTALL_RPATH>\")")
  endforeach()
endfunction()
cts_install(libexec/ipc-cts ipc-cts-rank)
cts_install(lib/ipc-cts/fixtures ${layers})
get_target_property(cudart CUDA::cudart IMPORTED_LOCATION)
file(REAL_PATH "${cudart}" cudart)
install(FILES "${cudart}" DESTINATION lib/ipc-cts RENAME "${CUDART_SONAME}")

# cts_bundle(<target> <its folder> <the libraries' folder> <libraries>...) installs a target with those libraries and all
# that they need, but for the C library's and the compiler's. Both trees get one search path, since CMake would
# otherwise pad the build tree's with empty entries, which mean the current folder.
function(cts_bundle target place folder)
  file(RELATIVE_PATH way "/${place}" "/${folder}")
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${way}" BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags) # so that the path serves their own needs too
  cts_install(${place} ${target})
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  list(FILTER ARGN EXCLUDE REGEX "\\.a$")
  execute_process(COMMAND ldd ${ARGN} OUTPUT_VARIABLE needs COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "=> /[^\n]+ \\(0x" needs "${needs}")
  list(TRANSFORM needs REPLACE "=> (.*) \\(0x" "\\1")
  list(FILTER needs EXCLUDE REGEX "/(ld-linux[^/]*|lib(c|m|dl|rt|util|pthread|gcc_s|stdc[+][+]))[.]so[^/]*$")
  foreach(library IN LISTS ARGN needs)
    file(REAL_PATH "${library}" library)
    execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${library}" OUTPUT_VARIABLE name COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX REPLACE ".*SONAME +([^\n]+).*" "\\1" name "${name}")
    file(CREATE_LINK "${library}" "${PROJECT_BINARY_DIR}/${folder}/${name}" SYMBOLIC)
    install(FILES "${library}" DESTINATION ${folder} RENAME "${name}")
  endforeach()
endfunction()
cts_bundle(ipc-cts bin lib/ipc-cts/supervisor "${DWARF_LIBRARY}" "${CRYPTO_LIBRARY}")
if(TARGET ipc-cts-trace)
  set_target_properties(ipc-cts-trace PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ipc-cts/trace")
  cts_bundle(ipc-cts-trace lib/ipc-cts/trace lib/ipc-cts/trace "${CUPTI_LIBRARY}")
endif()

foreach(folder conformance/claims conformance/clients expected fixtures/machines)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${share}/${name}" SYMBOLIC)
  install(DIRECTORY "${folder}" DESTINATION share/ipc-cts)
endforeach()

foreach(name required-cases.toml checks-of-0.2.0.toml explanations.toml)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/conformance/${name}" "${share}/${name}" SYMBOLIC)
  install(FILES conformance/${name} DESTINATION share/ipc-cts)
endforeach()

# Reproducers and the user's own cases are made from these.
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/conformance" "${share}/sources" SYMBOLIC)
install(DIRECTORY conformance/cases conformance/kit DESTINATION share/ipc-cts/sources)
foreach(header IN LISTS KIT_SUPPORT_HEADERS)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES conformance/${header} DESTINATION share/ipc-cts/sources/${folder})
endforeach()

# In a file, so that a commit does not make the programs stale.
add_custom_target(revision ALL COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${share}"
  "-DRELEASE=${PROJECT_VERSION} for CUDA ${CUDAToolkit_VERSION_MAJOR}" -P "${PROJECT_SOURCE_DIR}/cmake/revision.cmake" VERBATIM)
install(FILES "${share}/revision" "${share}/release" DESTINATION share/ipc-cts)

# The supervisor links neither the cases, the faults nor the runtime, and reads what they declare from these.
add_custom_command(OUTPUT "${share}/cases.json"
  COMMAND ipc-cts-rank catalogue "${PROJECT_SOURCE_DIR}" "${share}/cases.json"
  DEPENDS ipc-cts-rank VERBATIM)
add_custom_command(OUTPUT "${share}/faults.json"
  COMMAND ipc-cts-rank faults $<TARGET_FILE:ipc-cts-faults> "${share}/faults.json"
  DEPENDS ipc-cts-rank ipc-cts-faults VERBATIM)
add_custom_command(OUTPUT "${share}/errors.json"
  COMMAND ipc-cts-rank errors "${share}/errors.json"
  DEPENDS ipc-cts-rank VERBATIM)
add_custom_target(catalogues ALL DEPENDS "${share}/cases.json" "${share}/faults.json" "${share}/errors.json")
install(FILES "${share}/cases.json" "${share}/faults.json" "${share}/errors.json" DESTINATION share/ipc-cts)

# cts_generated(<what> <file>) installs a file that ipc-cts prints from its own commands and options.
function(cts_generated what file)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/${file}"
    COMMAND ipc-cts generate ${what} > "${PROJECT_BINARY_DIR}/${file}"
    DEPENDS ipc-cts VERBATIM)
  add_custom_target(${what} ALL DEPENDS "${PROJECT_BINARY_DIR}/${file}")
  install(FILES "${PROJECT_BINARY_DIR}/${file}" DESTINATION ${folder})
endfunction()
cts_generated(completion share/bash-completion/completions/ipc-cts)
cts_generated(man share/man/man1/ipc-cts.1)

# ctest at the root of either tree runs the suite. The project's own tests are in the build tree's tests folder.
configure_file(ctest_scripts/discover.cmake "${PROJECT_BINARY_DIR}/CTestTestfile.cmake" COPYONLY)
install(FILES "${PROJECT_BINARY_DIR}/CTestTestfile.cmake" DESTINATION .)
