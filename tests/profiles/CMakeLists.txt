lapse_add_helper(lapse_profiled STATIC SOURCES profiled.c LIBRARIES lapse_trace_builder)

lapse_add_helper(write_profiled SOURCES write_profiled.c LIBRARIES lapse_profiled)

lapse_add_test(profile_commands SOURCES test_commands.c LIBRARIES lapse_profiled analysis_answers)
target_compile_definitions(test_profile_commands PRIVATE
                           CONVERT_TESTS="${Lapse_SOURCE_DIR}/tests/convert")
lapse_add_test(profile_model SOURCES test_model.c
               LIBRARIES lapse_profiled analysis_answers lapse_tools)
lapse_add_test(profile_routes SOURCES test_routes.c LIBRARIES lapse_profiled lapse_view_client)
lapse_add_test(profile_counters SOURCES test_counters.c LIBRARIES lapse_profiled lapse_view_client)
