# What `cmake --install` puts under the prefix. Nothing installed holds the prefix's own path.
include(CMakePackageConfigHelpers)

set(libraries lapse lapse_static lapse_zstd)
set_target_properties(lapse_zstd PROPERTIES EXPORT_NAME detail_zstd)
set_target_properties(lapse_static PROPERTIES EXPORT_NAME static)

set(static_libraries ${LAPSE_SYSTEM_LIBRARIES})
get_target_property(zstd lapse_zstd INTERFACE_LINK_LIBRARIES)
if(zstd)
  list(APPEND static_libraries -lzstd)
endif()
# The run path and --no-as-needed make a program work wherever the prefix is, and keep the hooks of
# automatic zones under link-time optimisation.
set(library_path "-L\${libdir}" "-Wl,-rpath,\${libdir}")
lapse_install_pkg_config(lapse DESCRIPTION "Real-time instrumenting profiler"
  VARIABLES "fortran_module=\${includedir}/lapse/lapse.f90"
  CFLAGS "-I\${includedir}" -DLAPSE_ENABLE
  LIBS ${library_path} -Wl,--push-state,--no-as-needed -llapse -Wl,--pop-state -pthread
  LIBS_PRIVATE ${static_libraries})

lapse_set_run_path(lapse ${CMAKE_INSTALL_LIBDIR})

if(LAPSE_BUILD_TOOLS)
  lapse_set_run_path(lapse_cli ${CMAKE_INSTALL_BINDIR})
  lapse_set_run_path(lapse_reader ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS lapse_cli)
  list(APPEND libraries lapse_reader)
  set_target_properties(lapse_reader PROPERTIES EXPORT_NAME reader)
  lapse_install_pkg_config(lapse-reader DESCRIPTION "Reads the traces of the Lapse profiler"
    CFLAGS "-I\${includedir}" LIBS ${library_path} -llapse-reader)
endif()

install(TARGETS ${libraries} EXPORT LapseTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lapse TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Lapse)
install(EXPORT LapseTargets NAMESPACE Lapse:: DESTINATION ${package_folder})
write_basic_package_version_file(LapseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/Fortran.cmake cmake/LapseConfig.cmake ${Lapse_BINARY_DIR}/LapseConfigVersion.cmake
        DESTINATION ${package_folder})
