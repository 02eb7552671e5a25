file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapse_store STATIC ${sources})
lapse_configure_target(lapse_store)
# Of GCC's C++ runtime, which is a static library, only the demangler gets linked, and that
# must not show among a shared library's exports.
target_link_libraries(lapse_store PUBLIC lapse_format PRIVATE Threads::Threads supc++)
target_link_options(lapse_store INTERFACE LINKER:--exclude-libs,libsupc++.a)
