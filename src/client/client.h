/* What the parts of the client share.
 *
 * The client is the half of the profiler that runs on the program's own threads. It only writes
 * entries into the pool; the drain does the rest. Apart from the calls that start outputs, nothing
 * here allocates, and any of it may be interrupted by a signal handler that records too, or that
 * never returns. */
#ifndef LAPSE_CLIENT_CLIENT_H
#define LAPSE_CLIENT_CLIENT_H

#include "../base/allocation.h"
#include "../capture/drain/drain.h"
#include "../capture/pool/entry.h"
#include "../os/crashes.h"

#include "../../include/lapse/lapse.h"
#include "../../include/lapse/layer.h"

#include <string.h>

/* How long the program waits for a drain that makes no progress. */
#define LP_PATIENCE_NS (5 * LP_SECOND)

/* What a thread keeps to itself. A forked child finds it zeroed. */
typedef struct lp_thread {
    LP_ALIGNED(64) lapse_detail_thread hot;
    lp_thread_slot *slot;
    uint32_t slot_number;
    lapse_token suppressor;
    lapse_id fiber;
    lapse_token suppressor_outside_fibers;
    uint32_t unrecorded_tokens;
    lp_frame_tally frames;
    lp_os_fault fault; /* with LP_GATE_IN_FAULT */
    bool fault_is_in_files;
    bool is_in_reported_wait; /* for a lock or a condition, which --locks then leaves out */
} lp_thread;

/* process.c */

/* Makes the pool at the first call, and anew in a forked child. Null if that failed, or if the
 * caller interrupted it. */
lp_pool *lp_client_pool(void);
/* Null unless this copy of the client has made one, in this very process. */
lp_pool *lp_pool_of_this_process(void);
/* Whether this copy has tried to. */
bool lp_has_own_pool(void);
/* Does what the constructor does, for calls that come before it. It allocates. */
void lp_client_start_up(void);

/* lock.c */

/* Safe in a signal handler. It does not nest with itself. */
void lp_lock(uint32_t *lock, lp_os_interruptions *saved);
void lp_unlock(uint32_t *lock, const lp_os_interruptions *saved);

/* mapping.c */

/* In the order of their addresses. */
typedef enum lp_pool_part {
    LP_PART_SITE_STATES, /* and the gate */
    LP_PART_HEADER,
    LP_PART_INDEX,
    LP_PART_HEADS,
    LP_PART_RECORDS,
    LP_PART_SLOTS,
    LP_PART_CHUNKS,
    LP_PARTS
} lp_pool_part;

int lp_map_pool(lp_pool **pool, uint32_t chunk_count);
lp_os_mapping *lp_pool_mapping(void);
bool lp_has_shared_pool(void);
/* In a forked child: it keeps the header and the definitions, and the rest is zeroed. */
int lp_renew_pool_mapping(void);
/* Makes sure that the first `size` bytes of the part may be touched. False if it has not that many,
 * or the system refuses. */
bool lp_commit(lp_pool_part part, size_t size);
size_t lp_committed(lp_pool_part part);

/* heap.c */

LAPSE_C_LINKAGE const lp_allocator lp_heap;
/* In a forked child, where it belongs to threads that are gone. */
void lp_forget_heap(void);

/* hosting.c: where the drain runs */

typedef enum lp_host {
    LP_HOST_NONE,
    LP_HOST_WANTED, /* the program, as soon as a thread can be started */
    LP_HOST_STARTING,
    LP_HOST_PROGRAM,
    LP_HOST_RECORDER
} lp_host;

lp_host lp_drain_host(void);

/* Whether any drain reads the pool, or is about to. */
static inline bool lp_has_drain(void) {
    return lp_drain_host() != LP_HOST_NONE;
}

static inline bool lp_has_own_drain(void) {
    return lp_drain_host() == LP_HOST_PROGRAM;
}

static inline bool lp_is_under_recorder(void) {
    return lp_drain_host() == LP_HOST_RECORDER;
}

