lapse_add_helper(stacks_subject SOURCES programs/subject.c programs/crashes.c programs/names.cpp
                 LIBRARIES lapse ${CMAKE_DL_LIBS})
lapse_add_helper(stacks_allocator SOURCES programs/allocator.c LIBRARIES lapse_static)
foreach(program stacks_subject stacks_allocator)
  target_compile_options(${program} PRIVATE -O2 -g2 -fomit-frame-pointer -fno-sanitize=all)
endforeach()
target_link_options(stacks_allocator PRIVATE -no-pie)

lapse_add_helper(stacks_test_support STATIC SOURCES support.c LIBRARIES lapse_test_process
                 lapse_trace_builder lapse_text)
target_compile_definitions(stacks_test_support PUBLIC
  SUBJECT="$<TARGET_FILE:stacks_subject>" PLUG_IN_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/programs/plug_in.c")
add_dependencies(stacks_test_support stacks_subject)

lapse_add_test(stacks_recording SOURCES test_recording.c LIBRARIES stacks_test_support)
lapse_add_test(stacks_symbols SOURCES test_symbols.c LIBRARIES stacks_test_support)
lapse_add_test(stacks_storing SOURCES test_storing.c LIBRARIES stacks_test_support lapse_convert)
lapse_add_test(stacks_unwinding SOURCES test_unwinding.c LIBRARIES lapse_capture m)
lapse_add_test(stacks_unwinding_older_libc
               SOURCES test_unwinding.c ${Lapse_SOURCE_DIR}/src/os/linux/stacks.c
               LIBRARIES lapse_capture m)
target_compile_options(test_stacks_unwinding_older_libc PRIVATE
                       "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/older_libc.h")

# The sanitizers have a malloc of their own.
if(LAPSE_SANITIZE)
  set_target_properties(stacks_allocator PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  target_compile_definitions(test_stacks_recording PRIVATE
                             ALLOCATOR="$<TARGET_FILE:stacks_allocator>")
  add_dependencies(test_stacks_recording stacks_allocator)
endif()

if(TARGET TracyClient AND TRACY_ENABLE)
  lapse_add_test(stacks_tracy SOURCES test_tracy.c LIBRARIES stacks_test_support)
  foreach(way WITH_STACKS WITHOUT_STACKS)
    string(TOLOWER stacks_tracy_${way} program)
    lapse_add_helper(${program} SOURCES programs/tracy_user.cpp LIBRARIES TracyClient)
    target_compile_options(${program} PRIVATE -O2 -g2 -fno-sanitize=all -DTRACY_CALLSTACK=2)
    target_compile_definitions(test_stacks_tracy PRIVATE ${way}="$<TARGET_FILE:${program}>")
    add_dependencies(test_stacks_tracy ${program})
  endforeach()
  target_compile_definitions(stacks_tracy_without_stacks PRIVATE TRACY_NO_CALLSTACK)
endif()
