find_path(LAPSE_VULKAN_INCLUDE_DIR vulkan/vk_layer.h)
if(NOT LAPSE_VULKAN_INCLUDE_DIR OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(STATUS "Building without `lapse record --gpu`, which needs x86-64 and Vulkan's headers")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
lapse_add_preload(lapse_gpu lapse-gpu ${sources})
target_include_directories(lapse_gpu SYSTEM PRIVATE ${LAPSE_VULKAN_INCLUDE_DIR})
add_dependencies(lapse_cli lapse_gpu)
target_link_options(lapse_gpu PRIVATE LINKER:-Bsymbolic-functions,-z,nodelete)

# The loader looks for this folder in each of XDG_DATA_DIRS.
set(manifests lapse-gpu/vulkan/implicit_layer.d)
configure_file(vulkan/manifest.json ${Lapse_BINARY_DIR}/${manifests}/lapse.json COPYONLY)
if(LAPSE_INSTALL)
  install(FILES vulkan/manifest.json DESTINATION ${CMAKE_INSTALL_LIBDIR}/${manifests} RENAME lapse.json)
endif()
