/* The insides of the drain: the drain itself, a source for each process, and a reader for each of a
 * source's threads. */
#ifndef LAPSE_CAPTURE_DRAIN_SOURCE_H
#define LAPSE_CAPTURE_DRAIN_SOURCE_H

#include "../../format/short_zones.h"
#include "chain.h"
#include "track.h"

typedef struct lp_flight lp_flight;
typedef struct lp_listener lp_listener;
typedef struct lp_queue lp_queue;
typedef struct lp_recent_stack lp_recent_stack;
typedef struct lp_sampler lp_sampler;
typedef struct lp_share lp_share;

typedef enum lp_backlog {
    LP_BACKLOG_NONE,
    LP_BACKLOG_GROWING, /* a round has had to read more than a drain that keeps up ever finds */
    LP_BACKLOG_CRITICAL /* half of a pool, or a program has waited for a buffer */
} lp_backlog;

struct lp_drain {
    lp_encoder *encoder;
    lp_source *sources;
    lp_output *outputs;
    lp_block_sink *watcher; /* sees the definitions without counting as an output; may be null */
    void *watcher_context;
    void (*while_busy)(void *context); /* from lp_drain_show_progress; may be null */
    void *busy_context;
    int64_t progress_shown_ns;
    lp_stage *stage;            /* may be null */
    lp_short_zones short_zones; /* of the blocks that it packs itself */
    uint64_t unsummed; /* zones since the outputs began to wait for sums, as a summary counts */
    lp_flight *flight;
    lp_listener *listener;
    lp_sampler *sampler;
    int64_t now;                      /* the latest moment drained, on the trace's clock */
    int64_t last_flush_ns;            /* on the system's */
    int64_t forgot_at;                /* on the trace's */
    int64_t data_until, marked_until; /* how far the outputs have been told, likewise */
    size_t tracks_left_open;          /* by the blocks that they have had */
    int64_t nap_ns;
    uint64_t words_read; /* in this step */
    lp_backlog backlog;  /* the worst since the stage has cleared it */
    uint32_t wake_ups_seen;
    bool has_had_source;
    /* Room in which a block's notes and discards are put together. */
    lp_step_notes *block_notes;
    size_t block_note_capacity;
    lp_share *shares;
    size_t share_capacity;
};

/* A line from ticks to nanoseconds. Each round has its own, which starts where the last one ended,
 * so the order of any two readings is kept. */
typedef struct lp_time_line {
    uint64_t ticks;
    int64_t ns;
    int64_t slope; /* nanoseconds a tick, in units of 1 / LP_SLOPE_OF_ONE */
} lp_time_line;

#define LP_SLOPE_OF_ONE ((int64_t)1 << 56)

/* Scaled so that the result is the high word of one multiplication. */
static inline int64_t lp_ticks_to_ns(const lp_time_line *line, uint64_t ticks) {
    return line->ns + lp_multiply_high((int64_t)((ticks - line->ticks) << 8), line->slope);
}

typedef struct lp_clock_pair {
    uint64_t ticks;
    int64_t ns;
} lp_clock_pair;

/* The counter has jumped, as it does when the machine sleeps. Adding `shift` to the `count` ticks
 * from `first` on, which were read before that, puts them where it stands now. */
typedef struct lp_counter_jump {
    uint64_t first, count, shift;
    bool is_new; /* in this round */
} lp_counter_jump;

/* What the drain keeps about one of a pool's records, once it is in the trace. */
typedef struct lp_import {
    lp_record_kind kind;
    union {
        struct {
            lp_track *track; /* null while it needs none */
            int64_t time;    /* that track's, meanwhile */
        } fiber;
        uint64_t plot_look;
        struct {
            uint64_t number;
            int64_t time;
        } open_frame;
    } state;
} lp_import;

#define LP_WAITING_STACKS 4

/* A fault that has gone to the program's handler, and may yet turn out to be a crash. */
typedef struct lp_possible_crash {
    lapse_event event;
    bool is_first; /* of its signal: the program has not shown that it survives those */
} lp_possible_crash;

