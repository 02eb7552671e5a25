option(LAPSE_WITH_ZSTD "Compress traces with zstd, if it is installed" ON)

# Whatever compiles these sources links lapse_zstd, which is empty when there is no zstd.
add_library(lapse_zstd INTERFACE)
if(LAPSE_WITH_ZSTD)
  find_path(LAPSE_ZSTD_INCLUDE_DIR zstd.h)
  find_library(LAPSE_ZSTD_LIBRARY zstd)
  mark_as_advanced(LAPSE_ZSTD_INCLUDE_DIR LAPSE_ZSTD_LIBRARY)
  if(LAPSE_ZSTD_INCLUDE_DIR AND LAPSE_ZSTD_LIBRARY)
    target_compile_definitions(lapse_zstd INTERFACE LAPSE_HAVE_ZSTD)
    target_include_directories(lapse_zstd SYSTEM INTERFACE ${LAPSE_ZSTD_INCLUDE_DIR})
    target_link_libraries(lapse_zstd INTERFACE ${LAPSE_ZSTD_LIBRARY})
  else()
    message(STATUS "Lapse: zstd was not found, so traces will not be compressed")
  endif()
endif()

file(GLOB sources CONFIGURE_DEPENDS ../base/*.c *.c ../index/*.c)
set(LAPSE_FORMAT_SOURCES ${sources} CACHE INTERNAL "The format's sources, which the client holds too")

add_library(lapse_format STATIC ${LAPSE_FORMAT_SOURCES})
lapse_configure_target(lapse_format)
target_link_libraries(lapse_format PRIVATE lapse_zstd)
