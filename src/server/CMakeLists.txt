set(LAPSE_VIEWER_DIR "" CACHE PATH "A folder with the viewer's build, to embed without running npm")

set(viewer_source ${Lapse_SOURCE_DIR}/viewer)
set(viewer_files index.html viewer.js viewer.css icon.svg)
set(viewer_build "")
if(LAPSE_VIEWER_DIR)
  get_filename_component(viewer_build ${LAPSE_VIEWER_DIR} ABSOLUTE)
  if(NOT EXISTS ${viewer_build}/viewer.js)
    message(FATAL_ERROR "LAPSE_VIEWER_DIR is ${viewer_build}, which has no viewer.js")
  endif()
elseif(EXISTS ${viewer_source}/prebuilt)
  # As in a source release.
  set(viewer_build ${viewer_source}/prebuilt)
elseif(LAPSE_BUILD_VIEWER)
  find_program(LAPSE_NPM npm)
  if(LAPSE_NPM)
    set(viewer_build ${Lapse_BINARY_DIR}/viewer)
  else()
    message(WARNING "npm was not found, so `lapse view` will have no viewer. Install Node.js 18 "
                    "or later with npm, or name a viewer that is built with LAPSE_VIEWER_DIR.")
  endif()
endif()

if(viewer_build)
  # A report carries the viewer, and so its packages' licences.
  if(viewer_build STREQUAL ${Lapse_BINARY_DIR}/viewer OR EXISTS ${viewer_build}/licenses.txt)
    list(APPEND viewer_files licenses.txt)
  endif()
  list(TRANSFORM viewer_files PREPEND ${viewer_build}/)
else()
  set(viewer_files ${CMAKE_CURRENT_SOURCE_DIR}/no_viewer/index.html)
endif()

if(viewer_build STREQUAL ${Lapse_BINARY_DIR}/viewer AND NOT LAPSE_VIEWER_DIR)
  file(GLOB_RECURSE viewer_inputs CONFIGURE_DEPENDS ${viewer_source}/src/* ${viewer_source}/public/*)
  add_custom_command(OUTPUT ${viewer_files}
    COMMAND ${CMAKE_COMMAND} -DNPM=${LAPSE_NPM} -DOUTPUT=${viewer_build}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/build_viewer.cmake
    DEPENDS ${viewer_inputs} ${viewer_source}/index.html ${viewer_source}/package-lock.json
            ${viewer_source}/tsconfig.json ${viewer_source}/vite.config.ts
    WORKING_DIRECTORY ${viewer_source}
    COMMENT "Building the viewer"
    VERBATIM)
endif()

add_custom_command(OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${viewer_files}" -DOUTPUT=assets.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_assets.cmake
  DEPENDS ${viewer_files} embed_assets.cmake
  COMMENT "Embedding the viewer"
  VERBATIM)

add_library(lapse_assets STATIC ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
lapse_configure_target(lapse_assets)
set_target_properties(lapse_assets PROPERTIES LAPSE_VIEWER "${viewer_build}")
