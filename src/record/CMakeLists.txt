add_library(lapse_record STATIC background.c guests.c link.c process_tree.c recorder.c session.c
  session_attach.c session_command.c session_control.c signal_relay.c spawn.c stand_in.c witness.c)
lapse_configure_target(lapse_record)
target_link_libraries(lapse_record PUBLIC lapse_drain lapse_symbols)
