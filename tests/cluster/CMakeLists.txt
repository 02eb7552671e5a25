# Open MPI and libomp are not built with a sanitizer: they leak, and order threads in ways that it
# cannot see. Nor can a program without one be given a preloaded library that has one.
if(LAPSE_SANITIZE)
  return()
endif()

function(lapse_add_cluster_test name)
  add_test(NAME cluster_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh
           ${Lapse_BINARY_DIR} ${ARGN})
  set_tests_properties(cluster_${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

if(TARGET lapse_openmp)
  lapse_add_cluster_test(openmp)
endif()
if(NOT MPI_C_FOUND)
  return()
endif()

lapse_add_helper(shifted_clock MODULE SOURCES shifted_clock.c LIBRARIES ${CMAKE_DL_LIBS})

# One program with no instrumentation, with a static client, and linked with the layer.
lapse_add_helper(messages_plain SOURCES messages.c LIBRARIES MPI::MPI_C)
lapse_add_helper(messages_static SOURCES messages.c LIBRARIES lapse_static MPI::MPI_C)
lapse_add_helper(messages_linked SOURCES messages.c LIBRARIES lapse_mpi_layer lapse MPI::MPI_C)

lapse_add_cluster_test(mpi)
lapse_add_cluster_test(flows)
lapse_add_cluster_test(clocks)
lapse_add_cluster_test(launchers $<TARGET_FILE:test_client_ranks>)
lapse_add_cluster_test(site_build)
if(TARGET lapse_example_poisson)
  lapse_add_cluster_test(poisson)
endif()
if(TARGET lapse_example_stencil AND TARGET lapse_openmp)
  lapse_add_cluster_test(stencil)
endif()
