#include "kinds/zones/find.h"
#include "common/containers.h"

#include "base/map.h"
#include "base/search.h"
#include "kinds/zones/recursion.h"
#include "os/tools/threads.h"
#include "query/arithmetic.h"
#include "query/scan.h"
#include "text/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Past this a worker hands its groups over, so that more cores do not mean more memory. */
#define MOST_GROUPS_OF_A_WORKER 32768

typedef struct grouper {
    lp_records records;
    lp_text_pool *keys;
    lp_found_group *last; /* the next zone's too, more often than not */
} grouper;

#define NO_GROUPS ((grouper){LP_RECORDS_OF(lp_group_key, lp_found_group), NULL, NULL})

typedef struct shared_groups {
    lp_os_mutex mutex;
    grouper groups;
} shared_groups;

/* One worker of a scan. Each gathers an answer of its own, and they are merged afterwards. */
typedef struct finder {
    _Alignas(64) lapse_trace *trace;
    const lp_find *find;
    bool (*take)(struct finder *finding, const lapse_zone *zone); /* false ends the scan */
    int64_t wanted_number; /* what the key says, if it is a number */
    lp_buffer key;
    uint64_t unfinished;
    int64_t recursive_ns; /* of the zones taken */
    union {
        struct {
            lp_recursion recursion;
            const grouper *groups; /* null if all zones are one */
        } nesting;
        lp_found_histogram histogram;
        struct {
            grouper own;
            shared_groups *all;
        } grouping;
        lp_found_zones zones;
        struct {
            const lp_ranking *pivots;
            uint64_t *before; /* each pivot, but not before the one ahead of it */
        } counting;
    };
} finder;

static int64_t measure(const lp_find *find, const lapse_zone *zone) {
    return find->self ? lp_self_ns(zone) : zone->end - zone->begin;
}

static lp_group_key key_of(const finder *finding, const lapse_zone *zone) {
    static const lapse_zone_notes no_notes;
    const lapse_zone_notes *notes = zone->notes ? zone->notes : &no_notes;
    switch (finding->find->grouping) {
    case LP_GROUP_BY_NAME:
        return (lp_group_key){.text = lp_zone_name(finding->trace, zone)};
    case LP_GROUP_BY_TEXT:
        return (lp_group_key){.text = notes->text};
    case LP_GROUP_BY_VALUE:
        return (lp_group_key){.number = notes->has_value ? notes->value : 0,
                              .has_number = notes->has_value != 0};
    case LP_GROUP_BY_THREAD:
        return (lp_group_key){.number = zone->track, .has_number = true};
    default:
        return (lp_group_key){.number = zone->parent_site, .has_number = true};
    }
}

void lp_put_group_key(lp_buffer *out, const lp_group_key *key) {
    if (key->has_number)
        lp_put_format(out, "%" PRId64, key->number);
    else
        lp_escape_utf8(out, key->text);
}

static int compare_keys(const lp_group_key *a, const lp_group_key *b) {
    if (a->has_number != b->has_number)
        return LP_COMPARE(a->has_number, b->has_number);
    return a->has_number ? LP_COMPARE(a->number, b->number) : lp_text_compare(a->text, b->text);
}

static bool is_spelled(finder *finding, lp_group_key key, const char *wanted) {
    if (key.has_number && key.number != finding->wanted_number)
        return false;
    lp_buffer_clear(&finding->key);
    lp_put_group_key(&finding->key, &key);
    return lp_text_compare(lp_buffer_text(&finding->key), lp_text_of(wanted)) == 0;
}

static bool is_wanted(finder *finding, const lapse_zone *zone) {
    const lp_find *find = finding->find;
    return (!find->name ||
            is_spelled(finding, (lp_group_key){.text = lp_zone_name(finding->trace, zone)},
                       find->name)) &&
           (!find->key || is_spelled(finding, key_of(finding, zone), find->key));
}

