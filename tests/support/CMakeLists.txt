add_library(lapse_trace_builder STATIC trace_builder.c)
lapse_configure_target(lapse_trace_builder)
target_link_libraries(lapse_trace_builder PUBLIC lapse_store)

add_library(lapse_test_process STATIC process.c)
lapse_configure_target(lapse_test_process)
target_compile_definitions(lapse_test_process INTERFACE LAPSE_PROGRAM="$<TARGET_FILE:lapse_cli>")
target_link_libraries(lapse_test_process PRIVATE PkgConfig::CMOCKA)
add_dependencies(lapse_test_process lapse_cli)
