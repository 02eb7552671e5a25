/* The one pass over a block's steps that writing it takes.
 *
 * It gives the sites their codes, pairs begins with ends, draws the level of detail and counts the
 * short zones, all while a zone is in registers. Only the other zones are listed. A reader's
 * lp_replay and lp_lod_add_zones must come to the same results, which the test store_pairing
 * checks.
 */
#ifndef LAPSE_FORMAT_PAIRING_H
#define LAPSE_FORMAT_PAIRING_H

#include "lod.h"
#include "short_zones.h"

/* The last mark of a row, which may still grow. */
typedef struct lp_pairing_band {
    int64_t end, latest_end;
    int64_t longest;       /* -1 if nothing may join it */
    uint32_t count;        /* 0: the row has no mark yet */
    uint32_t longest_zone; /* its last step above its code, 16 bits each */
    int64_t begin;
    uint32_t flags;
} lp_pairing_band;

typedef struct lp_pairing_frame {
    int64_t begin, child_ns, recursive_ns;
    struct lp_pairing_frame *same_site; /* the nearest frame around it with this code, or null */
    uint32_t code;
    lp_pairing_band children;
} lp_pairing_frame;

typedef struct lp_pairing_site {
    lp_pairing_frame *innermost; /* of its open zones, or null */
    lp_short_counts *counts;     /* or null */
} lp_pairing_site;

/* It is large, so allocate it; only what a block needs is touched. Zeroed, it is ready. */
typedef struct lp_pairing {
    /* What a pass leaves. */
    uint16_t codes[LP_MAX_STEPS + LP_STEP_RUN];
    uint16_t open_codes[LAPSE_MAX_DEPTH]; /* of the zones open at the start */
    uint32_t still_open;                  /* so many of those are open at the end too */
    uint16_t note_of_step[LP_MAX_STEPS];  /* if there are notes: one more than the index, or 0 */
    lp_lod lod;

    uint16_t *code_of; /* by id; 0 for a site that is not in the block */
    size_t id_count, code_of_capacity;
    const lp_steps *steps;
    lp_zone_block *block;
    lp_short_zones *short_zones;
    bool draws;
    lp_pairing_frame *top, *lowest, *highest;     /* as of now, and so far */
    lp_pairing_frame frames[LAPSE_MAX_DEPTH + 1]; /* the first stands for no zone */
    lp_pairing_site sites[LP_MAX_CODES];
} lp_pairing;

/* Lets steps name ids up to this one. False if memory runs out. */
bool lp_pairing_allow(lp_pairing *pairing, lapse_id last_id);

/* Fills in the sites, zones and block stats of `block`, which has its header and room for any
 * steps. The times must be in range and never decrease. Zones that `short_zones` counts, unless
 * that is null, are not listed, and no zone gets its place. Unless it `draws`, only the sites and
 * the block stats are of use. False if the steps break their contract. */
bool lp_pair_zones(lp_pairing *pairing, const lp_steps *steps, const lp_open_zones *open,
                   lp_short_zones *short_zones, bool draws, lp_zone_block *block);
/* Copies out the zones that are open after that. False if memory runs out. */
bool lp_pairing_open_zones(const lp_pairing *pairing, lp_open_zones *open);

/* Frees what it holds, but not the struct. */
void lp_pairing_free(lp_pairing *pairing);

#endif
