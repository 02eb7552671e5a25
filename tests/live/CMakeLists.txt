add_executable(live_subject subject.c)
lapse_configure_target(live_subject)
target_link_libraries(live_subject PRIVATE lapse_static)

foreach(group attach control admission)
  lapse_add_test(live_${group} SOURCES ${group}_test.c fixture.c
                 LIBRARIES lapse_scenario lapse_static lapse_record lapse_convert)
  target_compile_definitions(test_live_${group} PRIVATE SUBJECT="$<TARGET_FILE:live_subject>")
  add_dependencies(test_live_${group} live_subject)
endforeach()
