# --heap and --locks, on programs that know nothing of Lapse. Those cannot be given a preloaded
# library that has a sanitizer.
if(LAPSE_SANITIZE OR NOT TARGET lapse_heap)
  return()
endif()

function(add_subject name source)
  add_executable(preload_${name} ${source})
  lapse_configure_target(preload_${name})
  set_target_properties(preload_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(preload_${name} PRIVATE -g -O1 -fno-builtin -fno-optimize-sibling-calls)
  target_link_libraries(preload_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
endfunction()

add_subject(allocates allocates.c)
add_subject(allocates_statically allocates.c -static)
add_subject(news news.cpp)
add_subject(contends contends.c)
add_subject(instrumented instrumented.c Lapse::lapse)

foreach(name heap heaptrack locks together)
  add_test(NAME preload_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh
           ${Lapse_BINARY_DIR})
  set_tests_properties(preload_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
