/* What the parts of the reader of Perfetto's format share.
 *
 * A track or a clock may be described after its first use, so there are two passes. The first takes
 * the descriptions, and leaves the unpacked packets in a temporary file. The second turns each
 * track event into the event of Chrome's format that means the same, for that format's reader. */
#ifndef LAPSE_CONVERT_PERFETTO_READER_H
#define LAPSE_CONVERT_PERFETTO_READER_H

#include "convert/chrome/events.h"
#include "convert/perfetto/fields.h"
#include "convert/perfetto/protobuf.h"
#include "convert/sorter.h"

#include <stdio.h>

/* What one writer's packets leave out, until it says that all of this is void. */
typedef struct lp_sequence {
    uint64_t id;
    bool has_lost_state;
    uint32_t generation;
    lp_map interned;  /* by a hash of the field and the iid: a place in `kept` */
    lp_map stacks;    /* by iid */
    lp_buffer kept;   /* messages, each after its size */
    size_t defaults;  /* a place there, from 1 */
    int64_t pid, tid; /* in old files, as is the time */
    uint64_t time_us;
} lp_sequence;

typedef struct lp_perfetto_track {
    uint64_t uuid, parent;
    int64_t pid, tid;
    uint32_t name_at, name_size;
    bool is_process, is_thread, is_counter, is_built_in, is_incremental;
    bool is_placed, has_own_row;
    lapse_plot_format format;
    int64_t multiplier;
} lp_perfetto_track;

typedef struct lp_perfetto_reader {
    lp_importer *importer;
    lp_chrome_reader *events;
    size_t kept_bytes; /* an estimate of all that is below */

    lp_records sequences, clocks, tracks;
    lp_buffer track_names;
    lp_map namesakes; /* how many tracks have a parent and a name */
    lp_map totals;    /* of incremental counters */
    uint32_t primary_clock, own_rows;
    bool has_primary_clock, has_process_tree;
    lp_sorter *flows;
    lp_buffer text;
    uint64_t malformed, without_state, without_time, without_track, losses, guessed_weights;
} lp_perfetto_reader;

/* reader.c */

/* Fails the import once too much is kept. */
void lp_perfetto_keep(lp_perfetto_reader *reader, size_t bytes);
/* Finds or adds a record, which counts as kept. Null after a failure. */
void *lp_perfetto_record(lp_perfetto_reader *reader, lp_records *records, const void *key);

/* packets.c */

typedef void lp_packet_visitor(lp_perfetto_reader *reader, const lp_message *packet);
/* The first pass, which fills `spool`, and the second. */
void lp_perfetto_read_source(lp_perfetto_reader *reader, FILE *spool, lp_packet_visitor *visit);
void lp_perfetto_read_spool(lp_perfetto_reader *reader, FILE *spool, lp_packet_visitor *visit);

/* sequences.c */

/* Takes in what the packet says of its sequence. Null if it needs what was lost. */
lp_sequence *lp_perfetto_sequence(lp_perfetto_reader *reader, const lp_message *packet);
/* These are empty if there is none, and last until the sequence's next packet. */
lp_input lp_interned(const lp_sequence *sequence, unsigned field, uint64_t iid);
lapse_text lp_interned_text(const lp_sequence *sequence, unsigned field, uint64_t iid);
lp_input lp_defaults_of(const lp_sequence *sequence);
void lp_sequence_free(lp_sequence *sequence);

/* clocks.c */

void lp_perfetto_create_clocks(lp_perfetto_reader *reader);
/* The first is for the first pass, and takes the clocks that all sequences share. */
void lp_perfetto_take_shared_clocks(lp_perfetto_reader *reader, lp_input snapshot);
void lp_perfetto_take_own_clocks(lp_perfetto_reader *reader, const lp_sequence *sequence,
                                 lp_input snapshot);
/* On the trace's own clock. It moves an incremental one on. */
lp_chrome_time lp_perfetto_time(lp_perfetto_reader *reader, const lp_sequence *sequence,
                                uint64_t id, uint64_t timestamp);
void lp_perfetto_free_clocks(lp_perfetto_reader *reader);

/* tracks.c */

/* Takes whatever the packet says of tracks, processes and threads. */
void lp_perfetto_describe(lp_perfetto_reader *reader, const lp_message *packet);
/* For after the second pass. */
void lp_perfetto_name_by_tree(lp_perfetto_reader *reader, const lp_message *packet);
/* With the pid and tid of the nearest ancestor that has them. Null if it is not described. */
lp_perfetto_track *lp_perfetto_find_track(lp_perfetto_reader *reader, uint64_t uuid);
lapse_text lp_perfetto_track_name(const lp_perfetto_reader *reader, const lp_perfetto_track *track);

static inline lp_chrome_id lp_numbered_id(int64_t number) {
    return (lp_chrome_id){true, (uint64_t)number, {0}};
}

/* track_events.c, annotations.c, flows.c and samples.c */

void lp_perfetto_take_event(lp_perfetto_reader *reader, lp_sequence *sequence, lp_input content,
                            lp_chrome_time time);
/* Appends its value, as text. Returns its name. */
lapse_text lp_perfetto_put_annotation(lp_buffer *out, const lp_sequence *sequence, lp_input content,
                                      bool *is_number);
void lp_perfetto_take_flows(lp_perfetto_reader *reader, const lp_message *event,
                            const lp_chrome_event *place);
void lp_perfetto_finish_flows(lp_perfetto_reader *reader);
void lp_perfetto_take_sample(lp_perfetto_reader *reader, lp_sequence *sequence, lp_input content,
                             int64_t time);

#endif
