lapse_add_helper(live_subject SOURCES subject.c LIBRARIES lapse_static)

foreach(group attach control admission)
  lapse_add_test(live_${group} SOURCES ${group}_test.c fixture.c LIBRARIES lapse_scenario
                 lapse_static lapse_record lapse_convert RUNS SUBJECT=live_subject)
endforeach()
