pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# CTest reads every test's limit here. It only has to end a hang, even on a slow and loaded machine.
file(WRITE ${Lapse_BINARY_DIR}/DartConfiguration.tcl "TimeOut: 900\n")

# These start no thread, or none that other tests lack.
set(nothing_for_tsan
    analysis_containers analysis_recorded analysis_stats_model autozones_tables cli_output
    convert_chrome_syntax convert_cut convert_export convert_prof convert_sql
    stacks_storing stacks_symbols stacks_unwinding
    store_clocks store_damage store_encoder store_opening store_out_of_memory store_scale
    store_pairing store_short_deltas store_zone_filter store_utilities store_without_zstd
    text tracy_csvexport)

# lapse_add_test(NAME SOURCES ... LIBRARIES ...): one program of tests; see support/test.h.
function(lapse_add_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${test_SOURCES})
  lapse_configure_target(test_${name})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} lapse_test_process)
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
