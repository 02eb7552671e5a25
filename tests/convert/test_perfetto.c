/* Importing Perfetto's format: by hand, from Lapse's own export, and from Chromium. */
#include "convert/support.h"
#include "export/perfetto_packets.h"

#ifdef LAPSE_HAVE_ZSTD
#include <zstd.h>
#endif

#define ZONES "SELECT thread, name, start_ns, end_ns FROM zones ORDER BY 3, 4"
#define FEATURES_ZONES                                                                        \
    "Main|update|0|13000; -|fetch a|1000|3000; -|fetch b|2000|4000; old|complete|3000|7000; " \
    "GPU|draw|5000|6000"

static lp_buffer encode_features(void) {
    shell(0, ENCODE_PERFETTO " <'" HERE "/perfetto_features.txt' >features");
    return read_bytes("features");
}

static lapse_trace *open_bytes(lp_buffer bytes) {
    write_bytes("bytes", bytes.bytes, bytes.size);
    lp_buffer_free(&bytes);
    return open_trace("bytes");
}

TEST(what_other_programs_write) {
    lapse_trace *trace = open_bytes(encode_features());
    assert_rows(trace, ZONES, FEATURES_ZONES);
    assert_rows(trace, "SELECT function, file, line, text FROM zones WHERE name = 'update'",
                "game,core|game.cc|7|bodies: [-1, {on: true}]\nload: 0.5");
    assert_rows(trace, "SELECT name, time_ns, value FROM plot_points",
                "heap|0|2048; player|4000|paused; heap|13000|5120");
    assert_rows(trace, "SELECT time_ns, text, severity, zone FROM messages",
                "2000|low on memory|warning|update");
    assert_rows(trace, "SELECT name, thread FROM instants", "afresh|GPU");
    assert_rows(trace, "SELECT kind, zone FROM flow_events", "begin|update; end|draw");
    assert_rows(trace, "SELECT thread, time_ns, weight_ns, core, stack FROM samples",
                "sampled|1000|10000000|3|game+0x1000\nmain");
    assert_rows(trace, "SELECT name FROM processes", "game");
    assert_rows(trace, "SELECT substr(text, 1, 19), count FROM warnings WHERE kind = 'bad_event'",
                "The file says that |1; Packets that rely o|1; Events with no time|1");
    assert_true(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
}

TEST(compressed_packets_read_like_plain_ones) {
    lp_buffer plain = encode_features();
    lapse_trace *trace = open_bytes(deflated_packets(lp_buffer_text(&plain)));
    assert_rows(trace, ZONES, FEATURES_ZONES);
    lapse_trace_close(trace);
#ifdef LAPSE_HAVE_ZSTD
    lp_buffer packed = {0};
    const size_t packet = lp_open_field(&packed, TRACE_PACKET),
                 bundle = lp_open_field(&packed, PACKET_ZSTD),
                 room = ZSTD_compressBound(plain.size);
    const size_t size =
        ZSTD_compress(lp_buffer_room(&packed, room), room, plain.bytes, plain.size, 1);
    packed.size += size;
    lp_close_field(&packed, bundle);
    lp_close_field(&packed, packet);
    trace = open_bytes(packed);
    assert_rows(trace, ZONES, FEATURES_ZONES);
    lapse_trace_close(trace);
#endif
    lp_buffer_free(&plain);
    assert_string_equal(
        shell(0, "gzip <features | lapse import - -o piped.lapse 2>/dev/null && "
                 "lapse query piped.lapse 'SELECT count(*) AS n FROM zones' --format json "
                 "2>/dev/null | jq '.[0].n'"),
        "5\n");
}

TEST(an_export_comes_back) {
    lapse_trace *own = build_everything();
    shell(0, "lapse export everything.lapse --to perfetto -o everything.pftrace");
    lapse_trace *back = open_trace("everything.pftrace");
    assert_same_rows(
        own, back,
        "SELECT name, start_ns, end_ns, depth, value, file, line, unfinished FROM zones "
        "WHERE coalesce(function, '') NOT LIKE 'lapse.%' AND start_ns >= 0 ORDER BY 2, 4");
    assert_same_rows(own, back, "SELECT start_ns, duration_ns FROM frames");
    assert_same_rows(own, back, "SELECT time_ns, text, severity, thread FROM messages");
    assert_same_rows(own, back, "SELECT flow, time_ns, kind, thread FROM flow_events");
    lapse_trace_close(own);
    lapse_trace_close(back);

    for (uint64_t seed = 1; seed <= 5; seed++) {
        own = build_random("random.lapse", seed, 3000);
        shell(0, "lapse export random.lapse --to perfetto -f -o random.pftrace");
        back = open_trace("random.pftrace");
        assert_same_rows(own, back,
                         "SELECT thread, name, duration_ns, depth, text, value FROM zones "
                         "ORDER BY 1, start_ns, 4, 3, 2, 5, 6");
        lapse_trace_close(own);
        lapse_trace_close(back);
    }
}

TEST(a_cut_or_damaged_file_keeps_what_comes_before) {
    lp_buffer bytes = encode_features();
    bytes.size -= 3;
    lapse_trace *trace = open_bytes(bytes);
    assert_rows(trace, ZONES, FEATURES_ZONES);
    assert_contains(rows(trace, "SELECT text FROM warnings WHERE kind = 'truncated'"),
                    "in the middle of a packet");
    assert_false(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);

    bytes = encode_features();
    lp_put_chars(&bytes, "\n\2\xff\xff"
                         "other bytes");
    trace = open_bytes(bytes);
    assert_rows(trace, ZONES, FEATURES_ZONES);
    assert_contains(rows(trace, "SELECT text FROM warnings"), "Packets that are malformed");
    assert_contains(rows(trace, "SELECT text FROM warnings"), "No packet starts at byte");
    lapse_trace_close(trace);
}

TEST(one_with_nothing_to_take_says_so) {
    shell(0, "echo 'packet { trusted_packet_sequence_id: 1 ftrace_events { cpu: 0 } }' "
             "| " ENCODE_PERFETTO " >kernel");
    assert_contains(refusal_of("kernel"), "a Perfetto trace with no track events or samples");
}

TEST(json_that_starts_with_a_line_break_is_still_json) {
    write_json("t.json", "\n[{'ph':'X','name':'é','ts':0,'dur':1}]");
    lapse_trace *trace = open_trace("t.json");
    assert_rows(trace, "SELECT name FROM zones", "é");
    lapse_trace_close(trace);
}

TEST(what_chromium_writes) {
    shell(0,
          "$(command -v chromium-headless-shell || echo chromium --headless) "
          "$([ $(id -u) = 0 ] && echo --no-sandbox) --user-data-dir=profile --disable-gpu "
          "--disable-background-networking --disable-component-update --no-first-run "
          "--trace-startup=blink.user_timing --trace-startup-duration=0 "
          "--trace-startup-format=proto --trace-startup-file=$PWD/chromium --dump-dom "
          "'data:text/html,<script>performance.measure(`mine`, {start: 1, duration: 7})</script>'");
    lapse_trace *trace = open_trace("chromium");
    assert_rows(trace, "SELECT function, round(duration_ns / 1e6) FROM zones WHERE name = 'mine'",
                "blink.user_timing|7");
    assert_rows(trace, "SELECT text FROM warnings WHERE kind != 'unmatched_end'", "");
    lapse_trace_close(trace);
}
