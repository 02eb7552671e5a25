# Lets find_package(Tracy) be pointed at this folder of Lapse's sources, with nothing installed.
if(NOT TARGET Tracy::TracyClient)
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_BINARY_DIR}/lapse-tracy")
endif()
