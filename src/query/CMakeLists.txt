pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c ../kinds/*/*.c ../compare/*.c)
list(FILTER sources EXCLUDE REGEX "/(command|routes)[a-z_]*\\.c$")
add_library(lapse_analysis STATIC ${sources})
lapse_configure_target(lapse_analysis)
target_link_libraries(lapse_analysis PUBLIC lapse_store lapse_text Threads::Threads
                      PRIVATE PkgConfig::SQLITE)
