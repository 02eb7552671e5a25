#include "checks.h"

#include <math.h>

typedef struct range {
    int64_t from, to;
} range;

static bool touches(const lapse_zone *zone, range asked) {
    return zone->begin <= asked.to && zone->end >= asked.from;
}

static void check_text(lapse_text text, lapse_text expected) {
    assert_int_equal(text.size, expected.size);
    assert_true(text.size == 0 || memcmp(text.bytes, expected.bytes, text.size) == 0);
}

static void check_zone(const lapse_zone *zone, const model_zone *expected) {
    assert_non_null(zone);
    assert_memory_equal(zone, &expected->zone, offsetof(lapse_zone, notes));
    if (!(zone->flags & LAPSE_ZONE_UNFINISHED))
        assert_int_equal(zone->discarded_ns, expected->discarded_ns);
    assert_int_equal(zone->notes != NULL, expected->has_notes);
    if (!zone->notes)
        return;
    check_text(zone->notes->name, expected->notes.name);
    check_text(zone->notes->text, expected->notes.text);
    assert_int_equal(zone->notes->has_value, expected->notes.has_value);
    assert_int_equal(zone->notes->value, expected->notes.value);
    assert_int_equal(zone->notes->color, expected->notes.color);
}

static void check_zones(lapse_trace *trace, const model *truth, lapse_id only_track, range asked) {
    lapse_zone_cursor *cursor = lapse_zones_open(trace, only_track, asked.from, asked.to);
    for (const lapse_id *track = truth->tracks; track < truth->tracks + MODEL_TRACKS; track++) {
        uint64_t ended = 0;
        for (size_t i = 0; i < truth->ending_count; i++) {
            const model_zone *zone = &truth->zones[truth->endings[i]];
            if (zone->zone.track != *track || !touches(&zone->zone, asked))
                continue;
            ended += zone->zone.end <= asked.to;
            if (only_track && only_track != *track)
                continue;
            check_zone(lapse_zones_next(cursor), zone);
            while (i % 3 && zone->parent) {
                zone = &truth->zones[zone->parent - 1];
                assert_int_equal(lapse_zones_ancestor(cursor, zone->zone.depth), zone->zone.site);
            }
        }
        assert_int_equal(lp_store_count_ended(trace, *track, asked.from, asked.to), ended);
    }
    assert_null(lapse_zones_next(cursor));
    assert_null(lapse_zones_next(cursor));
    lapse_zones_close(cursor);
}

/* The track's next event that is asked for, from `*at` on; or null. */
static const lapse_event *head_of(const model *truth, lapse_id track, lapse_event_family family,
                                  range asked, size_t *at) {
    for (; *at < truth->event_count; ++*at) {
        const lapse_event *event = &truth->events[*at];
        if (event->track == track && LAPSE_FAMILY_OF(event->type) == family &&
            event->time >= asked.from && event->time <= asked.to)
            return event;
    }
    return NULL;
}

static void check_events(lapse_trace *trace, const model *truth, lapse_event_family family,
                         lapse_id only_track, range asked) {
    lapse_event_cursor *cursor = lapse_events_open(trace, family, only_track, asked.from, asked.to);
    for (size_t places[MODEL_TRACKS] = {0};;) {
        const lapse_event *expected = NULL;
        size_t winner = 0;
        for (size_t i = 0; i < MODEL_TRACKS; i++) {
            const lapse_event *head = head_of(truth, truth->tracks[i], family, asked, &places[i]);
            if (head && (!only_track || head->track == only_track) &&
                (!expected || head->time < expected->time ||
                 (head->time == expected->time && head->type < expected->type))) {
                expected = head;
                winner = i;
            }
        }
        const lapse_event *event = lapse_events_next(cursor);
        assert_int_equal(event != NULL, expected != NULL);
        if (!event || !expected)
            break;
        places[winner]++;
        assert_memory_equal(event, expected, offsetof(lapse_event, text));
        check_text(event->text, expected->text);
        assert_memory_equal(&event->type, &expected->type, 5 * sizeof(uint32_t));
    }
    lapse_events_close(cursor);
}

