# lapse_install_pkg_config(NAME DESCRIPTION text [VERSION v] [DESTINATION folder]
#                          [CFLAGS ...] [LIBS ...] [LIBS_PRIVATE ...] [REQUIRES ...] [VARIABLES ...])
#
# Installs NAME.pc, by default in lib/pkgconfig. It finds its prefix from its own place, so it is
# right for any --prefix and after a move. Flags may use \${prefix}, \${libdir} and \${includedir}.
function(lapse_install_pkg_config name)
  cmake_parse_arguments(PARSE_ARGV 1 pc "" "DESCRIPTION;VERSION;DESTINATION"
                        "CFLAGS;LIBS;LIBS_PRIVATE;REQUIRES;VARIABLES")
  if(NOT pc_VERSION)
    set(pc_VERSION ${Lapse_VERSION})
  endif()
  if(NOT pc_DESTINATION)
    set(pc_DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endif()
  foreach(field CFLAGS LIBS LIBS_PRIVATE REQUIRES)
    list(JOIN pc_${field} " " pc_${field})
  endforeach()
  list(JOIN pc_VARIABLES "\n" pc_VARIABLES)

  get_filename_component(folder ${pc_DESTINATION} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pc_prefix ${folder} ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
  file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

  configure_file(${Lapse_SOURCE_DIR}/cmake/package.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${pc_DESTINATION})
endfunction()
