# lapse_add_layer(TARGET NAME SOURCE...): libNAME.so, which is loaded into programs and links with no
# client. It is built beside the lapse program, which looks there.
function(lapse_add_layer target name)
  add_library(${target} SHARED ${ARGN} ${Lapse_SOURCE_DIR}/integrations/layer/client.c)
  lapse_configure_target(${target})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR}
                        BUILD_RPATH $<TARGET_FILE_DIR:lapse>)
  add_dependencies(${target} lapse)
endfunction()
