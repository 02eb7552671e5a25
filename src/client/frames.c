/* Frames. They are counted and timed in the program, whether or not anything records, and the
 * decisions that must fall exactly on a frame's edge are made here: the window of LAPSE_FRAMES and
 * the budget of LAPSE_FRAME_BUDGET. */
#include "client.h"

typedef enum lp_frame_style {
    LP_FRAMES_CONTINUOUS = 1,
    LP_FRAMES_WITH_GAPS
} lp_frame_style;

/* One edge of a frame. */
typedef struct lp_frame_edge {
    lp_pool *pool;
    lp_record *set;
    uint64_t ticks;
    int64_t ns;
} lp_frame_edge;

lapse_id lapse_frame_set_define(const char *name) {
    return lp_define_name(LP_RECORD_FRAME_SET, name);
}

static void warn_about_set(const lp_record *set, const char *format) {
    lp_warn_about("frame_misuse", format, set->sizes[0] ? lp_record_name(set) : "(main)");
}

static bool find_edge(lp_frame_edge *edge, lapse_id id, lp_frame_style style) {
    edge->pool = lp_client_pool();
    if (!edge->pool)
        return false;
    edge->set =
        lp_pool_record(edge->pool, id ? id : (lapse_id)LP_MAIN_FRAME_SET, LP_RECORD_FRAME_SET);
    if (!edge->set) {
        lapse_warn("unknown_id",
                   "a frame was marked with an id that lapse_frame_set_define did not return");
        return false;
    }
    uint32_t first_style = 0;
    if (!LP_REPLACE(&edge->set->state.frames.style, &first_style, style) &&
        first_style != (uint32_t)style) {
        warn_about_set(
            edge->set,
            "frame set '%s' has both marks and begin/end pairs; the kind used first was kept");
        return false;
    }
    edge->ns = lp_pool_ns(edge->pool);
    edge->ticks = lp_pool_ticks(edge->pool);
    return true;
}

static bool is_named(const lp_record *set, const char *name) {
    return strcmp(lp_record_name(set), name) == 0;
}

static bool has_window(const lp_frame_edge *edge) {
    const lp_settings *settings = &edge->pool->settings;
    return settings->has_frame_window && is_named(edge->set, settings->window_set);
}

static void tally_frame(lp_frame_tally *tally, lapse_id set, int64_t ns) {
    lapse_id followed = LP_PEEK(&tally->set);
    if (followed != set) {
        if (followed && set != LP_MAIN_FRAME_SET)
            return;
        LP_POKE(&tally->set, set);
        LP_POKE(&tally->count, 0);
    }
    uint64_t before = LP_PEEK(&tally->count);
    LP_POKE(&tally->last_ns, ns);
    LP_POKE(&tally->total_ns, before ? LP_PEEK(&tally->total_ns) + ns : ns);
    if (!before || ns > LP_PEEK(&tally->longest_ns))
        LP_POKE(&tally->longest_ns, ns);
    LP_POKE(&tally->count, before + 1);
}

/* For readers: the main set, or else the first to end a frame, whichever thread marks it. */
static void follow_frame_rate(lp_pool *pool, lapse_id set, int64_t ns) {
    lapse_id followed = LP_PEEK(&pool->frame_rate.set);
    if (followed && followed != set && set != LP_MAIN_FRAME_SET)
        return;
    int64_t mean = followed == set ? LP_PEEK(&pool->frame_rate.mean_ns) : ns;
    LP_POKE(&pool->frame_rate.set, set);
    LP_POKE(&pool->frame_rate.mean_ns, mean + (ns - mean) / 16);
}

static lp_frame_tally *own_tally(void) {
    lp_thread *thread = lp_own_thread();
    if (!thread)
        return NULL;
    return thread->slot->is_main ? &lp_pool_of(thread)->main_frames : &thread->frames;
}

static bool is_over_budget(const lp_frame_edge *edge, uint64_t number, int64_t began_ns) {
    lp_pool *pool = edge->pool;
    const lp_settings *settings = &pool->settings;
    if (!is_named(edge->set, settings->budget_set))
        return false;
    if (number + 1 == settings->skipped_frames)
        LP_POKE(&pool->past_skipped_frames, 1);
    return settings->frame_budget_ns && edge->ns - began_ns > settings->frame_budget_ns &&
           number >= settings->skipped_frames && !LP_PEEK(&pool->budgets_ignored) &&
           began_ns >= LP_PEEK(&pool->budgets_apply_from_ns);
}

