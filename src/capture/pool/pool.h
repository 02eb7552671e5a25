/* The pool: the one mapping through which a program and its drain meet, whether the drain is a
 * thread of the program or another process.
 *
 *     gate, site states | header | record index | hash heads | records | thread slots | chunks
 *
 * It holds offsets, no pointers that the drain would follow, and nothing in it is guarded by a
 * lock: any thread may die, fork or take a signal at any point. The program maps each table only as
 * far as it is used, so whatever counts its entries goes up only once they are mapped.
 *
 * A thread writes entries (see entry.h) into a chain of buffers. A buffer is either a chunk from
 * the common stock or one of three small ones in the thread's own slot, so a thread can always go
 * on once the drain has caught up, whatever other threads hold. The drain reads up to the first
 * zero word, and zeroes a buffer before giving it back. */
#ifndef LAPSE_CAPTURE_POOL_POOL_H
#define LAPSE_CAPTURE_POOL_POOL_H

#include "../../../include/lapse/detail/switches.h"
#include "../../base/atomic.h"
#include "../../os/counter.h"
#include "../../os/memory.h"
#include "../../os/sampling.h"
#include "../settings.h"

#include "../../../include/lapse/live.h"
#include "../../os/greeting.h"

/* Changes with the layout of anything here, in entry.h or in lp_settings. */
#define LP_POOL_VERSION (LAPSE_DETAIL_LAYOUT * 1000 + 0)

enum {
    LP_MAX_RECORDS = 1 << 22,
    LP_HASH_HEADS = 1 << 16,
    LP_MAX_THREADS = 1 << 14,
    LP_RECORD_BYTES = 1 << 29,
    LP_MAX_RULES = 256,
    LP_MAX_PARAMETERS = 256,
    LP_SUSPEND_LOG = 4096,
    LP_CHANGE_LOG = 1024,
    LP_KEPT_ANSWERS = 1024,
    LP_ENDING_THREADS = 32,
    LP_SYSTEM_NAME_SIZE = 64,
    LP_GENERATION_BITS = LAPSE_DETAIL_LEFT_SHIFT - 32, /* of a cursor: its buffers so far */
    LP_GENERATIONS = 1 << LP_GENERATION_BITS,

    LP_CHUNK_WORDS = 4096,
    LP_SLOT_WORDS = 1024,
    LP_SLOT_HEADER_WORDS = 64,
    LP_OWN_BUFFER_WORDS = 224, /* two of these follow the slot's header, then the spare buffer */
    LP_SPARE_BUFFER = 2,       /* kept for what must not be dropped, such as ends */
    LP_OWN_BUFFERS = 3,
    /* A buffer ends with room for the entry that closes it, and its link. */
    LP_TRAILER_WORDS = 2
};

#define LP_SITE_STATES_AT sizeof(uint64_t) /* where the inline path looks */
#define LP_HEADER_AT (LP_MAX_RECORDS + LP_GRANULE)
#define LP_INDEX_AT (LP_HEADER_AT + 4 * LP_GRANULE)
#define LP_HEADS_AT (LP_INDEX_AT + sizeof(uint32_t) * LP_MAX_RECORDS)
#define LP_RECORDS_AT (LP_HEADS_AT + sizeof(uint32_t) * LP_HASH_HEADS)
#define LP_SLOTS_AT (LP_RECORDS_AT + LP_RECORD_BYTES)
#define LP_CHUNKS_AT (LP_SLOTS_AT + sizeof(uint64_t) * LP_SLOT_WORDS * LP_MAX_THREADS)

/* Bits of the process's gate and of a thread's. */
enum {
    LP_GATE_NO_OUTPUT = 0x1,
    LP_GATE_SUSPENDED = 0x2,
    LP_GATE_MUTED = 0x4,     /* a thread of the profiler's own */
    LP_GATE_NO_SLOT = 0x100, /* the thread has none yet, or found none */
    LP_GATE_UNUSED = 0x200,  /* the thread has written nothing yet */
    LP_GATE_SLOW_CLOCK = 0x400,
    LP_GATE_SUPPRESSED = 0x800,
    LP_GATE_DROPPING = 0x1000,
    LP_GATE_UNCLAIMED = 0x4000, /* it has not yet looked for a slot */
    LP_GATE_IN_FAULT = 0x8000,  /* the program's handler has a fault, or has jumped away from it */
    LP_GATE_NEEDS_AGENT = 0x10000, /* the recorder samples by the timer */
    LP_GATE_NOTES_CORES = 0x20000,
    LP_GATE_NEEDS_DRAIN = 0x2000 /* a forked child starts its own only if it records something */
};

