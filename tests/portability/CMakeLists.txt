add_test(NAME system_headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_system_headers.sh)