/* Whether the environment names a recorder, to which the pool must then be shareable. */
bool lp_has_recorder(void);
/* In a forked child. */
void lp_leave_parents_drain(void);
/* Connects a new pool to the recorder, or notes that it needs a drain of its own. True if there
 * will be an output. */
bool lp_host_new_pool(lp_pool *pool, bool in_forked_child);
/* Starts the outputs that the environment asked for. It allocates. */
void lp_start_outputs(void);
/* The same, and starts a drain even if there are none. */
void lp_start_drain(lp_pool *pool);
/* At exit. */
void lp_finish_outputs(void);
/* Earlier, if that will be left to run on the last thread. */
void lp_prepare_for_lone_exit(void);

typedef struct lp_patience {
    uint32_t heartbeat;
    int64_t silent_ns;
} lp_patience;

/* Sleeps a little while *word is `seen`. False once the drain is gone, or seems stuck. */
bool lp_wait_for_drain(uint32_t *word, uint32_t seen, lp_patience *patience);

/* mailbox.c */

/* Starts a drain if there is none, and waits for its answer. `number` goes both ways. */
int lp_ask_drain(lp_request_kind kind, const char *text, uint64_t *number);

/* output.c: the file of LAPSE_OUTPUT */

/* For a new pool. Whether there is to be one. */
bool lp_plan_output(bool in_forked_child);
/* Says why if it cannot. It allocates, except in a forked child. */
void lp_create_output(lp_pool *pool);
/* These do nothing if there is none. */
int lp_record_to_output(lp_source *source);
void lp_flush_output_before_fork(void);

/* driver.c: who runs a drain inside the program */

/* Between these two the calling thread counts as the drain's. Interruptions must be blocked. */
lapse_detail_thread *lp_become_drain(void);
void lp_become_program(lapse_detail_thread *self);
/* Starts its thread. It allocates. ENOSYS if there will never be one. */
int lp_start_driver(lp_drain *drain, lp_source *source);
/* Has the thread end between two steps. */
void lp_dismiss_driver(lp_pool *pool);
/* Runs one step on the calling thread if the drain's own cannot; false otherwise. */
bool lp_step_drain_here(lp_pool *pool);
/* The same, unless that was done a moment ago. */
void lp_step_drain_if_due(lp_pool *pool);

/* definitions.c */

/* The record with this content, made if need be. Null strings are empty. Null if there is no pool
 * or no room. */
lp_record *lp_define(lp_record_kind kind, const lapse_site *content);
/* Its id, or 0. */
lapse_id lp_define_name(lp_record_kind kind, const char *name);
void lp_define_built_ins(lp_pool *pool);
/* In a forked child. */
void lp_inherit_definitions(lp_pool *pool, bool were_copied);
lapse_id lp_define_site_now(lapse_site *site);

static inline lapse_id lp_site_id(lapse_site *site) {
    lapse_id id = LP_ACQUIRE(&site->id); /* pairs with the release in lp_define_site_now */
    return id ? id : lp_define_site_now(site);
}

/* thread.c */

static inline lp_pool *lp_pool_of(const lp_thread *thread) {
    return (lp_pool *)(void *)thread->hot.pool;
}

/* For a thread that a fork has zeroed. It has no slot from then on. */
LAPSE_DETAIL_COLD uint32_t lp_gates_after_fork(void);

/* Of the calling thread, and of the process. */
static inline uint32_t lp_gates(const lapse_detail_thread *hot) {
    const uint64_t *pool = LP_ACQUIRE(&hot->pool); /* pairs with the release in lp_threads_use */
    return LP_RARELY(!pool) ? lp_gates_after_fork() : LP_PEEK(&hot->gate) | (uint32_t)LP_PEEK(pool);
}

/* Shows the threads that have no slot where the process's gate is. Null: it is shut for good. */
void lp_threads_use(lp_pool *pool);
void lp_thread_mute(void);
void lp_thread_unmute(void);
bool lp_thread_is_muted(void);
void lp_thread_ends(void);
/* Leaves the drain what the system calls a thread, or all of them, since it may be too late to ask.
 * The second takes null. */
