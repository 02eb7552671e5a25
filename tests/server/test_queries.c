/* The viewer's queries against plain reference answers, on seeded random traces. */
#include "kinds/frames/profile.h"
#include "kinds/messages/list.h"
#include "kinds/zones/find.h"
#include "kinds/zones/tree/subtree.h"
#include "os/tools/temporary.h"
#include "query/kind.h"
#include "query/progress.h"
#include "query/timeline/indexes.h"
#include "query/timeline/tile.h"
#include "support/trace_builder.h"
#include "view_client.h"

#include <math.h>

static unsigned seed;

static int64_t below(int64_t limit) {
    return (int64_t)rand_r(&seed) % limit;
}

typedef struct runs {
    lp_run *all;
    size_t count, capacity;
} runs;

static void keep_run(void *context, const lp_run *run) {
    runs *kept = context;
    *(lp_run *)LP_APPEND(kept->all, kept->count, kept->capacity) = *run;
}

enum {
    POINTS = 150000
};
static int64_t times[POINTS];
static double values[POINTS];

/* The runs must be the points from the one before the window to the one after, in order. */
static void check_tile(const lp_event_index *plots, lapse_id plot, lp_window window) {
    runs tile = {0};
    assert_true(lp_tile(plots, plot, &window, true, keep_run, &tile));
    assert_true(tile.count <= (size_t)((window.to - window.from) / window.resolution) + 4);
    size_t next = 0;
    while (next + 1 < POINTS && times[next + 1] < window.from)
        next++;
    for (const lp_run *run = tile.all; run < tile.all + tile.count; run++) {
        double low = INFINITY, high = -INFINITY;
        assert_int_equal(run->begin, times[next]);
        for (size_t end = next + run->count; next < end; next++) {
            low = fmin(low, values[next]);
            high = fmax(high, values[next]);
        }
        assert_true(run->low == low && run->peak.high == high);
        assert_true(lp_point_value(&run->last) == values[next - 1]);
        assert_true(run->end - run->begin < 2 * window.resolution);
    }
    assert_true(next == POINTS ||
                (times[next - 1] > window.to && (next == 1 || times[next - 2] <= window.to)));
    free(tile.all);
}

static unsigned files_made;

static FILE *make_counted_file(void) {
    files_made++;
    return lp_temporary_file();
}

static FILE *make_no_file(void) {
    return NULL;
}

TEST(tiles_of_a_plot_at_any_zoom) {
    seed = 1;
    trace_builder *builder = trace_builder_create("plot.lapse");
    lapse_event point = {.type = LAPSE_EVENT_VALUE, .flags = LAPSE_DOUBLE};
    point.track = trace_builder_thread(builder, "main");
    point.subject = trace_builder_define(builder, LAPSE_DEFINES_PLOT, "noise");
    for (size_t i = 0; i < POINTS; i++) {
        times[i] = point.time += below(1000) ? below(20) : below(1000000);
        values[i] = (double)(below(2000001) - 1000000) / 7;
        memcpy(&point.number, &values[i], sizeof(double));
        trace_builder_event(builder, &point);
    }
    lapse_trace *trace = trace_builder_finish(builder);
    for (int with_file = 0; with_file < 2; with_file++) {
        lp_event_indexes *rows =
            lp_event_indexes_create(trace, with_file ? make_counted_file : make_no_file);
        for (int round = 0; round < 40; round++) {
            int64_t span = 1 + (point.time >> below(24)), from = times[below(POINTS)] - below(span);
            check_tile(lp_event_indexes_get(rows, LAPSE_FAMILY_PLOTS, 0), point.subject,
                       (lp_window){from, from + span, 1 + span / (1 + below(2000))});
        }
        lp_event_indexes_destroy(rows);
    }
    assert_int_equal(files_made, 1);
    lapse_trace_close(trace);
}

static bool hash_items(void *hash, const lp_run *run) {
    lp_item item = run->last;
    item.text = item.text != 0; /* where a text lies depends on the order of reading */
    if (run->count == 1)
        *(uint64_t *)hash = lp_hash_bytes(*(uint64_t *)hash, &item, sizeof item);
    return true;
}

