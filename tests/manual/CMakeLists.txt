# The examples are built as users build them, with flags that a sanitized library does not go with.
if(NOT LAPSE_INSTALL OR LAPSE_SANITIZE)
  return()
endif()

set(stage ${CMAKE_CURRENT_BINARY_DIR}/stage)
add_test(NAME manual_staging COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stage.sh ${Lapse_BINARY_DIR} ${stage})
set_tests_properties(manual_staging PROPERTIES FIXTURES_SETUP manual)

add_test(NAME manual_references COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_references.sh ${stage})
set_tests_properties(manual_references PROPERTIES FIXTURES_REQUIRED manual)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${Lapse_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages ITEMS ${Lapse_SOURCE_DIR}/README.md)
  get_filename_component(name ${page} NAME_WE)
  add_test(NAME manual_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_page.sh ${page} ${stage})
  set_tests_properties(manual_${name} PROPERTIES FIXTURES_REQUIRED manual SKIP_RETURN_CODE 77)
endforeach()
