#include "support.h"

#include "convert/track_labels.h"
#include "export/export.h"
#include "store/cursors/zone_walk.h"

#include <errno.h>

#define SPEEDSCOPE_READS "node '" HERE "/speedscope.cjs' '" SPEEDSCOPE "' "

TEST(chrome_json_comes_back) {
    lapse_trace *original = build_everything();
    shell(0, "lapse export everything.lapse --to chrome -fo everything.json");
    lapse_trace *back = open_trace("everything.json");
    assert_same_rows(original, back,
                     "SELECT name, start_ns, end_ns, depth, value, unfinished FROM zones "
                     "WHERE coalesce(function, '') NOT LIKE 'lapse.%' ORDER BY 2, 4");
    assert_rows(back, "SELECT thread, text FROM zones WHERE value = -7", "Main|a\nb\\xff");
    assert_same_rows(original, back, "SELECT name, number, start_ns, end_ns, startup FROM frames");
    assert_same_rows(original, back,
                     "SELECT time_ns, text, severity, color, thread, zone FROM messages");
    assert_same_rows(original, back, "SELECT flow, time_ns, kind, thread FROM flow_events");
    assert_same_rows(original, back, "SELECT name, pid FROM processes");
    assert_rows(back,
                "SELECT name, start_ns, end_ns FROM zones WHERE function LIKE 'lapse.%' ORDER BY 2",
                "hold queue|310|350; wait for queue|320|350; hold queue|350|370; "
                "waiting for the profiler|385|390; data lost|705|720; suspended|800|900");
    assert_rows(back, "SELECT name, value FROM plot_points ORDER BY name, time_ns",
                "load|1.5; load|-3; memory: default|100; memory: default|150; memory: default|50; "
                "memory: default|0"); /* from the gap on, as on the timeline */
    assert_rows(back, "SELECT name FROM instants WHERE time_ns >= 350",
                "state (idle); state ([-1, 2]); free (pool: default, address: 0x1000); tick; exit; "
                "crash (signal: 11, address: 0x10, zones: update)");
    assert_rows(back, "SELECT text FROM warnings", "");
    lapse_trace_close(original);
    lapse_trace_close(back);
}

/* Neighbours differ in name, as speedscope mistakes an end and a begin of one name at one time. */
static void add_phases(trace_builder *builder, lapse_id thread, unsigned depth, int64_t *now,
                       uint64_t *seed) {
    for (unsigned phase = 0, count = depth ? random_below(seed, 7 - depth) : 40; phase < count;
         phase++) {
        char name[16];
        (void)snprintf(name, sizeof name, "z%u.%u", depth, phase);
        trace_builder_begin(builder, thread, trace_builder_site(builder, name), *now);
        int64_t begin = *now;
        add_phases(builder, thread, depth + 1, now, seed);
        *now += *now == begin || random_below(seed, 2) ? 1 + random_below(seed, 2000) : 0;
        trace_builder_end(builder, thread, *now);
    }
}

TEST(speedscope_reads_the_chrome_json) {
    trace_builder *builder = trace_builder_create("random.lapse");
    uint64_t seed = 1;
    add_phases(builder, trace_builder_thread(builder, "t0"), 0, &(int64_t){0}, &seed);
    add_phases(builder, trace_builder_thread(builder, "t1"), 0, &(int64_t){12345}, &seed);
    trace_builder_close(builder, true);
    shell(0, "lapse export random.lapse --to chrome -o random.json && lapse export random.lapse "
             "--to folded | sort >ours && " SPEEDSCOPE_READS
             "random.json >timeline && grep -c '^#.*t[0-2]' timeline | grep -qx 2 && "
             "awk '!/^#/ { ns[$1] += $2 } END { for (stack in ns) print stack, ns[stack] }' "
             "timeline | sort >theirs && "
             "test $(wc -l <ours) -gt 500 && diff ours theirs");
}

