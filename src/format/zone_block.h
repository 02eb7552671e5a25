/* A block of one track's zones, as it is held in memory.
 *
 * On disk it is the zones open at its start and then a column of steps, each of which begins a zone
 * or ends the innermost. A step is a code: the four lowest are the ways to end, and the others
 * stand for the sites in the block's own dictionary. lp_replay turns steps into the zones that end
 * in the block, which are then known completely. Packing has a pass of its own, in pairing.h. */
#ifndef LAPSE_FORMAT_ZONE_BLOCK_H
#define LAPSE_FORMAT_ZONE_BLOCK_H

#include "block_stats.h"
#include "encoder.h"

#define LP_CODE_OF_END(step) ((step)-LP_STEP_END)
#define LP_FIRST_SITE_CODE 4
#define LP_MAX_CODES (LP_FIRST_SITE_CODE + LAPSE_MAX_DEPTH + LP_MAX_STEPS)
#define LP_MAX_NARROW_CODES 256 /* with more, a step takes two bytes */
#define LP_LONG_DELTA 255       /* in the column of deltas: the rest is among the long ones */
#define LP_MAX_DISCARD_ROWS 65536

/* Columns are converted in runs of this many steps, which compilers turn into vector code. */
#define LP_STEP_RUN 32

/* Which of a note's fields follow. */
#define LP_NOTE_NAME 1u
#define LP_NOTE_TEXT 2u
#define LP_NOTE_VALUE 4u
#define LP_NOTE_COLOR 8u
#define LP_NOTE_STACK 16u
#define LP_NOTE_CORES 32u

typedef struct lp_zone_place {
    uint16_t parent; /* among the block's ancestors */
    uint16_t depth;
} lp_zone_place;

typedef struct lp_ended_zone {
    int64_t begin, end, child_ns, recursive_ns; /* here child_ns has discarded children too */
    uint16_t code, flags;                       /* the code is that of its site */
    lp_zone_place place;
} lp_ended_zone;

static inline int64_t lp_ended_self_ns(const lp_ended_zone *zone) {
    return LP_MAX(lp_wrapping_subtract(zone->end - zone->begin, zone->child_ns), 0);
}

/* Every zone that is open in the block has one, but for the leaves. The first stands for no zone.
 */
typedef struct lp_ancestor {
    uint16_t code, parent;
} lp_ancestor;

/* A zeroed struct is empty. Its arrays are kept and reused from one block to the next. */
struct lp_zone_block {
    lp_block_header header;
    lp_block_stats block_stats;

    lapse_id *sites; /* by code; 0 for the codes that end */
    size_t code_count, sites_capacity;
    lp_ended_zone *zones; /* in order of ending */
    size_t zone_count, zones_capacity;
    lp_ancestor *ancestors;
    size_t ancestors_capacity;

    lp_step_notes *notes;
    size_t note_count, notes_capacity;
    uint16_t *note_of_zone; /* if there are notes: one more than the index of a zone's, or 0 */
    size_t note_of_zone_capacity;
    lp_buffer texts; /* what unpacked notes point into */

    lp_discards *discards;
    size_t discard_count, discards_capacity;
    int64_t discards_from, discards_to;
    bool has_discarded_children;
    int64_t *discarded_ns; /* if so, by zone: their part of its child_ns */
    size_t discarded_ns_capacity;

    lp_open_zones inherited; /* those open at its start, with the file's ids; only when unpacked */

    const struct lp_lod *lod; /* the one that packing made, which may have failed; or null */
};

static inline const lapse_zone_notes *lp_zone_notes(const lp_zone_block *block, size_t zone) {
    size_t note = block->note_count ? block->note_of_zone[zone] : 0;
    return note ? &block->notes[note - 1].notes : NULL;
}

static inline int64_t lp_zone_discarded_ns(const lp_zone_block *block, size_t zone) {
    return block->has_discarded_children ? block->discarded_ns[zone] : 0;
}

/* After a replay: takes time in discarded children off a zone's self time, as far as that goes.
 * False if memory runs out. */
bool lp_zone_add_discarded(lp_zone_block *block, size_t zone, uint64_t ns);

/* The index of the first zone that ends at or after `time`, or the count if there is none. */
size_t lp_first_zone_ending_from(const lp_zone_block *block, int64_t time);

/* Makes room for what `steps` steps can give when `depth` zones are open before them. */
bool lp_zone_block_reserve(lp_zone_block *block, size_t depth, size_t steps);
size_t lp_zone_block_memory(const lp_zone_block *block);
void lp_zone_block_free(lp_zone_block *block);

typedef struct lp_replay_frame {
    int64_t begin, child_ns, recursive_ns;
    lp_zone_place inside; /* that of its children */
    uint16_t code;
    uint16_t same_site; /* the level of the nearest frame around it with this code, or 0 */
} lp_replay_frame;

/* What lp_replay works on. It is large, so allocate it; only what a block needs is touched. */
typedef struct lp_replay_state {
    uint32_t depth, step_count;
    lp_replay_frame frames[LAPSE_MAX_DEPTH + 1]; /* level 0 stands for no zone */
    const int64_t *times;                        /* own_times, or the caller's */
    uint16_t codes[LP_MAX_STEPS + 1];            /* the replay puts a mark after the last */
    int64_t own_times[LP_MAX_STEPS];
    int64_t inherited_begins[LAPSE_MAX_DEPTH + 1]; /* by level, since frames get overwritten */
    uint16_t innermost[LP_MAX_CODES]; /* by code: the level of its innermost open zone, or 0 */
    uint64_t lengths[LP_MAX_CODES];   /* by code: those that lp_sift lets through; else free */
    uint16_t by_step[LP_MAX_STEPS];   /* free for any use between replays */
} lp_replay_state;

/* Fills in the block's zones, ancestors and block stats, and leaves the frames as they are at its
 * end. It needs the header's first time, the codes in use, the notes and the discards of a block
 * with room reserved; and in `state`, the steps, whose times never decrease, and the begin, sums
 * and code of each frame. False if the steps are not well nested or memory runs out. */
bool lp_replay(lp_replay_state *state, lp_zone_block *block);

/* False if memory runs out. */
bool lp_open_zones_reserve(lp_open_zones *open, uint32_t depth);
bool lp_open_zones_copy(lp_open_zones *copy, const lp_open_zones *open);

/* Copies out the zones that a replay left open. False if memory runs out. */
bool lp_replay_open_zones(const lp_replay_state *state, const lp_zone_block *block,
                          lp_open_zones *open);

#endif
