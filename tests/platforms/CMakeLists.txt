# The client for other platforms, under Wine and qemu. Sanitizers would see none of it.
if(LAPSE_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

# These are run by the scripts, which build what they test.
foreach(group direct3d msvc pe_files stacks windows windows_compat)
  lapse_add_helper(test_platform_${group} SOURCES ${group}_test.c LIBRARIES lapse_scenario
                   lapse_static)
endforeach()
target_link_libraries(test_platform_pe_files PRIVATE lapse_symbols)

foreach(name aarch64 direct3d msvc windows zig)
  add_test(NAME platform_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh
           ${Lapse_BINARY_DIR})
  set_tests_properties(platform_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
# They share Wine's folder, and the DLL. Since they take turns, they start early.
set_tests_properties(platform_direct3d platform_msvc platform_windows platform_zig
                     PROPERTIES RESOURCE_LOCK wine COST 100)
