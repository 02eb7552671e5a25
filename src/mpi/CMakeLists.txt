add_executable(lapse_mpi main.c reduction.c)
lapse_configure_target(lapse_mpi)
set_target_properties(lapse_mpi PROPERTIES OUTPUT_NAME lapse-mpi
                      RUNTIME_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
target_link_libraries(lapse_mpi PRIVATE lapse_tools MPI::MPI_C)
if(LAPSE_INSTALL)
  lapse_set_run_path(lapse_mpi ${CMAKE_INSTALL_BINDIR})
  install(TARGETS lapse_mpi COMPONENT mpi)
endif()
