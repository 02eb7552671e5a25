# The limits are those of gcc's optimised code for x86-64.
if(LAPSE_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR
   NOT CMAKE_C_COMPILER_ID STREQUAL GNU OR NOT CMAKE_BUILD_TYPE MATCHES "^Rel")
  return()
endif()

add_executable(instructions_counted counted.c automatic.c)
lapse_configure_target(instructions_counted)
set_target_properties(instructions_counted PROPERTIES POSITION_INDEPENDENT_CODE OFF)
set_source_files_properties(automatic.c PROPERTIES COMPILE_OPTIONS -finstrument-functions)
target_link_libraries(instructions_counted PRIVATE Lapse::lapse)

add_test(NAME instructions COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_instructions.sh
         $<TARGET_FILE:instructions_counted> $<TARGET_FILE:lapse_cli>)
