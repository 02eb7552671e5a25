lapse_add_test(path SOURCES test_path.c LIBRARIES analysis_answers)

if(TARGET lapse_example_game)
  add_executable(path_planted ${Lapse_SOURCE_DIR}/bench/planted/program.c)
  lapse_configure_target(path_planted)
  target_compile_definitions(path_planted PRIVATE LAPSE_ENABLE)
  target_link_libraries(path_planted PRIVATE lapse_static Threads::Threads)
  add_test(NAME path_recorded COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_recorded.sh
           $<TARGET_FILE:lapse_cli> $<TARGET_FILE:path_planted> $<TARGET_FILE:lapse_example_game>)
  set_tests_properties(path_recorded PROPERTIES SKIP_RETURN_CODE 77)
endif()
