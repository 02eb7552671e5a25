# Stands in for the root of easy_profiler's repository. The target is made in src/, which Lapse's own
# root adds.
cmake_minimum_required(VERSION 3.16)
project(easy_profiler VERSION 2.1.0 LANGUAGES C)

if(NOT TARGET lapse_client_objects)
  get_filename_component(here . REALPATH) # this folder may be a symbolic link
  add_subdirectory(${here}/../.. lapse)
endif()
