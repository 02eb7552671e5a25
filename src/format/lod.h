/* A level of detail is what a timeline shows of some zones at one resolution, in nanoseconds a
 * pixel.
 *
 * A zone at least that long is a mark of its own. Shorter ones that are closer together than that
 * merge into bands, which stop growing at 16 times the resolution so that they keep some detail.
 * The size of a level of detail therefore follows its width in pixels, whatever the number of
 * zones. Levels of detail merge by the same rule, which is how the index gets its coarser levels
 * and how a query puts its answer together: begin one, add to it in order of time, and finish it.
 */
#ifndef LAPSE_FORMAT_LOD_H
#define LAPSE_FORMAT_LOD_H

#include "id_map.h"
#include "zone_block.h"

#define LP_LOD_PIXELS 128 /* across the time of a block or a node */
#define LP_BAND_PIXELS 16
#define LP_MAX_STORED_MARKS 16384
#define LP_MAX_MARK_NAME 64

typedef struct lp_mark {
    int64_t begin, end;
    int64_t longest; /* the duration of its longest zone, which gives the site and the colour */
    uint64_t count;
    lapse_id site;
    uint32_t color;
    uint32_t name_at; /* in the level of detail's names; a band has no name and no flags */
    uint8_t name_size, flags;
    uint16_t depth;
} lp_mark;

/* The band at the end of a row, while a block's zones are being added. */
typedef struct lp_growing_band {
    int64_t end, latest_end;
    int64_t longest; /* -1 if the row does not end in a band */
    uint64_t added;
} lp_growing_band;

/* A zeroed struct can be begun, and keeps its memory from one level of detail to the next. */
typedef struct lp_lod {
    int64_t resolution, from, to;
    unsigned first_depth, end_depth; /* all, unless narrowed before anything is added */
    lp_mark *marks;                  /* once finished, in order of depth and then time */
    size_t count, capacity;
    lp_mark *spare;
    size_t spare_capacity;
    lp_buffer names;
    bool failed, out_of_order;
    uint32_t rows;
    uint32_t latest[LAPSE_MAX_DEPTH]; /* by depth: one more than the index of the last mark */
    lp_growing_band growing[LAPSE_MAX_DEPTH];
} lp_lod;

static inline int64_t lp_lod_widest_band(const lp_lod *lod) {
    return lod->resolution > INT64_MAX / LP_BAND_PIXELS ? INT64_MAX
                                                        : lod->resolution * LP_BAND_PIXELS;
}

/* What does not touch [from, to] is left out. */
void lp_lod_begin(lp_lod *lod, int64_t resolution, int64_t from, int64_t to);
void lp_lod_add_zones(lp_lod *lod, const lp_zone_block *block);
/* For a mark that is complete but for its colour and name, which are those of `notes`. It merges
 * with no other, and must not begin before the last one of its row. */
void lp_lod_add_mark(lp_lod *lod, lp_mark *mark, const lapse_zone_notes *notes);
void lp_lod_add_lod(lp_lod *lod, const lp_lod *finished);
/* Adds a stored level of detail, with its sites mapped through `ids`. False if it is malformed. */
bool lp_lod_add_stored(lp_lod *lod, lp_input stored, const lp_id_map *ids);
/* False if memory ran out since it was begun; it then has no marks. */
bool lp_lod_finish(lp_lod *lod);
void lp_lod_free(lp_lod *lod);

/* Begins, adds and finishes, at the block's own resolution. */
bool lp_lod_of_block(lp_lod *lod, const lp_zone_block *block);
int64_t lp_lod_resolution(int64_t first_time, int64_t last_time);

/* Whether storing it saves a reader enough, over reading these zones from these blocks. */
bool lp_lod_is_worth_keeping(const lp_lod *finished, uint64_t zones, uint64_t blocks);
void lp_put_lod(lp_buffer *buffer, const lp_lod *finished);
int64_t lp_stored_resolution(lp_input stored);

#endif
