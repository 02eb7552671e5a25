# lapse-mpi takes from the objects of `lapse` those that its one command needs.
add_library(lapse_cli_objects STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:lapse_cli>)
set_target_properties(lapse_cli_objects PROPERTIES LINKER_LANGUAGE C)
add_dependencies(lapse_cli_objects lapse_cli)

add_executable(lapse_mpi main.c reduction.c)
lapse_configure_target(lapse_mpi)
set_target_properties(lapse_mpi PROPERTIES OUTPUT_NAME lapse-mpi
                      RUNTIME_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
get_target_property(cli_libraries lapse_cli LINK_LIBRARIES)
target_link_libraries(lapse_mpi PRIVATE lapse_cli_objects ${cli_libraries} MPI::MPI_C)
if(LAPSE_INSTALL)
  lapse_set_run_path(lapse_mpi ${CMAKE_INSTALL_BINDIR})
  install(TARGETS lapse_mpi COMPONENT mpi)
endif()
