# A sanitized library links only into sanitized programs, which users' flags do not make.
if(NOT LAPSE_INSTALL OR LAPSE_SANITIZE)
  return()
endif()

function(add_script_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})
endfunction()

add_script_test(install ${Lapse_BINARY_DIR})
add_script_test(completion_and_man ${Lapse_BINARY_DIR})

# A release is made from a checkout, on Debian, and has the viewer.
get_target_property(viewer lapse_assets LAPSE_VIEWER)
find_program(LAPSE_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(viewer AND LAPSE_DPKG_SHLIBDEPS AND EXISTS ${Lapse_SOURCE_DIR}/.git)
  set(release ${CMAKE_CURRENT_BINARY_DIR}/release)
  add_test(NAME package_making COMMAND ${Lapse_SOURCE_DIR}/scripts/package ${Lapse_BINARY_DIR} ${release})
  add_test(NAME package_removing COMMAND ${CMAKE_COMMAND} -E remove_directory ${release})
  set_tests_properties(package_making PROPERTIES FIXTURES_SETUP release)
  set_tests_properties(package_removing PROPERTIES FIXTURES_CLEANUP release)
  foreach(package deb tarball source client)
    add_script_test(package_${package} ${release} ${Lapse_BINARY_DIR})
    set_tests_properties(package_${package} PROPERTIES FIXTURES_REQUIRED release)
  endforeach()
  foreach(language fortran python rust)
    add_test(NAME binding_${language}
             COMMAND ${Lapse_SOURCE_DIR}/tests/bindings/test_${language}.sh ${release})
    set_tests_properties(binding_${language} PROPERTIES FIXTURES_REQUIRED release)
  endforeach()
endif()
