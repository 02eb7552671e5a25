# A project that was written for Tracy, and takes it in whichever way WAY says.
cmake_minimum_required(VERSION 3.16)
project(Consumer C)
set(CMAKE_C_STANDARD 99)

if(WAY STREQUAL "subdirectory")
  add_subdirectory(${WHERE} tracy)
  target_compile_options(TracyClient PRIVATE -w)
elseif(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(tracy GIT_REPOSITORY ${WHERE} GIT_TAG v1)
  FetchContent_MakeAvailable(tracy)
else()
  find_package(Tracy ${VERSION} REQUIRED)
endif()

add_library(work SHARED work.c)
target_link_libraries(work PUBLIC Tracy::TracyClient)
add_executable(app main.c)
target_link_libraries(app PRIVATE work)
target_compile_options(app PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror)

install(TARGETS work EXPORT Consumer)
install(EXPORT Consumer DESTINATION lib/cmake/Consumer)
