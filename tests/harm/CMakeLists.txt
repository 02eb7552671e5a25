# That Lapse does not harm a program, and that a program's troubles do not cost its recording.
foreach(group interruptions processes crashes chaos)
  lapse_add_test(harm_${group} SOURCES ${group}_test.c LIBRARIES lapse_scenario lapse_static)
endforeach()

lapse_add_test(harm_heap SOURCES heap_test.c LIBRARIES lapse_static)

foreach(name outer inner)
  lapse_add_helper(harm_${name} MODULE SOURCES plug_in.c LIBRARIES lapse_static)
  target_compile_definitions(harm_${name} PRIVATE LABEL="${name}")
endforeach()
lapse_add_helper(harm_host SOURCES plug_in_host.c LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
lapse_add_helper(harm_other_version MODULE SOURCES other_version.c)

lapse_add_test(harm_plug_ins SOURCES plug_ins_test.c LIBRARIES lapse_scenario lapse_static
               RUNS HOST=harm_host OUTER=harm_outer INNER=harm_inner
               OTHER_VERSION=harm_other_version)

if(NOT LAPSE_SANITIZE)
  add_test(NAME harm_own_heap COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_own_heap.sh
           $<TARGET_FILE:lapse_format> $<TARGET_FILE:lapse_capture>)
  get_target_property(zstd lapse_zstd INTERFACE_LINK_LIBRARIES)
  add_test(NAME harm_race_detector COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_race_detector.sh
           $<TARGET_FILE:lapse_cli> $<TARGET_FILE:TracyClient> $<$<BOOL:${zstd}>:${zstd}>)
endif()
