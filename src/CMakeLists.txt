# Left to itself gcc clears and copies small structs with `rep`, whose start takes longer than
# packing a whole event. scripts/tidy hides this flag from clang.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-mstringop-strategy=libcall>)
endif()

# A parent project's debug build should be profiled, not slowed by an unoptimised drain.
if(NOT lapse_top_level)
  add_compile_options(-O2)
endif()

# Each layer may use only those listed before it.
add_subdirectory(format)
add_subdirectory(capture)
add_subdirectory(client)

if(LAPSE_BUILD_TOOLS)
  add_subdirectory(os/tools)
  add_subdirectory(os/timer)
  add_subdirectory(common)
  add_subdirectory(store)
  add_subdirectory(symbols)
  add_subdirectory(record)
  add_subdirectory(text)
  add_subdirectory(convert)
  add_subdirectory(server)
  add_subdirectory(kinds)
  add_subdirectory(cli)
  if(MPI_C_FOUND)
    add_subdirectory(mpi)
  endif()
endif()
