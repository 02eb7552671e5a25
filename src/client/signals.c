/* The signals that the user named, to toggle the recording or to ask for a snapshot. */
#include "client.h"

static void toggle_recording(void) {
    lp_pool *pool = lp_client_pool();
    if (pool)
        lp_pool_toggle(pool, false);
}

static void ask_for_snapshot(void) {
    lp_pool *pool = lp_client_pool();
    if (pool)
        LP_ADD(&pool->snapshots_asked, 1);
}

void lp_catch_signals(lp_pool *pool) {
    if (pool->settings.toggle_signal)
        lp_os_catch_signal(pool->settings.toggle_signal, toggle_recording);
    if (pool->settings.snapshot_signal)
        lp_os_catch_signal(pool->settings.snapshot_signal, ask_for_snapshot);
}
