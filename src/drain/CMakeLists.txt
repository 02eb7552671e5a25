file(GLOB sources CONFIGURE_DEPENDS *.c ../os/*.c ../os/${LAPSE_PLATFORM}/*.c)

add_library(lapse_drain STATIC EXCLUDE_FROM_ALL ${sources})
lapse_configure_target(lapse_drain)
# The pool is laid out around the inline path, which the headers leave out otherwise.
target_compile_definitions(lapse_drain PUBLIC LAPSE_ENABLE)
target_link_libraries(lapse_drain PUBLIC lapse_format Threads::Threads ${LAPSE_SYSTEM_LIBRARIES})
