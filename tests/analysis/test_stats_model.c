/* lapse stats against a plain model, on seeded random trees. The large one is cut into pieces for
 * several workers, and has durations that take exact percentiles several passes. */
#include "analysis/answers.h"
#include "text/text.h"

#include <inttypes.h>

#define SITES 3
#define VALUES 2
#define DEEPEST 9

typedef struct sums {
    int64_t count, total, self;
} sums;

typedef struct model {
    trace_builder *builder;
    lapse_id track, sites[SITES];
    uint64_t random;
    int64_t now, from, to;
    size_t left;
    int open[SITES][VALUES + 1]; /* enclosing zones in range; the last column is for any value */
    sums sums[SITES][VALUES + 1];
    int64_t *durations[SITES];
} model;

typedef struct planned_zone {
    int64_t begin, end, children_ns;
    int site, value;
    size_t descendants;
} planned_zone;

/* Writes a zone and its descendants, and lists them parents first. */
static size_t write_zone(model *self, planned_zone *list, int depth) {
    planned_zone *zone = list;
    self->left--;
    *zone = (planned_zone){.begin = self->now,
                           .site = (int)(next_random(&self->random) % SITES),
                           .value = (int)(next_random(&self->random) % VALUES)};
    trace_builder_begin(self->builder, self->track, self->sites[zone->site], self->now);
    while (depth < DEEPEST && self->left > 0 &&
           next_random(&self->random) % 5 < 2 + (depth < 3) * 2) {
        planned_zone *child = list + 1 + zone->descendants;
        zone->descendants += write_zone(self, child, depth + 1);
        zone->children_ns += child->end - child->begin;
    }
    zone->end = self->now += next_random(&self->random) % (zone->site ? 1000 : 2000000000);
    trace_builder_end_with(self->builder, self->track, self->now, LP_STEP_END,
                           &(lapse_zone_notes){.value = zone->value, .has_value = 1});
    return zone->descendants + 1;
}

static void count_zone(model *self, const planned_zone *zone) {
    bool counted = zone->begin >= self->from && zone->end <= self->to;
    const int columns[] = {zone->value, VALUES};
    int64_t duration = zone->end - zone->begin;
    if (counted)
        self->durations[zone->site][self->sums[zone->site][VALUES].count] = duration;
    for (int i = 0; counted && i < 2; i++) {
        sums *sum = &self->sums[zone->site][columns[i]];
        sum->count++;
        sum->total += self->open[zone->site][columns[i]]++ ? 0 : duration;
        sum->self += duration - zone->children_ns;
    }
    for (size_t at = 1; at <= zone->descendants; at += zone[at].descendants + 1)
        count_zone(self, &zone[at]);
    for (int i = 0; counted && i < 2; i++)
        self->open[zone->site][columns[i]]--;
}

static int compare_durations(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void ask_in_range(const model *self, const char *options) {
    char arguments[200];
    snprintf(arguments, sizeof arguments, "stats t --from %" PRId64 "ns --to %" PRId64 "ns %s",
             self->from, self->to, options);
    ask(arguments);
}

static void assert_sums(const model *self, const char *path, int first_column, int last_column) {
    lp_buffer expected = {0};
    for (int site = 0; site < SITES; site++) {
        for (int column = first_column; column <= last_column; column++) {
            const sums *sum = &self->sums[site][column];
            lp_put_format(&expected, "%s%" PRId64 " %" PRId64 " %" PRId64,
                          expected.size ? "; " : "", sum->count, sum->total, sum->self);
        }
    }
    assert_answer(path, "count total_ns self_ns", lp_buffer_chars(&expected));
    lp_buffer_free(&expected);
}

static void assert_percentiles(model *self, double tolerance) {
    for (int site = 0; site < SITES; site++) {
        int64_t count = self->sums[site][VALUES].count;
        for (int percent = 50; percent < 100; percent += 49) {
            char path[32], key[32];
            snprintf(path, sizeof path, "zones.%d", site);
            snprintf(key, sizeof key, "p%d_ns", percent);
            int64_t exact = self->durations[site][(count * percent + 99) / 100 - 1];
            int64_t slack = (int64_t)((double)exact * tolerance);
            assert_in_range(strtoll(answer(path, key), NULL, 10), exact - slack, exact + slack);
        }
    }
}

static void check_seed(uint64_t seed, size_t zones) {
    model self = {.builder = trace_builder_create("t"), .random = seed, .left = zones};
    trace_builder_set_block_steps(self.builder, zones < 10000 ? 64 : 16384);
    self.track = trace_builder_thread(self.builder, "");
    for (int site = 0; site < SITES; site++) {
        self.sites[site] = trace_builder_site(self.builder, (char[]){(char)('a' + site), 0});
        self.durations[site] = test_calloc(zones, sizeof(int64_t));
    }
    planned_zone *list = test_calloc(zones, sizeof *list);
    for (size_t at = 0; at < zones;)
        at += write_zone(&self, list + at, 0);
    trace_builder_close(self.builder, true);
    self.from = self.now / 50;
    self.to = self.now - self.now / 40;
    for (size_t at = 0; at < zones; at += list[at].descendants + 1)
        count_zone(&self, &list[at]);
    for (int site = 0; site < SITES; site++)
        qsort(self.durations[site], (size_t)self.sums[site][VALUES].count, sizeof(int64_t),
              compare_durations);

    ask_in_range(&self, "--sort name");
    assert_sums(&self, "zones", VALUES, VALUES);
    assert_percentiles(&self, 0.01);
    ask_in_range(&self, "--sort name --thread main --exact");
    assert_sums(&self, "zones", VALUES, VALUES);
    assert_percentiles(&self, 0);
    ask_in_range(&self, "--sort name --group value");
    assert_sums(&self, "zones", 0, VALUES - 1);
    ask_in_range(&self, "--bottom-up --depth 1 --name a");
    char expected[64];
    snprintf(expected, sizeof expected, "%" PRId64 " %" PRId64, self.sums[0][VALUES].count,
             self.sums[0][VALUES].self);
    assert_answer("nodes", "count self_ns", expected);

    test_free(list);
    for (int site = 0; site < SITES; site++)
        test_free(self.durations[site]);
}

TEST(small_trees_agree) {
    for (uint64_t seed = 1; seed <= 6; seed++)
        check_seed(seed, 2000);
}

TEST(a_tree_for_several_workers_agrees) {
    check_seed(7, 540000);
}
