#include "placeholder.h"

int lp_make_placeholder_with(lp_os_mapping *mapping, const lp_settings *settings) {
    int error = lp_os_map(mapping, lp_pool_size(0), false);
    if (error)
        return error;
    lp_pool *pool = mapping->base;
    pool->clock = LP_CLOCK_MONOTONIC;
    pool->settings = *settings;
    lp_pool_pair_clocks(pool, &pool->start_ticks, &pool->start_ns);
    lp_pool_set_suspended(pool, lp_settings_start_suspended(settings), pool->start_ticks);
    return 0;
}

int lp_make_placeholder(lp_os_mapping *mapping) {
    lp_settings settings;
    *mapping = (lp_os_mapping){0};
    if (!lp_environment_mentions_sampling())
        return 0;
    lp_settings_from_environment(&settings);
    if (!lp_sampling_is_enabled(&settings.sampling) || settings.is_left_out)
        return 0;
    return lp_make_placeholder_with(mapping, &settings);
}
