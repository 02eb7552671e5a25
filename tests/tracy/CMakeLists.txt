if(NOT TARGET TracyClient OR NOT TRACY_ENABLE)
  return()
endif()
pkg_check_modules(LUA REQUIRED IMPORTED_TARGET lua5.4)
find_path(LAPSE_REAL_TRACY_INCLUDE_DIR tracy/TracyC.h NO_DEFAULT_PATH PATH_SUFFIXES include/tracy
          PATHS ${LAPSE_BENCH_TRACY} ENV LAPSE_BENCH_TRACY ${Lapse_SOURCE_DIR}/build-tracy
          DOC "The real Tracy 0.13.1 headers, to compile the conformance programs against")

# add_program(NAME SOURCE [LIBRARIES ...] [DEFINITIONS ...])
function(add_program name source)
  cmake_parse_arguments(program "" "" "LIBRARIES;DEFINITIONS" ${ARGN})
  lapse_add_helper(tracy_${name} SOURCES programs/${source} LIBRARIES ${program_LIBRARIES})
  set_target_properties(tracy_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_definitions(tracy_${name} PRIVATE ${program_DEFINITIONS})
  add_dependencies(test_tracy_commands tracy_${name})
endfunction()

lapse_add_test(tracy_commands SOURCES test_commands.c LIBRARIES lapse_reader)
target_compile_definitions(test_tracy_commands PRIVATE PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}/"
                           COMMANDS="${Lapse_BINARY_DIR}/compat/bin/")
lapse_add_test(tracy_csvexport SOURCES test_csvexport.c LIBRARIES lapse_trace_builder)
target_compile_definitions(test_tracy_csvexport PRIVATE COMMANDS="${Lapse_BINARY_DIR}/compat/bin/")

add_program(conformance_c conformance.c LIBRARIES TracyClient)
add_program(conformance_cpp conformance.cpp LIBRARIES TracyClient)
add_program(contention contention.c LIBRARIES TracyClient)
add_program(gpu gpu.cpp LIBRARIES TracyClient)
add_program(lua_host lua_host.cpp LIBRARIES TracyClient PkgConfig::LUA)
add_program(lua_host_disabled lua_host.cpp LIBRARIES PkgConfig::LUA)
target_include_directories(tracy_lua_host_disabled PRIVATE ${Lapse_SOURCE_DIR}/compat/tracy/public)
add_program(game game.cpp LIBRARIES TracyClient)
add_program(game_on_demand game.cpp LIBRARIES TracyClient DEFINITIONS TRACY_ON_DEMAND)
add_program(game_manual game.cpp LIBRARIES TracyClient DEFINITIONS TRACY_MANUAL_LIFETIME TRACY_NO_EXIT)

# Each script takes the build folder, and the real headers if there are any. Those that compile
# programs with flags of their own have nothing to show to a sanitizer.
set(scripts recording lua default_port)
if(NOT LAPSE_SANITIZE)
  list(APPEND scripts headers)
  if(LAPSE_INSTALL)
    list(APPEND scripts builds real_headers)
  endif()
endif()
foreach(name ${scripts})
  add_test(NAME tracy_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh ${Lapse_BINARY_DIR}
           ${LAPSE_REAL_TRACY_INCLUDE_DIR})
  set_tests_properties(tracy_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
