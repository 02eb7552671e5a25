if(NOT TARGET easy_profiler)
  return()
endif()

add_executable(easy_conformance conformance.cpp)
lapse_configure_target(easy_conformance)
target_link_libraries(easy_conformance PRIVATE easy_profiler)

lapse_add_test(easy SOURCES easy_test.cpp LIBRARIES lapse_scenario easy_profiler)
target_compile_definitions(test_easy PRIVATE CONFORMANCE_PROGRAM="$<TARGET_FILE:easy_conformance>")
add_dependencies(test_easy easy_conformance)

if(LAPSE_INSTALL AND NOT LAPSE_SANITIZE)
  add_test(NAME easy_builds COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/builds_test.sh ${Lapse_SOURCE_DIR}
           ${Lapse_BINARY_DIR})
endif()
