# Tracy's programs are links to lapse, in a folder of their own so that they hide no real Tracy.
set(installed ${CMAKE_INSTALL_LIBDIR}/lapse/compat/bin)
file(RELATIVE_PATH installed_lapse ${CMAKE_INSTALL_FULL_LIBDIR}/lapse/compat/bin
     ${CMAKE_INSTALL_FULL_BINDIR}/lapse)
file(MAKE_DIRECTORY ${Lapse_BINARY_DIR}/compat/bin ${CMAKE_CURRENT_BINARY_DIR}/links)
foreach(name tracy-capture tracy-csvexport tracy-profiler)
  file(CREATE_LINK ../../lapse ${Lapse_BINARY_DIR}/compat/bin/${name} SYMBOLIC)
  if(LAPSE_INSTALL)
    file(CREATE_LINK ${installed_lapse} ${CMAKE_CURRENT_BINARY_DIR}/links/${name} SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/links/${name} DESTINATION ${installed})
  endif()
endforeach()
