# It compiles with flags of its own, so sanitizers would add nothing.
if(NOT LAPSE_SANITIZE)
  add_test(NAME whole_client COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_whole_client.sh)
endif()
