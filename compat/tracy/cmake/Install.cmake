# Tracy's names would clash with a real installation, so they go in a prefix of their own inside
# Lapse's. Only lapse-tracy.pc is outside it.
if(LAPSE_TRACY_PREFIX)
  set(prefix ${LAPSE_TRACY_PREFIX})
  set(pc_root "\${prefix}")
else()
  set(prefix ${CMAKE_INSTALL_LIBDIR}/lapse/compat)
  set(pc_root "\${libdir}/lapse/compat")
endif()

foreach(library TracyClient lapse_tracy_other_linkage)
  lapse_set_run_path(${library} ${prefix}/lib)
endforeach()
install(TARGETS TracyClient lapse_tracy_other_linkage DESTINATION ${prefix}/lib)
set(headers client common lapse_tracy tracy)
list(TRANSFORM headers PREPEND ${tracy_root}/public/)
install(DIRECTORY ${headers} ${Lapse_SOURCE_DIR}/include/lapse DESTINATION ${prefix}/include/tracy)
install(FILES ${tracy_root}/public/TracyClient.F90 DESTINATION ${prefix}/include/tracy)

set(flags ${definitions})
list(TRANSFORM flags PREPEND -D)
foreach(folder include/tracy include/tracy/tracy include)
  list(APPEND flags -I${pc_root}/${folder})
endforeach()
set(package DESCRIPTION "Tracy's interface on the Lapse profiler" CFLAGS ${flags}
    LIBS -L${pc_root}/lib -Wl,-rpath,${pc_root}/lib -lTracyClient -pthread
    LIBS_PRIVATE ${system_libraries})
lapse_install_pkg_config(lapse-tracy ${package})
lapse_install_pkg_config(tracy VERSION 0.14.0 DESTINATION ${prefix}/lib/pkgconfig ${package})

configure_file(${tracy_root}/cmake/TracyConfig.cmake.in package/TracyConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/package/TracyConfig.cmake
              ${tracy_root}/TracyConfigVersion.cmake ${tracy_root}/cmake/TracyOptions.cmake
              ${Lapse_SOURCE_DIR}/cmake/Fortran.cmake
        DESTINATION ${prefix}/lib/cmake/Tracy)
