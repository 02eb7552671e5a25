/* Joins begin events to their ends, whatever their order in the file.
 *
 * Marks are sorted by the stack that they belong to, then by time, then as in the file. An end
 * takes the innermost open begin of its name, or the innermost of all if it has no name. When
 * nothing on a thread has its name, it only proposes an end for the innermost, which holds if no
 * better one comes; so does the end of a zone for those still open inside it. Async marks need not
 * nest, so nothing is proposed for them. */
#ifndef LAPSE_CONVERT_CHROME_PAIRS_H
#define LAPSE_CONVERT_CHROME_PAIRS_H

#include "convert/importer.h"

typedef struct lp_pairs lp_pairs;

typedef struct lp_zone_edge {
    bool is_end;
    /* Async marks with one nonzero family share a stack; the others use their thread's. */
    uint64_t family;
    uint64_t thread_key; /* async marks prefer a partner from the same thread */
    uint64_t name_hash;  /* 0 if it has no name */
    lapse_id track;      /* the thread; of an async begin, the process */
    lapse_id subject;    /* of a begin: a site, or a frame set */
    bool is_frame;
    uint8_t frame_flags;
    int64_t time;
    int64_t order; /* counts the file's events from 1 */
    lapse_zone_notes notes;
} lp_zone_edge;

/* Null if memory runs out. */
lp_pairs *lp_pairs_create(lp_importer *importer);
void lp_pairs_add(lp_pairs *pairs, const lp_zone_edge *mark);
/* Gives the zones to the assembler, unless the importer has failed, and frees `pairs`. */
void lp_pairs_finish(lp_pairs *pairs);

#endif
