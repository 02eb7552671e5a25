file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(lapse_store STATIC ${sources})
lapse_configure_target(lapse_store)
# Of this static library only the demangler gets linked, whose terms let it be linked into any
# program. It must not show among a shared library's exports.
find_path(LAPSE_IBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)
find_library(LAPSE_IBERTY_LIBRARY iberty REQUIRED)
mark_as_advanced(LAPSE_IBERTY_INCLUDE_DIR LAPSE_IBERTY_LIBRARY)
target_include_directories(lapse_store SYSTEM PRIVATE ${LAPSE_IBERTY_INCLUDE_DIR})
target_link_libraries(lapse_store PUBLIC lapse_common PRIVATE ${LAPSE_IBERTY_LIBRARY})
target_link_options(lapse_store INTERFACE LINKER:--exclude-libs,libiberty.a)
