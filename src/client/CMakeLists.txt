file(GLOB sources CONFIGURE_DEPENDS *.c)

# Both libraries hold the drain and the format, so that each stands alone when installed.
add_library(lapse_client_objects OBJECT ${sources} ${LAPSE_DRAIN_SOURCES} ${LAPSE_FORMAT_SOURCES})
lapse_configure_target(lapse_client_objects)
target_compile_definitions(lapse_client_objects PRIVATE LAPSE_ENABLE)
target_link_libraries(lapse_client_objects PRIVATE lapse_zstd)
# A parent project's debug build should be profiled, not slowed by an unoptimised drain.
if(NOT lapse_top_level)
  target_compile_options(lapse_client_objects PRIVATE -O2)
endif()

# Objects that export from a DLL would also export from whatever links the static library.
if(WIN32)
  add_library(lapse SHARED ../whole_client.c)
  target_compile_definitions(lapse PRIVATE LAPSE_EXPORTS)
  target_compile_options(lapse PRIVATE $<$<NOT:$<BOOL:${lapse_top_level}>>:-O2>)
else()
  add_library(lapse SHARED $<TARGET_OBJECTS:lapse_client_objects>)
endif()
add_library(lapse_static STATIC $<TARGET_OBJECTS:lapse_client_objects>)
set_target_properties(lapse PROPERTIES VERSION ${Lapse_VERSION} SOVERSION 1)
set_target_properties(lapse_static PROPERTIES OUTPUT_NAME lapse)
foreach(library lapse lapse_static)
  lapse_configure_target(${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${Lapse_SOURCE_DIR}/include>)
  target_compile_definitions(${library} PUBLIC LAPSE_ENABLE)
  target_link_libraries(${library} PUBLIC Threads::Threads
                        PRIVATE lapse_zstd ${LAPSE_SYSTEM_LIBRARIES})
endforeach()
