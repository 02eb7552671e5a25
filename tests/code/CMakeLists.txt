lapse_add_test(code SOURCES test_code.c LIBRARIES analysis_answers)
target_compile_definitions(test_code PRIVATE PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs")
