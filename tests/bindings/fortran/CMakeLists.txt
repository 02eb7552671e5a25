# A solver that takes Lapse in as an installed package, or with FROM as a subproject.
cmake_minimum_required(VERSION 3.16)
project(Solver C Fortran)

# This is also the linter for the two modules.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:Fortran>:-std=f2008;-pedantic;-Wall;-Wextra;-Werror;-fcheck=all>")
set(TRACY_Fortran ON CACHE BOOL "")
if(FROM)
  add_subdirectory(${FROM} lapse EXCLUDE_FROM_ALL)
else()
  find_package(Lapse 0.1 REQUIRED)
  find_package(Tracy REQUIRED)
endif()
find_package(OpenMP REQUIRED Fortran)

add_executable(solver solver.F90 ../engine.c)
target_link_libraries(solver PRIVATE Lapse::fortran OpenMP::OpenMP_Fortran)
add_executable(for_tracy for_tracy.f90)
target_link_libraries(for_tracy PRIVATE Tracy::TracyClient_Fortran)
