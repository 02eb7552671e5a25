/* A random recording, written as a trace and also kept as plain lists of what it should read as. */
#ifndef LAPSE_TESTS_STORE_MODEL_H
#define LAPSE_TESTS_STORE_MODEL_H

#include "testing.h"

#define MODEL_TRACKS 4 /* the last is a lane that goes back in time */

typedef struct model_zone {
    lapse_zone zone; /* without notes */
    lapse_zone_notes notes;
    bool has_notes;
    size_t parent; /* one more than its index, or 0 */
    int64_t discarded_ns;
} model_zone;

typedef struct model_discard {
    lapse_id site;
    int64_t ns;
} model_discard;

typedef struct model {
    lapse_id tracks[MODEL_TRACKS], last_id;
    int64_t end;
    model_zone *zones; /* in order of beginning */
    size_t *endings;   /* their indexes, in order of ending */
    size_t zone_count, ending_count;
    model_discard *discards;
    size_t discard_count;
    lapse_event *events; /* within a track, in order */
    size_t event_count;
} model;

typedef struct model_plan {
    uint64_t seed;
    unsigned actions, sites, block_steps;
    int64_t start_time;
} model_plan;

/* Summaries and checkpoints come often, so that a small trace has every level of them. */
model write_model(const char *path, model_plan plan);
void free_model(model *truth);

#endif
