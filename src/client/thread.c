/* A thread's slot in the pool: claiming it, and handing it on when the thread is gone.
 *
 * A thread may record after its destructors ran (the C library frees its memory then, and the
 * program may track that), so ending only marks the slot. A thread that starts or ends later asks
 * the system whether the old one has really gone. Threads without a slot point at placeholders that
 * are never written to, which spares the hot path a test for null. */
#include "client.h"

#include "../os/races.h"
#include "../os/thread_local.h"

#define LP_THREADS_A_BLOCK 64u

#define LP_WITHOUT_SLOT(pool, gate)                                                        \
    {                                                                                      \
        0, &(pool).gate_word, 0, LP_GATE_NO_SLOT | (gate), 0, LAPSE_DETAIL_GATE_CLOSED, 0, \
            LAPSE_DETAIL_NO_OWNER                                                          \
    }

/* As much of a pool as a thread without a slot looks at. */
static struct {
    uint64_t gate_word;
    uint8_t state_of_new_sites;
} before_pool = {0, LP_SITE_STATE_UNDEFINED},
  without_pool = {LP_GATE_NO_OUTPUT, LP_SITE_STATE_UNDEFINED};

static lapse_detail_thread unclaimed_thread = LP_WITHOUT_SLOT(before_pool, LP_GATE_UNCLAIMED);
static lapse_detail_thread slotless_thread = LP_WITHOUT_SLOT(before_pool, 0);
static lapse_detail_thread muted_thread = LP_WITHOUT_SLOT(without_pool, LP_GATE_MUTED);

/* By slot. A forked child leaves them to the threads that still point there, and starts anew. */
static lp_thread *thread_blocks[LP_MAX_THREADS / LP_THREADS_A_BLOCK];
static uint32_t thread_block_lock;

/* What the thread that forked was called, for the child's main thread. */
static lapse_id inherited_name;
static int32_t inherited_group;

LP_DEFINE_LOCALS(&unclaimed_thread, &before_pool.gate_word);

void lp_threads_use(lp_pool *pool) {
    uint64_t *gate = pool ? lp_pool_words(pool) : &without_pool.gate_word;
    LP_RELEASE(&unclaimed_thread.pool, gate); /* pairs with lp_gates and the acquire below */
    LP_RELEASE(&slotless_thread.pool, gate);
}

void lp_show_gate_to_thread(void) {
    LP_POKE(&lapse_detail_locals.pool, LP_ACQUIRE(&unclaimed_thread.pool));
}

void lp_thread_mute(void) {
    lapse_detail_self = &muted_thread;
}

void lp_thread_unmute(void) {
    lapse_detail_self = &unclaimed_thread;
}

bool lp_thread_is_muted(void) {
    return LP_PEEK(&lapse_detail_self->gate) & LP_GATE_MUTED;
}

lp_thread *lp_thread_in_slot(uint32_t slot) {
    if (lp_first_copy())
        return lp_first_copy()->thread_in_slot(slot);
    /* Pairs with the release in make_room_for_thread. */
    lp_thread *block = LP_ACQUIRE(&thread_blocks[slot / LP_THREADS_A_BLOCK]);
    return block ? block + slot % LP_THREADS_A_BLOCK : NULL;
}

/* A signal handler may have forked in the middle of a call, which then goes on with this. */
static void retire_after_fork(lp_thread *thread) {
    static lp_thread_slot no_slot;
    thread->hot = unclaimed_thread;
    thread->hot.cursor = (uint64_t)1 << 62; /* far past the end of its buffer */
    thread->slot = &no_slot;
}

void lp_forget_threads(lp_pool *pool) {
    for (uint32_t first = 0; first < LP_MAX_THREADS; first += LP_THREADS_A_BLOCK) {
        lp_thread *block = lp_thread_in_slot(first);
        size_t place = ((uintptr_t)lapse_detail_self - (uintptr_t)block) / sizeof *block;
        if (!block)
            break;
        if (place < LP_THREADS_A_BLOCK) {
            inherited_name = LP_PEEK(&lp_pool_thread(pool, first + (uint32_t)place)->name);
            inherited_group = LP_PEEK(&lp_pool_thread(pool, first + (uint32_t)place)->group);
            retire_after_fork(block + place);
        }
        thread_blocks[first / LP_THREADS_A_BLOCK] = NULL;
    }
}

