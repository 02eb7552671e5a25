/* A thread's slot in the pool: claiming it, and handing it on when the thread is gone.
 *
 * A thread may record after its destructors ran (the C library frees its memory then, and the
 * program may track that), so ending only marks the slot. A thread that starts or ends later asks
 * the system whether the old one has really gone. Threads without a slot point at stand-ins that
 * are never written to, which spares the hot path a test for null. */
#include "client.h"

#include "../os/thread_local.h"

static uint64_t gate_before_pool = 0, gate_without_pool = LP_GATE_NO_OUTPUT;
static lapse_detail_thread unclaimed_thread = {0, &gate_before_pool,  LP_GATE_NO_SLOT, 0,
                                               0, LAPSE_DETAIL_NO_TAG};
static lapse_detail_thread slotless_thread = {0, &gate_before_pool,  LP_GATE_NO_SLOT, 0,
                                              0, LAPSE_DETAIL_NO_TAG};
static lapse_detail_thread muted_thread = {
    0, &gate_without_pool, LP_GATE_NO_SLOT | LP_GATE_MUTED, 0, 0, LAPSE_DETAIL_NO_TAG};

/* What the thread that forked was called, for the child's main thread. */
static lapse_id inherited_name;
static int32_t inherited_group;

LP_DEFINE_SELF(&unclaimed_thread);

void lp_threads_use(lp_pool *pool) {
    uint64_t *gate = pool ? lp_pool_words(pool) : &gate_without_pool;
    LP_RELEASE(&unclaimed_thread.pool, gate); /* pairs with lp_gates and lapse_detail_verdict */
    LP_RELEASE(&slotless_thread.pool, gate);
}

void lp_thread_mute(void) {
    lapse_detail_self = &muted_thread;
}

void lp_thread_unmute(void) {
    lapse_detail_self = &unclaimed_thread;
}

void lp_thread_restart_after_fork(void) {
    if (!(LP_PEEK(&lapse_detail_self->gate) & LP_GATE_NO_SLOT)) {
        inherited_name = LP_PEEK(&((lp_thread *)lapse_detail_self)->name);
        inherited_group = LP_PEEK(&((lp_thread *)lapse_detail_self)->group);
    }
    lp_thread_unmute();
}

void lp_thread_update_tags(lp_thread *thread) {
    lp_pool *pool = lp_pool_of(thread);
    uint32_t owner = thread->fiber ? lp_fiber_owner(thread->fiber)
                                   : lp_thread_owner(lp_pool_slot_of(pool, thread));
    bool ends_inline = pool->clock == LP_CLOCK_COUNTER && !pool->settings.notes_cores &&
                       !(LP_PEEK(&thread->hot.gate) & (LP_GATE_SUPPRESSED | LP_GATE_DROPPING));
    thread->hot.token_bits = LP_TOKEN_RECORDED | owner;
    LP_POKE(&thread->hot.inline_tag, ends_inline ? thread->hot.token_bits : LAPSE_DETAIL_NO_TAG);
}

/* A slot that was never written to has nothing for a drain to empty, and there may be no drain. */
static void reap_if_ended(lp_thread *thread) {
    uint32_t ending = LP_SLOT_ENDING;
    if (LP_LOAD(&thread->state) != ending || !lp_os_thread_has_ended(LP_PEEK(&thread->os_id)))
        return;
    if (!LP_REPLACE(&thread->state, &ending, LP_SLOT_IN_USE))
        return;
    /* The slot may have changed hands since the first look. */
    uint32_t state = LP_PEEK(&thread->is_used) ? LP_SLOT_ENDED : LP_SLOT_FREE;
    LP_EXCHANGE(&thread->state,
                lp_os_thread_has_ended(thread->os_id) ? state : (uint32_t)LP_SLOT_ENDING);
}

static lp_thread *take_free_slot(lp_pool *pool) {
    lp_thread *taken = NULL;
    for (uint32_t slot = 0; slot < LP_MAX_THREADS; slot++) {
        uint32_t touched = LP_LOAD(&pool->slots_touched), free_state = LP_SLOT_FREE;
        if (slot >= touched &&
            (taken || !lp_os_commit(lp_pool_thread(pool, slot), LP_SLOT_WORDS * sizeof(uint64_t))))
            break;
        if (slot >= touched)
            LP_REPLACE(&pool->slots_touched, &touched, slot + 1);
        lp_thread *thread = lp_pool_thread(pool, slot);
        reap_if_ended(thread);
        if (!taken && LP_PEEK(&thread->state) == LP_SLOT_FREE &&
            LP_REPLACE(&thread->state, &free_state, LP_SLOT_IN_USE))
            taken = thread;
    }
    return taken;
}

static void set_up_slot(lp_pool *pool, lp_thread *thread) {
    uint32_t slot = lp_pool_slot_of(pool, thread);
    LP_POKE(&thread->hot.cursor, lp_first_cursor(slot, ++thread->times_claimed));
    /* Apart from those of other threads with the same owner, as the generations are. */
    thread->unrecorded_tokens = lp_first_generation(slot, thread->times_claimed)
                                << (LAPSE_DETAIL_SLOT_BITS - LP_GENERATION_BITS);
    thread->hot.pool = lp_pool_words(pool);
    LP_POKE(&thread->hot.gate, LP_GATE_UNUSED);
    /* Any value that the counter's high half does not have: the first entry states the whole time.
     */
    thread->hot.time_high = ~(uint32_t)(lp_pool_ticks(pool) >> 32);
    LP_POKE(&thread->suppressor, 0);
    thread->fiber = 0;
    memset(&thread->frames, 0, sizeof thread->frames);
    LP_POKE(&thread->os_id, lp_os_thread_id());
    thread->is_main = lp_os_is_main_thread();
    thread->name = thread->is_main ? inherited_name : 0;
    thread->group = thread->is_main ? inherited_group : 0;
    for (int i = 0; i < LP_OWN_BUFFERS; i++)
        thread->own_buffer_busy[i] = i == 0;
    lp_thread_update_tags(thread);
}

