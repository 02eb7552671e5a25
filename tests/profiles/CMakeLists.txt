if(NOT LAPSE_BUILD_TOOLS)
  return()
endif()

add_library(lapse_profiled STATIC profiled.c)
lapse_configure_target(lapse_profiled)
target_include_directories(lapse_profiled PRIVATE ${Lapse_SOURCE_DIR}/tests)
target_link_libraries(lapse_profiled PUBLIC lapse_trace_builder)

add_executable(write_profiled write_profiled.c)
lapse_configure_target(write_profiled)
target_include_directories(write_profiled PRIVATE ${Lapse_SOURCE_DIR}/tests)
target_link_libraries(write_profiled PRIVATE lapse_profiled)

lapse_add_test(profile_commands SOURCES test_commands.c LIBRARIES lapse_profiled analysis_answers)
target_compile_definitions(test_profile_commands PRIVATE
                           CONVERT_TESTS="${Lapse_SOURCE_DIR}/tests/convert")
lapse_add_test(profile_model SOURCES test_model.c
               LIBRARIES lapse_profiled analysis_answers lapse_tools)
lapse_add_test(profile_routes SOURCES test_routes.c LIBRARIES lapse_profiled lapse_view_client)
