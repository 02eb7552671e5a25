# A sanitized library links only into sanitized programs, which users' flags do not make.
if(LAPSE_INSTALL AND NOT LAPSE_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_install.sh ${Lapse_BINARY_DIR})
  set_tests_properties(install PROPERTIES TIMEOUT 600 ENVIRONMENT CC=${CMAKE_C_COMPILER})
endif()
