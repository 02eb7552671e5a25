/* The calls of lapse/control.h. */
#include "client.h"

#include <errno.h>

static uint64_t last_record_count;

static void set_process_suspended(bool suspended) {
    lp_pool *pool = lp_client_pool();
    if (pool)
        lp_pool_set_suspended(pool, suspended, 0);
}

void lapse_suspend(void) {
    set_process_suspended(true);
}
void lapse_resume(void) {
    set_process_suspended(false);
}

static void set_thread_suspended(bool suspended) {
    lp_thread *thread = lp_own_thread();
    if (!thread)
        return;
    lp_entry entry = lp_new_event(suspended ? LAPSE_EVENT_SUSPEND : LAPSE_EVENT_RESUME, 0,
                                  lp_pool_ticks(lp_pool_of(thread)));
    uint32_t before = suspended ? LP_SET_BITS(&thread->hot.gate, LP_GATE_SUSPENDED)
                                : LP_CLEAR_BITS(&thread->hot.gate, LP_GATE_SUSPENDED);
    lp_thread_update_inline_path(thread);
    if (((before & LP_GATE_SUSPENDED) != 0) != suspended && lp_writing_thread())
        lp_write(thread, &entry, LP_ESSENTIAL);
}

void lapse_suspend_thread(void) {
    set_thread_suspended(true);
}
void lapse_resume_thread(void) {
    set_thread_suspended(false);
}

int lapse_is_suspended(void) {
    lp_pool *pool = lp_client_pool();
    return pool && (LP_LOAD(&pool->gate) & LP_GATE_SUSPENDED);
}

int lapse_is_recording(void) {
    return lp_client_pool() && !(lp_gates(lapse_detail_self) & LAPSE_DETAIL_GATE_CLOSED);
}

static int set_rule(const char *pattern, lp_rule_kind kind, int64_t value) {
    lp_pool *pool = lp_client_pool();
    return pool ? lp_pool_set_rule(pool, pattern, kind, value) : ENOMEM;
}

int lapse_set_status(const char *pattern, lapse_status status) {
    return set_rule(pattern, LP_RULE_STATUS, status);
}
int lapse_set_min_duration(const char *pattern, int64_t threshold_ns) {
    return set_rule(pattern, LP_RULE_THRESHOLD, threshold_ns);
}

void lapse_ignore_budgets(int ignore) {
    lp_pool *pool = lp_client_pool();
    if (pool && LP_EXCHANGE(&pool->budgets_ignored, ignore != 0) != (uint32_t)(ignore != 0))
        LP_POKE(&pool->budgets_apply_from_ns, lp_pool_ns(pool));
}

/* The drain may be another process, in another folder. */
static int ask_with_path(lp_request_kind kind, const char *path, uint64_t *number) {
    char absolute[LP_PATH_SIZE];
    int error = lp_os_absolute_path(path, absolute);
    return error ? error : lp_ask_drain(kind, absolute, number);
}

/* Asking would start a drain, which these calls must not. */
static bool is_without_drain(void) {
    return !lp_client_pool() || !lp_has_drain();
}

int lapse_start(const char *path, unsigned flags) {
    uint64_t overwrite = flags & LAPSE_OVERWRITE;
    return ask_with_path(LP_REQUEST_START, path, &overwrite);
}

int lapse_flush(void) {
    uint64_t unused = 0;
    return is_without_drain() ? 0 : lp_ask_drain(LP_REQUEST_FLUSH, "", &unused);
}

int lapse_stop(void) {
    uint64_t records = 0;
    int error = is_without_drain() ? ENOENT : lp_ask_drain(LP_REQUEST_STOP, "", &records);
    if (!error)
        LP_POKE(&last_record_count, records);
    return error;
}

int lapse_start_flight_recorder(size_t bytes) {
    uint64_t size = bytes;
    return bytes ? lp_ask_drain(LP_REQUEST_FLIGHT, "", &size) : EINVAL;
}

int lapse_snapshot(const char *path) {
    uint64_t records = 0;
    int error = is_without_drain() ? ENODATA : ask_with_path(LP_REQUEST_SNAPSHOT, path, &records);
    if (!error)
        LP_POKE(&last_record_count, records);
    return error;
}

int lapse_detail_add_switches(const lapse_detail_switch *switches, size_t count, int64_t since) {
    lp_switch_batch batch;
    memset(&batch, 0, sizeof batch);
    batch.since = since;
    uint64_t added = 0;
    size_t sent = 0;
    int error;
    do {
        batch.count = LP_MIN(count - sent, sizeof batch.switches / sizeof *batch.switches);
        for (size_t i = 0; i < batch.count; i++)
            batch.switches[i] = switches[sent++];
        error = lp_ask_drain(LP_REQUEST_SWITCHES, (const char *)&batch, &added);
    } while (!error && batch.count);
    return error || added ? error : ENODATA;
}

uint64_t lapse_last_record_count(void) {
    return LP_PEEK(&last_record_count);
}
