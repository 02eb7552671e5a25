# Tracy's compatibility layer. Each library holds the whole client, so that -lTracyClient is all a program needs.
include(../cmake/TracyOptions.cmake)
get_filename_component(tracy_root .. ABSOLUTE)

option(TRACY_ENABLE "Record what Tracy's macros say" ON)
if(BUILD_SHARED_LIBS)
  option(TRACY_STATIC "Make TracyClient a static library" OFF)
else()
  option(TRACY_STATIC "Make TracyClient a static library" ON)
endif()
lapse_tracy_definitions(definitions)

add_library(lapse_tracy_objects OBJECT EXCLUDE_FROM_ALL events.c gpu.c lifetime.c locations.c locks.c
            options.c parameters.c sampling.c sections.c threads.c zones.c)
lapse_configure_target(lapse_tracy_objects)
target_compile_definitions(lapse_tracy_objects PRIVATE TRACY_ENABLE ${definitions})
if(NOT lapse_top_level)
  target_compile_options(lapse_tracy_objects PRIVATE -O2)
endif()

# Plain flags and paths, in place of targets, let a parent project export TracyClient with its own.
set(system_libraries ${LAPSE_SYSTEM_LIBRARIES})
if(NOT WIN32)
  list(PREPEND system_libraries -pthread)
endif()
get_target_property(zstd lapse_zstd INTERFACE_LINK_LIBRARIES)
if(zstd)
  list(APPEND system_libraries ${zstd})
endif()

function(add_tracy_library target type)
  add_library(${target} ${type} ${ARGN})
  if(WIN32 AND type STREQUAL SHARED)
    target_sources(${target} PRIVATE whole_library.c)
    target_compile_options(${target} PRIVATE -O2)
    target_compile_definitions(${target} PRIVATE TRACY_ENABLE TRACY_EXPORTS ${definitions}
                               INTERFACE TRACY_IMPORTS)
  elseif("TRACY_ENABLE" IN_LIST definitions OR LAPSE_INSTALL OR LAPSE_TRACY_PREFIX)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:lapse_tracy_objects> ${LAPSE_CLIENT_OBJECTS})
  else()
    # Nothing, unless the parent defines TRACY_ENABLE on the target, as for some configurations.
    target_sources(${target} PRIVATE whole_library.c)
    target_compile_options(${target} PRIVATE -O2)
  endif()
  lapse_configure_target(${target})
  # The shared one has the name that programs built against Tracy 0.13.1 ask the loader for.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME TracyClient VERSION 0.13.1)
  target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${tracy_root}/public>
                             $<BUILD_INTERFACE:${tracy_root}/public/tracy>)
  target_compile_definitions(${target} INTERFACE ${definitions})
  target_link_libraries(${target} PRIVATE ${system_libraries})
endfunction()

# A project that takes in Lapse for its own interface builds this only if it links it.
if(NOT lapse_top_level AND NOT lapse_for_tracy)
  set(only_if_linked EXCLUDE_FROM_ALL)
endif()
if(TRACY_STATIC)
  add_tracy_library(TracyClient STATIC ${only_if_linked})
else()
  add_tracy_library(TracyClient SHARED ${only_if_linked})
endif()
add_library(Tracy::TracyClient ALIAS TracyClient)

option(TRACY_Fortran "Enable Fortran, for Tracy's module" OFF)
if(TRACY_Fortran)
  enable_language(Fortran)
endif()
lapse_add_fortran_module(TracyClientF90 ../public/TracyClient.F90 TracyClient
                         Tracy::TracyClient_Fortran Tracy::TracyClientF90)

if(LAPSE_INSTALL OR LAPSE_TRACY_PREFIX)
  if(TRACY_STATIC)
    add_tracy_library(lapse_tracy_other_linkage SHARED)
  else()
    add_tracy_library(lapse_tracy_other_linkage STATIC)
  endif()
  if(MSVC) # where both would make TracyClient.lib
    set_target_properties(lapse_tracy_other_linkage PROPERTIES ARCHIVE_OUTPUT_NAME TracyClient_other)
  endif()
  include(../cmake/Install.cmake)
else()
  # As with Tracy, the parent can install and export targets that link this one.
  install(TARGETS TracyClient EXPORT TracyTargets OPTIONAL
          RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
          ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT lapse_tracy EXCLUDE_FROM_ALL)
  install(EXPORT TracyTargets NAMESPACE Tracy:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Tracy
          COMPONENT lapse_tracy EXCLUDE_FROM_ALL)
endif()
