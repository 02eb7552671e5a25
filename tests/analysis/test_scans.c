/* Passes over zones where their short cuts apply: very many sites, several workers, and blocks that
 * are passed over. */
#include "analysis/answers.h"
#include "kinds/zones/find.h"
#include "kinds/zones/stats/stats.h"
#include "query/scan.h"
#include "text/text.h"

enum {
    SITES = 9000,
    ZONES_PER_SITE = 10,
    ZONES = SITES * ZONES_PER_SITE,
    ZONES_FOR_TWO_WORKERS = 510000,
    SPACING = 100, /* of the zones to be found among those */
    FOUND = ZONES_FOR_TWO_WORKERS / SPACING,
    VALUES = 7
};

static int64_t lengths[SITES][ZONES_PER_SITE];

static int compare_lengths(const void *a, const void *b) {
    return LP_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

TEST(every_one_of_very_many_sites_has_its_exact_figures) {
    trace_builder *builder = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(builder, ""), first_site = thread + 1;
    for (int site = 0; site < SITES; site++) {
        char name[16];
        snprintf(name, sizeof name, "%d", site);
        assert_int_equal(trace_builder_site(builder, name), first_site + site);
    }
    uint64_t random = 1;
    int64_t now = 0;
    for (int i = 0; i < ZONES; i++) {
        /* Half of the sites take turns, and the others each have a run of zones to themselves. */
        int site = i < ZONES / 2 ? i % (SITES / 2) : i / ZONES_PER_SITE;
        int64_t *length = &lengths[site][i < ZONES / 2 ? i / (SITES / 2) : i % ZONES_PER_SITE];
        *length = (int64_t)(next_random(&random) % (100u << site % 20));
        trace_builder_zone(builder, thread, first_site + (lapse_id)site, now, now + *length);
        now += *length;
    }
    lapse_trace *trace = trace_builder_finish(builder);
    lp_summing_cost cost = lp_store_summing_cost(trace, 1, INT64_MAX);
    assert_true(cost.all == ZONES && cost.unsummed == ZONES);

    /* The store sums the first, each worker the second, and all workers together the third. */
    static bool tracks[SITES + 3];
    tracks[thread] = true;
    for (int way = 0; way < 3; way++) {
        lp_stats_request request = {LP_FILTER_ALL, .groups = way == 1 ? LP_BY_THREAD : 0,
                                    .fractions = {0.2, 0.5}, .fraction_count = 2, .exact = true};
        request.filter.tracks = way == 2 ? tracks : NULL;
        lp_stats stats;
        assert_true(lp_stats_compute(trace, &request, &stats));
        assert_int_equal(stats.count, SITES);
        for (const lp_stats_row *row = stats.rows; row < stats.rows + SITES; row++) {
            int64_t *sorted = lengths[row->key.site - first_site], sum = 0;
            qsort(sorted, ZONES_PER_SITE, sizeof *sorted, compare_lengths);
            for (int i = 0; i < ZONES_PER_SITE; i++)
                sum += sorted[i];
            assert_true(row->summary.durations.count == ZONES_PER_SITE &&
                        row->summary.self_ns == sum && row->summary.total_ns == sum);
            assert_int_equal(row->percentiles[0], sorted[ZONES_PER_SITE / 5 - 1]);
            assert_int_equal(row->percentiles[1], sorted[ZONES_PER_SITE / 2 - 1]);
        }
        lp_stats_free(&stats);
    }
    lapse_trace_close(trace);
}

TEST(find_merges_what_several_workers_found) {
    trace_builder *builder = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(builder, ""), site = trace_builder_site(builder, "a");
    lapse_id other = trace_builder_site(builder, "b");
    const int64_t longest_at[] = {ZONES_FOR_TWO_WORKERS - SPACING, 0, ZONES_FOR_TWO_WORKERS / 2};
    for (int64_t i = 0; i < ZONES_FOR_TWO_WORKERS; i++) {
        int64_t length = i == longest_at[0]   ? 900
                         : i == longest_at[1] ? 800
                         : i == longest_at[2] ? 700
                                              : 10;
        bool is_found = i % SPACING == 0;
        trace_builder_begin(builder, thread, is_found ? site : other, 1000 * i);
        trace_builder_end_with(
            builder, thread, 1000 * i + length, LP_STEP_END,
            is_found ? &(lapse_zone_notes){.value = i / SPACING % VALUES, .has_value = 1} : NULL);
    }
    lapse_trace *trace = trace_builder_finish(builder);
    lp_find find = {site, .to = INT64_MAX, .max_ns = INT64_MAX, .grouping = LP_GROUP_BY_VALUE};

    lp_found_histogram histogram;
    assert_true(lp_find_histogram(trace, &find, 2, false, &histogram));
    assert_true(histogram.durations.count == FOUND && histogram.bins[0].count == FOUND - 3 &&
                histogram.bins[1].total_ns == 900 + 800 + 700);
    lp_found_histogram_free(&histogram);

    lp_found_groups groups;
    assert_true(lp_find_groups(trace, &find, &groups));
    assert_int_equal(groups.count, VALUES);
    for (const lp_found_group *group = groups.groups; group < groups.groups + VALUES; group++)
        assert_int_equal(group->durations.count, (FOUND - group->key.number + VALUES - 1) / VALUES);
    lp_found_groups_free(&groups);

    lp_found_zones zones;
    assert_true(lp_find_zones(trace, &find,
                              &(lp_found_order){LP_SORT_BY_DURATION, true, .limit = 3}, &zones));
    assert_true(zones.total == FOUND && zones.first.count == 3);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(((lapse_zone *)zones.first.elements)[i].begin, 1000 * longest_at[i]);
    lp_ranking_free(&zones.first);
    lapse_trace_close(trace);
}

TEST(groups_are_merged_up_to_their_limit) {
    const int64_t repeated = 1000, zones = LP_MAX_FOUND_GROUPS + repeated + 1;
    trace_builder *builder = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(builder, ""), site = trace_builder_site(builder, "a");
    for (int64_t i = 0; i < zones; i++) {
        int64_t value = i == zones - 1 ? -1 : i % LP_MAX_FOUND_GROUPS;
        trace_builder_begin(builder, thread, site, 10 * i);
        trace_builder_end_with(builder, thread, 10 * i + 5, LP_STEP_END,
                               &(lapse_zone_notes){.value = value, .has_value = 1});
    }
    lapse_trace *trace = trace_builder_finish(builder);
    lp_find find = {site, .to = INT64_MAX, .max_ns = INT64_MAX, .grouping = LP_GROUP_BY_VALUE};
    lp_found_groups groups;
    assert_true(lp_find_groups(trace, &find, &groups) && groups.too_many);
    find.to = 10 * (zones - 1);
    assert_true(lp_find_groups(trace, &find, &groups));
    assert_int_equal(groups.count, LP_MAX_FOUND_GROUPS);
    for (int64_t i = 0; i < LP_MAX_FOUND_GROUPS; i++)
        assert_true(groups.groups[i].key.number == i &&
                    groups.groups[i].durations.sum == (i < repeated ? 10 : 5));
    lp_found_groups_free(&groups);
    lapse_trace_close(trace);
}

static bool count_run(void *runs, const lp_zone_run *run) {
    (void)run;
    ++*(size_t *)runs;
    return true;
}

TEST(only_blocks_that_may_have_a_name_are_unpacked) {
    trace_builder *builder = trace_builder_create("t");
    trace_builder_set_block_steps(builder, 20);
    lapse_id thread = trace_builder_thread(builder, ""), rare = trace_builder_site(builder, "rare");
    lapse_id common = trace_builder_site(builder, "common");
    for (int64_t i = 0; i < 1000; i++) {
        trace_builder_begin(builder, thread, i == 123 ? rare : common, 10 * i);
        trace_builder_end_with(builder, thread, 10 * i + 5, LP_STEP_END,
                               i == 777 ? &(lapse_zone_notes){.name = lp_text_of("rare")} : NULL);
    }
    trace_builder_begin(builder, thread, rare, 10000);
    lapse_trace *trace = trace_builder_finish(builder);
    size_t runs[LP_MAX_WORKERS] = {0};
    lp_site_choice choice = lp_choice_of_site(&rare);
    assert_true(lp_scan_zones(trace, &(lp_scan){&LP_FILTER_ALL, &choice, .visit = count_run,
                                                .states = runs, .state_size = sizeof *runs}));
    assert_int_equal(runs[0], 2); /* the second is what ends the unfinished one */
    lapse_trace_close(trace);

    ask("query t \"SELECT start_ns FROM zones WHERE name = 'rare'\"");
    assert_answer("", "start_ns", "1230; 7770; 10000");
}
