pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw>=0.171)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapse_symbols STATIC ${sources})
lapse_configure_target(lapse_symbols)
target_link_libraries(lapse_symbols PUBLIC lapse_store
                      PRIVATE PkgConfig::LIBDW ZLIB::ZLIB lapse_zstd Threads::Threads)