struct lp_reader {
    lp_source *source;
    lp_thread_slot *thread;
    uint32_t slot;
    lp_place place;
    uint32_t buffers_left;  /* so far */
    bool may_repeat_tokens; /* it has used a generation that was held */
    lapse_token cost_zone;  /* the one that is open, or 0 */
    lp_track *own_track;    /* null until the first entry */
    lp_track *track;        /* that, or the fiber's that it is in */
    lp_buffer text;         /* parts that wait for their entry */
    lp_buffer image;        /* the pixels so far */
    /* Those that wait for their events, as a ring with the latest on top. */
    lapse_stack_id waiting_stacks[LP_WAITING_STACKS];
    uint32_t top_waiting_stack;
    uint64_t next_key; /* see lp_reader_run */
    bool has_ended;
    int64_t suspended_at; /* 0: it is not */
    lapse_id name;
    int32_t group;
    char system_name[LP_SYSTEM_NAME_SIZE]; /* empty if it is only the inherited one */
    bool system_name_is_new;
    uint32_t system_name_changes;
    int64_t adopted_at, name_asked_at;
    lp_possible_crash *possible_crash; /* its text follows it */
    /* See chain.h. */
    lp_hole *holes;
    size_t hole_count;
    uint32_t checked_to;
    bool has_late_entry;
    uint32_t unreported_buffers, unreported_words;
    uint32_t unshared_steps; /* see sharing.c */
};

/* An event's entry, with what its track knew at that point. */
typedef struct lp_placed_event {
    lp_entry entry;
    int64_t time;
    lapse_id zone_site;
} lp_placed_event;

#define LP_EVENTS_PER_SHARE 256

/* What a worker does of one reader's entries at a time. */
struct lp_share {
    lp_reader *reader;
    uint64_t first_position; /* of its track */
    size_t event_count;
    lp_placed_event events[LP_EVENTS_PER_SHARE];
};

struct lp_source {
    lp_drain *drain;
    lp_source *next;
    lp_pool *pool;
    uint32_t chunk_count;
    /* 0 until it has something to show, unless it is the first: later ones are often children that
     * only forked to run something else. */
    lapse_id process;
    bool is_first;
    bool is_placeholder;
    bool has_been_sampled, has_timer_address; /* the sampler's */
    int64_t start_ns;

    lp_time_line line;
    uint64_t horizon;
    int64_t now;
    lp_clock_pair older_pair, newer_pair;
    double ns_per_tick;
    lp_counter_jump jump;

    uint32_t cost_zones; /* that have begun */
    int64_t cost_run_began, quickest_cost_run;

    lapse_id *ids; /* in the trace, by id in the pool */
    lp_import *imports;
    size_t id_capacity, import_capacity;
    bool has_seen_all_records; /* and follows the changes since these many: */
    uint32_t record_changes;
    lp_recent_stack *recent_stacks;

    lp_reader **readers; /* in order of adoption; null past the count */
    lp_reader **queue;
    size_t reader_count, reader_capacity, queue_capacity, queue_count;
    uint32_t first_uses; /* of slots, as far as they have readers */
    uint64_t slots_with_readers[LP_MAX_THREADS / 64];
    lp_track *tracks, *idle_tracks; /* see idle.c; the newest first */
    uint32_t fibers_defined;
    lp_lanes span_lanes;
    lp_queue *gpu_queues;
    unsigned image_coarseness;
    uint64_t words_read; /* in this round */
    uint32_t unannounced_buffers, chunks_with_holes;
    bool looks_closely; /* in this round, for entries behind unwritten words */
    uint32_t wake_ups_at_close_look;
    int64_t close_look_ns;
    uint64_t spans_lost;
    uint64_t foreign_ends;
    bool is_closing;

    uint32_t suspend_changes;
    int64_t suspended_at; /* 0: it is not */
    int64_t last_suspend_change;

    lp_file_output *whole_file;     /* of LAPSE_OUTPUT */
    lp_file_output *started_file;   /* of lapse_start */
    bool is_answering;              /* a snapshot that the program waits for is being written */
    int crash_signal, fatal_signal; /* as the program said, and as its parent saw */
    bool has_new_crash, has_new_fault;
    lp_reader *in_first_fault; /* the thread whose possible crash the outputs end with for now */
    uint32_t snapshots_asked, snapshots_taken; /* by signal; asked as of this round */
};

static inline uint64_t *lp_reader_words(const lp_reader *reader) {
    return lp_pool_words(reader->source->pool);
}

