add_executable(soak_subject subject.c)
lapse_configure_target(soak_subject)
target_link_libraries(soak_subject PRIVATE lapse_static)

lapse_add_test(soak SOURCES test_soak.c LIBRARIES lapse_store lapse_view_client)
target_compile_definitions(test_soak PRIVATE SUBJECT="$<TARGET_FILE:soak_subject>")
add_dependencies(test_soak soak_subject)
