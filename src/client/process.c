/* The life of the client in a process: start, fork and exit.
 *
 * Starting has two steps. Making the pool needs only system calls, so it happens at the first call
 * of any kind, even inside malloc. What allocates (hooks, the drain's thread) waits for the
 * constructor; entries gather in the pool meanwhile.
 *
 * Not every way to make a child runs the fork handlers. So the word that says that the pool is
 * ready lies in memory that the kernel zeroes in any child, as do the threads' cursors. The child's
 * first call then comes here, and gives it a pool of its own at the same address. */
#include "client.h"

#include <errno.h>

static lp_pool *the_pool;
static uint32_t *pool_is_ready; /* null until the first call */
static uint32_t pool_lock;
static uint32_t pool_maker; /* the thread that has that lock */
static uint32_t has_started_up;

static lp_clock choose_clock(lp_clock asked) {
    if (asked != LP_CLOCK_ANY && (asked != LP_CLOCK_COUNTER || lp_read_counter()))
        return asked;
    return lp_os_counter_is_trustworthy() ? LP_CLOCK_COUNTER : LP_CLOCK_MONOTONIC;
}

static void set_up_header(lp_pool *pool, lp_clock clock) {
    const lp_settings *settings = &pool->settings;
    pool->gate = LP_GATE_NO_OUTPUT | (clock == LP_CLOCK_COUNTER ? 0 : LP_GATE_SLOW_CLOCK) |
                 (settings->notes_cores ? LP_GATE_NOTES_CORES : 0);
    pool->clock = clock;
    pool->chunk_count = lp_chunks_in(settings->pool_bytes);
    pool->drops_when_full = settings->overflow == LP_OVERFLOW_DROP;
    pool->past_skipped_frames = settings->skipped_frames == 0;
    pool->process_id = lp_os_process_id();
    pool->own_address = (uintptr_t)pool;
    /* A forked child's threads have the name that its parent began with. */
    static char first_name[LP_SYSTEM_NAME_SIZE];
    if (!first_name[0])
        lp_os_name_of(pool->process_id, first_name, sizeof first_name);
    memcpy(pool->inherited_thread_name, first_name, sizeof first_name);
    pool->start_unix_ns = lp_os_unix_ns();
}

static void start_pool(lp_pool *pool, bool suspended, bool in_forked_child) {
    lp_pool_pair_clocks(pool, &pool->start_ticks, &pool->start_ns);
    lp_pool_set_suspended(pool, suspended, pool->start_ticks);
    if (lp_host_new_pool(pool, in_forked_child))
        LP_CLEAR_BITS(&pool->gate, LP_GATE_NO_OUTPUT);
}

static void add_rules_from_settings(lp_pool *pool) {
    for (int kind = 0; kind < LP_RULE_KINDS; kind++) {
        char pattern[LP_PATTERN_SIZE];
        int64_t value;
        for (const char *list = pool->settings.rules[kind]; list && *list;) {
            list = lp_take_rule(list, (lp_rule_kind)kind, pattern, &value);
            if (list && lp_pool_set_rule(pool, pattern, (lp_rule_kind)kind, value)) {
                lp_os_say("ignoring the patterns from %s on: there may be %d", pattern,
                          LP_MAX_RULES);
                break;
            }
        }
    }
}

static lp_pool *make_pool(void) {
    static lp_settings settings;
    lp_pool *pool;
    lp_settings_from_environment(&settings);
    int error = lp_map_pool(&pool, lp_chunks_in(settings.pool_bytes));
    if (error) {
        if (lp_has_recorder() || lp_os_environment("LAPSE_OUTPUT") || settings.flight_bytes)
            lp_os_say("not recording: cannot make the pool: %s", strerror(error));
        return NULL;
    }
    pool->settings = settings;
    pool->manual_time = LP_SECOND;
    pool->site_states[0] = LP_SITE_STATE_UNDEFINED;
    set_up_header(pool, choose_clock(settings.clock));
    lp_define_built_ins(pool);
    add_rules_from_settings(pool);
    start_pool(pool, lp_settings_start_suspended(&settings), false);
    return pool;
}

/* The child's times count from the fork. Returns whether it starts suspended, which covers a change
 * that is due but that the parent's drain has not made yet. */
static bool inherit_schedule(lp_pool *pool, uint32_t made) {
    lp_settings *settings = &pool->settings;
    bool suspended = pool->gate & LP_GATE_SUSPENDED;
    int64_t elapsed = lp_pool_ns(pool) - pool->start_ns, past_delay = elapsed - settings->delay_ns;
    if (past_delay < 0) {
        settings->delay_ns = -past_delay;
        return suspended;
    }
    if (settings->delay_ns && !(made & LP_DELAY_IS_OVER))
        suspended = false;
    if (settings->duration_ns && past_delay >= settings->duration_ns &&
        !(made & LP_DURATION_IS_OVER))
        suspended = true;
    settings->delay_ns = 0;
    settings->duration_ns =
        past_delay < settings->duration_ns ? settings->duration_ns - past_delay : 0;
    return suspended;
}

/* The definitions stay where they are, so that ids and pointers to sites stay good. The threads
 * that held the rest of the pool are gone. */