/* For a zone of the site. Fills in `zone` if it is one of those asked for. */
static inline bool is_chosen(finder *finding, const lp_zone_run *run, const lp_ended_zone *ended,
                             lapse_zone *zone) {
    const lp_find *find = finding->find;
    if (ended->begin < run->from)
        return false;
    lp_zone_of_run(run, ended, zone);
    if (measure(find, zone) < find->min_ns || measure(find, zone) > find->max_ns ||
        !is_wanted(finding, zone))
        return false;
    bool unfinished = zone->flags & LAPSE_ZONE_UNFINISHED;
    finding->unfinished += unfinished;
    return unfinished == find->unfinished;
}

static bool offer_run(void *context, const lp_zone_run *run) {
    finder *finding = context;
    const lapse_id *const sites = run->block->sites, site = finding->find->site;
    for (const lp_ended_zone *ended = run->first, *end = run->end; ended < end; ended++) {
        lapse_zone zone;
        if (sites[ended->code] != site || !is_chosen(finding, run, ended, &zone))
            continue;
        lp_accumulate(&finding->recursive_ns, zone.recursive_ns);
        if (!finding->take(finding, &zone))
            return false;
    }
    return !finding->key.failed;
}

/* The group's index plus one. */
static uint64_t number_of_group(const finder *finding, const lapse_zone *zone) {
    const grouper *groups = finding->nesting.groups;
    if (!groups)
        return 1;
    lp_group_key key = key_of(finding, zone);
    const lp_found_group *group =
        lp_text_pool_find(groups->keys, &key.text) ? lp_records_find(&groups->records, &key) : NULL;
    return group ? (uint64_t)(group - (const lp_found_group *)groups->records.all) + 1 : 0;
}

static bool follow_recursion(void *context, const lp_zone_run *run) {
    finder *finding = context;
    for (const lp_ended_zone *ended = run->first; ended < run->end; ended++) {
        if (run->block->sites[ended->code] != finding->find->site)
            continue;
        lapse_zone zone = {0};
        uint64_t group =
            is_chosen(finding, run, ended, &zone) ? number_of_group(finding, &zone) : 0;
        if (!lp_recursion_add(&finding->nesting.recursion, run, ended, group,
                              zone.end - zone.begin))
            return false;
    }
    return !finding->key.failed;
}

/* The caller has prepared each finder's answer, and frees it. With a null `take` it follows the
 * recursion. */
static bool scan(lapse_trace *trace, const lp_find *find,
                 bool (*take)(finder *finding, const lapse_zone *zone), lp_note_detail notes,
                 finder *finders) {
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++) {
        finding->trace = trace;
        finding->find = find;
        finding->take = take;
        finding->wanted_number = find->key ? strtoll(find->key, NULL, 10) : 0;
    }
    bool *tracks = NULL;
    if (find->track) {
        tracks = calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof *tracks);
        if (!tracks)
            return false;
        tracks[find->track] = true;
    }
    lp_filter filter = {.from = find->from, .to = find->to, .tracks = tracks};
    lp_site_choice choice = lp_choice_of_site(&find->site);
    lp_scan pass = {.filter = &filter,
                    .choice = &choice,
                    .whole_tracks = !take,
                    .visit = take ? offer_run : follow_recursion,
                    .states = finders,
                    .state_size = sizeof *finders,
                    .notes = find->key || find->name ? LP_ALL_NOTES : notes};
    bool scanned = lp_scan_zones(trace, &pass);
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++)
        lp_buffer_free(&finding->key);
    free(tracks);
    return scanned;
}

static lp_note_detail notes_for_grouping(const lp_find *find) {
    return find->grouping == LP_GROUP_BY_TEXT ? LP_ALL_NOTES : LP_NOTES_BUT_TEXTS;
}

/* Whether some of the zones that these have taken may lie within each other. */
static bool may_repeat(const lp_find *find, const finder *finders) {
    bool is_recursive = find->unfinished;
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        is_recursive |= finders[i].recursive_ns != 0;
    return is_recursive && !find->self;
}

