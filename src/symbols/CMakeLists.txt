pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw>=0.171)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapse_symbols STATIC ${sources})
lapse_configure_target(lapse_symbols)
target_link_libraries(lapse_symbols PUBLIC lapse_store lapse_text
                      PRIVATE PkgConfig::LIBDW ZLIB::ZLIB lapse_zstd Threads::Threads)

# Without one of these, that machine's instructions are not shown.
find_library(LAPSE_ZYDIS_LIBRARY Zydis)
find_path(LAPSE_ZYDIS_INCLUDE_DIR Zydis/Disassembler.h) # which came with version 4
mark_as_advanced(LAPSE_ZYDIS_LIBRARY LAPSE_ZYDIS_INCLUDE_DIR)
if(LAPSE_ZYDIS_LIBRARY AND LAPSE_ZYDIS_INCLUDE_DIR)
  target_include_directories(lapse_symbols SYSTEM PRIVATE ${LAPSE_ZYDIS_INCLUDE_DIR})
  target_link_libraries(lapse_symbols PRIVATE ${LAPSE_ZYDIS_LIBRARY})
  set_property(SOURCE disassembler.c APPEND PROPERTY COMPILE_DEFINITIONS LP_HAS_ZYDIS)
endif()
pkg_check_modules(CAPSTONE IMPORTED_TARGET GLOBAL capstone>=4 capstone<6)
if(CAPSTONE_FOUND)
  target_link_libraries(lapse_symbols PRIVATE PkgConfig::CAPSTONE)
  set_property(SOURCE disassembler.c APPEND PROPERTY COMPILE_DEFINITIONS LP_HAS_CAPSTONE)
endif()