static void check_site(const lp_site_summary *site, const lp_site_summary *expected) {
    const lp_durations *a = &site->durations, *b = &expected->durations;
    assert_int_equal(a->count, b->count);
    assert_int_equal(a->sum, b->sum);
    assert_int_equal(a->min, b->min);
    assert_int_equal(a->max, b->max);
    assert_true(fabs(a->sum_of_squares - b->sum_of_squares) <= b->sum_of_squares * 1e-9);
    assert_int_equal(a->bucket_count, b->bucket_count);
    uint64_t room[2][LP_DURATION_BUCKETS];
    assert_true(!memcmp(lp_durations_counts(a, room[0]), lp_durations_counts(b, room[1]),
                        a->bucket_count * sizeof **room));
    assert_int_equal(site->total_ns, expected->total_ns);
    assert_int_equal(site->unfinished, expected->unfinished);
}

static void add_discarded(void *sums, lapse_id track, const lp_discards *row) {
    (void)track;
    ((lp_site_summary *)sums)[row->site].discarded -= row->count;
}

static void check_summaries(lapse_trace *trace, const model *truth, range asked) {
    lp_site_summary *sums = calloc(truth->last_id + 1, sizeof *sums);
    for (const model_zone *at = truth->zones; at < truth->zones + truth->zone_count; at++) {
        lp_site_summary *sum = &sums[at->zone.site];
        int64_t ns = at->zone.end - at->zone.begin;
        if (at->zone.begin < asked.from || at->zone.end > asked.to)
            continue;
        sum->unfinished += at->zone.flags == LAPSE_ZONE_UNFINISHED;
        if (at->zone.flags == LAPSE_ZONE_UNFINISHED)
            continue;
        lp_durations_add(&sum->durations, ns);
        sum->total_ns += ns - at->zone.recursive_ns;
        sum->self_ns += ns - at->zone.child_ns - at->discarded_ns;
        sum->discarded_children_ns += at->discarded_ns;
    }
    for (size_t i = 0; i < truth->discard_count; i++) {
        sums[truth->discards[i].site].discarded++;
        sums[truth->discards[i].site].discarded_ns += truth->discards[i].ns;
    }
    /* Of a range, the discards are only shares. */
    bool is_whole = asked.from == INT64_MIN;
    lp_site_summary **sites = lp_store_summarise(trace, asked.from, asked.to);
    for (lapse_id id = 0; id <= truth->last_id; id++) {
        const lp_site_summary *site = sites[id] ? sites[id] : &(lp_site_summary){0},
                              *sum = &sums[id];
        check_site(site, sum);
        assert_int_equal(site->self_ns, sum->self_ns);
        assert_int_equal(site->discarded_children_ns, sum->discarded_children_ns);
        if (is_whole)
            assert_memory_equal(&site->self_ns, &sum->self_ns,
                                sizeof *site - offsetof(lp_site_summary, self_ns));
        assert_true(site->discarded <= sum->discarded && site->self_ns <= site->durations.sum);
        lp_durations_free(&sums[id].durations);
    }
    lp_store_free_summaries(trace, sites);
    if (is_whole)
        lp_store_discards(trace, 0, asked.from, asked.to, add_discarded, sums);
    for (lapse_id id = 0; is_whole && id <= truth->last_id; id++)
        assert_int_equal(sums[id].discarded, 0);
    free(sums);
}

typedef struct seen_span {
    lp_span span;
    char name[128];
    int64_t longest, longest_of_its_site;
} seen_span;

typedef struct seen_spans {
    seen_span *spans;
    size_t count, capacity;
    uint64_t zones;
} seen_spans;

static void see_span(void *context, const lp_span *span) {
    seen_spans *seen = context;
    assert_true(LP_RESERVE(seen->spans, seen->capacity, seen->count + 1));
    if (seen->count) {
        const lp_span *last = &seen->spans[seen->count - 1].span;
        assert_true(last->depth < span->depth ||
                    (last->depth == span->depth && last->begin <= span->begin));
    }
    seen_span *copy = &seen->spans[seen->count++];
    *copy = (seen_span){.span = *span};
    assert_in_range(span->name.size, 0, sizeof copy->name);
    memcpy(copy->name, span->name.bytes, span->name.size);
    seen->zones += span->count;
}

