# Builds the viewer in the working folder into OUTPUT, with the program NPM.

# npm writes this file last, so it stands for a whole installation.
set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
if(${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json IS_NEWER_THAN ${installed})
  execute_process(COMMAND ${NPM} ci --include=dev --no-audit --no-fund --loglevel=error
                  RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "`npm ci` failed. Without a network, configure with LAPSE_VIEWER_DIR set "
                        "to a viewer that is built, or with -DLAPSE_BUILD_VIEWER=OFF.")
  endif()
endif()

execute_process(COMMAND ${NPM} run --silent build -- --outDir ${OUTPUT} --logLevel warn
                RESULT_VARIABLE failure)
if(failure)
  message(FATAL_ERROR "The viewer did not build.")
endif()

# The licences of the packages that the build holds must go wherever it does.
execute_process(COMMAND ${NPM} ls --omit=dev --all --parseable OUTPUT_VARIABLE packages)
string(REGEX MATCHALL "node_modules/[^\n]+" packages "${packages}")
file(WRITE ${OUTPUT}/licenses.txt "Lapse's viewer holds these packages.\n")
foreach(package IN LISTS packages)
  file(GLOB licence ${package}/[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*)
  if(NOT licence)
    message(FATAL_ERROR "${package} has no licence file.")
  endif()
  list(GET licence 0 licence)
  file(READ ${licence} terms)
  string(REGEX REPLACE ".*node_modules/" "" name ${package})
  file(APPEND ${OUTPUT}/licenses.txt "\n== ${name}\n\n${terms}")
endforeach()
