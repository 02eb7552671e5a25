# The source release is the files that git tracks. CPack has put the viewer's build beside them.
execute_process(COMMAND git ls-files WORKING_DIRECTORY ${CPACK_LAPSE_SOURCE}
                OUTPUT_VARIABLE files OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT files)
  message(FATAL_ERROR "A source release is made from a git checkout.")
endif()
string(REPLACE "\n" ";" files "${files}")
foreach(file IN LISTS files)
  get_filename_component(folder ${file} DIRECTORY)
  file(COPY ${CPACK_LAPSE_SOURCE}/${file} DESTINATION ${CPACK_TEMPORARY_DIRECTORY}/${folder})
endforeach()
