if(NOT LAPSE_BUILD_TOOLS)
  return()
endif()

add_library(lapse_fixture STATIC fixture.c)
lapse_configure_target(lapse_fixture)
target_include_directories(lapse_fixture PRIVATE ${Lapse_SOURCE_DIR}/tests)
target_link_libraries(lapse_fixture PUBLIC lapse_trace_builder)

add_executable(write_fixture write_fixture.c)
lapse_configure_target(write_fixture)
target_link_libraries(write_fixture PRIVATE lapse_fixture)

add_library(lapse_view_client STATIC view_client.c)
lapse_configure_target(lapse_view_client)
target_link_libraries(lapse_view_client PUBLIC lapse_test_process lapse_text
                      PRIVATE PkgConfig::YAJL)

foreach(part event_lods http live queries routes sources)
  lapse_add_test(view_${part} SOURCES test_${part}.c
                 LIBRARIES lapse_view_client lapse_fixture lapse_tools)
endforeach()

add_executable(live_game live_game.c)
lapse_configure_target(live_game)
target_link_libraries(live_game PRIVATE lapse_static Threads::Threads)
target_compile_definitions(test_view_live PRIVATE LIVE_GAME="$<TARGET_FILE:live_game>")
add_dependencies(test_view_live live_game)

if(LAPSE_BUILD_VIEWER AND LAPSE_NPM AND NOT LAPSE_VIEWER_DIR)
  add_test(NAME viewer_unit COMMAND ${LAPSE_NPM} test WORKING_DIRECTORY ${Lapse_SOURCE_DIR}/viewer)
  add_test(NAME viewer_browser
           COMMAND ${CMAKE_COMMAND} -E env LAPSE_PROGRAM=$<TARGET_FILE:lapse_cli>
                   LAPSE_BUILD_DIR=${Lapse_BINARY_DIR} ${LAPSE_NPM} run test:browser
           WORKING_DIRECTORY ${Lapse_SOURCE_DIR}/viewer)
  set_tests_properties(viewer_unit viewer_browser PROPERTIES LABELS viewer)
  set_tests_properties(viewer_browser PROPERTIES COST 200) # the longest, so it starts first
endif()
