add_library(lapse_record STATIC guests.c recorder.c)
lapse_configure_target(lapse_record)
target_link_libraries(lapse_record PUBLIC lapse_drain)
