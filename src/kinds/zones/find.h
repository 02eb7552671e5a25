/* Find zone: the zones of one site, as a histogram, in groups or as a list.
 *
 * Unlike the statistics, these can measure self time and keep to a range of durations, so each is
 * a scan. The functions return false if memory ran out or the work was cancelled, and then leave
 * nothing to free. */
#ifndef LAPSE_KINDS_ZONES_FIND_H
#define LAPSE_KINDS_ZONES_FIND_H

#include "common/ranking.h"
#include "index/durations.h"
#include "kinds/zones/details.h"

typedef enum lp_grouping {
    LP_GROUP_BY_NAME,
    LP_GROUP_BY_TEXT,
    LP_GROUP_BY_VALUE,
    LP_GROUP_BY_THREAD,
    LP_GROUP_BY_PARENT
} lp_grouping;

/* A name or a text, or else a value or an id. A zone without a value has an empty text. */
typedef struct lp_group_key {
    lapse_text text;
    int64_t number;
    uint64_t has_number;
} lp_group_key;

/* Appends it as valid UTF-8. */
void lp_put_group_key(lp_buffer *out, const lp_group_key *key);

typedef struct lp_find {
    lapse_id site;
    lapse_id track;   /* 0 for all */
    int64_t from, to; /* zones count if they lie wholly within */
    bool self;        /* measure self time, in the limits and in the answers */
    int64_t min_ns, max_ns;
    lp_grouping grouping;
    const char *key;  /* if not null, only the group whose key lp_put_group_key spells so */
    const char *name; /* if not null, only the zones that are shown under it, as valid UTF-8 */
    bool unfinished;  /* those, in place of the finished ones */
} lp_find;

/* Holds from <= duration < to. */
typedef struct lp_found_bin {
    int64_t from, to;
    uint64_t count;
    int64_t total_ns;
} lp_found_bin;

typedef struct lp_found_histogram {
    lp_durations durations;
    int64_t total_ns;   /* with recursion among the zones counted once, which the bins do not */
    lp_found_bin *bins; /* adjoining, from the shortest zone to the longest */
    size_t count;
    uint64_t unfinished; /* zones that are left out for that reason alone */
} lp_found_histogram;

/* The bins' counts and totals are exact, so that a list for some bins has as many zones. */
bool lp_find_histogram(lapse_trace *trace, const lp_find *find, size_t max_bins, bool logarithmic,
                       lp_found_histogram *histogram);
void lp_found_histogram_free(lp_found_histogram *histogram);

#define LP_MAX_FOUND_GROUPS 500000 /* about 120 MiB */

typedef struct lp_found_group {
    lp_group_key key;
    lp_durations durations;
    int64_t total_ns; /* with recursion within the group counted once */
} lp_found_group;

typedef struct lp_found_groups {
    lp_found_group *groups; /* the most time first */
    size_t count;
    bool too_many; /* there are more than LP_MAX_FOUND_GROUPS, and none is given */
    lp_text_pool *keys;
} lp_found_groups;

bool lp_find_groups(lapse_trace *trace, const lp_find *find, lp_found_groups *groups);
void lp_found_groups_free(lp_found_groups *groups);

#define LP_MAX_FOUND_TEXT 200

typedef enum lp_found_sort {
    LP_SORT_BY_BEGIN,
    LP_SORT_BY_DURATION,
    LP_SORT_SHUFFLED /* the same each time */
} lp_found_sort;

typedef struct lp_found_order {
    lp_found_sort sort;
    bool descending;
    size_t limit;
    const lapse_zone *from; /* if not null, those that come before it are counted but not listed */
} lp_found_order;

typedef struct lp_found_zones {
    uint64_t total;
    lp_ranking first; /* of kept lapse_zone, with their texts cut */
} lp_found_zones;

bool lp_find_zones(lapse_trace *trace, const lp_find *find, const lp_found_order *order,
                   lp_found_zones *zones);

/* A random sample of the zones, each with its place in the whole list. Any part of a list that is
 * too long for memory can then be had in one scan, from the pivot before it. */
typedef struct lp_found_pivots {
    lp_ranking zones; /* of kept lapse_zone, in order; at most the order's limit */
    uint64_t *ranks;  /* how many zones come before each */
} lp_found_pivots;

bool lp_find_pivots(lapse_trace *trace, const lp_find *find, const lp_found_order *order,
                    lp_found_pivots *pivots);
void lp_found_pivots_free(lp_found_pivots *pivots);

#endif
