find_package(ZLIB REQUIRED)
pkg_check_modules(RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON>=1.1)

add_library(lapse_convert STATIC
  assembler.c
  chrome/builder.c
  chrome/export.c
  chrome/import.c
  chrome/js_profile.c
  chrome/pairs.c
  chrome/parser.c
  chrome/relay.c
  chrome/samples.c
  copy.c
  folded_export.c
  import.c
  importer.c
  json/numbers.c
  json/rapidjson.cpp
  json/reader.c
  json/repair.c
  lanes.c
  nester.c
  open.c
  perfetto_export.c
  prof/export.c
  prof/import.c
  sorter.c
  source.c
  stream_output.c
  temporary.c
  timeline.c
  timeline_sampling.c
  trace_output.c
  track_labels.c
  track_writer.c
  zone_walk.c)
lapse_configure_target(lapse_convert)
set_target_properties(lapse_convert PROPERTIES CXX_STANDARD 11 CXX_VISIBILITY_PRESET hidden)
# clang's check of function types needs the C++ run-time library.
set_source_files_properties(json/rapidjson.cpp PROPERTIES COMPILE_OPTIONS
  "-fno-exceptions;-fno-rtti;$<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>")
target_link_libraries(lapse_convert PUBLIC lapse_store lapse_text
                      PRIVATE PkgConfig::RAPIDJSON ZLIB::ZLIB Threads::Threads)

# The public library for lapse/reader.h. Only what is marked LAPSE_API is visible in it, and the
# store comes whole because nothing here calls all of that.
add_library(lapse_reader SHARED open.c)
add_library(Lapse::reader ALIAS lapse_reader)
lapse_configure_target(lapse_reader)
set_target_properties(lapse_reader PROPERTIES OUTPUT_NAME lapse-reader
                      VERSION ${PROJECT_VERSION} SOVERSION 1)
target_include_directories(lapse_reader INTERFACE $<BUILD_INTERFACE:${Lapse_SOURCE_DIR}/include>)
target_link_libraries(lapse_reader PRIVATE
  -Wl,--whole-archive lapse_store -Wl,--no-whole-archive lapse_convert)
