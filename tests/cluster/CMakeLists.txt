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

add_library(shifted_clock MODULE shifted_clock.c)
lapse_configure_target(shifted_clock)
target_link_libraries(shifted_clock PRIVATE ${CMAKE_DL_LIBS})

# One program with no instrumentation, with a static client, and linked with the layer.
foreach(variant plain static linked)
  add_executable(messages_${variant} messages.c)
  lapse_configure_target(messages_${variant})
endforeach()
target_link_libraries(messages_plain PRIVATE MPI::MPI_C)
target_link_libraries(messages_static PRIVATE lapse_static MPI::MPI_C)
target_link_libraries(messages_linked PRIVATE lapse_mpi_layer lapse MPI::MPI_C)

lapse_add_cluster_test(mpi)
lapse_add_cluster_test(flows)
lapse_add_cluster_test(clocks)
lapse_add_cluster_test(launchers $<TARGET_FILE:test_client_ranks>)
lapse_add_cluster_test(site_build)
if(TARGET lapse_example_stencil AND TARGET lapse_openmp)
  lapse_add_cluster_test(stencil)
endif()