uint32_t lp_gates_after_fork(void) {
    lp_client_pool();
    lp_thread_unmute();
    return lp_gates(&unclaimed_thread);
}

/* A signal handler may change the gate meanwhile. */
void lp_thread_update_inline_path(lp_thread *thread) {
    const lp_pool *pool = lp_pool_of(thread);
    const uint8_t owner = (uint8_t)(thread->fiber ? lp_fiber_owner(thread->fiber)
                                                  : lp_thread_owner(thread->slot_number));
    uint32_t gate;
    thread->hot.owner = owner;
    do {
        gate = LP_LOAD(&thread->hot.gate);
        bool ends_inline = pool->clock == LP_CLOCK_COUNTER && !pool->settings.notes_cores &&
                           !(gate & (LP_GATE_SUPPRESSED | LP_GATE_DROPPING | LP_GATE_IN_FAULT));
        LP_POKE(&thread->hot.id_mask, gate ? 0 : LP_MAX_RECORDS - 1);
        LP_POKE(&thread->hot.inline_owner, ends_inline ? owner : (uint8_t)LAPSE_DETAIL_NO_OWNER);
        LP_SIGNAL_FENCE();
    } while (gate != LP_PEEK(&thread->hot.gate));
}

/* A slot that was never written to has nothing for a drain to empty, and there may be no drain. */
static void reap_if_ended(lp_thread_slot *slot) {
    uint32_t ending = LP_SLOT_ENDING;
    if (LP_LOAD(&slot->state) != ending || !lp_os_thread_has_ended(LP_PEEK(&slot->os_id)))
        return;
    if (!LP_REPLACE(&slot->state, &ending, LP_SLOT_IN_USE))
        return;
    /* The slot may have changed hands since the first look. */
    uint32_t state = LP_PEEK(&slot->is_used) ? LP_SLOT_ENDED : LP_SLOT_FREE;
    LP_EXCHANGE(&slot->state,
                lp_os_thread_has_ended(slot->os_id) ? state : (uint32_t)LP_SLOT_ENDING);
}

static bool make_room_for_thread(uint32_t number) {
    const size_t size = LP_THREADS_A_BLOCK * sizeof(lp_thread);
    if (!lp_thread_in_slot(number)) {
        lp_os_interruptions saved;
        lp_lock(&thread_block_lock, &saved);
        lp_thread *block =
            lp_thread_in_slot(number) ? NULL : (lp_thread *)lp_os_map_wiped_on_fork(size);
        if (block) {
            lp_hide_from_race_detector(block, size);
            LP_RELEASE(&thread_blocks[number / LP_THREADS_A_BLOCK], block);
        }
        lp_unlock(&thread_block_lock, &saved);
    }
    return lp_thread_in_slot(number) &&
           lp_commit(LP_PART_SLOTS, ((size_t)number + 1) * LP_SLOT_WORDS * sizeof(uint64_t));
}

/* LP_MAX_THREADS if there is none. */
static uint32_t take_free_slot(lp_pool *pool) {
    uint32_t taken = LP_MAX_THREADS;
    for (uint32_t number = 0; number < LP_MAX_THREADS; number++) {
        uint32_t touched = LP_LOAD(&pool->slots_touched), free_state = LP_SLOT_FREE;
        if (number >= touched && (taken < LP_MAX_THREADS || !make_room_for_thread(number)))
            break;
        if (number >= touched)
            LP_REPLACE(&pool->slots_touched, &touched, number + 1);
        lp_thread_slot *slot = lp_pool_thread(pool, number);
        reap_if_ended(slot);
        if (taken == LP_MAX_THREADS && LP_PEEK(&slot->state) == LP_SLOT_FREE &&
            LP_REPLACE(&slot->state, &free_state, LP_SLOT_IN_USE))
            taken = number;
    }
    return taken;
}

