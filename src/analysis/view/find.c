#include "analysis/view/find.h"

#include "text/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct finder {
    lapse_trace *trace;
    const lp_find *find;
    bool (*take)(struct finder *finding, const lapse_zone *zone); /* false if memory ran out */
    void *answer;
    int64_t wanted_number; /* what the key says, if it is a number */
    lp_buffer key;
    bool failed, has_enough;
} finder;

static int64_t measure(const lp_find *find, const lapse_zone *zone) {
    return zone->end - zone->begin - (find->self ? zone->child_ns : 0);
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

static bool is_in_wanted_group(finder *finding, const lapse_zone *zone) {
    lp_group_key key = key_of(finding, zone);
    if (key.has_number && key.number != finding->wanted_number)
        return false;
    lp_buffer_clear(&finding->key);
    lp_put_group_key(&finding->key, &key);
    finding->failed |= finding->key.failed;
    return lp_text_compare(lp_buffer_text(&finding->key), lp_text_of(finding->find->key)) == 0;
}

static bool offer(void *context, const lapse_zone *zone) {
    finder *finding = context;
    const lp_find *find = finding->find;
    if (zone->site != find->site || zone->flags & LAPSE_ZONE_UNFINISHED ||
        zone->begin < find->from || zone->end > find->to || measure(find, zone) < find->min_ns ||
        measure(find, zone) > find->max_ns || (find->key && !is_in_wanted_group(finding, zone)))
        return true;
    finding->failed |= !finding->take(finding, zone);
    return !finding->failed && !finding->has_enough;
}

static bool scan(lapse_trace *trace, const lp_find *find,
                 bool (*take)(finder *finding, const lapse_zone *zone), void *answer) {
    finder finding = {.trace = trace, .find = find, .take = take, .answer = answer};
    finding.wanted_number = find->key ? strtoll(find->key, NULL, 10) : 0;
    bool scanned = lp_zones_visit(trace, find->track, find->from, find->to, offer, &finding);
    lp_buffer_free(&finding.key);
    return scanned && !finding.failed;
}

static bool take_duration(finder *finding, const lapse_zone *zone) {
    return lp_durations_add(finding->answer, measure(finding->find, zone));
}

static bool take_into_bin(finder *finding, const lapse_zone *zone) {
    lp_found_histogram *histogram = finding->answer;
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

bool lp_find_histogram(lapse_trace *trace, const lp_find *find, size_t max_bins, bool logarithmic,
                       lp_found_histogram *histogram) {
    *histogram = (lp_found_histogram){.bins = malloc(max_bins * sizeof(lp_found_bin))};
    bool found = histogram->bins && scan(trace, find, take_duration, &histogram->durations);
    if (found && histogram->durations.count) {
        lay_out_bins(histogram, max_bins, logarithmic);
        found = scan(trace, find, take_into_bin, histogram);
    }
    if (!found)
        lp_found_histogram_free(histogram);
    return found;
}

void lp_found_histogram_free(lp_found_histogram *histogram) {
    lp_durations_free(&histogram->durations);
    free(histogram->bins);
}

typedef struct grouper {
    lp_records records;
    lp_found_groups *groups;
    lp_found_group *last; /* the next zone's too, more often than not */
} grouper;

static bool take_into_group(finder *finding, const lapse_zone *zone) {
    grouper *grouping = finding->answer;
    lp_group_key key = key_of(finding, zone);
    if (!grouping->last || compare_keys(&grouping->last->key, &key) != 0)
        grouping->last = lp_text_pool_keep(&grouping->groups->keys, &key.text)
                             ? lp_records_get(&grouping->records, &key)
                             : NULL;
    finding->has_enough = grouping->groups->too_many =
        grouping->records.count > LP_MAX_FOUND_GROUPS;
    return grouping->last &&
           lp_durations_add(&grouping->last->durations, measure(finding->find, zone));
}

static int compare_groups(const void *left, const void *right, void *context) {
    (void)context;
    const lp_found_group *a = left, *b = right;
    int order = LP_COMPARE(b->durations.sum, a->durations.sum);
    return order ? order : compare_keys(&a->key, &b->key);
}

bool lp_find_groups(lapse_trace *trace, const lp_find *find, lp_found_groups *groups) {
    *groups = (lp_found_groups){0};
    grouper grouping = {LP_RECORDS_OF(lp_group_key, lp_found_group), groups, NULL};
    bool found = scan(trace, find, take_into_group, &grouping);
    groups->groups = lp_records_take(&grouping.records, &groups->count);
    if (found)
        lp_sort(groups->groups, groups->count, sizeof(lp_found_group), compare_groups, NULL);
    else
        lp_found_groups_free(groups);
    return found;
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

static int compare_zones(const void *a, const void *b, void *context) {
    const zone_order *by = context;
    int order = by->order->by_duration ? LP_COMPARE(measure(by->find, a), measure(by->find, b))
                                       : lp_zone_compare_begins(a, b);
    if (!order)
        return lp_zone_compare_begins(a, b);
    return by->order->descending ? -order : order;
}

static void release_zone(void *zone) {
    lp_zone_release(zone);
}

static bool take_into_list(finder *finding, const lapse_zone *zone) {
    lp_found_zones *zones = finding->answer;
    lapse_zone kept;
    zones->total++;
    return !lp_ranking_wants(&zones->first, zone) ||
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
    bool found = scan(trace, find, take_into_list, zones);
    if (found)
        lp_ranking_finish(&zones->first);
    else
        lp_ranking_free(&zones->first);
    zones->first.context = NULL;
    return found;
}
