/* The life of the client in a process: start, fork and exit.
 *
 * Starting has two steps. Making the pool needs only system calls, so it happens at the first call
 * of any kind, even inside malloc. What allocates (hooks, the drain's thread) waits for the
 * constructor; entries gather in the pool meanwhile. */
#include "client.h"

#include <errno.h>

static lp_os_mapping pool_mapping;
static lp_pool *the_pool;
static uint32_t pool_maker; /* the thread that is making the pool */
static uint32_t pool_is_settled;
static uint32_t has_started_up;

static lp_clock choose_clock(lp_clock asked) {
    if (asked != LP_CLOCK_ANY && (asked != LP_CLOCK_COUNTER || lp_read_counter()))
        return asked;
    return lp_os_counter_is_trustworthy() ? LP_CLOCK_COUNTER : LP_CLOCK_MONOTONIC;
}

static int map_pool(lp_os_mapping *mapping, const lp_settings *settings, lp_clock clock) {
    uint32_t chunks = (uint32_t)(settings->pool_bytes / (LP_CHUNK_WORDS * sizeof(uint64_t)));
    int error = lp_os_reserve(mapping, lp_pool_size(chunks), lp_has_recorder());
    if (error)
        return error;
    if (!lp_os_commit(mapping->base, LP_SLOTS_AT)) {
        lp_os_unmap(mapping);
        return ENOMEM;
    }
    lp_pool *pool = (lp_pool *)mapping->base;
    pool->gate = LP_GATE_NO_OUTPUT | (clock == LP_CLOCK_COUNTER ? 0 : LP_GATE_SLOW_CLOCK) |
                 (settings->notes_cores ? LP_GATE_NOTES_CORES : 0);
    pool->clock = clock;
    pool->chunk_count = chunks;
    pool->settings = *settings;
    pool->drops_when_full = settings->overflow == LP_OVERFLOW_DROP;
    pool->past_skipped_frames = settings->skipped_frames == 0;
    pool->process_id = lp_os_process_id();
    pool->manual_time = LP_SECOND;
    pool->start_unix_ns = lp_os_unix_ns();
    lp_pool_verdicts(pool)[0] = LP_VERDICT_UNDEFINED;
    return 0;
}

static void start_pool(lp_os_mapping *mapping, bool suspended, bool in_forked_child) {
    lp_pool *pool = (lp_pool *)mapping->base;
    lp_pool_pair_clocks(pool, &pool->start_ticks, &pool->start_ns);
    lp_pool_set_suspended(pool, suspended, pool->start_ticks);
    if (lp_host_new_pool(mapping, in_forked_child))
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
    lp_settings_from_environment(&settings);
    int error = map_pool(&pool_mapping, &settings, choose_clock(settings.clock));
    if (error) {
        if (lp_has_recorder() || lp_os_environment("LAPSE_OUTPUT") || settings.flight_bytes)
            lp_os_say("not recording: cannot make the pool: %s", strerror(error));
        return NULL;
    }
    lp_pool *pool = (lp_pool *)pool_mapping.base;
    lp_define_built_ins(pool);
    add_rules_from_settings(pool);
    start_pool(&pool_mapping, lp_settings_start_suspended(&settings), false);
    return pool;
}

lp_pool *lp_client_pool(void) {
    /* Pairs with the exchange below, which publishes the_pool. */
    while (!LP_ACQUIRE(&pool_is_settled)) {
        uint32_t maker = 0, self = lp_os_thread_id();
        if (!lp_os_has_environment() && !LP_PEEK(&has_started_up))
            return NULL;
        if (LP_REPLACE(&pool_maker, &maker, self)) {
            the_pool = make_pool();
            lp_threads_use(the_pool);
            LP_EXCHANGE(&pool_is_settled, 1);
        } else if (maker == self) {
            return NULL;
        } else {
            lp_os_wait(&pool_is_settled, 0, LP_MILLISECOND / 10);
        }
    }
    return the_pool;
}