static bool shows_exactly(const seen_span *seen, const model_zone *zone) {
    const lp_span *span = &seen->span;
    size_t name_size = zone->notes.name.size;
    return span->count == 1 && span->begin == zone->zone.begin && span->end == zone->zone.end &&
           span->site == zone->zone.site && span->flags == zone->zone.flags &&
           span->color == zone->notes.color && span->name.size <= name_size &&
           span->name.size >= LP_MIN(name_size, 60) &&
           (name_size == 0 || memcmp(seen->name, zone->notes.name.bytes, span->name.size) == 0);
}

/* Whether a span has it. Notes in each band that it may be in how long it is. */
static bool find_in_lod(seen_spans *seen, const model_zone *zone, int64_t resolution,
                        bool may_overlap) {
    int64_t ns = zone->zone.end - zone->zone.begin;
    size_t after = 0;
    for (size_t high = seen->count; after < high;) {
        const lp_span *span = &seen->spans[(after + high) / 2].span;
        if (span->depth < zone->zone.depth ||
            (span->depth == zone->zone.depth && span->begin <= zone->zone.begin))
            after = (after + high) / 2 + 1;
        else
            high = (after + high) / 2;
    }
    bool found = false;
    while (after-- > 0 && seen->spans[after].span.depth == zone->zone.depth) {
        seen_span *at = &seen->spans[after];
        if (at->span.end < zone->zone.end && (!may_overlap || found))
            break;
        found |= shows_exactly(at, zone);
        if (at->span.count > 1 && ns < resolution && at->span.end >= zone->zone.end) {
            found = true;
            at->longest = LP_MAX(at->longest, ns);
            if (at->span.site == zone->zone.site)
                at->longest_of_its_site = LP_MAX(at->longest_of_its_site, ns);
        }
    }
    return found;
}

/* Some of the depths come out exactly as they do among all. */
static void check_some_depths(lapse_trace *trace, lapse_id track, range asked, int64_t resolution,
                              const seen_spans *all) {
    const lp_depths depths = {1, 3};
    seen_spans some = {0};
    lp_store_tile(trace, track, asked.from, asked.to, resolution, depths, see_span, &some);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const lp_span *span = &all->spans[i].span;
        if (span->depth < depths.first || span->depth >= depths.end)
            continue;
        assert_true(count < some.count);
        const lp_span *same = &some.spans[count++].span;
        assert_true(same->begin == span->begin && same->end == span->end &&
                    same->count == span->count && same->depth == span->depth);
    }
    assert_int_equal(count, some.count);
    free(some.spans);
}

static void check_lod(lapse_trace *trace, const model *truth, lapse_id track, range asked,
                      int64_t resolution) {
    bool is_lane = track == truth->tracks[MODEL_TRACKS - 1];
    seen_spans seen = {0};
    lp_store_tile(trace, track, asked.from, asked.to, resolution, LP_ALL_DEPTHS, see_span, &seen);
    check_some_depths(trace, track, asked, resolution, &seen);
    uint64_t zones = 0;
    for (const model_zone *at = truth->zones; at < truth->zones + truth->zone_count; at++) {
        if (at->zone.track == track && touches(&at->zone, asked)) {
            assert_true(find_in_lod(&seen, at, resolution, is_lane));
            zones++;
        }
    }
    /* A band at an edge may have zones from beyond it. */
    assert_true(asked.from == INT64_MIN ? seen.zones == zones : seen.zones >= zones);
    int64_t width = LP_MIN(asked.to, truth->end) - LP_MAX(asked.from, 0);
    for (size_t i = 0, in_row = 0; i < seen.count; i++) {
        const seen_span *at = &seen.spans[i];
        assert_true(at->span.begin <= asked.to && at->span.end >= asked.from);
        assert_true(at->span.count == 1 || at->span.end - at->span.begin <= 16 * resolution);
        if (!is_lane && at->span.begin >= asked.from && at->span.end <= asked.to)
            assert_int_equal(at->longest_of_its_site, at->longest);
        in_row = i && at->span.depth == at[-1].span.depth ? in_row + 1 : 1;
        assert_true(is_lane || resolution == 0 || (int64_t)in_row <= 2 * (width / resolution) + 6);
    }
    free(seen.spans);
}

