# The bindings, built from their sources beside the benchmark. A language that is missing has no rows.
set(bindings ${Lapse_SOURCE_DIR}/bindings)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)

if(TARGET Lapse::fortran)
  add_executable(zones_fortran zones.f90)
  target_link_libraries(zones_fortran PRIVATE Lapse::fortran)
  add_dependencies(lapse_bench zones_fortran)
endif()

find_program(LAPSE_RUSTC rustc)
if(LAPSE_RUSTC)
  file(GLOB crate CONFIGURE_DEPENDS ${bindings}/rust/src/*.rs)
  set(rustc ${LAPSE_RUSTC} --edition 2021 -C opt-level=3)
  add_custom_command(OUTPUT ../zones_rust DEPENDS zones.rs ${crate} lapse_static VERBATIM
    COMMAND ${rustc} --crate-type lib --crate-name lapse --cfg "feature=\"enable\""
            ${bindings}/rust/src/lib.rs
    COMMAND ${rustc} --extern lapse=liblapse.rlib -L $<TARGET_FILE_DIR:lapse_static> -l static=lapse
            $<$<BOOL:${LAPSE_ZSTD_LIBRARY}>:-lzstd> ${CMAKE_CURRENT_SOURCE_DIR}/zones.rs -o ../zones_rust)
  add_custom_target(bench_zones_rust DEPENDS ../zones_rust)
  add_dependencies(lapse_bench bench_zones_rust)
endif()

# The system's, since one that a version manager built may lack the optimisations of a release.
set(Python3_ROOT_DIR /usr)
find_package(Python3 3.11 COMPONENTS Interpreter Development)
if(Python3_FOUND)
  file(GLOB native CONFIGURE_DEPENDS ${bindings}/python/native/*.c)
  file(GLOB modules CONFIGURE_DEPENDS ${bindings}/python/lapse/*.py)
  Python3_add_library(lapse_python MODULE ${native})
  lapse_configure_target(lapse_python)
  set_target_properties(lapse_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY lapse)
  target_compile_options(lapse_python PRIVATE -O2)
  target_link_libraries(lapse_python PRIVATE Lapse::static)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lapse)
  foreach(module ${modules})
    configure_file(${module} lapse COPYONLY)
  endforeach()
  configure_file(zones.py zones.py COPYONLY)
  add_dependencies(lapse_bench lapse_python)
  target_compile_definitions(lapse_bench PRIVATE BENCH_PYTHON="${Python3_EXECUTABLE}")
endif()
