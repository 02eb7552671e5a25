file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_executable(lapse_cli ${sources})
lapse_configure_target(lapse_cli)
set_target_properties(lapse_cli PROPERTIES OUTPUT_NAME lapse
                      RUNTIME_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(record/layers.c PROPERTIES
                            COMPILE_DEFINITIONS LP_LIBRARIES_FROM_PROGRAM="${libraries}")
target_link_libraries(lapse_cli PRIVATE lapse_tools)
add_dependencies(lapse_cli lapse_timer lapse_heap lapse_locks)

include(tracy/Programs.cmake)
