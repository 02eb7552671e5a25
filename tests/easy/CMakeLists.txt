if(NOT TARGET easy_profiler)
  return()
endif()

lapse_add_helper(easy_conformance SOURCES conformance.cpp LIBRARIES easy_profiler)

lapse_add_test(easy SOURCES easy_test.cpp LIBRARIES lapse_scenario easy_profiler
               RUNS CONFORMANCE_PROGRAM=easy_conformance)

if(LAPSE_INSTALL AND NOT LAPSE_SANITIZE)
  add_test(NAME easy_builds COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/builds_test.sh ${Lapse_SOURCE_DIR}
           ${Lapse_BINARY_DIR})
endif()
