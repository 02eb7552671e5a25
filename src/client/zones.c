/* Beginning and ending zones in every case that the inline path leaves to the library, and the
 * switch between fibers, which takes suppression along.
 *
 * A thread has at most one suppressor: the outermost open zone that leaves out its children. Zones
 * that are forced on inside it have LP_TOKEN_SUPPRESSION in their tokens, so the end of any zone
 * without that bit shows that the suppressor is over, even if it was never ended itself. */
#include "zones.h"

static bool status_records(unsigned status, bool is_suppressed) {
    if (status == LAPSE_FORCE_ON || status == LAPSE_FORCE_ON_WITHOUT_CHILDREN)
        return true;
    return !is_suppressed && (status == LAPSE_ON || status == LAPSE_ON_WITHOUT_CHILDREN);
}

static bool status_suppresses(unsigned status) {
    return status == LAPSE_OFF_WITH_DESCENDANTS || status == LAPSE_ON_WITHOUT_CHILDREN ||
           status == LAPSE_FORCE_ON_WITHOUT_CHILDREN;
}

static bool is_suppressed(const lp_thread *thread) {
    return LP_PEEK(&thread->hot.gate) & LP_GATE_SUPPRESSED;
}

static unsigned site_state(const lp_thread *thread, lapse_id site) {
    /* Pairs with the exchange in apply_rules, which comes after the site's limits are stored. */
    return LP_ACQUIRE(&lp_pool_of(thread)->site_states[site % LP_MAX_RECORDS]);
}

bool lp_site_is_admitted(lp_thread *thread, lapse_id site) {
    return status_records(lp_status_in(site_state(thread, site)), is_suppressed(thread));
}

bool lp_admit_nested_zone(lp_thread *thread, lapse_id site, bool *suppresses) {
    unsigned status = lp_status_in(site_state(thread, site));
    bool records = status_records(status, *suppresses || is_suppressed(thread));
    *suppresses |= status_suppresses(status);
    return records;
}

static void set_suppressor(lp_thread *thread, lapse_token zone) {
    LP_POKE(&thread->suppressor, zone);
    if (zone && !is_suppressed(thread))
        LP_SET_BITS(&thread->hot.gate, LP_GATE_SUPPRESSED);
    else if (!zone && is_suppressed(thread))
        LP_CLEAR_BITS(&thread->hot.gate, LP_GATE_SUPPRESSED);
    lp_thread_update_inline_path(thread);
}

static unsigned add_site_limits(lp_pool *pool, lapse_id id, unsigned conditions,
                                lp_zone_limits *limits) {
    lp_record *site = lp_pool_record(pool, id, LP_RECORD_SITE);
    int64_t threshold_ns = LP_PEEK(&site->state.site.threshold_ns);
    if (threshold_ns >= 0) {
        limits->threshold_ns = threshold_ns;
        conditions |= LP_ZONE_IF_SLOWER;
    }
    limits->budget_ns = LP_PEEK(&site->state.site.budget_ns);
    if (limits->budget_ns >= 0 && !LP_PEEK(&pool->budgets_ignored) &&
        LP_PEEK(&pool->past_skipped_frames))
        conditions |= LP_ZONE_HAS_BUDGET;
    return conditions;
}

static void note_core_if_asked(lp_thread *thread, lapse_token zone, bool is_end) {
    if (!zone || !(lp_gates(&thread->hot) & LP_GATE_NOTES_CORES))
        return;
    lp_entry entry = lp_new_entry(LP_ENTRY_CORE, zone, 0);
    entry.flags = is_end;
    lp_add_field(&entry, lp_os_current_core());
    lp_write(thread, &entry, LP_AN_EVENT);
}

