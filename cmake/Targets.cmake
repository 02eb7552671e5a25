# The settings that all of Lapse's own code is built with.

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)

# A parent project's automatic zones must not reach the code that records them. This changes the
# flags of Lapse's folders only.
foreach(flags CMAKE_C_FLAGS CMAKE_C_FLAGS_DEBUG CMAKE_C_FLAGS_RELEASE CMAKE_C_FLAGS_RELWITHDEBINFO
              CMAKE_C_FLAGS_MINSIZEREL)
  string(REGEX REPLACE "-finstrument-function[^ ]*" "" ${flags} "${${flags}}")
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
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON
                        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${target} PRIVATE ${Lapse_SOURCE_DIR}/include ${Lapse_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
                         $<$<BOOL:${LAPSE_WERROR}>:-Werror>)
endfunction()