/* Bits of schedule_changes: what the drain has done of LAPSE_DELAY and LAPSE_DURATION. */
enum {
    LP_DELAY_IS_OVER = 0x1,
    LP_DURATION_IS_OVER = 0x2
};

/* A site's state is 0 if its zones are plain, and else has these bits and its lapse_status. */
enum {
    LP_SITE_STATE_OFF = 0x1, /* among those that close a gate */
    LP_SITE_STATUS_SHIFT = 3,
    LP_SITE_STATE_UNDEFINED = 0x40,
    LP_SITE_STATE_HAS_LIMITS = 0x80 /* a threshold or a budget */
};

static inline unsigned lp_status_in(unsigned site_state) {
    return (site_state & ~(unsigned)LP_SITE_STATE_HAS_LIMITS) >> LP_SITE_STATUS_SHIFT;
}

typedef enum lp_record_kind {
    LP_RECORD_SITE = 1,
    LP_RECORD_FRAME_SET,
    LP_RECORD_PLOT,
    LP_RECORD_LOCK,
    LP_RECORD_MEMORY_POOL,
    LP_RECORD_FIBER,
    LP_RECORD_THREAD_NAME,
    LP_RECORD_ABOUT, /* name: the value. detail: the property, if it is not "about". */
    LP_RECORD_PARAMETER,
    LP_RECORD_MODULE, /* detail: build id. file. line and colour: the halves of its bias. */
    LP_RECORD_QUEUE, /* line: a serial number. colour: a float's nanoseconds a tick. flags: bits. */
    LP_RECORD_WARNING,    /* name: the text. detail: the kind. */
    LP_RECORD_SCRIPT_CALL /* name: the function. file, line. colour: the function's line. */
} lp_record_kind;

/* Every pool starts with these. */
enum {
    LP_OVERFLOW_SITE = 1,
    LP_MAIN_FRAME_SET = 2,
    LP_DEFAULT_MEMORY_POOL = 3
};

/* The empty zones by which the cost of a zone is measured. Their id is that of no site, so no rule
 * applies to it. */
enum {
    LP_COST_SITE = LP_MAIN_FRAME_SET,
    LP_COST_RUN = 12, /* are timed together, since the clock may be coarser than one */
    LP_COST_ZONES = 4 * LP_COST_RUN + 1
};

/* A definition. Its name, detail and file follow it, each with a NUL. Only `state` ever changes. */
typedef struct lp_record {
    lapse_site site; /* for every kind; its pointers are of use only in the program */
    uint32_t next_in_bucket;
    uint32_t next_metadata;
    uint32_t hash;
    uint32_t kind;
    uint16_t sizes[3];
    union {
        struct {
            int64_t threshold_ns, budget_ns; /* negative: none */
            int64_t source_threshold_ns;     /* only to be listed; 0: none seen */
        } site;
        struct {
            uint64_t count;
            int64_t began_ns; /* 0: no frame is open */
            uint32_t style;
        } frames;
        uint64_t plot_look; /* colour, format << 32, flags << 40 */
        lapse_token fiber_suppressor;
        int64_t modified_ns; /* of a module */
        struct {
            uint64_t count, reported;
        } warning;
        struct {
            int64_t value;
            uint32_t type, times_set;
        } parameter;
        struct {
            uint64_t ticks; /* of the last calibration before there was a drain */
            int64_t time;   /* 0: none */
            lapse_id name;
            uint32_t error_ns;
        } queue;
    } state;
} lp_record;

typedef enum lp_slot_state {
    LP_SLOT_FREE,
    LP_SLOT_IN_USE,
    LP_SLOT_ENDING, /* its destructors ran, but it may still write */
    LP_SLOT_ENDED   /* the drain's to empty and free */
} lp_slot_state;

/* What a thread could not write. */
typedef struct lp_loss {
    uint64_t zones, events;
    uint64_t from, to; /* ticks */
} lp_loss;

typedef struct lp_frame_tally {
    int64_t last_ns, longest_ns, total_ns;
    uint64_t count;
    lapse_id set;
} lp_frame_tally;

