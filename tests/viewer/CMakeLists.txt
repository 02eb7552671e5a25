# The tests themselves are in viewer/tests; these are the programs that they run.
foreach(program gpu_program watched_program sampled_program)
  lapse_add_helper(${program} SOURCES ${program}.c LIBRARIES Lapse::lapse Threads::Threads)
endforeach()
target_compile_options(sampled_program PRIVATE -g)

foreach(program write_crowded write_interrupted)
  lapse_add_helper(${program} SOURCES ${program}.c LIBRARIES lapse_trace_builder)
endforeach()
