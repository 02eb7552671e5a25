# The settings that all of Lapse's own code is built with.

# The folder of src/os, and what that links besides threads.
if(WIN32)
  set(LAPSE_PLATFORM windows)
  set(LAPSE_SYSTEM_LIBRARIES -lws2_32 -ladvapi32)
  if(MSVC)
    set(LAPSE_SYSTEM_LIBRARIES ws2_32.lib advapi32.lib)
  endif()
  # MinGW has pthreads too, which the client does not use.
  if(NOT TARGET Threads::Threads)
    add_library(Threads::Threads INTERFACE IMPORTED)
  endif()
else()
  set(LAPSE_PLATFORM linux)
  set(LAPSE_SYSTEM_LIBRARIES -l${CMAKE_DL_LIBS})
  find_package(Threads REQUIRED)
endif()
find_package(PkgConfig QUIET)

# A parent project's automatic zones must not reach the code that records them, and MSVC does not
# optimise beside its run-time checks. This changes the flags of Lapse's folders only.
foreach(flags CMAKE_C_FLAGS CMAKE_C_FLAGS_DEBUG CMAKE_C_FLAGS_RELEASE CMAKE_C_FLAGS_RELWITHDEBINFO
              CMAKE_C_FLAGS_MINSIZEREL)
  string(REGEX REPLACE "-finstrument-function[^ ]*|/RTC[1csu]+|/Ob0" "" ${flags} "${${flags}}")
endforeach()
get_directory_property(inherited_options COMPILE_OPTIONS)
string(REGEX REPLACE "-finstrument-function[^;>]*" "" inherited_options "${inherited_options}")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited_options}")

if(LAPSE_SANITIZE)
  add_compile_options(-fsanitize=${LAPSE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LAPSE_SANITIZE})
endif()

function(lapse_configure_target target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE ${Lapse_SOURCE_DIR}/include ${Lapse_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  if(MSVC)
    # src/base/compiler.h says why this is compiled as C++.
    set_property(TARGET ${target} PROPERTY C_STANDARD)
    target_compile_options(${target} PRIVATE /TP $<$<BOOL:${LAPSE_WERROR}>:/WX>)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
                           $<$<BOOL:${LAPSE_WERROR}>:-Werror>)
  endif()
endfunction()

# Lets a target that is installed in `folder` find the libraries that a tarball brings along, and
# those that were found outside the system's folders. Unlike the newer DT_RUNPATH, a DT_RPATH also
# serves what those libraries need in turn.
function(lapse_set_run_path target folder)
  if(LAPSE_INSTALL AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    get_filename_component(folder ${folder} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH runtime ${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/lapse/runtime)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${runtime})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    # Else CMake keeps room for the path with empty entries, which mean the current folder.
    get_target_property(own_path ${target} BUILD_RPATH)
    if(NOT own_path)
      set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
    endif()
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endif()
endfunction()
