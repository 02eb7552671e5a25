# Python's and Rust's bindings are built by their own tools, against an installed Lapse.
lapse_add_fortran_module(lapse_fortran fortran/lapse.f90 Lapse::lapse Lapse::fortran)

if(LAPSE_INSTALL)
  install(FILES fortran/lapse.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lapse)
endif()
