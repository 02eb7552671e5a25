# What a user of Visual Studio would build. It takes Lapse in as a subproject.
cmake_minimum_required(VERSION 3.16)
project(LapseAsMsvc C CXX)

if(BUILD_SHARED_LIBS)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
endif()
include(FetchContent)
FetchContent_Declare(lapse SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
FetchContent_MakeAvailable(lapse)

configure_file(game.c game.cpp COPYONLY)
add_executable(c_game game.c)
add_executable(cpp_game game.cpp)
target_link_libraries(c_game PRIVATE Lapse::lapse)
target_link_libraries(cpp_game PRIVATE Lapse::lapse)
add_executable(tracy_game_alone ../programs/tracy_game.cpp ../programs/tracy_engine.cpp)
target_link_libraries(tracy_game_alone PRIVATE Tracy::TracyClient)
