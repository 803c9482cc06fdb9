# Writes the commit that SOURCE is at, with "-dirty" if it has been edited, to OUTPUT/revision.
# OUTPUT/release is what a library of cases must have been built against.
set(revision "")
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git -C "${SOURCE}" describe --always --dirty --abbrev=40 --exclude=*
    OUTPUT_VARIABLE revision OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(revision STREQUAL "")
  set(revision unknown)
endif()
file(WRITE "${OUTPUT}/revision" "${revision}\n")
file(CONFIGURE OUTPUT "${OUTPUT}/release" CONTENT "${RELEASE}, commit ${revision}\n")
