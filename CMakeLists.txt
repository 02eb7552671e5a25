cmake_minimum_required(VERSION 3.16)
project(Lapse VERSION 0.1.0 LANGUAGES C)

# As a subproject only the client builds.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(lapse_top_level ON)
else()
  set(lapse_top_level OFF)
endif()
option(LAPSE_BUILD_TOOLS "Build the lapse program and the reader library" ${lapse_top_level})
option(LAPSE_BUILD_TESTS "Build the tests" OFF)
option(LAPSE_WERROR "Treat warnings as errors" OFF)
set(LAPSE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(lapse_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)

add_subdirectory(src)

if(LAPSE_BUILD_TESTS)
  enable_language(CXX)
  enable_testing()
  add_subdirectory(tests)
endif()
