# The tests themselves are in viewer/tests; this is the program that they watch live.
add_executable(watched_program watched_program.c)
lapse_configure_target(watched_program)
target_link_libraries(watched_program PRIVATE Lapse::lapse Threads::Threads)
