if(NOT LAPSE_BUILD_TOOLS)
  return()
endif()

add_executable(analysis_program program.c)
lapse_configure_target(analysis_program)
target_compile_definitions(analysis_program PRIVATE LAPSE_ENABLE)
target_link_libraries(analysis_program PRIVATE lapse_static Threads::Threads m)

add_library(analysis_answers STATIC answers.c)
lapse_configure_target(analysis_answers)
target_link_libraries(analysis_answers PUBLIC lapse_test_process lapse_trace_builder lapse_text
                      PRIVATE PkgConfig::YAJL)

foreach(name diff events frames locks manners memory recorded stats stats_model)
  lapse_add_test(analysis_${name} SOURCES test_${name}.c LIBRARIES analysis_answers)
endforeach()
target_compile_definitions(test_analysis_recorded PRIVATE
                           RECORDED_PROGRAM="$<TARGET_FILE:analysis_program>")
add_dependencies(test_analysis_recorded analysis_program)

lapse_add_test(analysis_agreement SOURCES test_agreement.c random_run.c
               LIBRARIES analysis_answers lapse_view_client m)
lapse_add_test(analysis_scans SOURCES test_scans.c LIBRARIES analysis_answers lapse_tools)
lapse_add_test(analysis_containers SOURCES test_containers.c LIBRARIES lapse_tools)
lapse_add_test(text SOURCES test_text.c LIBRARIES lapse_text)
lapse_add_test(cli_output SOURCES test_output.c LIBRARIES analysis_answers lapse_tools)