static void check_totals(lapse_trace *trace, const model *truth) {
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    assert_int_equal(info->end, truth->end);
    assert_int_equal(info->last_id, truth->last_id);
    assert_int_equal(info->zones + info->unfinished_zones, truth->zone_count);
    assert_int_equal(lapse_trace_count_zones(trace, 0), info->zones);
    for (const lapse_id *track = truth->tracks; track < truth->tracks + MODEL_TRACKS; track++) {
        lp_track_extent extent = lp_store_track_extent(trace, *track);
        uint64_t finished = 0, gaps = 0;
        unsigned rows = 0;
        for (const model_zone *at = truth->zones; at < truth->zones + truth->zone_count; at++) {
            if (at->zone.track != *track)
                continue;
            finished += at->zone.flags != LAPSE_ZONE_UNFINISHED;
            rows = LP_MAX(rows, at->zone.depth + 1u);
            assert_true(extent.begin <= at->zone.begin && extent.end >= at->zone.end);
        }
        for (size_t i = 0; i < truth->event_count; i++)
            gaps += truth->events[i].track == *track && truth->events[i].type == LAPSE_EVENT_GAP;
        assert_int_equal(extent.rows, rows);
        assert_int_equal(lapse_trace_count_zones(trace, *track), finished);
        assert_int_equal(lapse_trace_count_events(trace, *track, LAPSE_EVENT_GAP), gaps);
    }
    uint64_t lost_zones = 0, lost_events = 0;
    for (const lapse_event *at = truth->events; at < truth->events + truth->event_count; at++) {
        lost_zones += at->type == LAPSE_EVENT_GAP ? at->number : 0;
        lost_events += at->type == LAPSE_EVENT_GAP ? at->size : 0;
    }
    assert_int_equal(info->lost_zones, lost_zones);
    assert_int_equal(info->lost_events, lost_events);
}

void check_against_model(lapse_trace *trace, const model *truth, unsigned ranges) {
    random_source random = {.seed = truth->zone_count};
    range all = {INT64_MIN, INT64_MAX};
    check_totals(trace, truth);
    check_zones(trace, truth, 0, all);
    check_summaries(trace, truth, all);
    for (unsigned family = LAPSE_FAMILY_STATE; family <= LAPSE_FAMILY_FLOWS; family++)
        check_events(trace, truth, (lapse_event_family)family, 0, all);
    for (size_t i = 0; i < MODEL_TRACKS; i++)
        check_lod(trace, truth, truth->tracks[i], all, truth->end >> (3 + 2 * i));

    for (unsigned i = 0; i < ranges; i++) {
        /* Starting on a zone's edge puts the comparisons to the test. */
        const lapse_zone *zone = &truth->zones[random_below(&random, truth->zone_count)].zone;
        int64_t edge = i % 2 ? zone->begin : zone->end;
        int64_t width = truth->end >> random_below(&random, 1 + random_below(&random, 24));
        range asked = i % 4 < 2 ? (range){edge, edge + width} : (range){edge - width, edge};
        lapse_id track = i % 3 ? zone->track : 0;
        check_zones(trace, truth, track, asked);
        check_events(trace, truth, (lapse_event_family)(1 + i % 7), track, asked);
        check_summaries(trace, truth, asked);
        check_lod(trace, truth, zone->track, asked, width >> random_below(&random, 12));
    }
}

