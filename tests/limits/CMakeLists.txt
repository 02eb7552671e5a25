# A sanitizer reserves far more address space than the caps allow, and replaces the heap that the
# budget measures.
if(NOT LAPSE_SANITIZE)
  find_package(ZLIB REQUIRED)
  lapse_add_test(limits SOURCES test_limits.c bombs.c
                 LIBRARIES lapse_view_client lapse_trace_builder ZLIB::ZLIB)
endif()