/* The child's times count from the fork. Returns whether it starts suspended, which covers a change
 * that is due but that the parent's drain has not made yet. */
static bool inherit_schedule(lp_settings *settings, const lp_pool *parent) {
    uint32_t made = LP_LOAD(&parent->schedule_changes); /* set after the gate, so read before it */
    bool suspended = LP_LOAD(&parent->gate) & LP_GATE_SUSPENDED;
    int64_t elapsed = lp_pool_ns(parent) - parent->start_ns,
            past_delay = elapsed - settings->delay_ns;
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

/* The child must not write into its parent's pool, and the threads that held parts of it are gone.
 * A fresh one takes its address, so that ids and pointers to sites stay good. */
static void restart_in_forked_child(void) {
    lp_pool *parent = the_pool;
    if (!parent)
        return;
    lp_thread_restart_after_fork();
    lp_forget_crashes();
    lp_os_mapping fresh;
    bool suspended = false;
    int error = map_pool(&fresh, &parent->settings, parent->clock);
    if (!error) {
        lp_pool *pool = (lp_pool *)fresh.base;
        suspended = inherit_schedule(&pool->settings, parent);
        pool->was_forked = 1;
        pool->last_span = pool->last_inherited_span = LP_LOAD(&parent->last_span);
        pool->manual_time = LP_LOAD(&parent->manual_time);
        pool->rule_changes = LP_LOAD(&parent->rule_changes);
        pool->rule_count = LP_LOAD(&parent->rule_count);
        memcpy(pool->rules, parent->rules,
               sizeof(lp_rule) *
                   (pool->rule_count < LP_MAX_RULES ? pool->rule_count : (uint32_t)LP_MAX_RULES));
        lp_copy_definitions(pool, parent);
        lp_copy_parameters(pool, parent);
        pool->settings.listen[0] = '\0';
        error = lp_os_move_mapping(&fresh, &pool_mapping);
    }
    if (error) {
        the_pool = NULL;
        lp_threads_use(NULL);
        return;
    }
    start_pool(&pool_mapping, suspended, true);
    if (the_pool->settings.delay_ns) /* only a drain ends it */
        lp_start_outputs();
}

void lp_client_start_up(void) {
    static const lp_os_hooks hooks = {lp_thread_ends, lp_finish_outputs, restart_in_forked_child,
                                      lp_thread_mute, lp_prepare_for_lone_exit};
    if (LP_EXCHANGE(&has_started_up, 1))
        return;
    lp_pool *pool = lp_client_pool();
    if (!pool)
        return;
    lp_os_install_hooks(&hooks);
    lp_catch_signals(pool);
    if (pool->settings.listen[0])
        lp_os_set_environment(LP_PARENT_LISTEN_VARIABLE, pool->settings.listen);
    lp_start_outputs();
    if (lp_has_drain())
        lp_prepare_for_crash(pool);
    lp_await_sampling(pool);
}

/* A process may hold several copies of the client, as when it links both liblapse and
 * libTracyClient. The dynamic linker binds each exported name to the first copy, so going through
 * one starts the copy that gets all the calls, and leaves the others idle. */
LAPSE_API void (*lapse_detail_start_up)(void);
void (*lapse_detail_start_up)(void) = lp_client_start_up;

__attribute__((constructor(101))) static void start_with_the_program(void) {
    lapse_detail_start_up();
}

#ifdef __ELF__
/* Nothing calls into layers.c, so this is what brings it out of a static library. */
__attribute__((used)) static const lapse_client *const with_layers = &lp_client_for_layers;
#endif

int64_t lapse_now(void) {
    lp_pool *pool = lp_client_pool();
    return pool ? lp_pool_ns(pool) : lp_os_monotonic_ns();
}

void lapse_detail_advance_clock(int64_t ns) {
    lp_pool *pool = lp_client_pool();
    if (pool)
        LP_ADD(&pool->manual_time, (uint64_t)ns);
}