void lp_note_system_name(lp_thread_slot *slot);
void lp_note_system_names(lp_pool *pool);
/* In a forked child, while the pool still has its parent's slots. */
void lp_forget_threads(lp_pool *pool);
/* Null if it has never had one. */
lp_thread *lp_thread_in_slot(uint32_t slot);

/* The calling thread's slot, claimed if need be; null if it cannot have one. */
lp_thread *lp_own_thread(void);
/* Readies a thread for its first entry. */
void lp_thread_first_use(lp_thread *thread);
/* After a change of its fiber or its gate. */
void lp_thread_update_inline_path(lp_thread *thread);
/* Lets the calling thread's inline path see whether the process records, even without a slot. */
void lp_show_gate_to_thread(void);

typedef enum lp_purpose {
    LP_FOR_ZONE,
    LP_FOR_EVENT,
    LP_FOR_MEMORY /* the caller may hold the allocator's lock, so no thread can be started */
} lp_purpose;

lp_thread *lp_prepare_to_record(lp_purpose purpose);

/* The calling thread, ready to write; or null if it records nothing now. */
static inline lp_thread *lp_recording_thread(lp_purpose purpose) {
    lapse_detail_thread *hot = lapse_detail_self;
    uint32_t gates = lp_gates(hot);
    if (gates & LAPSE_DETAIL_GATE_CLOSED)
        return NULL;
    if (LP_RARELY(gates & (LP_GATE_NO_SLOT | LP_GATE_UNUSED | LP_GATE_IN_FAULT |
                           LP_GATE_NEEDS_DRAIN | LP_GATE_NEEDS_AGENT)))
        return lp_prepare_to_record(purpose);
    return (lp_thread *)hot;
}

/* The calling thread, ready to write whatever the gates say; null if no drain would read it. */
lp_thread *lp_writing_thread(void);

/* buffers.c */

/* An entry with only these set. */
static inline lp_entry lp_new_entry(lp_entry_type type, uint32_t argument, uint64_t ticks) {
    lp_entry entry = {type, 0, argument, 0, ticks, {0, 0, 0, 0}, {NULL, 0}};
    return entry;
}

static inline void lp_add_field(lp_entry *entry, uint64_t value) {
    entry->fields[entry->field_count++] = value;
}

static inline lp_entry lp_new_event(lapse_event_type type, lapse_id subject, uint64_t ticks) {
    lapse_id checked = subject < LP_MAX_RECORDS ? subject : 0;
    return lp_new_entry(LP_ENTRY_EVENT, (uint32_t)type << 24 | checked, ticks);
}

/* One byte more than the limit stays, which tells the drain to mark the text as cut. */
static inline lapse_text lp_text_of(const char *bytes, size_t size) {
    lapse_text text = {bytes, size};
    if (!bytes) {
        text.bytes = "(null)";
        text.size = strlen(text.bytes);
    } else if (size == LAPSE_TERMINATED)
        text.size = strnlen(bytes, LAPSE_MAX_TEXT + 1);
    else if (size > LAPSE_MAX_TEXT)
        text.size = LAPSE_MAX_TEXT + 1;
    return text;
}

/* What an entry is, should the pool be full. */
typedef enum lp_weight {
    LP_A_ZONE,     /* may be dropped, and counts as a lost zone */
    LP_AN_EVENT,   /* may be dropped, and counts as a lost event */
    LP_EXPENDABLE, /* never waits, and its writer does the counting */
    LP_ESSENTIAL   /* later entries make no sense without it */
} lp_weight;

/* Returns the cursor at the entry's first word, or 0 if it was dropped and counted. */
uint64_t lp_write(lp_thread *thread, const lp_entry *entry, lp_weight weight);
void lp_count_loss(lp_pool *pool, lp_loss *loss, lp_weight weight);
/* For a thread that has written nothing. */
void lp_start_first_buffer(lp_thread *thread);
/* Gives back the chunk that the thread holds, if it can do without. */
void lp_let_go_of_chunk(lp_thread *thread);

