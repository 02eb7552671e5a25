find_package(ZLIB REQUIRED)

# Every build compiles the targets; one with clang's sanitizers also links and runs them.
lapse_add_helper(fuzz_targets OBJECT SOURCES block_mutator.c blocks.c http.c imports.c main.c
                 modules.c own_drain.c protocol.c read_trace.c requests.c LIBRARIES convert_support
                 lapse_profiled lapse_tools lapse_static lapse_symbols PkgConfig::YAJL ZLIB::ZLIB)

if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT LAPSE_SANITIZE MATCHES address)
  return()
endif()

# For long runs, LAPSE_SANITIZE has fuzzer-no-link too, and coverage guides the search. Coverage
# depends on timing, so the tests below go without: they try the same inputs each time. libFuzzer
# only needs to see that something runs.
set_source_files_properties(main.c PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
add_executable(fuzz)
target_link_libraries(fuzz PRIVATE fuzz_targets)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer
                    LINKER:--wrap=lp_link_open,--wrap=lp_session_make_call)
set_target_properties(fuzz PROPERTIES LINKER_LANGUAGE CXX)

# Each starts without what an earlier run has added to its corpus.
function(add_fuzz_test target runs)
  add_test(NAME fuzz_${target}
           COMMAND sh -c [[rm -rf "$3" && exec "$0" "$@"]]
                   ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:fuzz> ${target} ${target}
                   -runs=${runs} -seed=1 -keep_seed=1 -reduce_inputs=0 -reload=0 -use_cmp=0
                   -use_memmem=0 -entropic=0 -len_control=0)
endfunction()

add_fuzz_test(blocks 600)
add_fuzz_test(chrome 500)
add_fuzz_test(cpuprofile 500)
add_fuzz_test(http 10000)
add_fuzz_test(modules 3000)
add_fuzz_test(perf 500)
add_fuzz_test(perfetto 500)
add_fuzz_test(prof 400)
add_fuzz_test(program 3000)
add_fuzz_test(reader 500)
add_fuzz_test(switches 3000)
