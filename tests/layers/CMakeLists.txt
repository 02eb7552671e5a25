# Not the client, the capture and os/, whose files work on one state and call each other.
foreach(library format common store symbols record text convert tools cli)
  list(APPEND objects $<TARGET_OBJECTS:lapse_${library}>)
endforeach()
add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${Lapse_SOURCE_DIR}/src ${objects}
         COMMAND_EXPAND_LISTS)