static lp_thread *set_up_slot(lp_pool *pool, uint32_t number) {
    lp_thread *thread = lp_thread_in_slot(number);
    lp_thread_slot *slot = lp_pool_thread(pool, number);
    thread->slot = slot;
    thread->slot_number = number;
    thread->hot.pool = lp_pool_words(pool);
    thread->hot.closed_bits = LAPSE_DETAIL_GATE_CLOSED;
    lp_start_first_buffer(thread);
    LP_POKE(&thread->hot.gate, LP_GATE_UNUSED);
    /* Any value that the counter's high half does not have: the first entry states the whole time.
     */
    thread->hot.time_high = ~(uint32_t)(lp_pool_ticks(pool) >> 32);
    LP_POKE(&thread->suppressor, 0);
    thread->fiber = 0;
    memset(&thread->frames, 0, sizeof thread->frames);
    LP_POKE(&slot->os_id, lp_os_thread_id());
    slot->is_main = lp_os_is_main_thread();
    slot->name = slot->is_main ? inherited_name : 0;
    slot->group = slot->is_main ? inherited_group : 0;
    lp_thread_update_inline_path(thread);
    return thread;
}

static void claim_slot(void) {
    lapse_detail_thread *expected = lapse_detail_self;
    lp_pool *pool = lp_client_pool();
    if (!pool)
        return;
    LP_POKE(&lapse_detail_locals.pool, lp_pool_words(pool));
    LP_SIGNAL_FENCE(); /* pairs with the acquire in lapse_detail_may_begin */
    if (lp_first_copy()) {
        lp_thread *thread = lp_first_copy()->own_thread();
        if (thread)
            lapse_detail_self = &thread->hot;
        return;
    }
    if (!(LP_PEEK(&expected->gate) & LP_GATE_UNCLAIMED))
        return;
    uint32_t number = take_free_slot(pool);
    lp_thread *thread = number < LP_MAX_THREADS ? set_up_slot(pool, number) : NULL;
    /* A signal handler may have claimed one for this thread in the meantime. */
    bool is_ours =
        LP_REPLACE(&lapse_detail_self, &expected, thread ? &thread->hot : &slotless_thread);
    if (thread && is_ours)
        lp_os_watch_thread();
    else if (thread)
        LP_EXCHANGE(&thread->slot->state, LP_SLOT_FREE);
}

lp_thread *lp_own_thread(void) {
    if (lp_gates(lapse_detail_self) & LP_GATE_UNCLAIMED)
        claim_slot();
    lapse_detail_thread *hot = lapse_detail_self;
    return LP_PEEK(&hot->gate) & LP_GATE_NO_SLOT ? NULL : (lp_thread *)hot;
}

void lp_note_system_name(lp_thread_slot *slot) {
    uint64_t words[LP_SYSTEM_NAME_SIZE / 8] = {0};
    if (!LP_PEEK(&slot->name))
        lp_os_name_of(LP_PEEK(&slot->os_id), (char *)words, sizeof words);
    /* The thread may be gone. Before its first use, the name is that of the slot's last one. */
    if (!words[0] && LP_PEEK(&slot->is_used))
        return;
    for (size_t i = 0; i < LP_SYSTEM_NAME_SIZE / 8; i++)
        LP_POKE(&slot->system_name[i], words[i]);
    LP_ADD(&slot->system_name_changes, 1); /* pairs with the load in lp_reader_follow_system_name */
}

void lp_note_system_names(lp_pool *pool) {
    for (uint32_t number = 0; pool && number < LP_LOAD(&pool->slots_touched); number++) {
        lp_thread_slot *slot = lp_pool_thread(pool, number);
        if (LP_LOAD(&slot->state) == LP_SLOT_IN_USE && LP_LOAD(&slot->is_used))
            lp_note_system_name(slot);
    }
}

