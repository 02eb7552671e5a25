pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw>=0.171)
find_package(ZLIB REQUIRED)

add_library(lapse_symbols STATIC
            debug_info.c
            debug_sections.c
            elf_file.c
            module_files.c
            pe_file.c
            ranges.c
            resolver.c
            symbol_table.c
            symbolizer.c
            trace_file.c
            trace_symbols.c)
lapse_configure_target(lapse_symbols)
target_link_libraries(lapse_symbols PUBLIC lapse_store
                      PRIVATE PkgConfig::LIBDW ZLIB::ZLIB lapse_zstd Threads::Threads)
