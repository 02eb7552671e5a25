pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# CTest reads every test's limit here. It only has to end a hang, even on a slow and loaded machine.
file(WRITE ${Lapse_BINARY_DIR}/DartConfiguration.tcl "TimeOut: 900\n")

# These start no thread, or none that other tests lack, or those of a driver that TSan cannot follow.
set(nothing_for_tsan
    analysis_containers analysis_recorded analysis_stats_model autozones_tables cli_output
    convert_chrome_syntax convert_cut convert_export convert_other_formats convert_perf
    convert_perfetto convert_prof convert_sql
    gpu_opencl gpu_opengl gpu_tracy_macros gpu_vulkan
    stacks_storing stacks_symbols stacks_unwinding
    store_clocks store_damage store_encoder store_opening store_out_of_memory store_scale
    store_pairing store_short_deltas store_zone_filter store_utilities store_without_zstd
    store_dense_block text tracy_csvexport)

include_directories(.)

# lapse_add_helper(NAME [TYPE] SOURCES ... LIBRARIES ...): a program that tests run, or else a
# library of the TYPE STATIC, OBJECT, SHARED or MODULE.
function(lapse_add_helper name)
  cmake_parse_arguments(helper "" "" "SOURCES;LIBRARIES" ${ARGN})
  if(helper_UNPARSED_ARGUMENTS)
    add_library(${name} ${helper_UNPARSED_ARGUMENTS} ${helper_SOURCES})
  else()
    add_executable(${name} ${helper_SOURCES})
  endif()
  lapse_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${helper_LIBRARIES})
endfunction()

# lapse_add_test(NAME SOURCES ... LIBRARIES ... RUNS MACRO=TARGET ...): one program of tests; see
# support/test.h. Each macro is the path of a target that it needs.
function(lapse_add_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES;RUNS" ${ARGN})
  lapse_add_helper(test_${name} SOURCES ${test_SOURCES} LIBRARIES ${test_LIBRARIES} lapse_test_process)
  foreach(pair ${test_RUNS})
    string(REGEX MATCH "(.+)=(.+)" pair ${pair})
    target_compile_definitions(test_${name} PRIVATE ${CMAKE_MATCH_1}="$<TARGET_FILE:${CMAKE_MATCH_2}>")
    add_dependencies(test_${name} ${CMAKE_MATCH_2})
  endforeach()
  if(LAPSE_SANITIZE MATCHES thread AND name IN_LIST nothing_for_tsan)
    set_target_properties(test_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  else()
    add_test(NAME ${name} COMMAND ${Lapse_SOURCE_DIR}/tests/support/skippable
             $<TARGET_FILE:test_${name}>)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

# Every folder here with a CMakeLists.txt is a group of tests.
file(GLOB groups CONFIGURE_DEPENDS */CMakeLists.txt)
if(LAPSE_SANITIZE MATCHES thread)
  list(FILTER groups EXCLUDE REGEX "/(compatibility|fuzz|viewer)/CMakeLists.txt$")
endif()
foreach(group ${groups})
  get_filename_component(folder ${group} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