static lapse_token write_begin(lp_thread *thread, lapse_id site, unsigned conditions,
                               const lp_zone_limits *limits, uint64_t ticks) {
    lp_entry entry =
        lp_new_entry(LP_ENTRY_BEGIN, site, ticks ? ticks : lp_pool_ticks(lp_pool_of(thread)));
    entry.flags = conditions;
    if (conditions) {
        lp_add_field(&entry, (uint64_t)limits->threshold_ns);
        lp_add_field(&entry, (uint64_t)limits->rename_ns);
        lp_add_field(&entry, (uint64_t)limits->budget_ns);
        lp_add_field(&entry, limits->slow_site);
    }
    uint64_t cursor = lp_write(thread, &entry, LP_A_ZONE);
    return cursor ? LP_TOKEN_RECORDED | lp_cursor_slot(cursor) | thread->hot.owner : 0;
}

/* `ticks` is 0 for now. */
static lapse_token begin_zone(lp_thread *thread, lapse_site *site, unsigned conditions,
                              lp_zone_limits *limits, uint64_t ticks) {
    if (!thread)
        lp_show_gate_to_thread();
    if (!thread || !site)
        return 0;
    lapse_id id = lp_site_id(site);
    unsigned state = site_state(thread, id), status = lp_status_in(state);
    bool was_suppressed = is_suppressed(thread);
    lapse_token zone = 0;
    if (status_records(status, was_suppressed)) {
        if (state & LP_SITE_STATE_HAS_LIMITS)
            conditions = add_site_limits(lp_pool_of(thread), id, conditions, limits);
        zone = write_begin(thread, id, conditions, limits, ticks);
        note_core_if_asked(thread, zone, false);
    }
    if (was_suppressed)
        return zone ? zone | LP_TOKEN_SUPPRESSION : 0;
    if (status_suppresses(status)) {
        if (!zone)
            zone = ((thread->unrecorded_tokens += 1u << LP_SLOT_SHIFT) & LP_TOKEN_SLOT) |
                   thread->hot.owner;
        zone |= LP_TOKEN_SUPPRESSION;
        set_suppressor(thread, zone);
    }
    return zone;
}

/* Otherwise a suppressor that is ended on the wrong thread would silence its own for good. */
static void lift_foreign_suppression(lp_pool *pool, lapse_token zone) {
    for (uint32_t slot = 0; slot < LP_LOAD(&pool->slots_touched); slot++) {
        lp_thread *owner = lp_thread_in_slot(slot);
        lapse_token expected = zone;
        if (LP_REPLACE(&owner->suppressor, &expected, 0))
            LP_CLEAR_BITS(&owner->hot.gate, LP_GATE_SUPPRESSED);
    }
}

/* The count goes up before the clock is read, so the drain knows to take the threads in step by
 * the time that it reaches this entry. */
static void end_foreign_zone(lp_thread *thread, lapse_token zone) {
    lp_pool *pool = lp_pool_of(thread);
    if (zone & LP_TOKEN_SUPPRESSION)
        lift_foreign_suppression(pool, zone);
    if (!(zone & LP_TOKEN_RECORDED))
        return;
    LP_ADD(&pool->foreign_ends, 1);
    lp_complete_stores(); /* pairs with the fence after the drain's reading of the clock */
    lp_entry entry = lp_new_entry(LP_ENTRY_FOREIGN_END, zone, lp_pool_ordered_ticks(pool));
    if (!lp_write(thread, &entry, LP_ESSENTIAL))
        LP_SUBTRACT(&pool->foreign_ends, 1);
}

/* Returns the ticks at which it ended, or 0 if it read no clock. */
static uint64_t end_zone(lapse_token zone) {
    lp_thread *thread = zone ? lp_writing_thread() : NULL;
    if (!thread)
        return 0;
    if ((zone & LP_TOKEN_OWNER) != thread->hot.owner) {
        end_foreign_zone(thread, zone);
        return 0;
    }
    lp_entry entry = lp_new_entry(LP_ENTRY_END, zone, 0);
    if (zone & LP_TOKEN_RECORDED) {
        note_core_if_asked(thread, zone, true);
        entry.ticks = lp_pool_ticks(lp_pool_of(thread));
        lp_write(thread, &entry, LP_ESSENTIAL);
    }
    /* Its owner is not this thread after all, but one of those that have the same number. */
    if (zone & LP_TOKEN_SUPPRESSION && !is_suppressed(thread))
        lift_foreign_suppression(lp_pool_of(thread), zone);
    bool ends_suppression = zone == LP_PEEK(&thread->suppressor) || !(zone & LP_TOKEN_SUPPRESSION);
    if (ends_suppression && thread->hot.inline_owner == LAPSE_DETAIL_NO_OWNER)
        set_suppressor(thread, 0);
    return entry.ticks;
}

