find_package(JPEG REQUIRED)
lapse_add_test(gpu_queues SOURCES queues_test.c LIBRARIES lapse_scenario lapse_static)
target_compile_definitions(test_gpu_queues PRIVATE
                           CSVEXPORT="${Lapse_BINARY_DIR}/compat/bin/tracy-csvexport")
lapse_add_test(gpu_images SOURCES images_test.c
               LIBRARIES lapse_scenario lapse_static lapse_trace_builder JPEG::JPEG)

# The headers for particular APIs, on drivers that need no GPU.
pkg_check_modules(VULKAN REQUIRED IMPORTED_TARGET vulkan)
pkg_check_modules(OPENGL REQUIRED IMPORTED_TARGET egl opengl)
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
lapse_add_test(gpu_vulkan SOURCES vulkan_test.c vulkan_device.c
               LIBRARIES lapse_scenario lapse_static PkgConfig::VULKAN)
lapse_add_test(gpu_opengl SOURCES opengl_test.c opengl_device.c
               LIBRARIES lapse_scenario lapse_static PkgConfig::OPENGL)
lapse_add_test(gpu_opencl SOURCES opencl_test.c opencl_device.c
               LIBRARIES lapse_scenario lapse_static PkgConfig::OPENCL)
if(NOT LAPSE_SANITIZE)
  add_test(NAME gpu_headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_headers.sh)
endif()

if(TARGET TracyClient AND TRACY_ENABLE)
  lapse_add_test(gpu_tracy_functions SOURCES tracy_functions_test.c LIBRARIES lapse_scenario TracyClient)
  lapse_add_test(gpu_tracy_macros SOURCES tracy_macros_test.cpp vulkan_device.c opengl_device.c opencl_device.c
                 LIBRARIES lapse_scenario TracyClient PkgConfig::VULKAN PkgConfig::OPENGL PkgConfig::OPENCL)
endif()

# A sanitizer's runtime is not in the programs that this would be preloaded into.
if(TARGET lapse_gpu AND NOT LAPSE_SANITIZE)
  lapse_add_helper(gpu_symbol_probe SOURCES symbol_probe.c LIBRARIES ${CMAKE_DL_LIBS})
  lapse_add_test(gpu_layer SOURCES layer_test.c vulkan_device.c RUNS SYMBOL_PROBE=gpu_symbol_probe
                 LIBRARIES lapse_scenario lapse_static PkgConfig::VULKAN PkgConfig::OPENGL)
  lapse_add_test(gpu_nvtx SOURCES nvtx_test.c LIBRARIES lapse_scenario lapse_static ${CMAKE_DL_LIBS})
  find_path(LAPSE_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h
            PATHS ${Lapse_SOURCE_DIR}/build-nvtx/targets/x86_64-linux/include)
  if(LAPSE_NVTX_INCLUDE_DIR)
    target_include_directories(test_gpu_nvtx SYSTEM PRIVATE ${LAPSE_NVTX_INCLUDE_DIR})
    target_compile_definitions(test_gpu_nvtx PRIVATE HAS_NVTX)
  endif()
endif()