/* scratch.c */

/* Room for composing one text without malloc: on the stack if it is short, else mapped. */
typedef struct lp_scratch {
    char *bytes;
    size_t capacity;
    lp_os_mapping mapping;
    char small[512];
} lp_scratch;

/* The capacity may turn out less than `wanted`. */
void lp_scratch_open(lp_scratch *scratch, size_t wanted);
/* Opens it too. */
lapse_text lp_scratch_format(lp_scratch *scratch, const char *format, va_list arguments)
    LAPSE_PRINTF(2, 0);
void lp_scratch_close(lp_scratch *scratch);

/* stacks.c */

/* Writes the stack for a crash's entry, which the caller writes next. */
void lp_write_crash_stack(lp_thread *thread, lp_entry *crash, const void *interrupted);

/* metadata.c */

/* For a thread that is ready to record. It does something only once in a process. */
void lp_measure_zone_cost(lp_thread *thread);
/* A warning in which `name` stands for the %s. */
void lp_warn_about(const char *kind, const char *format, const char *name);

/* zones.c */

/* Whether the site's status lets it record on this thread now. */
bool lp_site_is_admitted(lp_thread *thread, lapse_id site);

/* parameters.c */

/* If there is both a callback and a drain, and it is not running yet. It allocates. */
void lp_start_parameter_thread(lp_pool *pool);
/* In a forked child. */
void lp_forget_parameter_thread(void);
lapse_id lp_define_parameter(const char *name, lapse_parameter_type type, int64_t value,
                             lapse_parameter_callback *callback, void *context);

/* copies.c */

/* What another copy of the client in the process may ask of the first. Each member is that copy's
 * function of nearly the same name. */
typedef struct lp_client_copy {
    uint32_t version; /* LP_POOL_VERSION, which also changes with this struct and with lp_thread */
    bool (*has_own_pool)(void);
    lp_pool *(*pool)(void);
    void (*start_up)(void);
    void (*stay_loaded)(void);
    bool (*commit)(lp_pool_part part, size_t size);
    lp_thread *(*own_thread)(void);
    lp_thread *(*thread_in_slot)(uint32_t slot);
    lp_thread *(*prepare_to_record)(lp_purpose purpose);
    void (*prepare_for_crash)(lp_pool *pool);
    void (*cover_new_crash_handlers)(void);
    lp_host (*drain_host)(void);
    bool (*wait_for_drain)(uint32_t *word, uint32_t seen, lp_patience *patience);
    int (*ask_drain)(lp_request_kind kind, const char *text, uint64_t *number);
    lapse_id (*define_parameter)(const char *name, lapse_parameter_type type, int64_t value,
                                 lapse_parameter_callback *callback, void *context);
    void (*start_agent_if_asked)(lp_pool *pool);
} lp_client_copy;

/* False if this copy is to be the first. */
bool lp_join_first_copy(void);
/* Null in the first itself. */
const lp_client_copy *lp_first_copy(void);

/* sampling.c */

/* Returns once the sampling that the environment asked for has begun. */
void lp_await_sampling(lp_pool *pool);
/* It allocates. */
void lp_start_agent_if_asked(lp_pool *pool);

/* signals.c */

void lp_catch_signals(lp_pool *pool);

/* crashes.c */

/* Takes back the thread's fault if its handler has jumped away. */
void lp_note_escape_from_fault(lp_thread *thread);
/* At exit, which a fault's handler may have called. */
void lp_note_exit(void);
/* In a forked child. */
void lp_forget_crashes(void);
/* For the calling thread. */
void lp_prepare_for_crash(lp_pool *pool);
/* Puts the crash report back in front of any handler that the program has installed over it. */
void lp_cover_new_crash_handlers(void);

#endif