static uint64_t hash_of_rows(lp_event_indexes *rows, const lp_kind *kind) {
    const lp_event_index *event_index = lp_event_indexes_get(rows, kind->family, 0);
    size_t count;
    const uint64_t *keys = lp_event_index_rows(event_index, 0, UINT64_MAX, &count);
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        lp_run all = lp_event_index_summary(event_index, keys[i]);
        lp_item_text room;
        lapse_text text = lp_event_index_text(event_index, &all.last, &room);
        if (all.count)
            hash = lp_hash_bytes(lp_hash_number(hash, keys[i]), text.bytes, text.size);
        assert_true(lp_event_index_walk(event_index, keys[i], hash_items, &hash));
    }
    return hash;
}

/* The events need make no sense together: misuse must be indexed alike both ways too. */
static void add_random_event(trace_builder *builder, lapse_id track, int64_t time,
                             lapse_id subjects) {
    static const lapse_event_type types[] = {
        LAPSE_EVENT_FRAME,     LAPSE_EVENT_VALUE,       LAPSE_EVENT_MESSAGE,
        LAPSE_EVENT_LOCK_WAIT, LAPSE_EVENT_LOCK_OBTAIN, LAPSE_EVENT_LOCK_RELEASE,
        LAPSE_EVENT_ALLOCATE,  LAPSE_EVENT_FREE,        LAPSE_EVENT_FLOW_BEGIN,
        LAPSE_EVENT_FLOW_STEP, LAPSE_EVENT_FLOW_END,    LAPSE_EVENT_SAMPLE,
        LAPSE_EVENT_SWITCH_IN, LAPSE_EVENT_SWITCH_OUT};
    const lapse_id subject_of[] = {[LAPSE_FAMILY_FRAMES] = subjects,
                                   [LAPSE_FAMILY_PLOTS] = subjects + 1,
                                   [LAPSE_FAMILY_LOCKS] = subjects + 2,
                                   [LAPSE_FAMILY_MEMORY] = subjects + 3,
                                   [LAPSE_FAMILY_SWITCHES] = 0};
    lapse_event event = {.time = time, .track = track, .type = types[below(14)]};
    event.core = event.type >= LAPSE_EVENT_SAMPLE ? (lapse_core_id)below(3) : 0;
    event.number = (uint64_t)below(6);
    event.size = (uint64_t)below(100);
    event.subject = subject_of[LAPSE_FAMILY_OF(event.type)];
    if (event.type == LAPSE_EVENT_MESSAGE)
        event.text = (lapse_text){&"abcdefgh"[below(4)], 4};
    if (below(1500) == 0)
        event = (lapse_event){time, below(900000000), .type = LAPSE_EVENT_GAP, .track = track};
    trace_builder_event(builder, &event);
}

TEST(a_growing_trace_gives_the_rows_of_one_opened_afresh) {
    seed = 2;
    trace_builder *builder = trace_builder_create("growing.lapse");
    lapse_id tracks[3];
    int64_t clocks[3] = {0};
    for (int i = 0; i < 3; i++)
        tracks[i] = trace_builder_thread(builder, "thread");
    lapse_id subjects = trace_builder_define(builder, LAPSE_DEFINES_FRAME_SET, "");
    trace_builder_define(builder, LAPSE_DEFINES_PLOT, "plot");
    trace_builder_define(builder, LAPSE_DEFINES_LOCK, "lock");
    trace_builder_define(builder, LAPSE_DEFINES_MEMORY_POOL, "");
    trace_builder_flush(builder);
    lapse_error error;
    lapse_trace *trace = lp_store_open("growing.lapse", 0, &error);
    lp_event_indexes *followed = lp_event_indexes_create(trace, lp_temporary_file);

    for (int round = 1; round <= 80; round++) {
        if (round == 20)
            ADD_EVENT(builder, LOCK_OBTAIN, tracks[0], clocks[0], .number = 99,
                      .subject = subjects + 2);
        if (round == 29) /* under a new name */
            ADD_EVENT(builder, LOCK_RELEASE, tracks[0], clocks[0], .number = 99,
                      .subject = trace_builder_define(builder, LAPSE_DEFINES_LOCK, "renamed"));
        /* Threads deliver out of step, and for a while one falls a second behind. */
        for (int i = 0; i < 3; i++)
            for (int64_t until = round * INT64_C(50000000) - below(40000000);
                 clocks[i] < until && (i || round < 40 || round > 60);
                 clocks[i] += below(3) * 1000000)
                add_random_event(builder, tracks[i], clocks[i], subjects);
        if (round < 80)
            trace_builder_flush(builder);
        else
            trace_builder_close(builder, true);
        assert_true(lapse_trace_refresh(trace));
        lp_event_indexes_outdate(followed);
        lp_event_indexes *fresh = lp_event_indexes_create(trace, lp_temporary_file);
        LP_FOR_EACH_KIND (kind) {
            if (!kind->rows)
                continue;
            uint64_t hash = hash_of_rows(followed, kind);
            if (round % 3 == 2 && (hash != hash_of_rows(fresh, kind) || hash == 0))
                fail_msg("the rows of family %d differ in round %d", kind->family, round);
        }
        lp_event_indexes_destroy(fresh);
    }
    lp_event_indexes_destroy(followed);
    lapse_trace_close(trace);
}

