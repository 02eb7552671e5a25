/* Turns the bytes of a zone block back into zones, trusting nothing that they say. */
#ifndef LAPSE_FORMAT_ZONE_UNPACKER_H
#define LAPSE_FORMAT_ZONE_UNPACKER_H

#include "zone_filter.h"

/* With a text on every zone, notes are most of the work. */
typedef enum lp_note_detail {
    LP_ALL_NOTES,
    LP_NOTES_BUT_TEXTS, /* texts may come out empty, and a note with nothing else as none */
    LP_NO_NOTES
} lp_note_detail;

/* Working memory for one thread. It is large, so allocate it; zeroed, it is ready. */
typedef struct lp_zone_unpacker {
    lp_note_detail detail; /* what the caller needs */
    const lp_zone_filter
        *zone_filter;     /* if not null, the caller needs no more than lp_sift gives */
    const lp_id_map *ids; /* from the block's sites to the filter's */
    lp_unpacker sections;
    lp_buffer column, long_deltas;
    lp_replay_state replay; /* has the zones left open by the last block, unless it was sifted */
} lp_zone_unpacker;

/* These take an intact block of LP_TYPE_ZONES, and return false if it is malformed or memory runs
 * out. The second fills in only the header and the discards, and the third adds the sites. */
bool lp_unpack_zones(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block);
bool lp_unpack_discards(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block);
bool lp_unpack_sites(lp_zone_unpacker *unpacker, const uint8_t *bytes, lp_zone_block *block);

/* Frees what it holds, but not the struct. */
void lp_zone_unpacker_free(lp_zone_unpacker *unpacker);

#endif
