lapse_add_helper(lapse_fixture STATIC SOURCES fixture.c LIBRARIES lapse_trace_builder)

lapse_add_helper(write_fixture SOURCES write_fixture.c LIBRARIES lapse_fixture)

lapse_add_helper(lapse_view_client STATIC SOURCES view_client.c LIBRARIES lapse_test_process
                 lapse_text PkgConfig::YAJL)

foreach(part event_lods http queries routes sources)
  lapse_add_test(view_${part} SOURCES test_${part}.c
                 LIBRARIES lapse_view_client lapse_fixture lapse_tools)
endforeach()

lapse_add_helper(live_game SOURCES live_game.c LIBRARIES lapse_static Threads::Threads)
lapse_add_test(view_live SOURCES test_live.c LIBRARIES lapse_view_client lapse_trace_builder
               RUNS LIVE_GAME=live_game)

if(LAPSE_BUILD_VIEWER AND LAPSE_NPM AND NOT LAPSE_VIEWER_DIR)
  add_test(NAME viewer_unit COMMAND ${LAPSE_NPM} test WORKING_DIRECTORY ${Lapse_SOURCE_DIR}/viewer)
  add_test(NAME viewer_browser
           COMMAND ${CMAKE_COMMAND} -E env LAPSE_PROGRAM=$<TARGET_FILE:lapse_cli>
                   LAPSE_BUILD_DIR=${Lapse_BINARY_DIR} ${LAPSE_NPM} run test:browser
           WORKING_DIRECTORY ${Lapse_SOURCE_DIR}/viewer)
  set_tests_properties(viewer_unit viewer_browser PROPERTIES LABELS viewer)
  set_tests_properties(viewer_browser PROPERTIES COST 200) # the longest, so it starts first
endif()
