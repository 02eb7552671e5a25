pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

target_sources(lapse_analysis PRIVATE cells.c query.c rows.c sampling_cells.c tables.c
               virtual_table.c)
target_link_libraries(lapse_analysis PRIVATE PkgConfig::SQLITE)
