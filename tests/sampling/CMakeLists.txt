lapse_add_helper(sampling_confine SOURCES confine.c)

foreach(name plain frameless static instrumented)
  lapse_add_helper(sampling_${name} SOURCES subject.c LIBRARIES Threads::Threads)
  set_target_properties(sampling_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(sampling_${name} PRIVATE -O2 -g -fno-omit-frame-pointer)
  string(APPEND programs " $<TARGET_FILE:sampling_${name}>")
endforeach()
target_compile_options(sampling_frameless PRIVATE -fomit-frame-pointer)
target_link_options(sampling_frameless PRIVATE LINKER:--no-ld-generated-unwind-info)
target_compile_options(sampling_static PRIVATE -fomit-frame-pointer)
target_link_options(sampling_static PRIVATE -static)
target_link_libraries(sampling_instrumented PRIVATE lapse_static)
# These stand for other people's programs.
foreach(name confine plain frameless static)
  target_compile_options(sampling_${name} PRIVATE -fno-sanitize=all)
  target_link_options(sampling_${name} PRIVATE -fno-sanitize=all)
endforeach()

lapse_add_test(sampling SOURCES sampling_test.c)
target_compile_definitions(test_sampling PRIVATE CONFINE="$<TARGET_FILE:sampling_confine>"
                           OTHER_PROGRAMS="$<TARGET_FILE:lapse_timer>${programs}"
                           SANITIZERS="${LAPSE_SANITIZE}")
add_dependencies(test_sampling sampling_confine sampling_plain sampling_frameless sampling_static
                 sampling_instrumented)

foreach(name running listening)
  lapse_add_helper(sampling_${name} SOURCES running.c LIBRARIES Threads::Threads)
  set_target_properties(sampling_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(sampling_${name} PRIVATE -O2 -g -fno-omit-frame-pointer)
  target_include_directories(sampling_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
endforeach()
target_link_libraries(sampling_listening PRIVATE lapse_static)
target_compile_options(sampling_running PRIVATE -fno-sanitize=all)
target_link_options(sampling_running PRIVATE -fno-sanitize=all)
lapse_add_test(attach SOURCES attach_test.c)
target_compile_definitions(test_attach PRIVATE CONFINE="$<TARGET_FILE:sampling_confine>"
    OTHER_PROGRAMS="$<TARGET_FILE:sampling_running> $<TARGET_FILE:sampling_listening>")
add_dependencies(test_attach sampling_confine sampling_running sampling_listening)

foreach(name counted fake_processor)
  add_executable(sampling_${name} counted.c)
  lapse_configure_target(sampling_${name})
  set_target_properties(sampling_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(sampling_${name} PRIVATE -O2 -g -fno-omit-frame-pointer)
  target_link_libraries(sampling_${name} PRIVATE lapse_static Threads::Threads)
endforeach()
target_compile_definitions(sampling_fake_processor PRIVATE FAKE_PROCESSOR)
target_link_options(sampling_fake_processor PRIVATE LINKER:--wrap=syscall,--wrap=read)
lapse_add_test(counters SOURCES counters_test.c LIBRARIES lapse_test_process)
target_compile_definitions(test_counters PRIVATE CONFINE="$<TARGET_FILE:sampling_confine>"
    OTHER_PROGRAMS="$<TARGET_FILE:sampling_counted> $<TARGET_FILE:sampling_fake_processor>"
    SANITIZERS="${LAPSE_SANITIZE}")
add_dependencies(test_counters sampling_confine sampling_counted sampling_fake_processor)
