lapse_add_helper(lapse_scenario OBJECT SOURCES scenario.c scenario_program.c
                 LIBRARIES lapse_test_process)
target_compile_definitions(lapse_scenario PRIVATE LAPSE_ENABLE)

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
lapse_add_helper(sharing_recorder SOURCES sharing_recorder.c LIBRARIES lapse_record)
lapse_add_test(client_sharing SOURCES sharing_test.c LIBRARIES lapse_scenario lapse_static)
target_compile_definitions(test_client_sharing PRIVATE SHARING_RECORDER="$<TARGET_FILE:sharing_recorder>")
lapse_add_test(client_plain_steps SOURCES plain_steps_test.c LIBRARIES lapse_capture)

lapse_add_helper(in_library SHARED SOURCES module.c LIBRARIES lapse)
target_compile_definitions(in_library PRIVATE MODULE_FUNCTION=in_library IS_LINKED)
foreach(module plug_in_a plug_in_b)
  lapse_add_helper(${module} MODULE SOURCES module.c LIBRARIES lapse)
  target_compile_definitions(${module} PRIVATE MODULE_FUNCTION=${module})
endforeach()

lapse_add_test(client_lifetimes SOURCES lifetimes_test.cpp LIBRARIES lapse_scenario in_library lapse
               ${CMAKE_DL_LIBS} RUNS FIRST_PLUG_IN=plug_in_a SECOND_PLUG_IN=plug_in_b)
