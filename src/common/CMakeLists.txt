# General code that only the tools need. What the client needs too is in ../base.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapse_common STATIC ${sources})
lapse_configure_target(lapse_common)
target_link_libraries(lapse_common PUBLIC lapse_format lapse_os)