/* Takes the time that recursion repeats off each group's total, or else off the one total. */
static bool count_recursion_once(lapse_trace *trace, const lp_find *find, const grouper *groups,
                                 int64_t *total_ns) {
    finder finders[LP_MAX_WORKERS] = {0};
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        finders[i].nesting.groups = groups;
    bool found = scan(trace, find, NULL, groups ? notes_for_grouping(find) : LP_NO_NOTES, finders);
    for (size_t i = 0; i < LP_MAX_WORKERS; i++) {
        lp_recursion *recursion = &finders[i].nesting.recursion;
        size_t position = 0;
        for (const lp_map_entry *repeated;
             (repeated = lp_map_next(&recursion->repeated_ns, &position));) {
            int64_t *total =
                groups ? &((lp_found_group *)groups->records.all)[repeated->key - 1].total_ns
                       : total_ns;
            *total = lp_wrapping_subtract(*total, (int64_t)repeated->value);
        }
        lp_recursion_free(recursion);
    }
    return found;
}

static bool take_duration(finder *finding, const lapse_zone *zone) {
    return lp_durations_add(&finding->histogram.durations, measure(finding->find, zone));
}

static bool take_into_bin(finder *finding, const lapse_zone *zone) {
    lp_found_histogram *histogram = &finding->histogram;
    int64_t ns = measure(finding->find, zone);
    lp_found_bin *bin = histogram->bins;
    for (size_t left = histogram->count; left > 1; left -= left / 2)
        bin += bin[left / 2].from <= ns ? left / 2 : 0;
    bin->count++;
    bin->total_ns = lp_wrapping_add(bin->total_ns, ns);
    return true;
}

static void lay_out_bins(lp_found_histogram *histogram, size_t max_bins, bool logarithmic) {
    int64_t first = histogram->durations.min, end = histogram->durations.max + 1;
    int64_t width = (end - first - 1) / (int64_t)max_bins + 1;
    for (int64_t from = first, to; from < end; from = to) {
        size_t left = max_bins - histogram->count;
        /* The ratio is worked out anew each time, since short bins are widened to 1 ns. */
        double base = (double)LP_MAX(from, 1);
        double step =
            logarithmic ? base * (pow((double)end / base, 1.0 / (double)left) - 1) : (double)width;
        to = left == 1 || step >= (double)(end - from)
                 ? end
                 : from + (logarithmic ? LP_MAX(llround(step), 1) : width);
        histogram->bins[histogram->count++] = (lp_found_bin){.from = from, .to = to};
    }
}

static bool gather_durations(lapse_trace *trace, const lp_find *find,
                             lp_found_histogram *histogram) {
    finder finders[LP_MAX_WORKERS] = {0};
    bool found = scan(trace, find, take_duration, LP_NO_NOTES, finders);
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++) {
        found = found && lp_durations_merge(&histogram->durations, &finding->histogram.durations);
        histogram->unfinished += find->unfinished ? 0 : finding->unfinished;
        lp_durations_free(&finding->histogram.durations);
    }
    histogram->total_ns = histogram->durations.sum;
    if (!found || !may_repeat(find, finders))
        return found;
    if (find->key || find->name || find->unfinished || find->min_ns > 0 || find->max_ns < INT64_MAX)
        return count_recursion_once(trace, find, NULL, &histogram->total_ns);
    /* With all of the site's zones chosen, each knows what it repeats. */
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        histogram->total_ns = lp_wrapping_subtract(histogram->total_ns, finders[i].recursive_ns);
    return true;
}

static bool fill_bins(lapse_trace *trace, const lp_find *find, lp_found_histogram *histogram) {
    finder finders[LP_MAX_WORKERS] = {0};
    bool found = true;
    for (finder *finding = finders; found && finding < finders + LP_MAX_WORKERS; finding++) {
        finding->histogram.count = histogram->count;
        finding->histogram.bins =
            lp_array_copy(histogram->bins, histogram->count, sizeof *histogram->bins);
        found = finding->histogram.bins;
    }
    found = found && scan(trace, find, take_into_bin, LP_NO_NOTES, finders);
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++) {
        for (size_t i = 0; found && i < histogram->count; i++) {
            histogram->bins[i].count += finding->histogram.bins[i].count;
            lp_accumulate(&histogram->bins[i].total_ns, finding->histogram.bins[i].total_ns);
        }
        free(finding->histogram.bins);
    }
    return found;
}

