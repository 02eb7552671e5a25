/* The encoder turns definitions, zones and events into blocks. The drain and the converters both
 * write through it.
 *
 * It gathers each track's data and hands every finished block to one callback, with the definitions
 * that the block needs always ahead of it. Times are absolute nanoseconds on one clock for the
 * whole file. It is single-threaded, and a sink must not call it. When memory runs out it loses the
 * block in hand, counts the loss and goes on. */
#ifndef LAPSE_FORMAT_ENCODER_H
#define LAPSE_FORMAT_ENCODER_H

#include "stack_records.h"

#define LP_LAST_FAMILY LAPSE_FAMILY_IMAGES

typedef struct lp_encoder lp_encoder;
typedef struct lp_zone_block lp_zone_block;
struct lp_short_zones;

typedef enum lp_block_role {
    LP_BLOCK_DATA,     /* zones or events of one track */
    LP_BLOCK_METADATA, /* definitions, stacks and warnings: what lp_encoder_restate says again */
    LP_BLOCK_TIME_MARK /* of no use once a later one has come */
} lp_block_role;

/* A finished block. Everything in it is valid only during the callback. */
typedef struct lp_block {
    const uint8_t *bytes; /* header included: what goes to disk or over the wire */
    size_t size;
    lp_block_role role;
    int64_t first_time, last_time;
    uint64_t zone_count; /* finished zones */
    uint64_t event_count;
    const lp_zone_block *decoded; /* saves a writer from decoding a zone block; may be null */
    /* The sums of the zones that `decoded` lacks come later, by lp_writer_add_sums. If that is all
     * of them, it is null, and the writer needs what lp_lod_for_parent made. */
    bool is_summed_apart;
    lp_input lod_for_parent;
} lp_block;

typedef void lp_block_sink(void *context, const lp_block *block);

lp_encoder *lp_encoder_create(lp_block_sink *sink, void *context);
/* Frees it without flushing. */
void lp_encoder_destroy(lp_encoder *encoder);

/* Copies a definition, ignoring its id, and returns the id it gets; 0 if memory runs out. Sites
 * or modules with equal content get one id. */
lapse_id lp_encoder_define(lp_encoder *encoder, const lapse_definition *definition);
/* Replaces the definition with this id, as when a thread is renamed. Not for sites or modules. */
void lp_encoder_redefine(lp_encoder *encoder, const lapse_definition *definition);
/* Valid until the next define or redefine. Null for one that is forgotten. */
const lapse_definition *lp_encoder_definition(const lp_encoder *encoder, lapse_id id);
/* The one with the next higher id, or null. */
const lapse_definition *lp_encoder_definition_after(const lp_encoder *encoder, lapse_id id);

/* For a recording with no end in sight. Past the first `lasting` threads, further ones and their
 * lanes get ids far from the others, and can be forgotten. */
void lp_encoder_let_threads_pass(lp_encoder *encoder, uint32_t lasting);
/* Flushes, and forgets those that had, or whose process had, its LAPSE_EVENT_EXIT before `time`. An
 * output that starts later lacks their definitions. */
void lp_encoder_forget_threads(lp_encoder *encoder, int64_t time);

/* Equal locations get one id; 0 if memory runs out. Past a million of them, the further ones of a
 * module all become its address 0. */
lapse_location_id lp_encoder_location(lp_encoder *encoder, lapse_id module, uint64_t address);
/* The innermost location comes first. 0 if there are none, one is 0, or memory runs out. Equal
 * stacks get one id, but after each million or so the encoder starts afresh. */
lapse_stack_id lp_encoder_stack(lp_encoder *encoder, const lapse_location_id *locations,
                                size_t count);
/* False once it has started afresh since. An output that starts late may then lack the stack, so
 * whoever remembers ids for new data asks again. */
bool lp_encoder_stack_is_fresh(const lp_encoder *encoder, lapse_stack_id stack);
/* Copies a location's symbols, unless it has some. */
void lp_encoder_symbols(lp_encoder *encoder, lapse_location_id location,
                        const lp_symbol_list *list);

/* The location of code that is known only by its name, such as a script's. Its address is a hash of
 * the symbol, none of whose strings may be null. */
