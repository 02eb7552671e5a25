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
