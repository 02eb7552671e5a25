# The tests themselves are in viewer/tests; these are the programs that they watch live.
foreach(program watched_program sampled_program)
  add_executable(${program} ${program}.c)
  lapse_configure_target(${program})
  target_link_libraries(${program} PRIVATE Lapse::lapse Threads::Threads)
endforeach()
target_compile_options(sampled_program PRIVATE -g)
