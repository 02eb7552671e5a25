/* Makes a trace out of zones and events that come in any order, in bounded memory.
 *
 * Everything is sorted by track and time. Zones then nest by their times: of two that begin
 * together the longer is the parent, and of two equal ones the lower `order`. A zone that overlaps
 * another without nesting goes on a lane beside its thread, so no time is ever changed, except
 * that the earliest becomes 0. Times must lie within LP_MAX_TIME of zero. */
#ifndef LAPSE_CONVERT_ASSEMBLER_H
#define LAPSE_CONVERT_ASSEMBLER_H

#include "format/block.h"
#include "format/encoder.h"

typedef struct lp_assembler lp_assembler;

/* As a zone's end: it is unfinished, and lasts to the end of the trace. */
#define LP_NEVER INT64_MAX

/* The kind and the text. */
#define LP_TOO_DEEP_WARNING "too_deep", "Zones nested more than 1,024 deep are counted as lost."

typedef struct lp_imported_zone {
    lapse_id track; /* a thread; or with a family, a process */
    lapse_id site;
    int64_t begin, end;
    int64_t order;
    /* Nonzero puts it on a lane of the track, where it nests only in zones of its family. */
    uint64_t family;
    /* Times cannot place a zone of no length between its neighbours. With this set it goes by
     * `order` among the like zones that begin with it, and inside the one with `parent_order`. */
    bool knows_place;
    int64_t parent_order;
    bool repaired;
    lapse_zone_notes notes; /* without colour */
} lp_imported_zone;

/* A flow's begin, step or end. It is in the zone that is open at its time, unless it says more. */
typedef struct lp_loose_flow {
    lapse_event_type type;
    lapse_id track;
    lapse_id site; /* if not 0, that of its zone */
    int64_t time;
    uint64_t id;
    /* It moves to the begin of the first zone on its thread that is no earlier, if there is one. */
    bool is_in_next_zone;
} lp_loose_flow;

/* `sort_memory` is what it may hold before it uses temporary files. */
lp_assembler *lp_assembler_create(lp_encoder *encoder, size_t sort_memory);
void lp_assembler_destroy(lp_assembler *assembler);

void lp_assembler_zone(lp_assembler *assembler, const lp_imported_zone *zone);
/* Fills in zone_site. Events of one time keep the order of these calls. */
void lp_assembler_event(lp_assembler *assembler, const lapse_event *event);
void lp_assembler_flow(lp_assembler *assembler, const lp_loose_flow *flow);
/* Makes the trace last at least until `time`, for unfinished zones to end at. */
void lp_assembler_reach(lp_assembler *assembler, int64_t time);
/* Makes each outermost zone of one thread also a frame of `set`. */
void lp_assembler_make_frames(lp_assembler *assembler, lapse_id thread, lapse_id set);

/* Whether it has been given a zone or an event. */
bool lp_assembler_has_any(const lp_assembler *assembler);
/* 0, or the errno value of the first failure. */
int lp_assembler_error(const lp_assembler *assembler);
/* Gives it all to the encoder. Returns as above; ECANCELED if the progress watcher says so. */
int lp_assembler_finish(lp_assembler *assembler);

/* As much of a text as need be kept: enough for the encoder to see that it must be cut. */
#define LP_KEPT_TEXT_BYTES ((size_t)LAPSE_MAX_TEXT + 1)

static inline uint32_t lp_kept_size(lapse_text text) {
    return (uint32_t)LP_MIN(text.size, LP_KEPT_TEXT_BYTES);
}

/* Copies what is kept of both, one after the other. */
void lp_copy_name_and_text(void *to, lapse_text name, lapse_text text);

#endif
