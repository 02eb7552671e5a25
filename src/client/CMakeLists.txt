file(GLOB sources CONFIGURE_DEPENDS *.c)

add_library(lapse_client_objects OBJECT ${sources})
lapse_configure_target(lapse_client_objects)
target_compile_definitions(lapse_client_objects PRIVATE LAPSE_ENABLE)
add_dependencies(lapse_client_objects lapse_capture lapse_format)

# Each library holds the drain and the format too, so that it stands alone when installed.
set(LAPSE_CLIENT_OBJECTS $<TARGET_OBJECTS:lapse_client_objects> $<TARGET_OBJECTS:lapse_capture>
    $<TARGET_OBJECTS:lapse_format> CACHE INTERNAL "All that a library of the client holds")

# Objects that export from a DLL would also export from whatever links the static library.
if(WIN32)
  add_library(lapse SHARED ../whole_client.c)
  target_compile_definitions(lapse PRIVATE LAPSE_EXPORTS)
else()
  add_library(lapse SHARED ${LAPSE_CLIENT_OBJECTS})
endif()
add_library(lapse_static STATIC ${LAPSE_CLIENT_OBJECTS})
set_target_properties(lapse PROPERTIES VERSION ${Lapse_VERSION} SOVERSION 1)
# With MSVC that would also be the name of the DLL's import library.
if(NOT MSVC)
  set_target_properties(lapse_static PROPERTIES OUTPUT_NAME lapse)
endif()
foreach(library lapse lapse_static)
  lapse_configure_target(${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${Lapse_SOURCE_DIR}/include>)
  target_compile_definitions(${library} PUBLIC LAPSE_ENABLE)
  target_link_libraries(${library} PUBLIC Threads::Threads
                        PRIVATE lapse_zstd ${LAPSE_SYSTEM_LIBRARIES})
endforeach()
