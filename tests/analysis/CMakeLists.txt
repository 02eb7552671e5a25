lapse_add_helper(analysis_program SOURCES program.c LIBRARIES lapse_static Threads::Threads m)
target_compile_definitions(analysis_program PRIVATE LAPSE_ENABLE)

lapse_add_helper(gate_program SOURCES gate_program.c LIBRARIES lapse_static)
target_compile_definitions(gate_program PRIVATE LAPSE_ENABLE)

lapse_add_helper(analysis_answers STATIC SOURCES answers.c LIBRARIES lapse_test_process
                 lapse_trace_builder lapse_text PkgConfig::YAJL)

foreach(name diff events frames locks manners memory stats stats_model)
  lapse_add_test(analysis_${name} SOURCES test_${name}.c LIBRARIES analysis_answers)
endforeach()
lapse_add_test(analysis_recorded SOURCES test_recorded.c LIBRARIES analysis_answers
               RUNS RECORDED_PROGRAM=analysis_program)

lapse_add_test(analysis_gate SOURCES test_gate.c LIBRARIES analysis_answers lapse_tools m
               RUNS GATE_PROGRAM=gate_program)

lapse_add_test(analysis_agreement SOURCES test_agreement.c random_run.c
               LIBRARIES analysis_answers lapse_view_client m)
lapse_add_test(analysis_scans SOURCES test_scans.c LIBRARIES analysis_answers lapse_tools)
lapse_add_test(analysis_containers SOURCES test_containers.c LIBRARIES lapse_tools)
lapse_add_test(text SOURCES test_text.c LIBRARIES lapse_text)
lapse_add_test(cli_output SOURCES test_output.c LIBRARIES analysis_answers lapse_tools)