lapse_location_id lp_encoder_named_location(lp_encoder *encoder, lapse_id module,
                                            const lp_symbol_record *symbol);

/* Warnings with equal kind and text add up. Past a few hundred texts of one kind, further ones are
 * counted under one general text. */
void lp_encoder_warn(lp_encoder *encoder, const char *kind, const char *text, uint64_t count);

/* Within one track and family, an event earlier than the one before takes that one's time.
 * LAPSE_EVENT_GAP is what makes up a trace's counts of lost zones and events. */
void lp_encoder_event(lp_encoder *encoder, const lapse_event *event);

/* Forgets the times of the track's last events. The caller sees to the order of any later ones. */
void lp_encoder_forget_order(lp_encoder *encoder, lapse_id track);

/* Says that the recording went on until `time`, which is how long open zones and suspensions have
 * then lasted. The block goes to `sink`, or to the encoder's own if that is null. */
void lp_encoder_mark_time(lp_encoder *encoder, int64_t time, lp_block_sink *sink, void *context);

/* Hands over all pending definitions, warnings and events. Zones are not gathered here. */
void lp_encoder_flush(lp_encoder *encoder);

/* Gives `sink` alone every definition and warning so far, for an output that starts late. */
void lp_encoder_restate(lp_encoder *encoder, lp_block_sink *sink, void *context);

/* One step through a track's zones: a site's id begins a zone, and these end the innermost. */
#define LP_STEP_END 0x80000000u
#define LP_STEP_END_REPAIRED 0x80000001u
#define LP_STEP_END_UNFINISHED 0x80000002u
#define LP_STEP_RETRACT 0x80000003u /* the zone, which has no children, was discarded after all */

#define LP_MAX_STEPS 32768          /* in one block */
#define LP_MAX_NOTE_BYTES (1 << 20) /* of names and texts in one block, give or take one zone's */

typedef struct lp_step_notes {
    uint32_t step; /* index of the step that ends the zone */
    lapse_zone_notes notes;
    int64_t discarded_ns; /* in its direct children that were discarded */
} lp_step_notes;

/* Zones that were left out, summed by site and parent site over one block. A row with count 0 says
 * instead that zones of `site` spent total_ns in discarded direct children. A reader gets such rows
 * only from a block that has no zones to put that time down to. */
typedef struct lp_discards {
    lapse_id site, parent_site;
    uint64_t count;
    int64_t total_ns;
} lp_discards;

typedef struct lp_open_zone {
    int64_t begin, child_ns, recursive_ns;
    lapse_id site;
} lp_open_zone;

/* The zones open between two blocks of a track. Starts zeroed; `zones` is from malloc. */
typedef struct lp_open_zones {
    lp_open_zone *zones;
    uint32_t depth, capacity;
} lp_open_zones;

/* Well nested, at most LAPSE_MAX_DEPTH deep, with times that never decrease. Only a lane may start
 * a block, with no zone open, earlier than its last one ended. */
typedef struct lp_steps {
    lapse_id track;
    const uint32_t *steps;
    const int64_t *times;
    uint32_t count; /* may be 0, for a block of only discards or the zones that are open */
    const lp_step_notes *notes;
    uint32_t note_count;
    const lp_discards *discards;
    uint32_t discard_count;
    int64_t discards_from,
        discards_to; /* when the discarded zones ended; with no steps, the time */
} lp_steps;

/* Makes one zone block and brings `open` up to its end. The block goes to `sink`, or to the
 * encoder's own if that is null; pending definitions always go to the encoder's own first. */
void lp_encoder_zones(lp_encoder *encoder, const lp_steps *steps, lp_open_zones *open,
                      lp_block_sink *sink, void *context);

/* From now on, large blocks for the encoder's own sink have their short zones counted here, and are
 * `is_summed_apart`. */
void lp_encoder_count_short_zones(lp_encoder *encoder, struct lp_short_zones *short_zones);

/* For one who packs zones itself. The first hands over pending definitions, as must happen before
 * such a block, and gives the highest id that a site may have; false if memory runs out. The second
 * counts steps that could not be packed as lost. */
bool lp_encoder_send_definitions(lp_encoder *encoder, lapse_id *last_site);
void lp_encoder_lose_zones(lp_encoder *encoder, const lp_steps *steps);

#endif
