add_library(lapse_analysis STATIC
  call_paths.c
  containers.c
  diff.c
  filter.c
  frame_events.c
  frame_profile.c
  frames.c
  histogram.c
  imbalance.c
  lock_names.c
  lock_stats.c
  locks.c
  memory.c
  memory_stats.c
  names.c
  noise.c
  overview.c
  overview_warnings.c
  partial_zones.c
  pauses.c
  peer_waits.c
  plots.c
  profile.c
  profile_tree.c
  progress.c
  ranks.c
  replay.c
  run_times.c
  samples.c
  scan.c
  shared_sums.c
  site_matching.c
  slow_frame.c
  stats.c
  stats_exact.c
  stats_rows.c
  stats_run_times.c
  stats_scan.c
  tree.c
  warnings.c)
lapse_configure_target(lapse_analysis)
target_link_libraries(lapse_analysis PUBLIC lapse_store lapse_text Threads::Threads)

# The folders here add their sources to lapse_analysis.
add_subdirectory(sql)
add_subdirectory(view)
