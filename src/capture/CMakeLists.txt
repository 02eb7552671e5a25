file(GLOB sources CONFIGURE_DEPENDS *.c */*.c ../os/*.c ../os/${LAPSE_PLATFORM}/*.c)

add_library(lapse_capture STATIC EXCLUDE_FROM_ALL ${sources})
lapse_configure_target(lapse_capture)
# The pool is laid out around the inline path, which the headers leave out otherwise.
target_compile_definitions(lapse_capture PUBLIC LAPSE_ENABLE)
target_link_libraries(lapse_capture PUBLIC lapse_format Threads::Threads ${LAPSE_SYSTEM_LIBRARIES})
