add_library(lapse_scenario OBJECT scenario.c scenario_program.c)
lapse_configure_target(lapse_scenario)
target_compile_definitions(lapse_scenario PRIVATE LAPSE_ENABLE)
target_link_libraries(lapse_scenario PUBLIC lapse_test_process)

set(groups zones selection model flight events misuse faults ranks times clock idle files recorder)
# The sanitizers have a malloc of their own.
if(NOT LAPSE_SANITIZE)
  list(APPEND groups malloc)
  add_test(NAME client_headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/headers_test.sh
           ${Lapse_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/every_call.c)
endif()
foreach(group ${groups})
  lapse_add_test(client_${group} SOURCES ${group}_test.c LIBRARIES lapse_scenario lapse_static)
endforeach()
lapse_add_test(client_stages SOURCES stages_test.c LIBRARIES lapse_scenario lapse_static lapse_format)

add_library(in_library SHARED module.c)
add_library(plug_in_a MODULE module.c)
add_library(plug_in_b MODULE module.c)
foreach(module in_library plug_in_a plug_in_b)
  lapse_configure_target(${module})
  target_compile_definitions(${module} PRIVATE MODULE_FUNCTION=${module})
  target_link_libraries(${module} PRIVATE lapse)
endforeach()
target_compile_definitions(in_library PRIVATE IS_LINKED)

lapse_add_test(client_lifetimes SOURCES lifetimes_test.cpp
               LIBRARIES lapse_scenario in_library lapse ${CMAKE_DL_LIBS})
target_compile_definitions(test_client_lifetimes PRIVATE
  FIRST_PLUG_IN="$<TARGET_FILE:plug_in_a>" SECOND_PLUG_IN="$<TARGET_FILE:plug_in_b>")
add_dependencies(test_client_lifetimes plug_in_a plug_in_b)
