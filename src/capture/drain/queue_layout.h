/* Puts a queue's finished zones on its track and lanes, on the trace's clock. */
#ifndef LAPSE_CAPTURE_DRAIN_QUEUE_LAYOUT_H
#define LAPSE_CAPTURE_DRAIN_QUEUE_LAYOUT_H

#include "source.h"

typedef struct lp_gpu_zone {
    uint64_t serial, parent;
    lp_loose_zone what; /* its name is from lp_malloc */
    int64_t submitted;
    uint64_t readings[2];  /* at its begin and its end */
    unsigned has_readings; /* a bit for each */
    bool has_flow;         /* from where it was submitted */
    /* Once it has both. */
    int64_t begin, end; /* in ticks */
    /* By the clock as it was then. */
    int64_t time, error_ns;
    double ns_per_tick;
} lp_gpu_zone;

/* A zone that is open on a track while its children are laid out. */
typedef struct lp_laid_zone {
    uint64_t serial;
    lp_track *track;
    int64_t begin_ticks, end_ticks, begin, end;
    bool is_discarded;
} lp_laid_zone;

/* A zeroed struct with its track is empty. */
typedef struct lp_queue_layout {
    lp_track *track;
    lp_gpu_zone *finished;
    size_t count, capacity;
    lp_laid_zone *open;
    size_t depth, open_capacity;
    /* Of the last zone that ended on the track itself. Set the first to INT64_MAX for a new clock.
     */
    int64_t end_ticks;
    uint64_t lost; /* for lack of memory or lanes */
} lp_queue_layout;

int64_t lp_gpu_zone_end(const lp_gpu_zone *zone);

/* Takes over its name. */
void lp_queue_layout_add(lp_queue_layout *layout, const lp_gpu_zone *zone);
/* Those that end by `until`, with their children. */
void lp_queue_layout_write(lp_queue_layout *layout, int64_t until);

/* The number of the flow to a zone. */
uint64_t lp_gpu_flow(const lp_source *source, uint64_t serial);

#endif