static void claim_slot(void) {
    lp_pool *pool = lp_client_pool();
    if (!pool)
        return;
    lp_thread *thread = take_free_slot(pool);
    if (thread)
        set_up_slot(pool, thread);
    /* A signal handler may have claimed one for this thread in the meantime. */
    lapse_detail_thread *expected = &unclaimed_thread;
    bool is_ours =
        LP_REPLACE(&lapse_detail_self, &expected, thread ? &thread->hot : &slotless_thread);
    if (thread && is_ours)
        lp_os_watch_thread();
    else if (thread)
        LP_EXCHANGE(&thread->state, LP_SLOT_FREE);
}

lp_thread *lp_own_thread(void) {
    if (lapse_detail_self == &unclaimed_thread)
        claim_slot();
    lapse_detail_thread *hot = lapse_detail_self;
    return LP_PEEK(&hot->gate) & LP_GATE_NO_SLOT ? NULL : (lp_thread *)hot;
}

void lp_thread_first_use(lp_thread *thread) {
    if (!(LP_PEEK(&thread->hot.gate) & LP_GATE_UNUSED))
        return;
    LP_EXCHANGE(&thread->is_used, 1); /* pairs with the load in the drain's adopt_threads */
    lp_pool *pool = lp_pool_of(thread);
    LP_ADD(&pool->first_uses, 1);
    LP_CLEAR_BITS(&thread->hot.gate, LP_GATE_UNUSED);
    if (thread->fiber) {
        lp_entry entry = lp_new_entry(LP_ENTRY_ENTER_FIBER, thread->fiber, lp_pool_ticks(pool));
        lp_write(thread, &entry, LP_ESSENTIAL);
    }
    lp_prepare_for_crash(pool);
}

lp_thread *lp_prepare_to_record(lp_purpose purpose) {
    lp_pool *pool = lp_client_pool();
    if (!pool || lp_gates(lapse_detail_self) & LAPSE_DETAIL_GATE_CLOSED)
        return NULL;
    lp_thread *thread = lp_own_thread();
    if (!thread) {
        lp_count_loss(pool, &pool->slotless_loss, purpose == LP_FOR_ZONE ? LP_A_ZONE : LP_AN_EVENT);
        return NULL;
    }
    lp_thread_first_use(thread);
    if (purpose != LP_FOR_MEMORY && (LP_PEEK(&pool->gate) & LP_GATE_NEEDS_DRAIN))
        lp_start_outputs();
    if (purpose != LP_FOR_MEMORY && (LP_PEEK(&pool->gate) & LP_GATE_NEEDS_AGENT))
        lp_start_agent_if_asked(pool);
    lp_measure_zone_cost(thread);
    return thread;
}

lp_thread *lp_writing_thread(void) {
    lapse_detail_thread *hot = lapse_detail_self;
    if (!(LP_PEEK(&hot->gate) & (LP_GATE_NO_SLOT | LP_GATE_UNUSED)))
        return (lp_thread *)hot;
    lp_thread *thread = lp_has_drain() ? lp_own_thread() : NULL;
    if (thread)
        lp_thread_first_use(thread);
    return thread;
}

/* So that threads that end in great numbers do not all wait for one to start. */
static void reap_an_earlier_thread(lp_pool *pool, uint32_t own_slot) {
    uint32_t *place = &pool->ending_slots[LP_ADD(&pool->thread_ends, 1) % LP_ENDING_THREADS];
    reap_if_ended(lp_pool_thread(pool, LP_EXCHANGE(place, own_slot) % LP_MAX_THREADS));
}

void lp_thread_ends(void) {
    if (LP_PEEK(&lapse_detail_self->gate) & LP_GATE_NO_SLOT)
        return;
    lp_thread *thread = (lp_thread *)lapse_detail_self;
    if (!(LP_PEEK(&thread->hot.gate) & LP_GATE_UNUSED)) {
        lp_entry entry = lp_new_event(LAPSE_EVENT_EXIT, 0, lp_pool_ticks(lp_pool_of(thread)));
        lp_write(thread, &entry, LP_ESSENTIAL);
        lp_let_go_of_chunk(thread);
    }
    reap_an_earlier_thread(lp_pool_of(thread), lp_pool_slot_of(lp_pool_of(thread), thread));
    LP_EXCHANGE(&thread->state, LP_SLOT_ENDING);
}

void lapse_thread_name(const char *name) {
    lp_thread *thread = lp_own_thread();
    if (thread) /* pairs with the acquire in the drain's lp_reader_describe */
        LP_RELEASE(&thread->name, lp_define_name(LP_RECORD_THREAD_NAME, name));
}

void lapse_thread_group(int32_t group) {
    lp_thread *thread = lp_own_thread();
    if (thread)
        LP_POKE(&thread->group, group);
}
