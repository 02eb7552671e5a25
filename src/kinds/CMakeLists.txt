pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.71)
find_package(ZLIB REQUIRED)

# The kinds, with the frameworks that they plug into. A program takes from it what it uses.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../compare/*.c ../export/*.c ../query/*.c
     ../report/*.c ../server/*.c)
file(GLOB command_line CONFIGURE_DEPENDS ../cli/*.c)
add_library(lapse_tools STATIC ${sources} ${command_line})
lapse_configure_target(lapse_tools)
target_link_libraries(lapse_tools PUBLIC lapse_convert lapse_record Threads::Threads
                      PRIVATE lapse_assets PkgConfig::SQLITE PkgConfig::MICROHTTPD ZLIB::ZLIB)
