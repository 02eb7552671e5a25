cmake_minimum_required(VERSION 3.16)
project(Consumer C)

# For the whole project, as people do it: a subproject inherits this.
add_compile_options(-finstrument-functions)

if(LAPSE_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(lapse GIT_REPOSITORY ${LAPSE_REPOSITORY} GIT_TAG v1)
  FetchContent_MakeAvailable(lapse)
else()
  find_package(Lapse 0.1 REQUIRED)
  add_executable(count_zones count_zones.c)
  target_link_libraries(count_zones PRIVATE Lapse::reader)
endif()

add_executable(with_shared app.c)
target_link_libraries(with_shared PRIVATE Lapse::lapse)
add_executable(with_static app.c)
target_link_libraries(with_static PRIVATE Lapse::static)
