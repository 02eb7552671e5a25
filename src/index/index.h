/* The part of a file's index that is kept in memory: by the writer as it appends, and by a reader,
 * which gets it from a checkpoint or by going through the blocks as the writer did.
 *
 * A stream is a track's zones, or its events of one family. Its blocks are the leaves of a forest
 * that only ever grows at the right: whenever the last LP_FAN_OUT roots have the same level, a node
 * block is written above them and takes their place. So a stream has a few roots for each power of
 * LP_FAN_OUT, and nothing is rewritten. A reference knows the times below it, which makes each tree
 * an interval tree, also for a lane that goes back in time. */
#ifndef LAPSE_INDEX_INDEX_H
#define LAPSE_INDEX_INDEX_H

#include "../base/map.h"
#include "../format/block_stats.h"

#define LP_FAN_OUT 8
#define LP_MAX_LEVEL 21

/* The types of a family that totals are kept for, which is all that this release knows. */
#define LP_TOTALLED_TYPES 8

typedef struct lp_ref {
    uint64_t first_offset; /* of the first leaf below it */
    uint64_t offset;       /* of the block itself, which comes after everything below it */
    uint64_t count;        /* of the zones that end in it, or of events */
    int64_t begin;         /* as in lp_block_stats */
    int64_t first_time, last_time;
    uint8_t level; /* 0 for a leaf */
    bool has_discards;
} lp_ref;

typedef struct lp_stream {
    lapse_id track;
    uint16_t family, rows;
    uint64_t counts[LP_TOTALLED_TYPES];
    uint64_t open_offset; /* of its last block if that leaves zones open, else 0 */
    lp_ref *roots;        /* in the order of the file */
    size_t root_count, roots_capacity;
    void *attached; /* for the owner of the index, who frees it */
} lp_stream;

/* A summary block covers every zone block that starts in [first_offset, end_offset). */
typedef struct lp_summary_ref {
    uint64_t first_offset, end_offset, offset;
    int64_t begin, last_time;
} lp_summary_ref;

/* A zeroed struct is empty. */
typedef struct lp_index {
    lp_stream *streams;
    size_t stream_count, streams_capacity;
    lp_map places;             /* track and family to one more than the index of the stream */
    lp_summary_ref *summaries; /* in the order of the file */
    size_t summary_count, summaries_capacity;
    uint64_t lost_zones, lost_events;
} lp_index;

lp_stream *lp_index_find(const lp_index *index, lapse_id track, unsigned family);

/* These return null or false if memory runs out. Adding a stream may move the others. */
lp_stream *lp_index_stream(lp_index *index, lapse_id track, uint16_t family);
lp_stream *lp_index_add_leaf(lp_index *index, const lp_block_header *header,
                             const lp_block_stats *block_stats, uint64_t offset);
bool lp_index_add_summary(lp_index *index, const lp_summary_ref *summary);
/* Drops the streams that have no roots, which moves the others. */
void lp_index_drop_empty_streams(lp_index *index);
void lp_index_free(lp_index *index);

lp_ref lp_ref_of_leaf(const lp_block_header *header, const lp_block_stats *block_stats,
                      uint64_t offset);
/* What a node at `offset` above these references is. */
lp_ref lp_ref_above(const lp_ref *children, size_t count, uint64_t offset);
/* Puts that node in place of the stream's last LP_FAN_OUT roots. */
void lp_stream_add_node(lp_stream *stream, uint64_t offset);

/* Whether by `time` it has had nothing for longer than it had something. Fibers and lanes have no
 * end, so this is all that tells of one. It must have roots. */
bool lp_stream_is_silent(const lp_stream *stream, int64_t time);

/* A list is stored as differences, so reading a reference needs the one before it; a zeroed one
 * comes before the first. Reading makes sure that it follows that one and lies before `end_offset`.
 */
lp_ref lp_get_ref(lp_input *input, const lp_ref *previous, uint64_t end_offset);
void lp_put_refs(lp_buffer *buffer, const lp_ref *refs, size_t count);

/* A stream's record: its track and family, its totals, and its roots. */
void lp_put_stream(lp_buffer *buffer, const lp_stream *stream);
/* Adds the totals to the stream's, and returns how many roots follow. */
size_t lp_get_stream_totals(lp_input *input, lp_stream *stream, uint64_t end_offset);

#endif