void lp_thread_first_use(lp_thread *thread) {
    if (!(LP_PEEK(&thread->hot.gate) & LP_GATE_UNUSED))
        return;
    lp_note_system_name(thread->slot);
    LP_EXCHANGE(&thread->slot->is_used, 1); /* pairs with the load in the drain's adopt_threads */
    lp_pool *pool = lp_pool_of(thread);
    LP_ADD(&pool->first_uses, 1);
    LP_CLEAR_BITS(&thread->hot.gate, LP_GATE_UNUSED);
    lp_thread_update_inline_path(thread);
    if (thread->fiber) {
        lp_entry entry = lp_new_entry(LP_ENTRY_ENTER_FIBER, thread->fiber, lp_pool_ticks(pool));
        lp_write(thread, &entry, LP_ESSENTIAL);
    }
    lp_prepare_for_crash(pool);
}

lp_thread *lp_prepare_to_record(lp_purpose purpose) {
    lp_pool *pool = lp_client_pool();
    if (lp_first_copy())
        return lp_first_copy()->prepare_to_record(purpose) ? lp_own_thread() : NULL;
    if (!pool || lp_gates(lapse_detail_self) & LAPSE_DETAIL_GATE_CLOSED)
        return NULL;
    lp_thread *thread = lp_own_thread();
    if (!thread) {
        lp_count_loss(pool, &pool->slotless_loss, purpose == LP_FOR_ZONE ? LP_A_ZONE : LP_AN_EVENT);
        return NULL;
    }
    lp_thread_first_use(thread);
    lp_note_escape_from_fault(thread);
    if (purpose != LP_FOR_MEMORY && (LP_PEEK(&pool->gate) & LP_GATE_NEEDS_DRAIN)) {
        lp_start_outputs();
        lp_step_drain_if_due(pool);
    }
    if (purpose != LP_FOR_MEMORY && (LP_PEEK(&pool->gate) & LP_GATE_NEEDS_AGENT))
        lp_start_agent_if_asked(pool);
    lp_measure_zone_cost(thread);
    return thread;
}

lp_thread *lp_writing_thread(void) {
    lapse_detail_thread *hot = lapse_detail_self;
    if (!(lp_gates(hot) & (LP_GATE_NO_SLOT | LP_GATE_UNUSED | LP_GATE_IN_FAULT)))
        return (lp_thread *)hot;
    lp_thread *thread = lp_has_drain() ? lp_own_thread() : NULL;
    if (thread) {
        lp_thread_first_use(thread);
        lp_note_escape_from_fault(thread);
    }
    return thread;
}

/* So that threads that end in great numbers do not all wait for one to start. */
static void reap_an_earlier_thread(lp_pool *pool, uint32_t own_slot) {
    uint32_t *place = &pool->ending_slots[LP_ADD(&pool->thread_ends, 1) % LP_ENDING_THREADS];
    reap_if_ended(lp_pool_thread(pool, LP_EXCHANGE(place, own_slot) % LP_MAX_THREADS));
}

void lp_thread_ends(void) {
    if (lp_gates(lapse_detail_self) & LP_GATE_NO_SLOT)
        return;
    lp_thread *thread = (lp_thread *)lapse_detail_self;
    if (!(LP_PEEK(&thread->hot.gate) & LP_GATE_UNUSED)) {
        lp_entry entry = lp_new_event(LAPSE_EVENT_EXIT, 0, lp_pool_ticks(lp_pool_of(thread)));
        lp_write(thread, &entry, LP_ESSENTIAL);
        lp_let_go_of_chunk(thread);
        lp_note_system_name(thread->slot);
    }
    reap_an_earlier_thread(lp_pool_of(thread), thread->slot_number);
    LP_EXCHANGE(&thread->slot->state, LP_SLOT_ENDING);
}

void lapse_thread_name(const char *name) {
    lp_thread *thread = lp_own_thread();
    if (thread) /* pairs with the acquire in the drain's lp_reader_describe */
        LP_RELEASE(&thread->slot->name, lp_define_name(LP_RECORD_THREAD_NAME, name));
}

void lapse_thread_group(int32_t group) {
    lp_thread *thread = lp_own_thread();
    if (thread)
        LP_POKE(&thread->slot->group, group);
}
