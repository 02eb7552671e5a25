/* A picture is what a timeline shows of some zones at one resolution, in nanoseconds a pixel.
 *
 * A zone at least that long is a mark of its own. Shorter ones that are closer together than that
 * merge into bands, which stop growing at 16 times the resolution so that they keep some detail.
 * The size of a picture therefore follows its width in pixels, whatever the number of zones.
 * Pictures merge by the same rule, which is how the index gets its coarser levels and how a query
 * puts its answer together: begin one, add to it in order of time, and finish it. */
#ifndef LAPSE_FORMAT_PICTURE_H
#define LAPSE_FORMAT_PICTURE_H

#include "id_map.h"
#include "zone_block.h"

#define LP_PICTURE_PIXELS 128 /* across the time of a block or a node */
#define LP_MAX_STORED_MARKS 16384
#define LP_MAX_MARK_NAME 64

typedef struct lp_mark {
    int64_t begin, end;
    int64_t longest; /* the duration of its longest zone, which gives the site and the colour */
    uint64_t count;
    lapse_id site;
    uint32_t color;
    uint32_t name_at; /* in the picture's names; a band has no name and no flags */
    uint8_t name_size, flags;
    uint16_t depth;
} lp_mark;

/* The band at the end of a row, while a block's zones are being added. */
typedef struct lp_growing_band {
    int64_t end, latest_end;
    int64_t longest; /* -1 if the row does not end in a band */
    uint64_t added;
} lp_growing_band;

/* A zeroed struct can be begun, and keeps its memory from one picture to the next. */
typedef struct lp_picture {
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
} lp_picture;

/* What does not touch [from, to] is left out. */
void lp_picture_begin(lp_picture *picture, int64_t resolution, int64_t from, int64_t to);
void lp_picture_add_zones(lp_picture *picture, const lp_zone_block *block);
void lp_picture_add_picture(lp_picture *picture, const lp_picture *finished);
/* Adds a stored picture, with its sites mapped through `ids`. False if it is malformed. */
bool lp_picture_add_stored(lp_picture *picture, lp_input stored, const lp_id_map *ids);
/* False if memory ran out since it was begun; it then has no marks. */
bool lp_picture_finish(lp_picture *picture);
void lp_picture_free(lp_picture *picture);

/* Begins, adds and finishes, at the block's own resolution. */
bool lp_picture_of_block(lp_picture *picture, const lp_zone_block *block);
int64_t lp_picture_resolution(int64_t first_time, int64_t last_time);

/* Whether storing it saves a reader enough, over reading these zones from these blocks. */
bool lp_picture_is_worth_keeping(const lp_picture *finished, uint64_t zones, uint64_t blocks);
void lp_put_picture(lp_buffer *buffer, const lp_picture *finished);
int64_t lp_stored_resolution(lp_input stored);

#endif
