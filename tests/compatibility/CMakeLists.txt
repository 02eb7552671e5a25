add_executable(write_kept_trace write_kept_trace.c)
lapse_configure_target(write_kept_trace)
target_link_libraries(write_kept_trace PRIVATE lapse_trace_builder)

add_executable(list_trace list_trace.c)
lapse_configure_target(list_trace)
target_link_libraries(list_trace PRIVATE lapse_reader)

add_test(NAME kept_traces COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_kept_traces.sh ${Lapse_BINARY_DIR})

# The listing has the sizes of this platform, and a sanitizer adds exports.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND LAPSE_INSTALL AND NOT LAPSE_SANITIZE)
  add_test(NAME kept_interface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_kept_interface.sh
           ${Lapse_BINARY_DIR})
endif()