static bool cancel_soon(void *reports_left, double fraction) {
    (void)fraction;
    return --*(int *)reports_left > 0;
}

TEST(rows_go_on_from_where_they_were_cancelled) {
    seed = 5;
    for (int complete = 0; complete < 2; complete++) {
        trace_builder *builder = trace_builder_create("cancelled.lapse");
        lapse_id tracks[] = {trace_builder_thread(builder, "a"),
                             trace_builder_thread(builder, "b")};
        lapse_id subjects = trace_builder_define(builder, LAPSE_DEFINES_FRAME_SET, "");
        trace_builder_define(builder, LAPSE_DEFINES_PLOT, "plot");
        trace_builder_define(builder, LAPSE_DEFINES_LOCK, "lock");
        trace_builder_define(builder, LAPSE_DEFINES_MEMORY_POOL, "");
        /* So many events share their time that blocks begin amid them. */
        for (int64_t i = 0, time = 0; i < 10000; i++, time += below(30) ? 0 : 1000000) {
            add_random_event(builder, tracks[below(2)], time, subjects);
            if (i % 60 == 0)
                trace_builder_flush(builder);
        }
        trace_builder_close(builder, complete);
        lapse_trace *trace = lp_store_open("cancelled.lapse", 0, &(lapse_error){""});
        lp_event_indexes *resumed = lp_event_indexes_create(trace, lp_temporary_file);
        lp_event_indexes *at_once = lp_event_indexes_create(trace, lp_temporary_file);
        LP_FOR_EACH_KIND (kind) {
            if (!kind->rows)
                continue;
            /* No try is long enough by itself, but for the tail of a trace that may grow. */
            int tries = 0;
            for (bool is_done = false; !is_done && tries < 100; tries++) {
                int reports_left = complete || tries < 20 ? 40 : 200;
                lp_watch_progress(cancel_soon, &reports_left);
                is_done = lp_event_indexes_get(resumed, kind->family, 0);
                lp_watch_progress(NULL, NULL);
            }
            if (tries < 2 || tries == 100 ||
                hash_of_rows(resumed, kind) != hash_of_rows(at_once, kind))
                fail_msg("the rows of family %d differ after %d tries", kind->family, tries);
        }
        lp_event_indexes_destroy(resumed);
        lp_event_indexes_destroy(at_once);
        lapse_trace_close(trace);
    }
}

static bool follow_rising_progress(void *last, double fraction) {
    assert_true(fraction >= *(double *)last - 1e-9);
    *(double *)last = fraction;
    return true;
}

TEST(progress_rises_through_the_threads_of_frames) {
    trace_builder *builder = trace_builder_create("threads.lapse");
    lp_frame frame = {.begin = 0, .end = 1000};
    for (int i = 0; i < 10; i++) {
        frame.track = trace_builder_thread(builder, (char[]){(char)('a' + i), 0});
        trace_builder_zone(builder, frame.track, trace_builder_site(builder, "work"), 10, 20);
    }
    lapse_trace *trace = trace_builder_finish(builder);
    double last = 0;
    lp_watch_progress(follow_rising_progress, &last);
    for (size_t nth = 0; nth < 2; nth++) {
        lp_records rows;
        lp_text_pool *texts = NULL;
        assert_true(lp_profile_frame(trace, &frame, nth, 2, &rows, &texts));
        assert_in_range(lround(last * 100), 50 * nth + 45, 50 * nth + 50);
        lp_records_free(&rows);
        lp_text_pool_free(texts);
    }
    lp_watch_progress(NULL, NULL);
    lapse_trace_close(trace);
}

typedef struct model_zone {
    lapse_zone zone;
    size_t descendants, children; /* in the model, the descendants follow it */
} model_zone;

static model_zone model[4000];
static size_t model_count;

