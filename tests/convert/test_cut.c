#include "support.h"

#include "convert/copy.h"
#include "convert/trace_output.h"
#include "profiles/profiled.h"
#include "query/table.h"

#define ZONES "SELECT thread, name, start_ns, end_ns, unfinished FROM zones ORDER BY 3, depth"

static lapse_trace *cut(const char *arguments) {
    char command[256];
    (void)snprintf(command, sizeof command, "lapse cut %s -fo part.lapse", arguments);
    shell(0, command);
    lapse_trace *part = open_trace("part.lapse");
    assert_true(lapse_trace_get_info(part)->complete);
    return part;
}

/* Closes both. Returns a bit for each table that has rows. */
static uint64_t assert_nothing_lost(lapse_trace *whole, lapse_trace *copy) {
    uint64_t tables = 0;
    for (size_t i = 0; lp_table_at(i); i++) {
        const lp_table *table = lp_table_at(i);
        lp_buffer sql = {0};
        lp_put_chars(&sql, "SELECT ''");
        for (const lp_column *column = table->columns; column->name; column++)
            if (!strstr(column->name, "_id") && strcmp(column->name, "id") != 0)
                lp_put_format(&sql, " || quote(%s)", column->name);
        lp_put_format(&sql, " FROM %s ORDER BY 1", table->name);
        if (*rows(whole, lp_buffer_chars(&sql))) {
            assert_same_rows(whole, copy, lp_buffer_chars(&sql));
            tables |= (uint64_t)1 << i;
        }
        lp_buffer_free(&sql);
    }
    assert_int_equal(lapse_trace_get_info(copy)->lost_zones,
                     lapse_trace_get_info(whole)->lost_zones);
    lapse_trace_close(whole);
    lapse_trace_close(copy);
    return tables;
}

static void assert_has_every_table(uint64_t tables) {
    for (size_t i = 0; lp_table_at(i); i++)
        if (!(tables >> i & 1))
            fail_msg("no trace here has rows in %s", lp_table_at(i)->name);
}

/* It has every type of event. */
#define KEPT_TRACE HERE "/../compatibility/traces/format-2.lapse"

TEST(a_whole_copy_loses_nothing) {
    lapse_trace *whole = build_everything();
    assert_int_equal(lapse_trace_get_info(whole)->lost_zones, 4);
    uint64_t tables = assert_nothing_lost(whole, cut("everything.lapse"));
    tables |= assert_nothing_lost(open_trace(KEPT_TRACE), cut(KEPT_TRACE));
    write_profiled_trace("profiled.lapse");
    whole = open_trace("profiled.lapse");
    assert_has_every_table(tables | assert_nothing_lost(whole, cut("profiled.lapse")));
}

TEST(a_merge_loses_nothing) {
    lapse_trace_close(build_everything());
    shell(0, "mkdir job && cp everything.lapse job/a.lapse");
    write_profiled_trace("job/b.lapse");
    write_profiled_trace("job/c.lapse");
    shell(0, "lapse merge job -o folder.lapse && lapse merge job/*.lapse -o files.lapse");
    shell(0, "lapse merge " KEPT_TRACE " -o kept.lapse");
    uint64_t tables = assert_nothing_lost(open_trace(KEPT_TRACE), open_trace("kept.lapse"));
    assert_has_every_table(tables |
                           assert_nothing_lost(open_trace("job"), open_trace("folder.lapse")));
    assert_nothing_lost(open_trace("job"), open_trace("files.lapse"));
}

TEST(a_frame_has_all_that_happened_in_it) {
    lapse_trace_close(build_everything());
    lapse_trace *part = cut("everything.lapse --frames 1:1");
    assert_int_equal(lapse_trace_get_info(part)->end, 300);
    assert_rows(part, ZONES,
                "-|request|-250|200|0; worker|job|-50|300|1; Main|update|0|300|0; "
                "task|job|50|60|0; Main|job|100|150|0");
    assert_rows(part, "SELECT number, start_ns, end_ns FROM frames", "1|0|300");
    assert_rows(part, "SELECT text, time_ns, zone FROM messages", "late|200|update");
    assert_rows(part, "SELECT thread, wait_ns, hold_ns FROM lock_holds", "Main|0|40; worker|30|20");
    assert_rows(part, "SELECT size, freed_ns FROM allocations", "100|80; 50|-");
    assert_rows(part, "SELECT kind, time_ns FROM state_events", "attach|0; attach|0; stall|90");
    assert_rows(part, "SELECT (SELECT count(*) FROM plot_points), count(*) FROM flow_events",
                "4|3");
    assert_rows(part, "SELECT name, parent, count, total_ns FROM discards", "spin|update|1|10");
    assert_rows(part, "SELECT value FROM properties", "5300");
    lapse_trace_close(part);
}

