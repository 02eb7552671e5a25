# omp-tools.h comes with libomp, among clang's own headers. They must not hide this compiler's.
file(GLOB clang_headers /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
find_path(LAPSE_OMPT_INCLUDE_DIR omp-tools.h PATHS ${clang_headers}
          DOC "The folder with libomp's omp-tools.h")
find_path(LAPSE_LIBDW_INCLUDE_DIR elfutils/libdw.h)
if(NOT LAPSE_OMPT_INCLUDE_DIR OR NOT LAPSE_LIBDW_INCLUDE_DIR)
  message(STATUS "No omp-tools.h or no elfutils/libdw.h, so the OpenMP tool is left out")
  return()
endif()

lapse_add_layer(lapse_openmp lapse-openmp lines.c sites.c tool.c)
target_compile_options(lapse_openmp PRIVATE "-idirafter${LAPSE_OMPT_INCLUDE_DIR}")
target_include_directories(lapse_openmp SYSTEM PRIVATE ${LAPSE_LIBDW_INCLUDE_DIR})
if(LAPSE_INSTALL)
  lapse_set_run_path(lapse_openmp ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS lapse_openmp)
endif()
