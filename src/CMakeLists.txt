# Each layer may use only those listed before it.
add_subdirectory(format)
add_subdirectory(drain)
add_subdirectory(client)

if(LAPSE_BUILD_TOOLS)
  add_subdirectory(record)
  add_subdirectory(store)
  add_subdirectory(text)
  add_subdirectory(convert)
  add_subdirectory(analysis)
  add_subdirectory(server)
  add_subdirectory(cli)
endif()
