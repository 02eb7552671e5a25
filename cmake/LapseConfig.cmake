include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/LapseTargets.cmake)

# A package may be unpacked on a system that keeps zstd elsewhere than where it was built.
get_target_property(lapse_zstd Lapse::detail_zstd INTERFACE_LINK_LIBRARIES)
if(lapse_zstd AND NOT EXISTS "${lapse_zstd}")
  set_target_properties(Lapse::detail_zstd PROPERTIES INTERFACE_LINK_LIBRARIES zstd)
endif()
unset(lapse_zstd)

include(${CMAKE_CURRENT_LIST_DIR}/Fortran.cmake)
get_target_property(lapse_headers Lapse::lapse INTERFACE_INCLUDE_DIRECTORIES)
lapse_add_fortran_module(lapse_fortran ${lapse_headers}/lapse/lapse.f90 Lapse::lapse Lapse::fortran)
unset(lapse_headers)
