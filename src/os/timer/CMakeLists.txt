# It goes into any program, so it is built without sanitizers, and needs no other library.
set(os cfi.c frame_search.c memory.c modules.c namespaces.c stacks.c survey.c system.c
       timer_access.c timer_agent.c unwind.c)
list(TRANSFORM os PREPEND ../linux/)
add_library(lapse_timer MODULE preload.c
            ../../base/allocation.c ../../base/map.c ${os})
lapse_configure_target(lapse_timer)
set_target_properties(lapse_timer PROPERTIES OUTPUT_NAME lapse-timer
                      LIBRARY_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
target_compile_options(lapse_timer PRIVATE -fno-sanitize=all -ffunction-sections)
target_link_options(lapse_timer PRIVATE -fno-sanitize=all LINKER:--gc-sections,-z,now,-z,defs)
target_link_libraries(lapse_timer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS lapse_timer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