bool lp_find_histogram(lapse_trace *trace, const lp_find *find, size_t max_bins, bool logarithmic,
                       lp_found_histogram *histogram) {
    *histogram = (lp_found_histogram){.bins = malloc(max_bins * sizeof(lp_found_bin))};
    bool found = histogram->bins && gather_durations(trace, find, histogram);
    if (found && histogram->durations.count) {
        lay_out_bins(histogram, max_bins, logarithmic);
        found = fill_bins(trace, find, histogram);
    }
    if (!found)
        lp_found_histogram_free(histogram);
    return found;
}

void lp_found_histogram_free(lp_found_histogram *histogram) {
    lp_durations_free(&histogram->durations);
    free(histogram->bins);
}

static bool has_too_many(const grouper *groups) {
    return groups->records.count > LP_MAX_FOUND_GROUPS;
}

/* Null if memory runs out or there are too many. */
static lp_durations *group_of(grouper *groups, lp_group_key key) {
    if (!groups->last || compare_keys(&groups->last->key, &key) != 0)
        groups->last = lp_text_pool_keep(&groups->keys, &key.text)
                           ? lp_records_get(&groups->records, &key)
                           : NULL;
    return groups->last && !has_too_many(groups) ? &groups->last->durations : NULL;
}

/* Leaves `from` empty. */
static lp_found_groups take_groups(grouper *from) {
    lp_found_groups groups = {.keys = from->keys};
    groups.groups = lp_records_take(&from->records, &groups.count);
    *from = NO_GROUPS;
    return groups;
}

/* Empties the worker's own groups, also if it fails. */
static bool hand_over_groups(finder *finding) {
    lp_found_groups part = take_groups(&finding->grouping.own);
    shared_groups *all = finding->grouping.all;
    bool merged = true;
    lp_os_lock(&all->mutex);
    for (size_t i = 0; merged && i < part.count; i++) {
        lp_durations *durations = group_of(&all->groups, part.groups[i].key);
        merged = durations && lp_durations_move(durations, &part.groups[i].durations);
    }
    lp_os_unlock(&all->mutex);
    lp_found_groups_free(&part);
    return merged;
}

static bool take_into_group(finder *finding, const lapse_zone *zone) {
    grouper *own = &finding->grouping.own;
    lp_durations *durations = group_of(own, key_of(finding, zone));
    return durations && lp_durations_add(durations, measure(finding->find, zone)) &&
           (own->records.count < MOST_GROUPS_OF_A_WORKER || hand_over_groups(finding));
}

LP_ORDER(compare_groups, lp_found_group, LP_FALLING(total_ns), compare_keys(&a->key, &b->key));

bool lp_find_groups(lapse_trace *trace, const lp_find *find, lp_found_groups *groups) {
    shared_groups all = {.groups = NO_GROUPS};
    finder finders[LP_MAX_WORKERS] = {0};
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++) {
        finding->grouping.own = NO_GROUPS;
        finding->grouping.all = &all;
    }
    bool found = scan(trace, find, take_into_group, notes_for_grouping(find), finders);
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++)
        found = hand_over_groups(finding) && found;
    lp_found_group *each = all.groups.records.all;
    for (size_t i = 0; i < all.groups.records.count; i++)
        each[i].total_ns = each[i].durations.sum;
    if (found && may_repeat(find, finders))
        found = count_recursion_once(trace, find, &all.groups, NULL);
    bool too_many = has_too_many(&all.groups);
    *groups = take_groups(&all.groups);
    if (found) {
        lp_sort(groups->groups, groups->count, sizeof(lp_found_group), compare_groups, NULL);
    } else {
        lp_found_groups_free(groups);
        *groups = (lp_found_groups){.too_many = too_many};
    }
    return found || too_many;
}

void lp_found_groups_free(lp_found_groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        lp_durations_free(&groups->groups[i].durations);
    free(groups->groups);
    lp_text_pool_free(groups->keys);
}

typedef struct zone_order {
    const lp_find *find;
    const lp_found_order *order;
} zone_order;

static uint64_t hash_of(const lapse_zone *zone) {
    return lp_hash_number((uint64_t)zone->track << 32 | zone->depth, (uint64_t)zone->begin);
}