/* What a thread and the drain share, at the start of its slot. */
typedef struct lp_thread_slot {
    uint32_t state;
    uint32_t is_used; /* set before its first entry, and cleared by the drain */
    uint32_t os_id;
    uint32_t is_main;
    lapse_id name;
    int32_t group;
    uint32_t lacks_a_buffer; /* the drain keeps one of its own, so the spare may stand in */
    uint32_t times_claimed;
    uint32_t system_name_changes; /* counted after each */
    uint64_t system_name[LP_SYSTEM_NAME_SIZE / 8];
    lp_loss loss;
    /* A bit for each generation that the token of an open zone has. The drain's to set. */
    uint64_t held_generations[LP_GENERATIONS / 64];
} lp_thread_slot;

typedef struct lp_rule {
    uint32_t is_ready;
    uint64_t order[LP_RULE_KINDS]; /* of two that match, the higher counts; 0: says nothing */
    int64_t value[LP_RULE_KINDS];
    char pattern[LP_PATTERN_SIZE];
} lp_rule;

typedef enum lp_request_kind {
    LP_REQUEST_START,
    LP_REQUEST_FLUSH,
    LP_REQUEST_STOP,
    LP_REQUEST_FLIGHT,
    LP_REQUEST_SNAPSHOT,
    LP_REQUEST_LISTEN,
    LP_REQUEST_STOP_LISTENING,
    LP_REQUEST_SAMPLING, /* number: the lp_sampling_part << 32, and its value */
    LP_REQUEST_SWITCHES, /* text: an lp_switch_batch; number: how many have been added so far */
    LP_REQUEST_FINISH
} lp_request_kind;

/* A call from the program to the drain, one at a time: open while `asked` is not `answered`. */
typedef struct lp_drain_request {
    uint32_t asked, answered;
    uint32_t kind;
    uint64_t number;
    char text[LP_PATH_SIZE];
} lp_drain_request;

/* Of lapse_detail_add_switches. An empty one comes last. */
typedef struct lp_switch_batch {
    int64_t since;
    uint64_t count;
    lapse_detail_switch switches[LP_PATH_SIZE / sizeof(lapse_detail_switch) - 1];
} lp_switch_batch;

typedef struct lp_answer {
    int32_t error;
    uint64_t number;
} lp_answer;

typedef struct lp_pool {
    /* Low half: the gate. High half: how many times LP_GATE_SUSPENDED has changed. */
    uint64_t gate;
    uint8_t site_states[LP_HEADER_AT - LP_SITE_STATES_AT]; /* by id, mapped as needed */

    lp_clock clock;
    uint32_t chunk_count;
    uint32_t drops_when_full;
    uint32_t process_id;
    uint32_t was_forked;  /* it may let go of zones, spans, locks and memory of its parent's */
    uint64_t own_address; /* in the program, whose faults on the pool are not counted */
    uint64_t start_ticks;
    int64_t start_ns, start_unix_ns;

    LP_ALIGNED(128) uint64_t free_chunks; /* a stack: index, and a count of changes */
    uint32_t chunks_touched;
    uint32_t buffers_freed;
    uint32_t buffer_waiters; /* since the drain last woke them */

    LP_ALIGNED(128) uint32_t wake_ups; /* wakes the drain */
    uint32_t heartbeat;
    uint32_t drain_has_left;

    LP_ALIGNED(128) uint32_t slots_touched;
    uint32_t first_uses; /* how often a slot's is_used has been set */
    uint32_t thread_ends, ending_slots[LP_ENDING_THREADS]; /* the latest, in a ring */
    uint32_t cost_is_measured;
    uint64_t foreign_ends;
    lp_loss slotless_loss;
    lp_frame_tally main_frames;
    struct {
        lapse_id set;
        int64_t mean_ns;
    } frame_rate;

    uint32_t crashes_recorded; /* and faults that may become one */
    uint32_t is_exiting;
    uint32_t snapshots_asked;
    uint32_t budgets_ignored;
    uint32_t past_skipped_frames;
    uint32_t frame_window_opened;
    uint32_t schedule_changes;
    int64_t budgets_apply_from_ns;
    int64_t toggled_ns[2]; /* by a signal to the program, and to the recorder */

    uint32_t is_listening, readers; /* the listener's to set */
    uint64_t attaches;
    uint32_t parameter_wake_ups;
    lp_drain_request request;
    char timer_address[LP_TIMER_ADDRESS_SIZE];

    /* A forked child has zeros from `clock` up to here, and what follows as its parent had it. */
    LP_ALIGNED(128) uint32_t last_record;
    uint32_t record_bytes_used, record_changes;
    uint32_t first_metadata; /* the records that are said without any event: a list */
    uint64_t last_span, last_inherited_span;
    uint64_t manual_time;
    uint32_t parameter_count;
    lapse_id parameters[LP_MAX_PARAMETERS];

    uint32_t rule_count;
    uint64_t rule_changes;
    lp_settings settings;
    lp_os_facts facts;
    char inherited_thread_name[LP_SYSTEM_NAME_SIZE]; /* what the system calls one that nobody named
                                                      */
    /* By the number of the request. Whoever asked need not come back for it, or not at once. */
    lp_answer answers[LP_KEPT_ANSWERS];
    struct {
        uint64_t ticks;
        uint32_t change; /* written last */
    } suspend_log[LP_SUSPEND_LOG];
    uint64_t change_log[LP_CHANGE_LOG]; /* the change's number, and the record's id */
    lp_rule rules[LP_MAX_RULES];
} lp_pool;

