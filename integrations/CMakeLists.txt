if(WIN32)
  return()
endif()

if(LAPSE_BUILD_TOOLS)
  add_subdirectory(layer)
  add_subdirectory(mpi)
  add_subdirectory(openmp)
  add_subdirectory(preload)
  add_subdirectory(heap)
  add_subdirectory(locks)
  add_subdirectory(gpu)
endif()

# Automatic zones are part of both client libraries, so that -finstrument-functions needs no other.
set(autozones elf_symbols.c hooks.c mappings.c modules.c shadow_stack.c site_cache.c)
list(TRANSFORM autozones PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/autozones/)
target_sources(lapse PRIVATE ${autozones})
target_sources(lapse_static PRIVATE ${autozones})

# The end of hooks.c says why the shared library gives the hooks two versions.
set(glibc_version_x86_64 GLIBC_2.2.5)
set(glibc_version_aarch64 GLIBC_2.17)
set(glibc_version ${glibc_version_${CMAKE_SYSTEM_PROCESSOR}})
if(glibc_version)
  configure_file(autozones/hooks.map.in hooks.map @ONLY)
  target_link_options(lapse PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/hooks.map)
  target_compile_definitions(lapse PRIVATE LP_GLIBC_HOOK_VERSION="${glibc_version}")
endif()

# With link-time optimisation the linker sees no call of the hooks until it has dropped the library
# as unused, and then takes glibc's empty ones.
target_link_options(lapse INTERFACE LINKER:--push-state,--no-as-needed
                    $<TARGET_LINKER_FILE:Lapse::lapse> LINKER:--pop-state)
target_link_options(lapse_static INTERFACE LINKER:--undefined=__cyg_profile_func_enter)