static void begin_frame(const lp_frame_edge *edge, uint64_t number) {
    if (has_window(edge) && number == edge->pool->settings.first_frame) {
        LP_POKE(&edge->pool->frame_window_opened, 1);
        lp_pool_set_suspended(edge->pool, false, edge->ticks);
    }
    lp_thread *thread = lp_recording_thread(LP_FOR_EVENT);
    if (!thread)
        return;
    lp_entry entry = lp_new_entry(LP_ENTRY_FRAME_BEGIN, edge->set->site.id, edge->ticks);
    lp_add_field(&entry, number);
    lp_write(thread, &entry, LP_AN_EVENT);
}

static uint64_t end_frame(const lp_frame_edge *edge, int64_t began_ns, uint32_t flags) {
    lapse_id set = edge->set->site.id;
    uint64_t number = LP_ADD(&edge->set->state.frames.count, 1);
    int64_t ns = edge->ns > began_ns ? edge->ns - began_ns : 0;
    bool is_startup = flags & LAPSE_FRAME_IS_STARTUP;
    bool triggers = is_over_budget(edge, number, began_ns) && !is_startup;
    lp_frame_tally *tally = is_startup ? NULL : own_tally();
    if (tally)
        tally_frame(tally, set, ns);
    if (!is_startup)
        follow_frame_rate(edge->pool, set, ns);
    lp_thread *thread = lp_recording_thread(LP_FOR_EVENT);
    if (thread) {
        lp_entry entry = lp_new_entry(LP_ENTRY_FRAME_END, set, edge->ticks);
        entry.flags = flags;
        lp_add_field(&entry, number);
        lp_add_field(&entry, (uint64_t)ns);
        lp_add_field(&entry, triggers);
        lp_write(thread, &entry, LP_AN_EVENT);
    }
    if (has_window(edge) && number == edge->pool->settings.last_frame)
        lp_pool_set_suspended(edge->pool, true, edge->ticks);
    return number;
}

void lapse_frame(lapse_id set) {
    lp_frame_edge edge;
    if (!find_edge(&edge, set, LP_FRAMES_CONTINUOUS))
        return;
    int64_t began_ns = LP_EXCHANGE(&edge.set->state.frames.began_ns, edge.ns);
    uint64_t ended = began_ns ? end_frame(&edge, began_ns, 0)
                              : end_frame(&edge, edge.pool->start_ns, LAPSE_FRAME_IS_STARTUP);
    begin_frame(&edge, ended + 1);
}

void lapse_frame_begin(lapse_id set) {
    lp_frame_edge edge;
    if (!find_edge(&edge, set, LP_FRAMES_WITH_GAPS))
        return;
    int64_t began_ns = LP_EXCHANGE(&edge.set->state.frames.began_ns, edge.ns);
    if (began_ns) {
        warn_about_set(edge.set,
                       "a frame of set '%s' began before the last one ended, and so ended it");
        end_frame(&edge, began_ns, 0);
    }
    begin_frame(&edge, LP_LOAD(&edge.set->state.frames.count));
}

void lapse_frame_end(lapse_id set) {
    lp_frame_edge edge;
    if (!find_edge(&edge, set, LP_FRAMES_WITH_GAPS))
        return;
    int64_t began_ns = LP_EXCHANGE(&edge.set->state.frames.began_ns, 0);
    if (began_ns)
        end_frame(&edge, began_ns, 0);
    else
        warn_about_set(edge.set, "a frame of set '%s' was ended, but none had begun");
}

lapse_frame_times lapse_get_frame_times(unsigned flags) {
    lapse_frame_times times = {0, 0, 0, 0};
    lp_pool *pool = lp_client_pool();
    lp_frame_tally *tally = !pool                       ? NULL
                            : flags & LAPSE_MAIN_THREAD ? &pool->main_frames
                                                        : own_tally();
    if (!tally)
        return times;
    times.last_ns = LP_PEEK(&tally->last_ns);
    times.count =
        flags & LAPSE_RESTART_TIMES ? LP_EXCHANGE(&tally->count, 0) : LP_PEEK(&tally->count);
    if (times.count) {
        times.longest_ns = LP_PEEK(&tally->longest_ns);
        times.mean_ns = LP_PEEK(&tally->total_ns) / (int64_t)times.count;
    }
    return times;
}
