/* A summary holds the statistics of some zones by site. Summaries add up, so the writer stores one
 * every so often, and a reader adds those that lie inside its range to what it unpacks itself. */
#ifndef LAPSE_INDEX_SUMMARY_H
#define LAPSE_INDEX_SUMMARY_H

#include "../format/id_map.h"
#include "../format/short_zones.h"
#include "../format/zone_block.h"
#include "durations.h"

typedef struct lp_site_summary {
    lp_durations durations; /* of the finished zones that were kept */
    int64_t total_ns;       /* the same with recursion counted once */
    int64_t self_ns;        /* less children, discarded ones too */
    int64_t discarded_children_ns;
    uint64_t unfinished;
    uint64_t discarded;
    int64_t discarded_ns;
} lp_site_summary;

/* A zeroed struct is empty. */
typedef struct lp_summary {
    lp_map sites;             /* id to the address of an lp_site_summary from malloc */
    size_t memory;            /* roughly, in bytes */
    uint64_t most_memory;     /* past this it fails; 0 for no limit */
    bool failed;              /* memory ran out, so something is missing */
    struct lp_tally *tallies; /* by code, for the block being added */
    size_t tallies_capacity;
} lp_summary;

static inline lp_site_summary *lp_summary_at(const lp_map_entry *entry) {
    return (lp_site_summary *)(uintptr_t)entry->value;
}

/* Adds the block's zones that lie wholly within [from, to], but not its discards. */
void lp_summary_add_zones(lp_summary *summary, const lp_zone_block *block, int64_t from,
                          int64_t to);
/* All of its zones, and its discards. */
void lp_summary_add_block(lp_summary *summary, const lp_zone_block *block);
/* Leaves `zones` with no counts. */
void lp_summary_take_short_zones(lp_summary *summary, lp_short_zones *zones);
/* For a finished zone that was added with child and recursive times that lacked those of `open`. */
void lp_summary_add_earlier_sums(lp_summary *summary, const lp_open_zone *open);
void lp_summary_add_discards(lp_summary *summary, const lp_discards *row);
void lp_summary_add_summary(lp_summary *summary, const lp_summary *other);
/* Adds stored records, with their sites mapped through `ids`. If they are malformed, it returns
 * false and adds none of them. */
bool lp_summary_add_stored(lp_summary *summary, lp_input records, const lp_id_map *ids);
void lp_put_summary(lp_buffer *records, const lp_summary *summary);

/* Leaves it empty and usable. */
void lp_summary_free(lp_summary *summary);
void lp_site_summary_destroy(lp_site_summary *site);

#endif
