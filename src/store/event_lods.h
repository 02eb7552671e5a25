/* The stored level of detail of a family of events: what the timeline's rows show of a whole
 * recording at one resolution.
 *
 * It follows the rule for zones: what is at least as long as the resolution is a mark of its own,
 * and the rest merges. But bytes in use and who kept whom waiting come only from replaying all
 * threads, with state that has no bound. So it is not made by the writer. A tool makes it once the
 * file is closed (query/timeline/coarse.h), and puts it before the block that ends the file. */
#ifndef LAPSE_STORE_EVENT_LODS_H
#define LAPSE_STORE_EVENT_LODS_H

#include "base/bytes.h"
#include "base/map.h"

#include <lapse/reader.h>

#define LP_MAX_EVENT_MARKS (1u << 17) /* in all rows together */
#define LP_MARK_TEXT_SIZE_BITS 8

typedef struct lp_event_mark {
    int64_t begin, end;
    int64_t moment; /* of a single item, or 0 */
    uint64_t count;
    double low, high, last;
    uint64_t text; /* of the last item: its offset, and below that its size; or 0 */
} lp_event_mark;

typedef struct lp_mark_row {
    uint64_t row; /* a track or 0, and below it a subject */
    lp_event_mark *marks;
    size_t count, capacity;
} lp_mark_row;

/* Times and ids are the trace's. */
typedef struct lp_event_lod {
    int64_t resolution;
    lp_records rows; /* of lp_mark_row */
    size_t mark_count;
    lp_buffer texts;
} lp_event_lod;

#define LP_NO_EVENT_LOD ((lp_event_lod){.rows = LP_RECORDS_OF(uint64_t, lp_mark_row)})

/* Appends a zeroed mark to a row; null if memory runs out. */
lp_event_mark *lp_event_lod_append(lp_event_lod *lod, lp_mark_row *row);
void lp_event_lod_free(lp_event_lod *lod);

/* Only a complete trace of one file, on that file's own clock, can have any: another file would
 * move its end, and could add to its rows. */
bool lp_store_takes_event_lods(const lapse_trace *trace);
bool lp_store_has_event_lod(const lapse_trace *trace, lapse_event_family family);
/* Fills an empty one, which is to be freed either way. False if there is none, or it cannot be had.
 */
bool lp_store_read_event_lod(lapse_trace *trace, lapse_event_family family, lp_event_lod *lod);

/* Replaces what `block` holds. False if it is too large for a block, or memory ran out. */
bool lp_pack_event_lod(const lapse_trace *trace, lapse_event_family family, const lp_event_lod *lod,
                       lp_buffer *block);
/* Puts blocks into the trace's file, which `fd` has open for writing. If that fails, or the file
 * has changed since it was opened, the file stays as it is. */
bool lp_store_add_event_lods(const lapse_trace *trace, int fd, const lp_buffer *blocks);

#endif
