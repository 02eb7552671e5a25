pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# lapse_add_test(NAME SOURCES ... LIBRARIES ...): one cmocka program, run in its build folder.
function(lapse_add_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${test_SOURCES})
  lapse_configure_target(test_${name})
  target_include_directories(test_${name} PRIVATE ${Lapse_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# Every folder here with a CMakeLists.txt is a group of tests.
file(GLOB groups CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(group ${groups})
  get_filename_component(folder ${group} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
