/* The writer appends blocks to a trace file and builds the index as they pass.
 *
 * It only ever appends, in large writes, so a reader can follow the file as it grows and a file cut
 * anywhere opens up to the cut. It does no I/O of its own, which keeps the format free of any
 * platform. After a failed write it writes nothing more. */
#ifndef LAPSE_INDEX_WRITER_H
#define LAPSE_INDEX_WRITER_H

#include "../format/encoder.h"

typedef struct lp_writer lp_writer;
struct lp_summary;

/* Writes all of the bytes and returns 0, or returns an errno value. */
typedef int lp_write_function(void *context, const void *bytes, size_t size);

typedef struct lp_file_identity {
    int64_t start_time; /* on the file's clock; readers count time from the earliest in a trace */
    /* Shared by the files of one recording. Opening FILE also opens each FILE.<digits> beside it
     * with the same nonzero id: child processes that drain themselves write those. */
    uint64_t recording_id;
} lp_file_identity;

/* Null if memory runs out. */
lp_writer *lp_writer_create(const lp_file_identity *identity, lp_write_function *write,
                            void *context);

/* How often the index gets a summary, and a checkpoint at the most. The defaults suit recording. */
void lp_writer_set_intervals(lp_writer *writer, uint64_t zones_per_summary,
                             uint64_t bytes_per_checkpoint);

/* An lp_block_sink whose context is the writer. Of `block`, only bytes and size must be set, and
 * any bytes that pass lp_block_is_intact are safe. Blocks of another file's index are ignored. */
void lp_writer_append(void *context, const lp_block *block);

/* Brings the sums of all blocks since the last call that were `is_summed_apart`, in `count` parts.
 * With a count of 0, those blocks get no summary. */
void lp_writer_add_sums(lp_writer *writer, const struct lp_summary *sums, size_t count);

/* Writes what is buffered. Returns 0, or the errno value of the first failure so far. */
int lp_writer_flush(lp_writer *writer);

typedef struct lp_writer_totals {
    uint64_t bytes, zones, events, lost_zones;
    uint64_t frames_and_states, samples, switches; /* among the events */
} lp_writer_totals;

/* As lapse_last_record_count counts. */
static inline uint64_t lp_record_count(lp_writer_totals totals) {
    return totals.zones + totals.events - totals.frames_and_states - totals.samples -
           totals.switches;
}

lp_writer_totals lp_writer_get_totals(const lp_writer *writer);

/* Ends the index, marks the file as complete if it is, and frees the writer. Returns as flush. */
int lp_writer_close(lp_writer *writer, bool complete);

#endif