uint64_t check_answers_agree(lapse_trace *trace) {
    uint64_t read[2] = {0}, summed[2] = {0}, drawn = 0;
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(cursor));) {
        read[zone->flags == LAPSE_ZONE_UNFINISHED]++;
        assert_int_equal(lapse_trace_definition(trace, zone->site)->kind, LAPSE_DEFINES_SITE);
    }
    lapse_zones_close(cursor);
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    lp_site_summary **sites = lp_store_summarise(trace, INT64_MIN, INT64_MAX);
    for (lapse_id id = 1; id <= info->last_id; id++) {
        summed[0] += sites[id] ? sites[id]->durations.count : 0;
        summed[1] += sites[id] ? sites[id]->unfinished : 0;
        seen_spans seen = {0};
        lp_store_tile(trace, id, INT64_MIN, INT64_MAX, info->end / 4, LP_ALL_DEPTHS, see_span,
                      &seen);
        drawn += seen.zones;
        free(seen.spans);
    }
    lp_store_free_summaries(trace, sites);
    assert_memory_equal(read, summed, sizeof read);
    assert_int_equal(drawn, read[0] + read[1]);
    assert_int_equal(info->zones, read[0]);
    assert_int_equal(info->unfinished_zones, read[1]);
    return read[0];
}

typedef struct digest {
    lapse_trace *trace;
    uint64_t hash;
} digest;

static void digest_id(digest *so_far, lapse_id id) {
    for (unsigned parents = 0; id; parents++) {
        const lapse_definition *definition = lapse_trace_definition(so_far->trace, id);
        if (!definition || parents > 2)
            abort();
        so_far->hash = lp_hash_string(so_far->hash, definition->name);
        id = definition->parent;
    }
}

static void digest_span(void *context, const lp_span *span) {
    digest *so_far = context;
    so_far->hash = lp_hash_bytes(so_far->hash + span->count, span->name.bytes, span->name.size);
    digest_id(so_far, span->site);
}

static void digest_discards(void *context, lapse_id track, const lp_discards *row) {
    digest_id(context, track);
    digest_id(context, row->site);
    digest_id(context, row->parent_site);
}

/* It may run on any thread, which cmocka's assertions may not. */
uint64_t read_everything(lapse_trace *trace, int64_t from, int64_t to) {
    digest so_far = {trace, 0};
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, from, to);
    for (const lapse_zone *zone; zones && (zone = lapse_zones_next(zones));) {
        so_far.hash = lp_hash_bytes(so_far.hash, zone, offsetof(lapse_zone, notes));
        digest_id(&so_far, zone->depth ? lapse_zones_ancestor(zones, 0) : zone->track);
        if (zone->notes)
            so_far.hash =
                lp_hash_bytes(so_far.hash, zone->notes->text.bytes, zone->notes->text.size);
    }
    lapse_zones_close(zones);
    for (unsigned family = LAPSE_FAMILY_STATE; family <= LAPSE_FAMILY_FLOWS; family++) {
        lapse_event_cursor *events =
            lapse_events_open(trace, (lapse_event_family)family, 0, from, to);
        for (const lapse_event *event; events && (event = lapse_events_next(events));) {
            so_far.hash =
                lp_hash_bytes(so_far.hash + event->number, event->text.bytes, event->text.size);
            digest_id(&so_far, event->subject);
            digest_id(&so_far, event->zone_site);
        }
        lapse_events_close(events);
    }
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    lp_site_summary **sites = lp_store_summarise(trace, from, to);
    for (lapse_id id = 1; id <= info->last_id; id++) {
        if (sites && sites[id])
            so_far.hash += (uint64_t)lp_durations_percentile(&sites[id]->durations, 0.9);
        so_far.hash += lp_store_track_extent(trace, id).rows;
        lp_store_tile(trace, id, from, to, info->end / 16, LP_ALL_DEPTHS, digest_span, &so_far);
    }
    lp_store_free_summaries(trace, sites);
    lp_store_discards(trace, 0, from, to, digest_discards, &so_far);
    for (size_t i = 0; lapse_trace_warning(trace, i); i++)
        if (lapse_trace_warning(trace, i)->count == 0)
            abort();
    return so_far.hash;
}