static inline uint64_t lp_ticks_since_jump(const lp_source *source, uint64_t ticks) {
    const lp_counter_jump *jump = &source->jump;
    return LP_RARELY(ticks - jump->first < jump->count) ? ticks + jump->shift : ticks;
}

/* An event with only these set. With a call or a memset, gcc builds it elsewhere, and the copy
 * stalls on those stores. */
static inline lapse_event lp_plain_event(lapse_event_type type, lapse_id track, int64_t time) {
#ifdef __cplusplus
    lapse_event event = {};
#else
    lapse_event event = {0};
#endif
    event.type = type;
    event.track = track;
    event.time = time;
    return event;
}

/* drain.c */

/* A sink whose context is the drain: gives the block to every output. */
void lp_drain_deliver(void *context, const lp_block *block);
/* Gives the outputs the stage's sums, of which there is at least one, and the drain's own. */
void lp_drain_deliver_sums(lp_drain *drain, struct lp_summary *sums, size_t count);
/* Waits for the blocks that are with the stage. An output may start or end only `with_sums`. */
void lp_drain_settle(lp_drain *drain, bool with_sums);
/* The same with sums, if a summary is due. */
void lp_drain_settle_if_due(lp_drain *drain);
void lp_drain_flush(lp_drain *drain, lp_flush_reason reason);
int lp_drain_flush_outputs(lp_drain *drain);
/* For work that may take long, as often as it likes: keeps the programs from giving up on the
 * drain, and readers from falling behind. It makes no blocks. */
void lp_drain_show_progress(lp_drain *drain);
bool lp_drain_has_output(const lp_drain *drain);
/* What one output needs before and after the blocks that all of them get. */
void lp_drain_write_prologue(lp_drain *drain, int64_t start_time, lp_block_sink *sink,
                             void *context);
void lp_drain_write_epilogue(lp_drain *drain, lp_block_sink *sink, void *context);
/* A sink whose context is an lp_buffer. */
void lp_append_block_to_buffer(void *buffer, const lp_block *block);
/* The last part of lp_drain_add_output, for an output that has had its prologue. */
void lp_drain_join_output(lp_drain *drain, lp_output *output);

/* source.c */

void lp_source_round(lp_source *source);
/* For buffers that have been read to their ends. */
void lp_source_count_words(lp_source *source, uint32_t words);
/* Wakes the threads that wait for room, if buffers have been freed since the last time. */
void lp_source_announce_buffers(lp_source *source);
/* Brings names, looks, warnings and losses in the trace up to date with the pool. */
void lp_source_catch_up(lp_source *source);
void lp_source_report_loss(lp_source *source, lapse_id track, const lp_loss *loss);

/* sharing.c */

/* At the start of a round in which threads need not be taken in step. */
void lp_source_share_out(lp_source *source);

/* time.c */

void lp_source_start_clock(lp_source *source);
/* Moves the horizon, and the line, up to now. */
void lp_source_read_clock(lp_source *source);
/* For a reading of the counter that the program made before the horizon. */
int64_t lp_source_time(const lp_source *source, uint64_t ticks);
/* Writes the suspensions up to change number `changes`. */
void lp_source_follow_suspensions(lp_source *source, uint32_t changes);
/* LAPSE_DELAY and LAPSE_DURATION. */
void lp_source_keep_schedule(lp_source *source);

/* catalog.c */

/* A definition with only these set. */
lapse_definition lp_plain_definition(lapse_definition_kind kind, lapse_id parent, const char *name);
/* Replaces the one with its id, or if that is 0, adds it. Returns the id. */
lapse_id lp_define_or_replace(lp_encoder *encoder, const lapse_definition *definition);
/* The properties that every process has. */
void lp_define_facts(lp_encoder *encoder, lapse_id process, const lp_os_facts *facts,
                     lp_clock clock, int64_t start_unix_ns);
/* Does nothing for a negative rank. */
void lp_define_rank(lp_encoder *encoder, lapse_id id, int32_t rank);
lapse_id lp_source_process(lp_source *source);
/* The id in the trace of one of the pool's records; 0 if it is not of that kind. */
lapse_id lp_source_import(lp_source *source, lapse_id id, lp_record_kind kind);
/* Never 0, unless memory runs out. */
lapse_id lp_source_site(lp_source *source, lapse_id id);
/* For the begin of a zone of LP_COST_SITE. */
void lp_source_time_cost_zone(lp_source *source, int64_t time);
void lp_source_update_catalog(lp_source *source);
/* Defines the thread, or defines it again if it has a new name. */
void lp_reader_describe(lp_reader *reader);