TEST(pauses_and_gaps_reach_into_a_range) {
    lapse_trace_close(build_everything());
    const char *sql = "SELECT kind, time_ns, duration_ns FROM state_events WHERE kind <> 'attach'";
    lapse_trace *part = cut("everything.lapse --from 850ns --to 950ns");
    assert_rows(part, sql, "suspend|0|0; resume|50|0");
    lapse_trace_close(part);
    part = cut("everything.lapse --from 700ns --to 710ns");
    assert_rows(part, sql, "gap|10|5");
    lapse_trace_close(part);
}

TEST(a_thread_comes_with_its_process_and_frames) {
    lapse_trace_close(build_everything());
    lapse_trace *part = cut("everything.lapse --thread worker");
    assert_rows(part, ZONES, "worker|job|250|700|0");
    assert_rows(part, "SELECT t.name, p.name FROM threads t, processes p", "worker|game");
    assert_rows(part, "SELECT count(*) FROM frames", "2");
    assert_rows(part, "SELECT kind FROM state_events", "stall; gap; exit; suspend; resume");
    assert_rows(part, "SELECT count(*) FROM messages", "0");
    lapse_trace_close(part);
}

/* Large enough for zones to stay open across blocks. */
TEST(random_ranges_hold_exactly_their_zones) {
    lapse_trace *whole = build_random("random.lapse", 4, 330000);
    static const int64_t ranges[][2] = {{1, 2000000}, {4567, 4567}, {100001, 130000}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        long long from = ranges[i][0], to = ranges[i][1];
        char text[512];
        (void)snprintf(text, sizeof text, "random.lapse --from %lldns --to %lldns", from, to);
        lapse_trace *part = cut(text);
        const char *sums = "SELECT thread, depth, count(*), sum(b * unicode(substr(name, 2))), "
                           "sum(e * coalesce(unicode(substr(text, 2)), 1)), sum(value), sum(u) "
                           "FROM (%s) GROUP BY 1, 2";
        char source[300];
        (void)snprintf(
            source, sizeof source,
            "SELECT *, start_ns - %lld b, min(end_ns, %lld) - %lld e, end_ns > %lld u FROM zones "
            "WHERE end_ns > %lld AND start_ns < %lld",
            from, to, from, to, from, to);
        (void)snprintf(text, sizeof text, sums, source);
        const char *expected = rows(whole, text);
        assert_contains(expected, "t0|2|");
        (void)snprintf(text, sizeof text, sums,
                       "SELECT *, start_ns b, end_ns e, unfinished u FROM zones");
        assert_rows(part, text, expected);
        lapse_trace_close(part);
    }
    lapse_trace_close(whole);
}

TEST(a_lane_may_go_back_in_time) {
    trace_builder *builder = trace_builder_create("late.lapse");
    lapse_id lane = trace_builder_define(builder, LAPSE_DEFINES_LANE, "");
    trace_builder_zone(builder, lane, trace_builder_site(builder, "first"), 50, 60);
    trace_builder_zone(builder, lane, trace_builder_site(builder, "late"), 10, 20);
    lapse_trace *whole = trace_builder_finish(builder), *copy = cut("late.lapse");
    assert_same_rows(whole, copy, ZONES);
    lapse_trace_close(whole);
    lapse_trace_close(copy);
}

TEST(two_traces_go_into_one_encoder) {
    lapse_trace *trace = build_everything();
    FILE *file = fopen("twice.lapse", "w");
    lp_trace_output output;
    assert_true(lp_trace_output_open(&output, file, 0));
    for (int i = 0; i < 2; i++)
        assert_true(lp_copy_trace(trace, (lp_part){INT64_MIN, INT64_MAX, NULL}, output.encoder));
    assert_int_equal(lp_trace_output_close(&output, true), 0);
    assert_int_equal(fclose(file), 0);
    lapse_trace *twice = open_trace("twice.lapse");
    assert_rows(twice,
                "SELECT count(*), count(DISTINCT process_id), count(DISTINCT site_id) FROM zones",
                "18|4|3");
    lapse_trace_close(trace);
    lapse_trace_close(twice);
}
