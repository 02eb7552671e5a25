/* What the client does on signals: note a crash, and, where the user named a signal for it, toggle
 * the recording or ask for a snapshot. */
#include "client.h"

#define LP_CRASH_PATIENCE_NS (5 * LP_SECOND)

enum {
    LP_CRASH_SIGNALS = 32
};

/* Each signal is reported once: by the first thread to get it. */
typedef struct lp_crash_report {
    uint32_t reporter;
    uint32_t is_done;
} lp_crash_report;

static lp_crash_report crash_reports[LP_CRASH_SIGNALS];

/* A recorder finds the entry whatever becomes of the program. A drain inside the program dies with
 * it, so it gets time to write the files first. */
static void record_crash(int signal_number, uint64_t address, const void *interrupted) {
    lp_thread *thread = lp_writing_thread();
    if (!thread)
        return;
    lp_pool *pool = lp_pool_of(thread);
    uint32_t recorded = LP_LOAD(&pool->crashes_recorded);
    lp_entry entry = lp_new_event(LAPSE_EVENT_CRASH, 0, lp_pool_ticks(pool));
    lp_add_field(&entry, (uint64_t)signal_number);
    lp_add_field(&entry, address);
    lp_write_crash_stack(thread, &entry, interrupted);
    if (!lp_write(thread, &entry, LP_ESSENTIAL) || !lp_has_drain_thread())
        return;
    lp_pool_ring(pool);
    int64_t deadline = lp_os_monotonic_ns() + LP_CRASH_PATIENCE_NS;
    while (LP_LOAD(&pool->crashes_recorded) == recorded && !LP_LOAD(&pool->drain_has_left) &&
           lp_os_monotonic_ns() < deadline)
        if (!lp_stand_in_for_driver(pool))
            lp_os_wait(&pool->crashes_recorded, recorded, 50 * LP_MILLISECOND);
}

/* Threads often meet one bug together, and the first of them to return ends the process. */
static void report_crash(int signal_number, uint64_t address, const void *interrupted) {
    lp_crash_report *report = &crash_reports[signal_number % LP_CRASH_SIGNALS];
    uint32_t reporter = 0, self = lp_os_thread_id();
    if (LP_REPLACE(&report->reporter, &reporter, self)) {
        record_crash(signal_number, address, interrupted);
        LP_EXCHANGE(&report->is_done, 1);
        lp_os_wake(&report->is_done);
    } else if (reporter != self) {
        int64_t deadline = lp_os_monotonic_ns() + LP_CRASH_PATIENCE_NS;
        while (!LP_LOAD(&report->is_done) && lp_os_monotonic_ns() < deadline)
            lp_os_wait(&report->is_done, 0, 50 * LP_MILLISECOND);
    }
}

void lp_forget_crashes(void) {
    memset(crash_reports, 0, sizeof crash_reports);
}

void lp_cover_new_crash_handlers(void) {
    lp_pool *pool = lp_client_pool();
    if (pool && pool->settings.catch_crashes && lp_has_drain())
        lp_os_catch_crashes(report_crash);
}

void lp_prepare_for_crash(lp_pool *pool) {
    lp_cover_new_crash_handlers();
    if (pool->settings.catch_crashes)
        lp_os_prepare_thread_for_crash();
}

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