TEST(only_tracks_with_ties_need_two_events_a_zone) {
    write_json("ties.json", "[{'ph':'X','name':'a','ts':0,'dur':0.009,'tid':1},{'ph':'X','name':'b'"
                            ",'ts':0,'dur':0.004,'tid':1},"
                            "{'ph':'X','name':'c','ts':0.1,'dur':0.2,'tid':2},{'ph':'X','name':'d',"
                            "'ts':0.3,'dur':1,'tid':2}]");
    assert_string_equal(shell(0, "lapse export ties.json --to chrome -o out.json && cut -s -d'\"' "
                                 "-f4 out.json | tail -n 6 | tr -d '\n'"),
                        "XXBEBE");
    assert_contains(shell(0, SPEEDSCOPE_READS "out.json"), "tid 1\na;b 4\na 5\n");
}

TEST(protoc_reads_the_perfetto_trace) {
    lapse_trace_close(build_everything());
    shell(0, "lapse export everything.lapse --to perfetto -o everything.pftrace");
    assert_string_equal(
        shell(0, "protoc --decode Trace -I '" HERE "' perfetto.proto <everything.pftrace >decoded"),
        "");
    assert_string_equal(shell(0, "awk -f '" HERE "/perfetto.awk' decoded"),
                        "main: job 20-30\n"
                        "Main: job \\\"7\\\";x a\\nb\\\\xff -7 0-100\n"
                        "Main: update 0-300\n"
                        "Main: job 400-450\n"
                        "Main: update 300-600\n"
                        "worker: job 250-700\n"
                        "task: job 350-360\n"
                        "spans (lane 1): request 50-500\n"
                        "waiting for the profiler: waiting for the profiler 385-390\n"
                        "data lost: data lost 4 2 705-720\n"
                        "worker: exit @730\n"
                        "suspended: suspended 800-900\n"
                        "Main: crash 11 0x10 update @1000\n"
                        "frame: frame 0 0-300\n"
                        "frame: frame 1 300-600\n"
                        "Main: hello 2 @150\n"
                        "Main: late 4 255 @500\n"
                        "Main: tick @510\n"
                        "load:  1.5 @10\n"
                        "load:  -3 @330\n"
                        "Main: load nan @340\n"
                        "Main: state idle @350\n"
                        "Main: state [-1, 2] @360\n"
                        "Main: push @311\n"
                        "worker: give up on queue @315\n"
                        "queue: hold queue 310-350\n"
                        "queue: wait for queue 320-350\n"
                        "queue: hold queue 350-370\n"
                        "Main: allocate default 0x1000 100 @330\n"
                        "Main: allocate default 0x2000 50 @340\n"
                        "worker: free default 0x1000 @380\n"
                        "memory: default:  100 @330\n"
                        "memory: default:  150 @340\n"
                        "memory: default:  50 @380\n"
                        "memory: default:  0 @705\n"
                        "Main: flow 9 @410\n"
                        "worker: flow 9 @420\n"
                        "worker: flow 9 @430\n");
    assert_contains(shell(0, "cat decoded"), "file_name: \"test.c\"");
}

TEST(long_perfetto_fields_get_long_sizes) {
    lp_buffer json = {0};
    lp_put_chars(&json, "[{'ph':'X','name':'a','ts':0,'dur':1,'args':{'text':'");
    lp_put_repeated(&json, "x", 20000);
    lp_put_chars(&json, "'}}]");
    write_json("long.json", lp_buffer_chars(&json));
    lp_buffer_free(&json);
    assert_string_equal(
        shell(0, "lapse export long.json --to perfetto | protoc --decode Trace -I '" HERE
                 "' perfetto.proto | awk -F'\"' '/string_value/ { print length($2) }'"),
        "20000\n");
}

TEST(folded_stacks_have_self_times) {
    lapse_trace_close(build_everything());
    assert_string_equal(
        shell(0, "lapse export everything.lapse --to folded -fo folded 2>/dev/null; cat folded"),
        "job 470\nupdate 840\nupdate;job \"7\":x 100\nupdate;(discarded) 10\nupdate;job "
        "50\nrequest 450\n");
}

