# omp-tools.h comes with libomp, among clang's own headers. They must not hide this compiler's.
file(GLOB clang_headers /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
find_path(LAPSE_OMPT_INCLUDE_DIR omp-tools.h PATHS ${clang_headers}
          DOC "The folder with libomp's omp-tools.h")
if(NOT LAPSE_OMPT_INCLUDE_DIR)
  message(STATUS "No omp-tools.h, so the OpenMP tool is left out")
  return()
endif()

lapse_add_layer(lapse_openmp lapse-openmp lines.c sites.c tool.c)
target_compile_options(lapse_openmp PRIVATE "-idirafter${LAPSE_OMPT_INCLUDE_DIR}")

add_library(lapse_lines MODULE debug_lines.c)
lapse_configure_target(lapse_lines)
set_target_properties(lapse_lines PROPERTIES OUTPUT_NAME lapse-lines
                      LIBRARY_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
target_link_libraries(lapse_lines PRIVATE lapse_symbols PkgConfig::LIBDW)
add_dependencies(lapse_openmp lapse_lines)

if(LAPSE_INSTALL)
  lapse_set_run_path(lapse_openmp ${CMAKE_INSTALL_LIBDIR})
  lapse_set_run_path(lapse_lines ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS lapse_openmp lapse_lines LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
