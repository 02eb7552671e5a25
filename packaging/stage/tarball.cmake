# Gives the tarball every library that Lapse needs but glibc, and their licences, as dpkg has them.
#
# They stay shared libraries in a folder of their own, which the run paths name (cmake/Targets.cmake).
# Several are under the LGPL, which asks that users can replace them.
set(prefix ${CPACK_TEMPORARY_DIRECTORY})
set(runtime ${prefix}/${CPACK_LAPSE_LIBDIR}/lapse/runtime)
set(licences ${prefix}/share/doc/lapse/runtime)
file(MAKE_DIRECTORY ${runtime} ${licences})

file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR libraries
     EXECUTABLES ${prefix}/bin/lapse LIBRARIES ${prefix}/${CPACK_LAPSE_LIBDIR}/liblapse.so
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so")

set(list "")
foreach(library IN LISTS libraries)
  get_filename_component(name ${library} NAME)
  get_filename_component(file ${library} REALPATH)
  configure_file(${file} ${runtime}/${name} COPYONLY)

  # dpkg knows some files under /lib and others under /usr/lib.
  string(REGEX REPLACE "^/usr" "" ending ${file})
  execute_process(COMMAND dpkg-query --search ${ending} /usr${ending} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(NOT owner MATCHES "^(([^: ]+)[^ ]*): ")
    message(FATAL_ERROR "${file} is from no Debian package, so its licence is not known.")
  endif()
  set(package ${CMAKE_MATCH_2})
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package}=\${source:Version}"
                  ${CMAKE_MATCH_1} OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
  string(APPEND list "${name} ${package}.txt ${source}\n")

  file(READ /usr/share/doc/${package}/copyright terms)
  file(WRITE ${licences}/${package}.txt "${terms}")
  string(REGEX MATCHALL "/usr/share/common-licenses/[-A-Za-z]+([-.]?[0-9]+)*" cited "${terms}")
  foreach(licence IN LISTS cited)
    if(EXISTS ${licence})
      configure_file(${licence} ${licences}/ COPYONLY)
    endif()
  endforeach()
endforeach()

file(WRITE ${licences}/README.txt
"The libraries in ${CPACK_LAPSE_LIBDIR}/lapse/runtime are unchanged copies from Debian packages, each under its
own licence. You may replace them, or delete them to use the system's. The texts that their
terms cite from /usr/share/common-licenses are in this folder.

Each line has a library, the file with its terms, and its source, as `apt-get source` takes it.

${list}")