lapse_token lapse_detail_begin_again(uint64_t cursor, lapse_site *site) {
    lp_zone_limits limits = {0, 0, 0, 0};
    lapse_detail_give_back(cursor, 1);
    return begin_zone(lp_recording_thread(LP_FOR_ZONE), site, 0, &limits, 0);
}

void lapse_detail_end_again(lapse_token zone, uint64_t cursor) {
    lapse_detail_give_back(cursor, 1);
    end_zone(zone);
}

/* Layers and other languages call these, and get the inline path as well. */
lapse_token(lapse_begin)(lapse_site *site) {
#ifdef LAPSE_DETAIL_HAS_INLINE_PATH
    if (site)
        return lapse_begin(site);
#endif
    return lapse_detail_begin_again(LAPSE_DETAIL_NOTHING_RESERVED, site);
}

void(lapse_end)(lapse_token zone) {
#ifdef LAPSE_DETAIL_HAS_INLINE_PATH
    lapse_end(zone);
#else
    end_zone(zone);
#endif
}

lapse_token(lapse_next)(lapse_token zone, lapse_site *site) {
    lp_zone_limits limits = {0, 0, 0, 0};
    uint64_t ticks = end_zone(zone);
    return begin_zone(lp_recording_thread(LP_FOR_ZONE), site, 0, &limits, ticks);
}

/* A site's first begin is never inline, so the list of sites learns the threshold here. */
static void note_source_threshold(lp_thread *thread, lapse_site *site, int64_t threshold_ns) {
    lp_record *record = lp_pool_record(lp_pool_of(thread), lp_site_id(site), LP_RECORD_SITE);
    if (record && LP_PEEK(&record->state.site.source_threshold_ns) != threshold_ns)
        LP_POKE(&record->state.site.source_threshold_ns, threshold_ns);
}

lapse_token(lapse_begin_if_slower)(lapse_site *site, int64_t threshold_ns) {
    lp_zone_limits limits = {threshold_ns, 0, 0, 0};
    lp_thread *thread = lp_recording_thread(LP_FOR_ZONE);
    if (thread && site)
        note_source_threshold(thread, site, threshold_ns);
    return begin_zone(thread, site, LP_ZONE_IF_SLOWER, &limits, 0);
}

lapse_token lapse_begin_renamed_if_slower(lapse_site *site, int64_t threshold_ns,
                                          lapse_site *slow_site) {
    lp_thread *thread = lp_recording_thread(LP_FOR_ZONE);
    lp_zone_limits limits = {0, threshold_ns, 0, thread && slow_site ? lp_site_id(slow_site) : 0};
    return begin_zone(thread, site, limits.slow_site ? LP_ZONE_RENAMED_IF_SLOWER : 0, &limits, 0);
}

lapse_token lapse_begin_discardable(lapse_site *site) {
    lp_zone_limits limits = {0, 0, 0, 0};
    return begin_zone(lp_recording_thread(LP_FOR_ZONE), site, LP_ZONE_DISCARDABLE, &limits, 0);
}

int lapse_site_is_recording(lapse_site *site) {
    lp_thread *thread = lapse_is_recording() && site ? lp_own_thread() : NULL;
    return thread && lp_site_is_admitted(thread, lp_site_id(site));
}

void lp_add_limits_to_entry(lp_thread *thread, lp_entry *entry) {
    lp_zone_limits limits = {0, 0, 0, 0};
    if (!(site_state(thread, entry->argument) & LP_SITE_STATE_HAS_LIMITS))
        return;
    entry->flags = add_site_limits(lp_pool_of(thread), entry->argument, 0, &limits);
    lp_add_field(entry, (uint64_t)limits.threshold_ns);
    lp_add_field(entry, (uint64_t)limits.budget_ns);
}

