# Every command_*.c here is one command; commands.def lists them for main.
file(GLOB commands CONFIGURE_DEPENDS command_*.c)

add_executable(lapse_cli
  ${commands}
  browser.c
  command.c
  conversion.c
  help.c
  main.c
  option_values.c
  output_file.c
  progress_bar.c
  record_settings.c
  report.c
  source_embedding.c
  suggestion.c
  table.c
  terminal.c)
lapse_configure_target(lapse_cli)
set_target_properties(lapse_cli PROPERTIES OUTPUT_NAME lapse
                      RUNTIME_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
target_link_libraries(lapse_cli PRIVATE
  lapse_analysis
  lapse_server
  lapse_record
  lapse_text)

if(TARGET lapse_convert)
  target_sources(lapse_cli PRIVATE trace_input.c)
  target_link_libraries(lapse_cli PRIVATE lapse_convert)
endif()
