# Stands in for the root of Tracy's repository. The targets are made in src/, which Lapse's own root
# adds, so that FetchContent needs no SOURCE_SUBDIR.
cmake_minimum_required(VERSION 3.16)
project(Tracy VERSION 0.14.0 LANGUAGES C)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  # Whoever installs this folder by itself has asked for Tracy's names in the prefix.
  set(LAPSE_TRACY_PREFIX .)
endif()

if(NOT TARGET lapse_client_objects)
  set(lapse_for_tracy ON)
  get_filename_component(here . REALPATH) # this folder may be a symbolic link
  add_subdirectory(${here}/../.. lapse)
  set_target_properties(lapse lapse_static lapse_client_objects lapse_format PROPERTIES
                        EXCLUDE_FROM_ALL ON)
endif()
