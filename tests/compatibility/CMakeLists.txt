lapse_add_helper(write_kept_trace SOURCES write_kept_trace.c LIBRARIES lapse_trace_builder)

lapse_add_helper(list_trace SOURCES list_trace.c LIBRARIES lapse_reader)

add_test(NAME kept_traces COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_kept_traces.sh ${Lapse_BINARY_DIR})

# The listing has the sizes of this platform, and a sanitizer adds exports.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND LAPSE_INSTALL AND NOT LAPSE_SANITIZE)
  add_test(NAME kept_interface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_kept_interface.sh
           ${Lapse_BINARY_DIR})
endif()