static lp_pool *renew_pool(lp_pool *pool) {
    uint32_t made = LP_LOAD(&pool->schedule_changes); /* set after the gate, so read before it */
    const bool was_shared = lp_has_shared_pool();
    lp_forget_threads(pool);
    lp_forget_crashes();
    lp_forget_parameter_thread();
    lp_leave_parents_drain();
    if (lp_renew_pool_mapping())
        return NULL;
    const bool suspended = inherit_schedule(pool, made);
    const lp_clock clock = pool->clock;
    const uint64_t logged = LP_MIN((pool->gate >> 32) + 1, (uint64_t)LP_SUSPEND_LOG);
    memset(pool->suspend_log, 0, (size_t)logged * sizeof *pool->suspend_log);
    memset(lp_pool_at(pool, LP_HEADER_AT), 0, offsetof(lp_pool, last_record) - LP_HEADER_AT);
    set_up_header(pool, clock);
    pool->was_forked = 1;
    pool->last_inherited_span = pool->last_span;
    pool->settings.listen[0] = '\0';
    lp_inherit_definitions(pool, was_shared);
    start_pool(pool, suspended, true);
    return pool;
}

static void settle_pool(bool ran_fork_handlers) {
    static uint32_t without_pool;
    uint32_t *is_ready = pool_is_ready;
    if (is_ready) {
        lp_os_note_fork(ran_fork_handlers);
        the_pool = the_pool ? renew_pool(the_pool) : NULL;
    } else if (!lp_join_first_copy()) {
        is_ready = (uint32_t *)lp_os_map_wiped_on_fork(sizeof *is_ready);
        the_pool = is_ready ? make_pool() : NULL;
        is_ready = is_ready ? is_ready : &without_pool;
    }
    lp_threads_use(is_ready ? the_pool : lp_first_copy()->pool());
    if (is_ready) {
        LP_RELEASE(is_ready, 1); /* these pair with the acquires in is_pool_ready */
        LP_RELEASE(&pool_is_ready, is_ready);
    }
}

static bool is_pool_ready(void) {
    const uint32_t *is_ready = LP_ACQUIRE(&pool_is_ready);
    return is_ready && LP_ACQUIRE(is_ready);
}

static LP_OUT_OF_LINE lp_pool *await_pool(bool ran_fork_handlers) {
    if (lp_first_copy())
        return lp_first_copy()->pool();
    const uint32_t self = lp_os_thread_id();
    if ((!lp_os_has_environment() && !LP_PEEK(&has_started_up)) || LP_PEEK(&pool_maker) == self)
        return NULL;
    lp_os_interruptions saved;
    lp_lock(&pool_lock, &saved);
    LP_POKE(&pool_maker, self);
    if (!is_pool_ready() && !lp_first_copy())
        settle_pool(ran_fork_handlers);
    LP_POKE(&pool_maker, 0);
    lp_unlock(&pool_lock, &saved);
    return lp_first_copy() ? lp_first_copy()->pool() : the_pool;
}

lp_pool *lp_client_pool(void) {
    return is_pool_ready() ? the_pool : await_pool(false);
}

lp_pool *lp_pool_of_this_process(void) {
    return is_pool_ready() && the_pool && the_pool->process_id == lp_os_process_id() ? the_pool
                                                                                     : NULL;
}

bool lp_has_own_pool(void) {
    return LP_ACQUIRE(&pool_is_ready) != NULL;
}

/* Whatever the child of a child inherits must be its parent's own. */
static void before_fork(void) {
    if (lp_client_pool())
        lp_flush_output_before_fork();
}

/* An older kernel, or an emulator, has zeroed nothing. */
static void in_forked_child(void) {
    LP_POKE(pool_is_ready, 0);
    lp_pool *pool = await_pool(true);
    if (pool && pool->settings.delay_ns) /* only a drain ends it */
        lp_start_outputs();
}

static void before_other_threads_end(void) {
    lp_note_system_names(lp_pool_of_this_process());
    lp_prepare_for_lone_exit();
}

static void at_process_end(void) {
    lp_note_exit();
    lp_note_system_names(lp_pool_of_this_process());
    lp_finish_outputs();
}

void lp_client_start_up(void) {
    static const lp_os_hooks hooks = {lp_thread_ends,  at_process_end, before_fork,
                                      in_forked_child, lp_thread_mute, before_other_threads_end};
    if (LP_EXCHANGE(&has_started_up, 1))
        return;
    lp_pool *pool = lp_client_pool();
    if (lp_first_copy()) {
        lp_first_copy()->stay_loaded();
        lp_first_copy()->start_up();
        return;
    }
    if (!pool)
        return;
    lp_os_install_hooks(&hooks);
    /* A plug-in that nothing records is unloaded as it would be without Lapse. */
    if (lp_has_drain() || pool->settings.toggle_signal || pool->settings.snapshot_signal)
        lp_os_stay_loaded();
    lp_catch_signals(pool);
    if (pool->settings.listen[0])
        lp_os_set_environment(LP_PARENT_LISTEN_VARIABLE, pool->settings.listen);
    lp_start_outputs();
    if (lp_has_drain())
        lp_prepare_for_crash(pool);
    lp_await_sampling(pool);
}

/* Where the dynamic linker binds the exported names of several copies of the client to one, as when
 * a program links both liblapse and libTracyClient, this starts that one. */
LAPSE_API void (*lapse_detail_start_up)(void);
void (*lapse_detail_start_up)(void) = lp_client_start_up;

LP_CONSTRUCTOR(101, start_with_the_program) {
    lapse_detail_start_up();
}

int64_t lapse_now(void) {
    lp_pool *pool = lp_client_pool();
    return pool ? lp_pool_ns(pool) : lp_os_monotonic_ns();
}

void lapse_detail_advance_clock(int64_t ns) {
    lp_pool *pool = lp_client_pool();
    if (pool)
        LP_ADD(&pool->manual_time, (uint64_t)ns);
}
