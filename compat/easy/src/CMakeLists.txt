if(lapse_is_static OR (DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS))
  add_library(easy_profiler STATIC)
  target_link_libraries(easy_profiler PUBLIC lapse_static)
  target_compile_definitions(easy_profiler PUBLIC EASY_PROFILER_STATIC)
else()
  add_library(easy_profiler SHARED)
  target_link_libraries(easy_profiler PUBLIC lapse PRIVATE lapse_format)
  # Its thread-local variable would need a DLL of gcc's.
  target_link_options(easy_profiler PRIVATE
                      $<$<AND:$<PLATFORM_ID:Windows>,$<C_COMPILER_ID:GNU>>:-static-libgcc>)
endif()
target_sources(easy_profiler PRIVATE capture.c descriptors.c switches.c threads.c
               ${LAPSE_PLATFORM}.c ../../../src/convert/prof/switch_log.c)
lapse_configure_target(easy_profiler)
set_target_properties(easy_profiler PROPERTIES OUTPUT_NAME lapse-easy SOVERSION 1
                      INSTALL_RPATH $ORIGIN)
if(NOT lapse_top_level)
  set_target_properties(easy_profiler PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(NOT EASY_DEFAULT_PORT)
  set(EASY_DEFAULT_PORT 28077)
endif()
set(definitions BUILD_WITH_EASY_PROFILER=1 EASY_DEFAULT_PORT=${EASY_DEFAULT_PORT}
    EASY_PROFILER_VERSION_MAJOR=2 EASY_PROFILER_VERSION_MINOR=1 EASY_PROFILER_VERSION_PATCH=0)
if(EASY_OPTION_LISTEN)
  list(APPEND definitions EASY_OPTION_START_LISTEN_ON_STARTUP=1)
endif()
if(EASY_OPTION_PRETTY_PRINT)
  list(APPEND definitions EASY_OPTION_PRETTY_PRINT_FUNCTIONS=1)
endif()
target_compile_definitions(easy_profiler PUBLIC ${definitions})
target_include_directories(easy_profiler PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/../include)

# The names that would clash with a real installation go in a prefix of their own inside Lapse's.
if(LAPSE_INSTALL)
  set(prefix ${CMAKE_INSTALL_LIBDIR}/lapse/compat)
  set_target_properties(easy_profiler PROPERTIES EXCLUDE_FROM_ALL OFF)
  install(TARGETS easy_profiler)
  install(DIRECTORY ../include/easy DESTINATION ${prefix}/include)

  list(TRANSFORM definitions PREPEND -D OUTPUT_VARIABLE flags)
  lapse_install_pkg_config(lapse-easy DESCRIPTION "easy_profiler's interface on the Lapse profiler"
    REQUIRES lapse CFLAGS "-I\${libdir}/lapse/compat/include" ${flags}
    LIBS "-L\${libdir}" -llapse-easy)

  get_target_property(library_type easy_profiler TYPE)
  string(REPLACE _LIBRARY "" library_type ${library_type})
  configure_file(../cmake/easy_profilerConfig.cmake.in easy_profilerConfig.cmake @ONLY)
  write_basic_package_version_file(easy_profilerConfigVersion.cmake VERSION 2.1.0
                                   COMPATIBILITY AnyNewerVersion)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/easy_profilerConfig.cmake
                ${CMAKE_CURRENT_BINARY_DIR}/easy_profilerConfigVersion.cmake
          DESTINATION ${prefix}/lib/cmake/easy_profiler)
endif()
