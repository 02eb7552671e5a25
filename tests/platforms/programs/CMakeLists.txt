# What runs on the other platforms. It takes Lapse in as a user's project would.
cmake_minimum_required(VERSION 3.16)
project(LapsePlatformTests C)

get_filename_component(root ../../.. ABSOLUTE)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
add_subdirectory(${root} lapse EXCLUDE_FROM_ALL)

# The optimiser drops the tests, and with them all calls of cmocka.
add_compile_options(-O1 -g -Wall -Wextra -Werror)
find_file(CMOCKA_HEADER cmocka.h PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH)
configure_file(${CMOCKA_HEADER} include/cmocka.h COPYONLY)
add_library(scenario OBJECT main.c ${root}/tests/client/scenario_program.c)
target_include_directories(scenario PUBLIC ${root}/tests)
target_include_directories(scenario SYSTEM PUBLIC ${CMAKE_BINARY_DIR}/include)
target_compile_definitions(scenario PUBLIC _GNU_SOURCE PROGRAMS_ONLY LAPSE_PROGRAM="lapse")
target_link_libraries(scenario PUBLIC Lapse::lapse -pthread)

set(groups events flight misuse model)
if(NOT WIN32)
  list(APPEND groups faults zones)
endif()
foreach(group ${groups})
  add_executable(${group} ${root}/tests/client/${group}_test.c)
  target_link_libraries(${group} PRIVATE scenario)
endforeach()
add_executable(stacks ../stacks_test.c)
target_compile_options(stacks PRIVATE -O2)
target_link_libraries(stacks PRIVATE scenario)

if(NOT WIN32)
  # The inline path has a second form for processors with LSE.
  add_executable(faults_lse ${root}/tests/client/faults_test.c)
  target_compile_options(faults_lse PRIVATE -march=armv8.1-a)
  target_link_libraries(faults_lse PRIVATE scenario)
  return()
endif()

enable_language(CXX)
add_link_options(-static)
target_link_options(scenario INTERFACE -static)
target_compile_options(flight PRIVATE -DSIGUSR2=0 -Wno-implicit-function-declaration)

add_library(in_library SHARED ${root}/tests/client/module.c)
target_compile_definitions(in_library PRIVATE MODULE_FUNCTION=in_library IS_LINKED)
add_library(plug_in MODULE plug_in.c)
add_executable(plug_in_host plug_in_host.c)
add_executable(windows windows.c)
add_executable(easy_game easy_game.cpp)
target_link_libraries(in_library PRIVATE Lapse::lapse)
target_link_libraries(plug_in PRIVATE Lapse::lapse)
target_link_libraries(windows PRIVATE scenario in_library ws2_32)
target_link_libraries(easy_game PRIVATE easy_profiler)
set_target_properties(plug_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

# The same with the client inside the executable, and unoptimised, which is quicker to build.
foreach(part lapse_client_objects lapse_capture lapse_format)
  target_compile_options(${part} PRIVATE -O0)
endforeach()
add_executable(windows_static windows.c main.c ${root}/tests/client/scenario_program.c
               ${root}/tests/client/module.c)
target_include_directories(windows_static PRIVATE $<TARGET_PROPERTY:scenario,INCLUDE_DIRECTORIES>)
target_compile_definitions(windows_static PRIVATE _GNU_SOURCE PROGRAMS_ONLY MODULE_FUNCTION=in_library)
target_link_libraries(windows_static PRIVATE Lapse::static -pthread)

add_executable(direct3d direct3d.c direct3d_tracy.cpp main.c ${root}/tests/client/scenario_program.c)
target_include_directories(direct3d PRIVATE $<TARGET_PROPERTY:scenario,INCLUDE_DIRECTORIES>)
target_compile_definitions(direct3d PRIVATE _GNU_SOURCE PROGRAMS_ONLY LAPSE_ENABLE)
target_link_libraries(direct3d PRIVATE Tracy::TracyClient d3d11 d3d12 -pthread)
