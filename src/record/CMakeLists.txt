file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(lapse_record STATIC ${sources})
lapse_configure_target(lapse_record)
target_link_libraries(lapse_record PUBLIC lapse_capture lapse_symbols)
