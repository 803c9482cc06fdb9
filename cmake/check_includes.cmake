# Fails if a file includes one from a later folder or from another feature, or if a case includes anything but the kit,
# another file of the cases, CUDA's headers or the system's.
# Usage: cmake -DROOT=<the conformance folder> -P check_includes.cmake
cmake_minimum_required(VERSION 3.22)

set(folders base model toolkit calls channel capture rules kit cases rank results runner reproducer features cli)

file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/*.[ch]pp" "${ROOT}/*.cu" "${ROOT}/*.cuh")
foreach(file IN LISTS files)
  string(REGEX MATCH "^([^/]+)/([^/]*)" unused "${file}")
  set(folder "${CMAKE_MATCH_1}")
  set(feature "${CMAKE_MATCH_2}")
  list(FIND folders "${folder}" place)
  if(place LESS 0)
    message(SEND_ERROR "${file}: its folder has no place in the order")
  endif()
  file(STRINGS "${ROOT}/${file}" lines REGEX "^[ \t]*#[ \t]*include")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "include *([<\"])(([^/>\"]+)/?([^/>\"]*)[^>\"]*)" unused "${line}")
    set(bracket "${CMAKE_MATCH_1}")
    set(header "${CMAKE_MATCH_2}")
    set(its_feature "${CMAKE_MATCH_4}")
    list(FIND folders "${CMAKE_MATCH_3}" its_place)
    if(its_place GREATER place OR header MATCHES "\\.\\./")
      message(SEND_ERROR "${file}: a folder may use only those before it (${folders}), and it includes ${header}")
    elseif(folder STREQUAL features AND its_place EQUAL place AND NOT its_feature MATCHES "^(${feature}|commands.hpp)$")
      message(SEND_ERROR "${file}: no feature may use another, and it includes ${header}")
    elseif(folder STREQUAL cases AND NOT header MATCHES "^(kit|cases/[a-z_]+)/[a-z0-9_]+\\.hpp$" AND
           (NOT bracket STREQUAL "<" OR its_place GREATER -1 OR header MATCHES "^(boost|fmt|nlohmann|toml\\+\\+|CLI|openssl)/"))
      message(SEND_ERROR "${file}: a case may include only the kit, CUDA's headers and the system's, and has ${header}")
    endif()
  endforeach()
endforeach()
