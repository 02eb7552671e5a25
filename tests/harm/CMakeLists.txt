# That Lapse does not harm a program, and that a program's troubles do not cost its recording.
foreach(group interruptions processes crashes chaos)
  lapse_add_test(harm_${group} SOURCES ${group}_test.c LIBRARIES lapse_scenario lapse_static)
endforeach()

lapse_add_test(harm_heap SOURCES heap_test.c LIBRARIES lapse_static)

foreach(name outer inner)
  add_library(harm_${name} MODULE plug_in.c)
  lapse_configure_target(harm_${name})
  target_compile_definitions(harm_${name} PRIVATE LABEL="${name}")
  target_link_libraries(harm_${name} PRIVATE lapse_static)
endforeach()
add_executable(harm_host plug_in_host.c)
lapse_configure_target(harm_host)
target_link_libraries(harm_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_library(harm_other_version MODULE other_version.c)
lapse_configure_target(harm_other_version)

lapse_add_test(harm_plug_ins SOURCES plug_ins_test.c LIBRARIES lapse_scenario lapse_static)
target_compile_definitions(test_harm_plug_ins PRIVATE HOST="$<TARGET_FILE:harm_host>"
  OUTER="$<TARGET_FILE:harm_outer>" INNER="$<TARGET_FILE:harm_inner>"
  OTHER_VERSION="$<TARGET_FILE:harm_other_version>")
add_dependencies(test_harm_plug_ins harm_host harm_outer harm_inner harm_other_version)

if(NOT LAPSE_SANITIZE)
  add_test(NAME harm_own_heap COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_own_heap.sh
           $<TARGET_FILE:lapse_format> $<TARGET_FILE:lapse_capture>)
  get_target_property(zstd lapse_zstd INTERFACE_LINK_LIBRARIES)
  add_test(NAME harm_race_detector COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_race_detector.sh
           $<TARGET_FILE:lapse_cli> $<TARGET_FILE:TracyClient> $<$<BOOL:${zstd}>:${zstd}>)
endif()