static inline uint64_t *lp_pool_words(lp_pool *pool) {
    return (uint64_t *)(void *)pool;
}

static inline void *lp_pool_at(lp_pool *pool, size_t offset) {
    return (char *)pool + offset;
}

static inline uint32_t lp_slot_start(uint32_t slot) {
    return (uint32_t)(LP_SLOTS_AT / sizeof(uint64_t)) + slot * LP_SLOT_WORDS;
}

static inline lp_thread_slot *lp_pool_thread(lp_pool *pool, uint32_t slot) {
    return (lp_thread_slot *)(void *)(lp_pool_words(pool) + lp_slot_start(slot));
}

static inline uint32_t lp_own_buffer_start(uint32_t slot, uint32_t which) {
    return lp_slot_start(slot) + LP_SLOT_HEADER_WORDS + which * LP_OWN_BUFFER_WORDS;
}

static inline bool lp_is_chunk(uint32_t start) {
    return start >= LP_CHUNKS_AT / sizeof(uint64_t);
}

/* Which of its slot's buffers starts here. */
static inline uint32_t lp_own_buffer_at(uint32_t start) {
    return ((start - lp_slot_start(0)) % LP_SLOT_WORDS - LP_SLOT_HEADER_WORDS) /
           LP_OWN_BUFFER_WORDS;
}

/* The index of the trailer of the buffer that starts here. */
static inline uint32_t lp_buffer_end(uint32_t start) {
    uint32_t words = LP_CHUNK_WORDS;
    if (!lp_is_chunk(start))
        words = lp_own_buffer_at(start) == LP_SPARE_BUFFER
                    ? LP_SLOT_WORDS - LP_SLOT_HEADER_WORDS - 2 * LP_OWN_BUFFER_WORDS
                    : (uint32_t)LP_OWN_BUFFER_WORDS;
    return start + words - LP_TRAILER_WORDS;
}

/* The last word of a buffer is its link:  1 | unused:6 | slot:14 | generation:11 | next:32.  `next`
 * is the start of the buffer that follows, or 0 as yet. The rest tells this use of the buffer from
 * its others. A free chunk has only `next`, which is then the next free one. */
static inline uint64_t *lp_buffer_link(lp_pool *pool, uint32_t start) {
    return lp_pool_words(pool) + lp_buffer_end(start) + 1;
}

/* The parts of a thread's cursor, as laid out in hot_path.h. Fewer than 0 words are left once a
 * reservation has failed. */
static inline int32_t lp_words_left(uint64_t cursor) {
    return ~(int32_t)((int64_t)cursor >> LAPSE_DETAIL_LEFT_SHIFT);
}

static inline uint32_t lp_cursor_generation(uint64_t cursor) {
    return (uint32_t)(cursor >> 32) % (1u << LP_GENERATION_BITS);
}

static inline uint64_t lp_open_link(uint32_t slot, uint32_t generation) {
    return (uint64_t)(1u << 31 | slot << LP_GENERATION_BITS | generation) << 32;
}

static inline uint32_t lp_link_generation(uint64_t link) {
    return lp_cursor_generation(link);
}

/* The index goes up as the words left go down, so their sum stays the buffer's end. */
static inline uint32_t lp_cursor_end(uint64_t cursor) {
    return (uint32_t)cursor + (uint32_t)lp_words_left(cursor);
}

