if(TARGET lapse_example_game)
  add_test(NAME example_game COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_game.sh
           $<TARGET_FILE:lapse_cli> $<TARGET_FILE:lapse_example_game>)
endif()

# TSan cannot follow the driver's threads.
if(TARGET lapse_example_renderer AND NOT LAPSE_SANITIZE MATCHES thread)
  add_test(NAME example_renderer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_renderer.sh
           $<TARGET_FILE:lapse_cli> $<TARGET_FILE:lapse_example_renderer>)
endif()

# Only that every figure gets measured, with sizes too small to judge.
if(TARGET lapse_bench)
  add_test(NAME benchmark COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_benchmark.sh
           $<TARGET_FILE:lapse_bench>)
endif()