/* idle.c */

/* Goes through the idle ones too. Takes null for the first. */
lp_track *lp_source_next_track(const lp_source *source, const lp_track *track);
/* Null if the id is of no fiber, or memory runs out. */
lp_track *lp_source_fiber(lp_source *source, lapse_id id);
/* After a periodic flush. */
void lp_source_set_quiet_tracks_aside(lp_source *source);

/* thread_names.c */

/* Takes the name that the thread has left in its slot, if there is a new one. */
void lp_reader_follow_system_name(lp_reader *reader);
/* Asks the system about the threads whose turn it is, or about all. */
void lp_source_ask_thread_names(lp_source *source, bool of_all);

/* stacks.c */

/* For the text of a stack's entry. 0 if it is empty, or memory runs out. */
lapse_stack_id lp_source_stack(lp_source *source, lapse_text frames);

/* reader.c */

lp_reader *lp_reader_create(lp_source *source, uint32_t slot);
/* Closes its track, and frees its buffers and its slot if the thread is gone. */
void lp_reader_close(lp_reader *reader);

/* An entry's key orders it among all threads: by time, and then shared entries after the others. */
static inline uint64_t lp_entry_key(uint64_t ticks, bool is_shared) {
    return ticks << 1 | is_shared;
}

/* Takes entries with keys up to `limit`, and shared ones up to `shared_limit`. True if it stopped
 * at one within the horizon, whose key is then in next_key. */
bool lp_reader_run(lp_reader *reader, uint64_t limit, uint64_t shared_limit);
/* The same up to the horizon or a shared entry. True if it stopped sooner, in a run of plain begins
 * and ends past this position of its track. */
bool lp_reader_run_to_plain(lp_reader *reader, uint64_t position);
/* Takes only such a run, and adds the plain events within it to the share, for a reader with a
 * track and no holes. Any thread may call it while the drain does nothing else. */
void lp_reader_run_plainly(lp_share *share);
/* The site of the begin that a token points at, if that is still in the buffer; else 0. */
lapse_id lp_reader_recall(const lp_reader *reader, lapse_token token);

/* entries.c */

/* At each new buffer: keeps the thread from giving out the tokens of its open zones again. */
void lp_reader_hold_generations(lp_reader *reader);
/* `slot` is what the token of a begin carries. */
void lp_take_entry(lp_reader *reader, const lp_entry *entry, uint32_t slot);
void lp_take_placed_event(lp_reader *reader, const lp_placed_event *placed);

/* images.c */

void lp_reader_take_image_part(lp_reader *reader, const lp_entry *entry, int64_t time);

/* faults.c */

/* Its flags are an lp_crash_state. */
void lp_reader_take_fault(lp_reader *reader, lapse_event *fault);
void lp_reader_forget_fault(lp_reader *reader);
/* When it closes: records the possible crash if it has turned out to be one. */
void lp_reader_settle_fault(lp_reader *reader);
/* After a round: writes what a thread is waiting for, if its death would take the drain along. */
void lp_source_save_crash(lp_source *source);
/* After the outputs were flushed. */
void lp_source_restate_possible_crash(lp_source *source);
/* The block that says it, for one output. */
void lp_source_write_possible_crash(const lp_source *source, lp_buffer *blocks);

/* capture/sampling/given_switches.c */

/* Serves LP_REQUEST_SWITCHES. */
int lp_source_add_switches(lp_source *source, lp_drain_request *request);

/* requests.c */

bool lp_source_has_request(const lp_source *source);
/* It may remove the source. */
void lp_source_serve_request(lp_source *source);
void lp_answer_request(lp_pool *pool, int error, uint64_t number);

/* capture/outputs/file_output.c */

/* Has the file end with these blocks until anything else is written to it. Null is ignored. */
void lp_file_output_end_for_now(lp_file_output *output, const lp_buffer *blocks);
/* Closes *file and sets it to null. ENOENT if it is null; else as lp_file_output_close. */
int lp_close_source_file(lp_file_output **file, uint64_t *records);

#endif
