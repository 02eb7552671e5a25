# The benchmark: see docs/performance.md. Building lapse_bench builds all that it runs.
enable_language(CXX)
set(LAPSE_BENCH_TRACY "" CACHE PATH "Prefix of the real Tracy 0.13.1 client, to compare with")

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c driver/groups/*.c)
add_executable(lapse_bench ${driver_sources})
lapse_configure_target(lapse_bench)
target_link_libraries(lapse_bench PRIVATE m)
target_compile_definitions(lapse_bench PRIVATE
  BENCH_LAPSE="$<TARGET_FILE:lapse_cli>"
  BENCH_GAME="$<TARGET_FILE:lapse_example_game>"
  BENCH_COMPILED="${CMAKE_CURRENT_SOURCE_DIR}/compiled.cpp"
  BENCH_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
add_dependencies(lapse_bench lapse_cli lapse_heap lapse_locks lapse_example_game)

# add_bench_program(NAME SOURCE LIBRARY...): optimised the same whatever the build type, and like a
# user's executable in that it is not compiled for a shared library. With functions aligned, a change
# elsewhere does not move what is measured across a cache line.
function(add_bench_program name source)
  add_executable(bench_${name} ${source})
  lapse_configure_target(bench_${name})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(bench_${name} PRIVATE -O2 -falign-functions=64)
  target_link_libraries(bench_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
  add_dependencies(lapse_bench bench_${name})
endfunction()

add_bench_program(chrome_json chrome_json.c)
add_bench_program(frame_images frame_images.c Lapse::static)
file(GLOB game_sources ${Lapse_SOURCE_DIR}/examples/game/*.c)
add_bench_program(gate_game "gate/game_change.c;${game_sources}" Lapse::lapse example_duktape
                  sqlite3 m)
target_link_options(bench_gate_game PRIVATE LINKER:--wrap=duk_pcall)
add_bench_program(gate_program gate/program.c Lapse::static)
add_bench_program(gate_trials gate/trials.c lapse_tools)
add_bench_program(idlers idlers.c Lapse::static)
add_bench_program(time_deltas time_deltas.c Lapse::reader lapse_zstd)
add_bench_program(planted planted/program.c Lapse::static)
if(MPI_C_FOUND)
  add_bench_program(planted_mpi planted/program.c Lapse::static MPI::MPI_C)
  target_compile_definitions(bench_planted_mpi PRIVATE WITH_MPI)
endif()
add_bench_program(ranks ranks.c Lapse::static)
add_bench_program(sampled sampled.c Lapse::static)
add_bench_program(shapes shapes.c Lapse::static)
add_bench_program(stages stages.c lapse_record)
add_bench_program(timed timed.c)
add_bench_program(tracy_host tracy_host.c)
add_bench_program(viewing viewing/viewing.c PkgConfig::YAJL m)
target_sources(bench_viewing PRIVATE viewing/server.c)
add_bench_program(workload_plain workload/workload.c)
add_bench_program(workload_c_static "workload/workload.c;workload/automatic.c" Lapse::static)
add_bench_program(workload_c_shared "workload/workload.c;workload/automatic.c" Lapse::lapse)
set_source_files_properties(workload/automatic.c PROPERTIES COMPILE_OPTIONS -finstrument-functions)
target_compile_definitions(bench_workload_c_static PRIVATE HAS_AUTOMATIC_ZONES)
target_compile_definitions(bench_workload_c_shared PRIVATE HAS_AUTOMATIC_ZONES)
add_bench_program(workload_cpp_static workload/workload.cpp Lapse::static)
add_bench_program(workload_cpp_shared workload/workload.cpp Lapse::lapse)

add_subdirectory(languages)

if(TARGET Tracy::TracyClient)
  add_bench_program(workload_tracy_macros workload/workload.cpp Tracy::TracyClient)
  add_bench_program(gpu_zones "gpu_zones.cpp;null_driver.c" Tracy::TracyClient)
endif()

if(LAPSE_BENCH_TRACY AND EXISTS ${LAPSE_BENCH_TRACY}/lib/libTracyClient.so)
  add_library(bench_real_tracy INTERFACE)
  target_link_libraries(bench_real_tracy INTERFACE ${LAPSE_BENCH_TRACY}/lib/libTracyClient.so)
  target_include_directories(bench_real_tracy SYSTEM INTERFACE ${LAPSE_BENCH_TRACY}/include/tracy)
  target_compile_definitions(bench_real_tracy INTERFACE TRACY_ENABLE BENCH_REAL_TRACY)
  # It runs with the C++ library that it was installed with, which may be newer than the system's.
  target_link_options(bench_real_tracy INTERFACE LINKER:--allow-shlib-undefined)

  add_bench_program(workload_real_tracy workload/workload.cpp bench_real_tracy)
  add_bench_program(gpu_zones_real_tracy "gpu_zones.cpp;null_driver.c" bench_real_tracy)
  add_bench_program(game_real_tracy "tracy_hooks.cpp;${game_sources}" bench_real_tracy
                    example_duktape sqlite3 m)
else()
  file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/workload_real_tracy)
endif()