/* Many zones take no time, or begin or end with their neighbours and parents. */
static int64_t grow_zone(trace_builder *builder, lapse_id track, unsigned depth, int64_t time) {
    model_zone *added = &model[model_count++];
    *added = (model_zone){{.begin = time, .track = track, .depth = (uint16_t)depth}, 0, 0};
    added->zone.site = trace_builder_site(builder, below(20) ? "common" : "rare");
    trace_builder_begin(builder, track, added->zone.site, time);
    for (; depth < 4 && model_count < 3900 && below(3); added->children++)
        time = grow_zone(builder, track, depth + 1, time + below(2) * below(100000));
    added->zone.end = time + below(2) * below(100000);
    added->descendants = (size_t)(model + model_count - added - 1);
    trace_builder_end(builder, track, added->zone.end);
    return added->zone.end;
}

static lapse_trace *write_zone_model(void) {
    seed = 3;
    model_count = 0;
    trace_builder *builder = trace_builder_create("zones.lapse");
    trace_builder_set_block_steps(builder, 16);
    for (size_t share = 1; share <= 2; share++) {
        lapse_id track = trace_builder_thread(builder, "thread");
        for (int64_t time = 0; model_count < 400 * share;)
            time = grow_zone(builder, track, 0, time + below(2) * 50000);
    }
    return trace_builder_finish(builder);
}

static void check_step(lapse_trace *trace, const lapse_zone *from, int direction) {
    const lapse_zone *nearest = NULL;
    for (size_t i = 0; i < model_count; i++) {
        const lapse_zone *zone = &model[i].zone;
        if (zone->site == from->site && lp_zone_compare_begins(zone, from) == direction &&
            (!nearest || lp_zone_compare_begins(nearest, zone) == direction))
            nearest = zone;
    }
    lapse_zone found;
    assert_true(lp_zone_take_step(
        trace, from, direction > 0 ? LP_TO_NEXT_OF_SITE : LP_TO_PREVIOUS_OF_SITE, &found));
    assert_true(nearest ? lp_zone_compare_begins(nearest, &found) == 0 : found.track == 0);
}

TEST(relatives_of_every_zone) {
    lapse_trace *trace = write_zone_model();
    for (const model_zone *at = model; at < model + model_count; at++) {
        const lapse_zone *zone = &at->zone;
        if (zone->begin == zone->end)
            continue; /* several of those can have one place */
        lp_zone_stack stack;
        assert_true(lp_zone_stack_at(trace, zone->track, zone->depth, zone->begin, &stack));
        assert_int_equal(stack.count, zone->depth + 1);
        assert_int_equal(lp_zone_compare_begins(stack.zones, zone), 0);
        assert_true(stack.zones[zone->depth].begin <= zone->begin &&
                    stack.zones[zone->depth].end >= zone->end);
        lp_zone_stack_free(&stack);

        uint64_t count;
        assert_true(lp_zone_count_descendants(trace, zone, &count));
        assert_int_equal(count, at->descendants);
        lp_child_groups children;
        assert_true(lp_zone_children(trace, zone, &children));
        for (count = 0; children.count;)
            count += children.groups[--children.count].count;
        assert_int_equal(count, at->children);
        free(children.groups);

        lapse_zone child;
        assert_true(lp_zone_take_step(trace, zone, LP_TO_FIRST_CHILD, &child));
        assert_true(at->children ? lp_zone_compare_begins(&child, &at[1].zone) == 0 : !child.track);
        check_step(trace, zone, 1);
        check_step(trace, zone, -1);
    }
    lapse_trace_close(trace);
}

TEST(each_bin_lists_as_many_zones_as_it_counts) {
    lapse_trace *trace = write_zone_model();
    for (int logarithmic = 0; logarithmic < 2; logarithmic++) {
        lp_find find = {model->zone.site, 0, INT64_MIN, INT64_MAX, .max_ns = INT64_MAX};
        lp_found_histogram histogram;
        assert_true(lp_find_histogram(trace, &find, 30, logarithmic, &histogram));
        assert_int_equal(histogram.count, 30);
        int64_t edge = histogram.durations.min;
        for (const lp_found_bin *bin = histogram.bins; bin < histogram.bins + 30;
             edge = bin++->to) {
            assert_true(bin->from == edge && bin->to > edge);
            find.min_ns = bin->from;
            find.max_ns = bin->to - 1;
            int64_t longest = -1;
            for (size_t i = 0; i < model_count; i++) {
                int64_t ns = model[i].zone.end - model[i].zone.begin;
                if (model[i].zone.site == find.site && ns >= bin->from && ns < bin->to)
                    longest = LP_MAX(longest, ns);
            }
            lp_found_zones zones;
            assert_true(lp_find_zones(
                trace, &find, &(lp_found_order){LP_SORT_BY_DURATION, true, .limit = 3}, &zones));
            assert_int_equal(zones.total, bin->count);
            assert_int_equal(zones.first.count, LP_MIN(bin->count, 3));
            const lapse_zone *first = zones.first.elements;
            assert_int_equal(first ? first->end - first->begin : -1, longest);
            lp_ranking_free(&zones.first);
        }
        assert_int_equal(edge, histogram.durations.max + 1);
        lp_found_histogram_free(&histogram);
    }
    lapse_trace_close(trace);
}