/* Blocks of a few steps, so that most zones outlast theirs, also those that are retracted. */
static void write_short_blocks(const char *path, uint64_t seed) {
    trace_builder *builder = trace_builder_create(path);
    trace_builder_set_block_steps(builder, 3 + random_below(&seed, 9));
    lapse_id thread = trace_builder_thread(builder, "t"), site = trace_builder_site(builder, "z");
    bool has_just_begun = false;
    for (int64_t step = 0, now = 0, depth = 0; step < 4000; step++) {
        now += random_below(&seed, 2);
        char name[24];
        (void)snprintf(name, sizeof name, "%d", (int)step);
        bool begins = depth < 2 || random_below(&seed, 16) > depth + 2;
        if (begins)
            trace_builder_begin(builder, thread, site, now);
        else if (has_just_begun && !random_below(&seed, 4))
            trace_builder_end_with(builder, thread, now, LP_STEP_RETRACT, NULL);
        else
            trace_builder_end_with(builder, thread, now, LP_STEP_END,
                                   &(lapse_zone_notes){.name = lp_text_of(name)});
        depth += begins ? 1 : -1;
        has_just_begun = begins;
    }
    trace_builder_close(builder, true);
}

typedef struct comparison {
    lapse_zone_cursor *cursor;
    lapse_zone open[LAPSE_MAX_DEPTH];
    size_t depth, count;
} comparison;

static bool note_begin(void *context, const lapse_zone *zone) {
    comparison *state = context;
    const lapse_zone *parent = state->depth ? &state->open[state->depth - 1] : NULL;
    assert_true(!parent || (zone->depth > parent->depth && zone->begin >= parent->begin &&
                            zone->end <= parent->end));
    state->open[state->depth++] = *zone;
    return true;
}

static void compare_end(void *context, const lapse_zone *zone) {
    comparison *state = context;
    const lapse_zone *begun = &state->open[--state->depth];
    const lapse_zone *expected = lapse_zones_next(state->cursor);
    assert_non_null(expected);
    assert_true(begun->begin == expected->begin && begun->end == expected->end &&
                begun->depth == expected->depth && begun->child_ns == expected->child_ns &&
                begun->flags == expected->flags);
    assert_int_equal(lp_text_compare(lp_run_time_name(zone), lp_run_time_name(expected)), 0);
    state->count++;
}

TEST(the_walk_ends_the_zones_that_a_cursor_gives) {
    static const int64_t ranges[][2] = {{INT64_MIN, INT64_MAX}, {500, 900}, {1200, 1200}};
    for (uint64_t seed = 1; seed <= 12; seed++) {
        write_short_blocks("short.lapse", seed);
        lp_buffer file = read_bytes("short.lapse");
        for (uint64_t hits = 0, place = seed; seed % 2 && hits < 20; hits++)
            file.bytes[1000 + random_below(&place, (unsigned)file.size / 2)] ^= 0xff;
        write_bytes("short.lapse", file.bytes, file.size);
        lp_buffer_free(&file);
        lapse_trace *trace = open_trace("short.lapse");
        for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
            comparison compared = {.cursor =
                                       lapse_zones_open(trace, 0, ranges[i][0], ranges[i][1])};
            assert_true(lp_walk_zones(trace, NULL, ranges[i][0], ranges[i][1],
                                      &(lp_zone_visitor){note_begin, compare_end, &compared}));
            assert_true(compared.count > 0 && compared.depth == 0);
            assert_null(lapse_zones_next(compared.cursor));
            lapse_zones_close(compared.cursor);
        }
        lapse_trace_close(trace);
    }
}

TEST(a_full_disk_is_reported) {
    int (*const exports[])(lapse_trace *, FILE *) = {lp_export_chrome, lp_export_perfetto,
                                                     lp_export_folded, lp_export_prof};
    lapse_trace *trace = build_random("large.lapse", 2, 40000);
    for (size_t i = 0; i < sizeof exports / sizeof *exports; i++) {
        FILE *full = fopen("/dev/full", "w");
        assert_int_equal(exports[i](trace, full), ENOSPC);
        (void)fclose(full);
    }
    lapse_trace_close(trace);
}