static inline uint64_t lp_cursor_at(uint32_t index, uint32_t end, uint32_t generation) {
    return ~(uint64_t)(end - index) << LAPSE_DETAIL_LEFT_SHIFT |
           (uint64_t)(generation % (1u << LP_GENERATION_BITS)) << 32 | index;
}

static inline uint32_t lp_chunks_in(uint64_t bytes) {
    return (uint32_t)(bytes / (LP_CHUNK_WORDS * sizeof(uint64_t)));
}

static inline size_t lp_chunk_bytes(uint32_t chunk_count) {
    return (size_t)chunk_count * LP_CHUNK_WORDS * sizeof(uint64_t);
}

static inline size_t lp_pool_size(uint32_t chunk_count) {
    return LP_CHUNKS_AT + lp_chunk_bytes(chunk_count);
}

/* Ticks are the counter's, or nanoseconds with any other clock. */
static inline uint64_t lp_pool_ticks(const lp_pool *pool) {
    if (LP_RARELY(pool->clock != LP_CLOCK_COUNTER))
        return pool->clock == LP_CLOCK_MANUAL ? LP_LOAD(&pool->manual_time)
                                              : (uint64_t)lp_os_monotonic_ns();
    return lp_read_counter();
}

/* The same, read no earlier than what came before it. */
static inline uint64_t lp_pool_ordered_ticks(const lp_pool *pool) {
    lp_fence_counter();
    return lp_pool_ticks(pool);
}

static inline int64_t lp_pool_ns(const lp_pool *pool) {
    return pool->clock == LP_CLOCK_MANUAL ? (int64_t)lp_pool_ticks(pool) : lp_os_monotonic_ns();
}

static inline const char *lp_record_name(const lp_record *record) {
    return (const char *)(record + 1);
}

static inline const char *lp_record_detail(const lp_record *record) {
    return lp_record_name(record) + record->sizes[0] + 1;
}

static inline const char *lp_record_file(const lp_record *record) {
    return lp_record_detail(record) + record->sizes[1] + 1;
}

/* Null unless `id` is a sound record of that kind: a program may pass anything as an id, and may
 * even write over the pool. */
lp_record *lp_pool_record(lp_pool *pool, lapse_id id, lp_record_kind kind);

/* Null past the last. */
static inline lp_record *lp_pool_parameter(lp_pool *pool, uint32_t place) {
    /* Pairs with the add in lapse_parameter_define. */
    return place < LP_MAX_PARAMETERS && place < LP_LOAD(&pool->parameter_count)
               ? lp_pool_record(pool, LP_PEEK(&pool->parameters[place]), LP_RECORD_PARAMETER)
               : NULL;
}

/* Tells the drain to look at a plot, a warning or a text about the program, after a change to it.
 * The add pairs with the load in lp_source_update_catalog. */
static inline void lp_pool_note_change(lp_pool *pool, lapse_id record) {
    uint32_t change = LP_ADD(&pool->record_changes, 1);
    LP_POKE(&pool->change_log[change % LP_CHANGE_LOG], (uint64_t)(change + 1) << 32 | record);
}

/* Reads both clocks at as nearly one moment as can be had. */
void lp_pool_pair_clocks(const lp_pool *pool, uint64_t *ticks, int64_t *ns);

/* The start of a chunk that was given back, zeroed but for its link; 0 if there is none. */
uint32_t lp_pool_take_chunk(lp_pool *pool);
void lp_pool_return_chunk(lp_pool *pool, uint32_t start);

void lp_pool_wake_drain(lp_pool *pool);

/* Takes what has been counted, so that it is reported once, by the thread or by the drain. */
bool lp_take_loss(lp_loss *counted, lp_loss *taken);

/* Safe in a signal handler. `ticks` is the moment to record, or 0 for now. */
void lp_pool_set_suspended(lp_pool *pool, bool suspended, uint64_t ticks);
/* A signal to a process group reaches both the program and its recorder, and must count once. */
void lp_pool_toggle(lp_pool *pool, bool by_recorder);

/* rules.c */

/* Returns 0, EINVAL or ENOSPC. A negative value takes a threshold or budget away again. */
int lp_pool_set_rule(lp_pool *pool, const char *pattern, lp_rule_kind kind, int64_t value);
/* Works out a site's state and limits from its own status and the rules. */
void lp_pool_update_site_state(lp_pool *pool, lp_record *site);

#endif
