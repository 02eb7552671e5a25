if(NOT LAPSE_BUILD_TOOLS)
  return()
endif()

lapse_add_test(code SOURCES test_code.c LIBRARIES analysis_answers lapse_trace_builder)
target_compile_definitions(test_code PRIVATE PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs")
