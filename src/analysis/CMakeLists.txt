add_library(lapse_analysis STATIC
  containers.c)
lapse_configure_target(lapse_analysis)
target_link_libraries(lapse_analysis PUBLIC lapse_text Threads::Threads)

# The folders here add their sources to lapse_analysis.
