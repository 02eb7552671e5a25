lapse_add_helper(lapse_trace_builder STATIC SOURCES trace_builder.c LIBRARIES lapse_store)

lapse_add_helper(lapse_test_process STATIC SOURCES commands.c process.c test.c
                 LIBRARIES PkgConfig::CMOCKA)
target_compile_definitions(lapse_test_process PUBLIC LAPSE_PROGRAM="$<TARGET_FILE:lapse_cli>")
add_dependencies(lapse_test_process lapse_cli)
