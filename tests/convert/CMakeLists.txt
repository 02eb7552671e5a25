set(LAPSE_FOREIGN_TRACES ${Lapse_SOURCE_DIR}/../shared/traces CACHE PATH
    "Traces written by other programs, which are tested if the folder exists")
find_package(ZLIB REQUIRED)
find_program(LAPSE_NPM npm REQUIRED)

set(speedscope ${CMAKE_CURRENT_BINARY_DIR}/node_modules/speedscope)
set(package package.json package-lock.json)
list(TRANSFORM package PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_custom_command(OUTPUT speedscope.stamp DEPENDS ${package}
  COMMAND ${CMAKE_COMMAND} -E copy ${package} .
  COMMAND ${LAPSE_NPM} ci --silent --no-audit --no-fund --ignore-scripts --prefer-offline
  COMMAND ${CMAKE_COMMAND} -E touch speedscope.stamp
  COMMENT "Installing speedscope")
add_custom_target(lapse_speedscope DEPENDS speedscope.stamp)

lapse_add_helper(convert_support STATIC SOURCES support.c everything.c LIBRARIES lapse_tools
                 lapse_trace_builder lapse_test_process ZLIB::ZLIB)
target_compile_definitions(convert_support PUBLIC
  HERE="${CMAKE_CURRENT_SOURCE_DIR}"
  SPEEDSCOPE="${speedscope}"
  FOREIGN_TRACES="${LAPSE_FOREIGN_TRACES}"
  READER_LIBRARY="$<TARGET_FILE:lapse_reader>"
  READER_USER="$<TARGET_FILE:reader_user>")

# Sees nothing but the public headers and the shared library.
add_executable(reader_user reader_user.c)
set_target_properties(reader_user PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(reader_user PRIVATE Lapse::reader)

foreach(name sorting chrome_import chrome_syntax cpu_profile other_formats perf perfetto prof export cut sql commands real_files)
  lapse_add_test(convert_${name} SOURCES test_${name}.c LIBRARIES convert_support)
  add_dependencies(test_convert_${name} reader_user)
endforeach()
target_link_libraries(test_convert_perfetto PRIVATE lapse_zstd)
target_link_libraries(test_convert_cut PRIVATE lapse_profiled)
add_dependencies(test_convert_export lapse_speedscope)
