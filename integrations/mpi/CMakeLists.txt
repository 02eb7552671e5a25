set(sources calls.c clocks.c collectives.c communicators.c completions.c constructors.c lifetime.c
            messages.c point_to_point.c requests.c)

# A layer works with one MPI only, so its sources are installed too, for a site to build with its own.
if(LAPSE_INSTALL)
  set(folder ${CMAKE_INSTALL_DATADIR}/lapse)
  set(full_folder ${CMAKE_INSTALL_FULL_DATADIR}/lapse/mpi)
  file(RELATIVE_PATH includedir ${full_folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH libdir ${full_folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  configure_file(Makefile.in Makefile.installed @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/Makefile.installed DESTINATION ${folder}/mpi
          RENAME Makefile)
  install(FILES ${sources} calls.def calls.h clocks.h collectives.def communicators.h messages.h
          requests.h DESTINATION ${folder}/mpi)
  install(FILES ../layer/client.c ../layer/client.h DESTINATION ${folder}/layer)
endif()

if(NOT MPI_C_FOUND)
  return()
endif()
lapse_add_layer(lapse_mpi_layer lapse-mpi ${sources})
target_link_libraries(lapse_mpi_layer PRIVATE MPI::MPI_C)
if(LAPSE_INSTALL)
  install(TARGETS lapse_mpi_layer COMPONENT mpi)
endif()