TEST(a_list_goes_on_from_any_pivot) {
    lapse_trace *trace = write_zone_model();
    lp_find find = {model->zone.site, 0, INT64_MIN, INT64_MAX, .max_ns = INT64_MAX};
    for (int way = 0; way < 4; way++) {
        lp_found_order order = {way % 2 ? LP_SORT_BY_DURATION : LP_SORT_BY_BEGIN, way / 2,
                                .limit = model_count};
        lp_found_zones all, part;
        lp_found_pivots pivots;
        assert_true(lp_find_zones(trace, &find, &order, &all));
        order.limit = 10;
        assert_true(lp_find_pivots(trace, &find, &order, &pivots));
        assert_int_equal(pivots.zones.count, 10);
        for (size_t i = 0; i < 10; i++) {
            order.from = (const lapse_zone *)pivots.zones.elements + i;
            assert_true(lp_find_zones(trace, &find, &order, &part));
            assert_int_equal(part.first.count, LP_MIN(10, all.total - pivots.ranks[i]));
            const lapse_zone *expected = (const lapse_zone *)all.first.elements + pivots.ranks[i];
            for (size_t k = 0; k < part.first.count; k++)
                assert_int_equal(lp_zone_compare_begins((const lapse_zone *)part.first.elements + k,
                                                        expected + k),
                                 0);
            lp_ranking_free(&part.first);
        }
        lp_found_pivots_free(&pivots);
        lp_ranking_free(&all.first);
    }
    lapse_trace_close(trace);
}

static void expect_next_row(void *row, const lapse_event *message) {
    assert_int_equal(message->number, (*(uint64_t *)row)++);
}

TEST(any_page_of_messages_that_share_their_times) {
    seed = 4;
    trace_builder *builder = trace_builder_create("messages.lapse");
    lapse_id track = trace_builder_thread(builder, "main");
    uint64_t wanted = 0;
    for (int64_t i = 0; i < 5000; i++) {
        bool is_wanted = below(2);
        ADD_EVENT(builder, MESSAGE, track, i / 700, .number = is_wanted ? wanted++ : 0,
                  .text = lp_text_of(is_wanted ? "a Needle" : "needl"));
    }
    lapse_trace *trace = trace_builder_finish(builder);
    lp_message_filter filter = {0, INT64_MIN, INT64_MAX, LAPSE_TRACE, "NEEDLE"};
    lp_message_list list;
    assert_true(lp_message_list_make(trace, &filter, &list));
    assert_int_equal(list.total, wanted);
    for (uint64_t first = 0; first < wanted; first += 51) {
        uint64_t row = first;
        assert_true(
            lp_message_list_read(trace, &filter, &list, first, first + 100, expect_next_row, &row));
        assert_int_equal(row, LP_MIN(first + 100, wanted));
    }
    free(list.places);
    lapse_trace_close(trace);
}

TEST(a_vast_tree_is_cut_to_its_heaviest_nodes) {
    enum {
        ROOTS = 1200,
        LEAVES = 50
    };
    lp_tree tree = {calloc(ROOTS * (LEAVES + 1), sizeof(lp_tree_node)), 0, 1000000, false};
    for (unsigned i = 0; i < ROOTS * (LEAVES + 1); i++) {
        unsigned place = i % (LEAVES + 1);
        tree.nodes[tree.count++] = (lp_tree_node){i + 1, place > 0, .total_ns = LEAVES + 1 - place};
    }
    lp_subtree subtree;
    assert_true(lp_subtree_select(&tree, &(lp_subtree_request){.parts = INT64_MAX}, &subtree));
    /* The least weight doubles from 1 to 32, which 19 leaves of each root have. */
    assert_int_equal(subtree.count, LP_MAX_SUBTREE_CHILDREN * (1 + 19));
    assert_int_equal(subtree.nodes[20].children, LEAVES);
    free(subtree.nodes);
    free(tree.nodes);
}
