# The tests themselves are in viewer/tests; these are the programs that they run.
foreach(program watched_program sampled_program)
  add_executable(${program} ${program}.c)
  lapse_configure_target(${program})
  target_link_libraries(${program} PRIVATE Lapse::lapse Threads::Threads)
endforeach()
target_compile_options(sampled_program PRIVATE -g)

if(LAPSE_BUILD_TOOLS)
  add_executable(write_crowded write_crowded.c)
  lapse_configure_target(write_crowded)
  target_include_directories(write_crowded PRIVATE ${Lapse_SOURCE_DIR}/tests)
  target_link_libraries(write_crowded PRIVATE lapse_trace_builder)
endif()
