# What only the tools need of the system. None of it is in the client.
file(GLOB sources CONFIGURE_DEPENDS ${LAPSE_PLATFORM}/*.c)
add_library(lapse_os STATIC ${sources})
lapse_configure_target(lapse_os)
target_link_libraries(lapse_os PRIVATE lapse_capture)
