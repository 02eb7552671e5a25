find_package(ZLIB REQUIRED)
pkg_check_modules(RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON>=1.1)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c */*.cpp)
add_library(lapse_convert STATIC ${sources})
lapse_configure_target(lapse_convert)
set_target_properties(lapse_convert PROPERTIES CXX_STANDARD 11 CXX_VISIBILITY_PRESET hidden)
# clang's check of function types needs the C++ run-time library.
set_source_files_properties(json/rapidjson.cpp PROPERTIES COMPILE_OPTIONS
  "-fno-exceptions;-fno-rtti;$<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>")
target_link_libraries(lapse_convert PUBLIC lapse_store lapse_text
                      PRIVATE PkgConfig::RAPIDJSON ZLIB::ZLIB lapse_zstd Threads::Threads)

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
