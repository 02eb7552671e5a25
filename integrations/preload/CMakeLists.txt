# lapse_add_preload(TARGET NAME SOURCE...): libNAME.so, which stands in for the functions that the
# folder's exports.map lists. It is built beside the lapse program, which looks there.
function(lapse_add_preload target name)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(${target} MODULE ${Lapse_SOURCE_DIR}/integrations/preload/preload.c ${ARGN})
  lapse_configure_target(${target})
  # From the archive, the linker takes only what is called, and puts it after these sources.
  target_link_libraries(${target} PRIVATE lapse_static)
  target_compile_options(${target} PRIVATE -fno-builtin-malloc -fasynchronous-unwind-tables)
  target_link_options(${target} PRIVATE LINKER:-z,now,--version-script=${exports})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
  if(LAPSE_INSTALL)
    lapse_set_run_path(${target} ${CMAKE_INSTALL_LIBDIR})
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endfunction()
