/* The drain empties programs' pools into blocks, and hands the blocks to its outputs.
 *
 * It runs on one thread, either of the program or of the recorder, where one drain serves the pools
 * (its sources) of several processes and hands work to a stage. Each step is a round: it reads the
 * clock, takes every thread's entries up to that moment, and answers what the programs asked. So
 * all that it has seen at the end of a step is one consistent cut. */
#ifndef LAPSE_CAPTURE_DRAIN_DRAIN_H
#define LAPSE_CAPTURE_DRAIN_DRAIN_H

#include "../../index/writer.h"
#include "../pool/pool.h"

typedef struct lp_drain lp_drain;
typedef struct lp_source lp_source;
typedef struct lp_file_output lp_file_output;

/* Null if memory runs out, as for all here that return a pointer. */
lp_drain *lp_drain_create(void);
/* Its sources must have been removed and its outputs closed. */
void lp_drain_destroy(lp_drain *drain);

/* `chunk_count` is what the mapping really has room for. */
lp_source *lp_drain_add_source(lp_drain *drain, lp_pool *pool, uint32_t chunk_count);
/* For a pool that belongs to no process and has only settings. It stays the last source, and stands
 * in for a program that is sampled but has no pool: it keeps the schedule, the flight recorder and
 * the listener, and can be suspended. */
lp_source *lp_drain_add_placeholder(lp_drain *drain, lp_pool *pool);
/* Takes what is left, ends the process in the trace and frees the source. A nonzero
 * `fatal_signal` is recorded as a crash, unless the program has reported that one itself. */
void lp_drain_remove_source(lp_source *source, int fatal_signal);
size_t lp_drain_source_count(const lp_drain *drain);
/* Removes every source. */
void lp_drain_finish(lp_drain *drain);

void lp_drain_step(lp_drain *drain);
/* Sleeps until the next step is due, a program rings, or a signal comes. */
void lp_drain_wait(lp_drain *drain);

/* For a forked child, which must not hold on to the sockets of its parent's listener. */
void lp_drain_close_sockets_in_child(lp_drain *drain);

/* Where blocks go. While a drain has no working output, its programs record nothing. */
typedef struct lp_output {
    lp_block_sink *append; /* its context is the output */
    /* Called about every 40 ms, and when a program asks. Returns 0 or an errno value. */
    int (*flush)(struct lp_output *output);
    /* In place of the 40 ms, as long as no other output needs it sooner; or 0. */
    int64_t flush_period_ns;
    /* May be null. See lp_writer_add_sums. */
    void (*add_sums)(struct lp_output *output, const struct lp_summary *sums, size_t count);
    /* May be null. It may remove the output. */
    void (*after_step)(struct lp_output *output);
    bool has_failed;
    bool is_live; /* it serves only readers that attach */
    struct lp_output *next;
} lp_output;

/* The output first gets every definition, and how things stand at `start_time`. */
void lp_drain_add_output(lp_drain *drain, lp_output *output, int64_t start_time);
/* The output last gets all that is pending, with the open zones as unfinished. */
void lp_drain_remove_output(lp_drain *drain, lp_output *output);

/* The two arrays that a track's steps wait in, from lp_malloc. */
typedef struct lp_step_arrays {
    uint32_t *steps;
    int64_t *times;
    size_t capacity;
} lp_step_arrays;

typedef void lp_task(void *context, size_t number);

/* A stage that packs zone blocks on other threads, which a recorder gives its drain. It is called
 * on the drain's thread, and delivers on that thread, in the order in which it took the blocks. */
typedef struct lp_stage {
    /* False if the drain is to pack the block itself. `before` are the zones open at its start.
     * `summed` are the same with their sums once the track's earlier blocks have been delivered,
     * and this block's delivery brings them up to its end.
     *
     * Unless `arrays` is null, the steps lie in those, and the stage may keep them in exchange for
     * others that hold at least LP_MAX_STEPS. The drain may read the old ones until its next call.
     */
    bool (*take)(struct lp_stage *stage, const lp_steps *steps, lp_step_arrays *arrays,
                 const lp_open_zones *before, lp_open_zones *summed);
    /* Delivers all that it has taken, and `with_sums` their sums too. */
    void (*settle)(struct lp_stage *stage, bool with_sums);
    /* Runs the task for each number below `count`, on any threads, and waits for all. It delivers
     * nothing meanwhile. False, with none run, if that would gain nothing now. */
    bool (*share)(struct lp_stage *stage, lp_task *task, void *context, size_t count);
} lp_stage;

/* Adds an output that takes over `file`. If writing fails it says so once, and stops. */
lp_file_output *lp_file_output_open(lp_drain *drain, const lp_os_file *file,
                                    const lp_file_identity *identity);
/* Makes it keep to the settings' size limit and write interval. */
void lp_file_output_follow(lp_file_output *output, const lp_settings *settings);
/* Whether uncompressed blocks would harm nothing: it is an ordinary file with no size limit, and
 * the drain's only output. */
bool lp_file_output_may_swell(const lp_file_output *output);
lp_writer_totals lp_file_output_totals(const lp_file_output *output);
/* Its path is the one that the file has got. */
const lp_os_file *lp_file_output_file(const lp_file_output *output);
/* Returns 0, or the errno value of the first failure. */
int lp_file_output_close(lp_file_output *output, lp_writer_totals *totals);

/* Opens a file that lasts as long as the source, as LAPSE_OUTPUT asks. */
int lp_source_record_to(lp_source *source, const lp_os_file *file, uint64_t recording_id);

#endif
