# Every command_*.c here is one command; commands.def lists them for main.
file(GLOB commands CONFIGURE_DEPENDS command_*.c)

add_executable(lapse_cli
  ${commands}
  browser.c
  command.c
  completion.c
  conversion.c
  frame_story.c
  help.c
  live_session.c
  live_view.c
  main.c
  man_page.c
  option_values.c
  output_file.c
  progress_bar.c
  record_attached.c
  record_job.c
  record_layers.c
  record_report.c
  record_settings.c
  report.c
  report_warnings.c
  source_embedding.c
  stats_histogram.c
  stats_table.c
  stats_tree.c
  suggestion.c
  table.c
  terminal.c
  trace_cells.c
  trace_input.c
  tree_options.c)
lapse_configure_target(lapse_cli)
set_target_properties(lapse_cli PROPERTIES OUTPUT_NAME lapse
                      RUNTIME_OUTPUT_DIRECTORY ${Lapse_BINARY_DIR})
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(record_layers.c PROPERTIES
                            COMPILE_DEFINITIONS LP_LIBRARIES_FROM_PROGRAM="${libraries}")
target_link_libraries(lapse_cli PRIVATE
  lapse_analysis
  lapse_convert
  lapse_server
  lapse_record
  lapse_text)

add_dependencies(lapse_cli lapse_timer)

include(tracy/Programs.cmake)