void lapse_zone_at(lapse_site *site, const char *name, int64_t begin, int64_t end) {
    lp_thread *thread = lp_recording_thread(LP_FOR_ZONE);
    if (!thread || !site || !lp_site_is_admitted(thread, lp_site_id(site)))
        return;
    lp_entry entry =
        lp_new_entry(LP_ENTRY_ZONE_AT, lp_site_id(site), lp_pool_ordered_ticks(lp_pool_of(thread)));
    lp_add_field(&entry, (uint64_t)begin);
    lp_add_field(&entry, (uint64_t)end);
    lp_add_limits_to_entry(thread, &entry);
    if (name)
        entry.text = lp_text_of(name, LAPSE_TERMINATED);
    lp_write(thread, &entry, LP_A_ZONE);
}

lapse_span lapse_span_begin(lapse_site *site, const char *name) {
    lp_thread *thread = lp_recording_thread(LP_FOR_ZONE);
    if (!thread || !site || !lp_site_is_admitted(thread, lp_site_id(site)))
        return 0;
    lp_pool *pool = lp_pool_of(thread);
    lapse_span span = LP_ADD(&pool->last_span, 1) + 1;
    lp_entry entry = lp_new_entry(LP_ENTRY_SPAN_BEGIN, lp_site_id(site), lp_pool_ticks(pool));
    lp_add_field(&entry, span);
    lp_add_limits_to_entry(thread, &entry);
    if (name)
        entry.text = lp_text_of(name, LAPSE_TERMINATED);
    return lp_write(thread, &entry, LP_A_ZONE) ? span : 0;
}

void lapse_span_end(lapse_span span) {
    lp_thread *thread = span ? lp_writing_thread() : NULL;
    if (!thread || span <= lp_pool_of(thread)->last_inherited_span)
        return;
    lp_entry entry = lp_new_entry(LP_ENTRY_SPAN_END, 0, lp_pool_ordered_ticks(lp_pool_of(thread)));
    lp_add_field(&entry, span);
    lp_write(thread, &entry, LP_ESSENTIAL);
}

lapse_id lapse_fiber_define(const char *name, int32_t group) {
    lapse_site content = {name, NULL, NULL, (uint32_t)group, 0, 0, 0, 0};
    lp_record *record = lp_define(LP_RECORD_FIBER, &content);
    return record ? record->site.id : 0;
}

static lapse_token *parked_suppressor(lp_thread *thread) {
    lp_record *fiber = lp_pool_record(lp_pool_of(thread), thread->fiber, LP_RECORD_FIBER);
    return fiber ? &fiber->state.fiber_suppressor : &thread->suppressor_outside_fibers;
}

/* Written even while suspended, since zones that began before still end on their own tracks. */
static void switch_fiber(lapse_id fiber) {
    lp_thread *thread = lp_own_thread();
    if (!thread || thread->fiber == fiber)
        return;
    LP_POKE(parked_suppressor(thread), LP_PEEK(&thread->suppressor));
    thread->fiber = fiber;
    set_suppressor(thread, LP_PEEK(parked_suppressor(thread)));
    if (LP_PEEK(&thread->hot.gate) & LP_GATE_UNUSED) {
        if (lp_has_drain())
            lp_thread_first_use(thread);
        return;
    }
    lp_entry entry = lp_new_entry(fiber ? LP_ENTRY_ENTER_FIBER : LP_ENTRY_LEAVE_FIBER, fiber,
                                  lp_pool_ordered_ticks(lp_pool_of(thread)));
    lp_write(thread, &entry, LP_ESSENTIAL);
}

void lapse_fiber_enter(lapse_id fiber) {
    lp_pool *pool = lp_client_pool();
    if (pool && lp_pool_record(pool, fiber, LP_RECORD_FIBER))
        switch_fiber(fiber);
    else
        lapse_warn("unknown_id",
                   "lapse_fiber_enter was given an id that lapse_fiber_define did not return");
}

void lapse_fiber_leave(void) {
    switch_fiber(0);
}
