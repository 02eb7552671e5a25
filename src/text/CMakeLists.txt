add_library(lapse_text STATIC escape.c json.c text.c units.c values.c words.c)
lapse_configure_target(lapse_text)
target_link_libraries(lapse_text PUBLIC lapse_format m)
