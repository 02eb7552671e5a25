lapse_add_helper(store_test_support STATIC SOURCES checks.c files.c model.c
                 LIBRARIES lapse_trace_builder lapse_test_process m)

foreach(topic answers clocks damage encoder opening scale utilities)
  lapse_add_test(store_${topic} SOURCES test_${topic}.c
                 LIBRARIES store_test_support Threads::Threads)
endforeach()

lapse_add_test(store_zone_filter SOURCES test_zone_filter.c LIBRARIES lapse_format)
lapse_add_test(store_short_deltas SOURCES test_short_deltas.c LIBRARIES lapse_format)
lapse_add_test(store_dense_block SOURCES test_dense_block.c LIBRARIES lapse_format)
lapse_add_test(store_pairing SOURCES test_pairing.c LIBRARIES lapse_format)

find_program(LAPSE_AARCH64_CC aarch64-linux-gnu-gcc)
find_program(LAPSE_AARCH64_QEMU qemu-aarch64)
mark_as_advanced(LAPSE_AARCH64_CC LAPSE_AARCH64_QEMU)
if(LAPSE_AARCH64_CC AND LAPSE_AARCH64_QEMU AND NOT LAPSE_SANITIZE)
  set(sources ${CMAKE_CURRENT_SOURCE_DIR}/test_short_deltas.c)
  foreach(name base/allocation base/bytes base/map format/short_deltas)
    list(APPEND sources ${Lapse_SOURCE_DIR}/src/${name}.c)
  endforeach()
  add_custom_command(OUTPUT short_deltas_neon DEPENDS ${sources} VERBATIM
                     COMMAND ${LAPSE_AARCH64_CC} -O2 -static -I${Lapse_SOURCE_DIR}/src
                             -o short_deltas_neon ${sources})
  add_custom_target(test_store_short_deltas_neon ALL DEPENDS short_deltas_neon)
  add_test(NAME store_short_deltas_neon COMMAND ${LAPSE_AARCH64_QEMU} ./short_deltas_neon)
endif()

lapse_add_test(store_out_of_memory SOURCES test_out_of_memory.c LIBRARIES store_test_support)
target_link_options(test_store_out_of_memory PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

# Users' programs may compile the format as one C++11 unit, and without zstd. The store is tested
# on top of such a build.
list(TRANSFORM LAPSE_FORMAT_SOURCES REPLACE "(.+)" "#include \"\\1\"" OUTPUT_VARIABLE includes)
list(JOIN includes "\n" includes)
file(GENERATE OUTPUT one_unit.cpp CONTENT "extern \"C\" {\n${includes}\n}\n")
lapse_add_helper(store_one_unit OBJECT EXCLUDE_FROM_ALL SOURCES
                 ${CMAKE_CURRENT_BINARY_DIR}/one_unit.cpp)
set_target_properties(store_one_unit PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF
                      EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(store_one_unit PRIVATE -Wpedantic -O0) # quicker to build
lapse_add_test(store_without_zstd SOURCES test_without_zstd.c $<TARGET_OBJECTS:store_one_unit>
               LIBRARIES store_test_support)
