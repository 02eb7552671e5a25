/* Files whose clocks differ are read as if they had one. */
#include "checks.h"
#include "files.h"

#include <inttypes.h>
#include <sys/stat.h>

#define SECOND INT64_C(1000000000)
#define DATE (1700000000 * SECOND)
#define STEPS 200
#define STEP (SECOND / 100)

/* A machine whose clock reads `at_start` at DATE, and gains one part in `gains_one_in`. */
typedef struct machine {
    const char *host;
    int64_t at_start, gains_one_in;
    int64_t date_is_off;
    bool is_measured;
} machine;

static int64_t reading(const machine *where, int64_t since_start) {
    return where->at_start + since_start +
           (where->gains_one_in ? since_start / where->gains_one_in : 0);
}

/* In true time, a zone in the first half of every step, with an instant at its end. */
static void write_run(const char *path, machine where) {
    trace_builder *builder = trace_builder_create_as(path, &(lp_file_identity){where.at_start, 0});
    trace_builder_set_block_steps(builder, 8);
    lapse_id process = trace_builder_process(builder, path, 1);
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "step");
    char text[80];
    ADD_DEFINITION(builder, PROPERTY, .parent = process, .name = "host", .detail = where.host);
    snprintf(text, sizeof text, "%" PRId64, DATE + where.date_is_off - where.at_start);
    ADD_DEFINITION(builder, PROPERTY, .parent = process, .name = LP_CLOCK_ZERO_PROPERTY,
                   .detail = text);
    for (int64_t at = 0; where.is_measured && at <= STEPS * STEP; at += STEPS * STEP) {
        snprintf(text, sizeof text, "%" PRId64 " %" PRId64 " 5", reading(&where, at), DATE + at);
        ADD_DEFINITION(builder, PROPERTY, .parent = process, .name = LP_CLOCK_READING_PROPERTY,
                       .detail = text);
    }
    for (int64_t at = 0; at < STEPS * STEP; at += STEP) {
        int64_t end = reading(&where, at + STEP / 2);
        trace_builder_zone(builder, thread, site, reading(&where, at), end);
        ADD_EVENT(builder, INSTANT, thread, end, .subject = site);
    }
    trace_builder_close(builder, true);
}

static void assert_near(int64_t time, int64_t expected) {
    if (time < expected - 2 || time > expected + 2)
        fail_msg("%" PRId64 " is not %" PRId64, time, expected);
}

static void check_span(void *count, const lp_span *span) {
    assert_near(span->begin, 70 * STEP);
    assert_near(span->end, 70 * STEP + STEP / 2);
    ++*(int *)count;
}

static void check_aligned(lapse_trace *trace, int files) {
    assert_near(lapse_trace_get_info(trace)->end, STEPS * STEP - STEP / 2);
    const int64_t from = 70 * STEP - 10, to = 70 * STEP + STEP / 2 + 10;
    int zones = 0, spans = 0, events = 0;
    lapse_id site = 0;
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, from, to);
    for (const lapse_zone *zone; (zone = lapse_zones_next(cursor)); zones++) {
        site = zone->site;
        assert_near(zone->begin, 70 * STEP);
        assert_near(lp_store_track_extent(trace, zone->track).begin, 0);
        lp_store_tile(trace, zone->track, from, to, 1000, LP_ALL_DEPTHS, check_span, &spans);
        /* A range that is given the times that were handed out must have the same ends. */
        assert_int_equal(lp_store_count_ended(trace, zone->track, zone->end, zone->end), 1);
        assert_int_equal(lp_store_count_ended(trace, zone->track, zone->end + 1, to), 0);
        assert_int_equal(lp_store_count_ended(trace, zone->track, from, zone->end - 1), 0);
    }
    lapse_zones_close(cursor);
    assert_int_equal(zones, files);
    assert_int_equal(spans, files);

    lp_site_summary **sums = lp_store_summarise(trace, from, to + 9 * STEP);
    assert_int_equal(sums[site]->durations.count, 10 * files);
    lp_store_free_summaries(trace, sums);

    lapse_event_cursor *instants =
        lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, 0, from, INT64_MAX);
    for (const lapse_event *event; (event = lapse_events_next(instants)); events++)
        assert_near(event->time, (70 + events / files) * STEP + STEP / 2);
    lapse_events_close(instants);
    assert_int_equal(events, (STEPS - 70) * files);
}

TEST(readings_correct_offset_and_drift_also_for_a_child_that_has_none) {
    mkdir("measured", 0777);
    write_run("measured/0.lapse", (machine){"a", 5 * SECOND, 0, 0, true});
    write_run("measured/1.lapse", (machine){"b", 9000000 * SECOND, 1000, 3 * SECOND, true});
    write_run("measured/1.lapse.77", (machine){"b", 9000000 * SECOND, 1000, 3 * SECOND, false});
    write_run("measured/2.lapse", (machine){"c", SECOND, -500, -60 * SECOND, true});
    lapse_trace *trace = open_store("measured", 0);
    check_aligned(trace, 4);
    int64_t date;
    assert_true(lp_store_start_unix_ns(trace, &date));
    assert_int_equal(date, DATE);
    lapse_trace_close(trace);
}

TEST(hosts_go_by_their_dates_and_one_host_by_its_clock) {
    mkdir("dated", 0777);
    write_run("dated/0.lapse", (machine){"a", 5 * SECOND, 0, 0, false});
    write_run("dated/1.lapse", (machine){"a", 5 * SECOND, 0, -40000, false});
    write_run("dated/2.lapse", (machine){"b", 800 * SECOND, 0, 0, false});
    lapse_trace *trace = open_store("dated", 0);
    check_aligned(trace, 3);

    /* As after a reboot. */
    write_run("dated/3.lapse", (machine){"a", 2 * SECOND, 0, 0, false});
    assert_true(lapse_trace_refresh(trace));
    check_aligned(trace, 4);
    lapse_trace_close(trace);
}

TEST(a_file_with_only_a_header_does_not_move_the_start) {
    mkdir("cut", 0777);
    write_run("cut/1.lapse", (machine){"a", 800 * SECOND, 0, 0, false});
    trace_builder_close(trace_builder_create_as("cut/0.lapse", &(lp_file_identity){SECOND, 0}),
                        false);
    lapse_trace *trace = open_store("cut", 0);
    check_aligned(trace, 1);
    lapse_trace_close(trace);
}

TEST(shares_of_the_files_add_up_to_the_whole) {
    mkdir("shared", 0777);
    for (int i = 0; i < 5; i++) {
        char path[32];
        snprintf(path, sizeof path, "shared/%d.lapse", i);
        write_run(path, (machine){"a", SECOND, 0, 0, false});
    }
    uint64_t zones = 0;
    for (size_t share = 0; share < 3; share++) {
        lapse_trace *trace = open_store("shared", 0);
        assert_true(lp_store_keep_share(trace, share, 3));
        lp_site_summary **sums = lp_store_summarise(trace, INT64_MIN, INT64_MAX);
        for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
            if (sums[id])
                assert_in_range(sums[id]->durations.count, STEPS, 2 * STEPS);
            zones += sums[id] ? sums[id]->durations.count : 0;
        }
        lp_store_free_summaries(trace, sums);
        lapse_trace_close(trace);
    }
    assert_int_equal(zones, 5 * STEPS);
}
