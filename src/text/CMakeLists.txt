file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapse_text STATIC ${sources})
lapse_configure_target(lapse_text)
target_link_libraries(lapse_text PUBLIC lapse_format m)