static int compare_zones(const void *a, const void *b, void *context) {
    const zone_order *by = context;
    int order = by->order->sort == LP_SORT_BY_DURATION
                    ? LP_COMPARE(measure(by->find, a), measure(by->find, b))
                : by->order->sort == LP_SORT_SHUFFLED ? LP_COMPARE(hash_of(a), hash_of(b))
                                                      : lp_zone_compare_begins(a, b);
    if (!order)
        return lp_zone_compare_begins(a, b);
    return by->order->descending ? -order : order;
}

static void release_zone(void *zone) {
    lp_zone_release(zone);
}

static bool take_into_list(finder *finding, const lapse_zone *zone) {
    lp_found_zones *zones = &finding->zones;
    const zone_order *by = zones->first.context;
    lapse_zone kept;
    zones->total++;
    return !lp_ranking_wants(&zones->first, zone) ||
           (by->order->from && compare_zones(zone, by->order->from, (void *)by) < 0) ||
           (lp_zone_keep(&kept, zone, LP_MAX_FOUND_TEXT) && lp_ranking_add(&zones->first, &kept));
}

bool lp_find_zones(lapse_trace *trace, const lp_find *find, const lp_found_order *order,
                   lp_found_zones *zones) {
    zone_order by = {find, order};
    *zones = (lp_found_zones){.first = {.limit = order->limit,
                                        .element_size = sizeof(lapse_zone),
                                        .compare = compare_zones,
                                        .context = &by,
                                        .release = release_zone}};
    finder finders[LP_MAX_WORKERS] = {0};
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++)
        finding->zones = *zones;
    bool found = scan(trace, find, take_into_list, LP_ALL_NOTES, finders);
    for (finder *finding = finders; finding < finders + LP_MAX_WORKERS; finding++) {
        lp_ranking *part = &finding->zones.first;
        zones->total += finding->zones.total;
        while (found && part->count)
            found = lp_ranking_add(&zones->first, (lapse_zone *)part->elements + --part->count);
        lp_ranking_free(part);
    }
    if (found)
        lp_ranking_finish(&zones->first);
    else
        lp_ranking_free(&zones->first);
    zones->first.context = NULL;
    return found;
}

static bool count_before_pivot(finder *finding, const lapse_zone *zone) {
    const lp_ranking *pivots = finding->counting.pivots;
    const lapse_zone *zones = pivots->elements;
    size_t place;
    LP_LOWER_BOUND(place, pivots->count,
                   compare_zones(&zones[place], zone, (void *)pivots->context) <= 0);
    finding->counting.before[place]++;
    return true;
}

static bool rank_pivots(lapse_trace *trace, const lp_find *find, lp_found_pivots *pivots) {
    size_t stride = pivots->zones.count + 1;
    uint64_t *counts = calloc(LP_MAX_WORKERS * stride, sizeof *counts), rank = 0;
    pivots->ranks = malloc(stride * sizeof *pivots->ranks);
    finder finders[LP_MAX_WORKERS] = {0};
    for (size_t worker = 0; counts && worker < LP_MAX_WORKERS; worker++) {
        finders[worker].counting.pivots = &pivots->zones;
        finders[worker].counting.before = counts + worker * stride;
    }
    bool found =
        counts && pivots->ranks && scan(trace, find, count_before_pivot, LP_NO_NOTES, finders);
    for (size_t i = 0; found && i < pivots->zones.count; i++) {
        for (size_t worker = 0; worker < LP_MAX_WORKERS; worker++)
            rank += counts[worker * stride + i];
        pivots->ranks[i] = rank;
    }
    free(counts);
    return found;
}

bool lp_find_pivots(lapse_trace *trace, const lp_find *find, const lp_found_order *order,
                    lp_found_pivots *pivots) {
    lp_found_zones sample;
    if (!lp_find_zones(trace, find, &(lp_found_order){LP_SORT_SHUFFLED, .limit = order->limit},
                       &sample))
        return false;
    zone_order by = {find, order};
    *pivots = (lp_found_pivots){.zones = sample.first};
    pivots->zones.context = &by;
    lp_ranking_finish(&pivots->zones);
    bool found = rank_pivots(trace, find, pivots);
    pivots->zones.context = NULL;
    if (!found)
        lp_found_pivots_free(pivots);
    return found;
}

void lp_found_pivots_free(lp_found_pivots *pivots) {
    lp_ranking_free(&pivots->zones);
    free(pivots->ranks);
}
