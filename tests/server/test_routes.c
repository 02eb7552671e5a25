/* The answers of each route about the trace that fixture.h describes. */
#include "fixture.h"
#include "support/trace_builder.h"
#include "view_client.h"

#include <inttypes.h>

#define HOSTILE "'" FIXTURE_HOSTILE "'"
/* Frame 1, at 10 us a pixel; and all frames, at 1 s. */
#define FRAME_1 "from=16000001&to=31999999&resolution=10000"
#define ALL_FRAMES "from=0&to=4000000000&resolution=1000000000"
#define PAGE "offset=0&limit=100"

static struct { int main, worker, hostile, mixer, audio, frames, pool, queue; } id;

static int id_in_contents(const char *list, const char *name) {
    assert_ok(GET("contents"));
    for (int i = 0;; i++) {
        char path[64];
        (void)snprintf(path, sizeof path, "%s.%d.name", list, i);
        assert_string_not_equal(pick(path), "(missing)");
        if (strcmp(pick(path), name) != 0)
            continue;
        (void)snprintf(path, sizeof path, "%s.%d.id", list, i);
        return (int)pick_number(path);
    }
}

static int site(const char *name) {
    assert_ok(GET("sites?" PAGE "&search=%s", name));
    return (int)pick_number("rows.0.id");
}

void before_all_tests(void) {
    write_fixture("game.lapse", (fixture_options){.far = true});
    write_fixture("faster.lapse", (fixture_options){.faster = true});
    start_server("game.lapse --compare faster.lapse");
    id.main = id_in_contents("tracks", "'main'");
    id.worker = id_in_contents("tracks", "'worker'");
    id.hostile = id_in_contents("tracks", HOSTILE);
    id.mixer = id_in_contents("tracks", "'mixer'");
    id.audio = id_in_contents("processes", "'audio'");
    id.frames = id_in_contents("frame_sets", "''");
    id.pool = id_in_contents("series", "''");
    assert_ok(GET("locks?" PAGE));
    id.queue = (int)pick_number("rows.0.lock.id");
}

TEST(summary_and_contents) {
    assert_ok(GET("trace"));
    assert_picks("{path compare_with program start_unix_ms end complete live}",
                 "['game.lapse','faster.lapse','game',1700000000000,259200000000005,true,null]");
    assert_picks("{zones unfinished_zones lost_zones lost_events}", "[3656,1,12,5]");
    assert_picks("{frames messages threads processes}", "[250,202,4,2]");
    assert_picks("{timer_resolution_ns zone_cost_ns warnings.*.kind}", "[10,25,['misnested']]");
    assert_ok(GET("warnings"));
    assert_picks("warnings.#", "4");
    assert_contains(pick("warnings.*.kind"), "'crash'");
    assert_contains(pick("warnings.*.kind"), "'misnested'");

    assert_ok(GET("contents"));
    assert_picks("processes.*.{name pid properties.#}", "[['game',4242,8],['audio',4243,0]]");
    assert_picks("tracks.*.kind", "['thread','thread','thread','fiber','lane','thread']");
    assert_picks("tracks.0.{main rows marks lock_events}", "[true,4,402,400]");
    assert_picks("frame_sets.*.{name count first last}", "[['',200,0,199],['Audio',50,0,49]]");
    assert_picks("series.*.format", "['number','percent','number','number','bytes']");
    assert_picks("flow_events", "400");
}

TEST(zones_on_the_timeline) {
    assert_ok(GET("timeline/zones?ids=%d,%d&" FRAME_1, id.worker, id.main));
    assert_picks("rows.0.items.*.{0 1 2 3}", "[[0,18000000,25000000,1]]");
    assert_picks("rows.1.items.*.0", "[0,1,1,2,2,2,3,3,3,3,3,3,3,3,3,3]");
    assert_picks("rows.1.items.4.{6 7}", "[12599424,'ui']");
    assert_picks("sites.#", "8");
    assert_ok(GET("timeline/zones?ids=%d&depths=2&" FRAME_1, id.main));
    assert_picks("rows.0.items.*.0", "[0,1,1]");

    assert_ok(GET("timeline/zones?ids=%d&from=%" PRId64 "&to=%" PRId64 "&resolution=1", id.main,
                  FIXTURE_FAR + 2, FIXTURE_FAR + 3));
    assert_picks("rows.0.items.*.{0 1 2 5}",
                 "[[0,3252000000,259200000000005,1],[1,259200000000002,259200000000003,0]]");
}

TEST(marks_merge_to_the_most_severe) {
    assert_ok(GET("timeline/marks?ids=%d&" FRAME_1, id.main));
    assert_picks("rows.0.items",
                 "[[21000000,1,2,0,'Frame 1 begins'],[25000000,1,-1,4243520,'vsync']]");
    assert_ok(GET("timeline/marks?ids=%d&from=0&to=4000000000&resolution=4000000000", id.main));
    assert_picks("rows.0.items", "[[55500000,402,4,16711680," HOSTILE "]]");
}

TEST(series_bring_their_neighbours) {
    int entities = id_in_contents("series", "'entities'");
    assert_ok(GET("timeline/series?ids=%d,%d,%d,%d&" FRAME_1, entities, entities + 2, entities + 3,
                  id.pool));
    assert_picks("rows.0.items",
                 "[[10000000,1,100,100,100],[26000000,1,101,101,101],[42000000,1,102,102,102]]");
    assert_picks("rows.1.items.*.{4 5}", "[[null,'explore'],[null,'combat']]");
    assert_picks("rows.2.items.1", "[26000000,1,-1,1,0.5,'[1, -1, 0.5]']");
    assert_picks("rows.3.items.*.4", "[100,1000,1100,200,1100]");

    assert_ok(GET("timeline/series?ids=%d&from=122000000&to=122000000&resolution=1", entities + 1));
    assert_picks("rows.0.items.1", "[122000000,1,null,null,null,'nan']");
    assert_ok(
        GET("timeline/series?ids=%d&from=0&to=4000000000&resolution=4000000000", entities + 1));
    assert_picks("rows.0.items", "[[10000000,200,0,98,98]]");
}

TEST(states_and_flows) {
    assert_ok(GET("timeline/states?ids=%d,%d,%d&" ALL_FRAMES, id.audio, id.mixer, id.worker));
    assert_picks("rows.0.items",
                 "[[100000000,100000000,'attach',0,''],[1100000000,1500000000,'suspended',0,'']]");
    assert_picks("rows.1.items.*.{2 3 4}", "[['gap',17,''],['stall',0,''],['crash',11,'mix']]");
    assert_picks("rows.2.items", "[[3260000000,3260000000,'exit',0,'']]");

    /* Only the middle of the leg is in view. */
    assert_ok(GET("timeline/flows?ids=%d,%d&from=18000000&to=19000000&resolution=1000", id.main,
                  id.worker));
    assert_picks("rows.*.items.*.{0 1 3}", "[[[17000000,20000000,'2']],[]]");
    assert_int_equal(pick_number("rows.0.items.0.2"), id.worker);
    assert_ok(GET("timeline/flows?ids=%d&" ALL_FRAMES, id.main));
    assert_picks("rows.0.items.#", "4");
}

TEST(locks_show_who_blocks_whom) {
    assert_ok(GET("timeline/locks?ids=%d,%d&" FRAME_1, id.main, id.worker));
    assert_picks("rows.0.items.*.{0 1 4}", "[[18000000,18500000,0],[18500000,19000000,1]]");
    assert_picks("rows.1.items.*.{0 1 4}", "[[18500000,19000000,2],[19000000,19500000,0]]");
    assert_picks("locks.*.name", "['queue']");
    assert_ok(GET("timeline/locks?ids=%d&from=0&to=4000000000&resolution=4000000000", id.worker));
    assert_picks("rows.0.items.*.{2 4}", "[[400,2]]");

    assert_ok(GET("locks/moment?track=%d&lock=%d&at=18700000", id.worker, id.queue));
    assert_picks("moment.{instance waiting begin end held_at.name holders.# waiters.#}",
                 "['0x1000',true,18500000,19000000,'physics',1,1]");
    assert_int_equal(pick_number("moment.holders.0"), id.main);
    assert_ok(GET("locks/moment?track=%d&lock=%d&at=18700000", id.main, id.queue));
    assert_picks("moment.{waiting begin end}", "[false,18000000,19000000]");
    assert_int_equal(pick_number("moment.waiters.0"), id.worker);
    assert_ok(GET("locks/moment?track=%d&lock=%d&at=17000000", id.main, id.queue));
    assert_picks("moment", "null");

    assert_ok(GET("locks?" PAGE));
    assert_picks("rows.*.{lock.name holds contended wait_ns max_hold_ns}",
                 "[['queue',400,200,100000000,1000000],[" HOSTILE ",200,0,0,1000000]]");
    assert_ok(GET("locks/waits?lock=%d&from=16000000&to=32000000", id.queue));
    assert_picks("rows.*.{begin end site.name held_at.name}",
                 "[[18500000,19000000,'job','physics']]");
}

TEST(frames_by_number_and_time) {
    static const char *const picks[][2] = {
        {"pick=number&value=120", "120"},     {"pick=number&value=200", "(missing)"},
        {"pick=next&value=127", "128"},       {"pick=next&value=-5", "0"},
        {"pick=next&value=199", "(missing)"}, {"pick=previous&value=128", "127"},
        {"pick=previous&value=900", "199"},   {"pick=previous&value=0", "(missing)"},
        {"pick=time&value=32000000", "2"},    {"pick=time&value=31999999", "1"},
        {"pick=time&value=-1000", "0"},       {"pick=time&value=9000000000", "199"}};
    for (size_t i = 0; i < sizeof picks / sizeof *picks; i++) {
        assert_ok(GET("frame?set=%d&%s", id.frames, picks[i][0]));
        assert_picks("frame.number", picks[i][1]);
    }
    assert_ok(GET("timeline/frames?ids=%d&" FRAME_1, id.frames));
    assert_picks("rows.0.items", "[[16000000,32000000,1,1,0]]");

    assert_ok(GET("frames/bars?set=%d&first=0&group=100&bars=5", id.frames));
    assert_picks("bars", "[[1,16000000,32000000,0,100,0,1600000000],"
                         "[120,1920000000,1976000000,0,100,1600000000,3240000000]]");
    assert_ok(GET("frames/bars?set=%d&first=-1&group=1&bars=3", id.frames));
    assert_picks("bars.*.{0 3}", "[[0,1],[1,0]]");
}

TEST(the_slow_frame_is_explained) {
    assert_ok(GET("frames/statistics?set=%d&budget_ns=16700000&limit=1", id.frames));
    assert_picks("{count p50_ns max_ns over_budget worst.*.number}",
                 "[199,16000000,56000000,1,[120]]");
    assert_ok(GET("frames/explain?set=%d&number=120", id.frames));
    assert_picks("{typical_ns frame.number}", "[16000000,120]");
    assert_picks("causes.0.{site.name kind excess_ns longest.begin}",
                 "['load texture','unusual',40000000,1934000000]");
    assert_int_equal(GET("frames/explain?set=%d&number=200", id.frames), 404);
    assert_picks("error", "'Frame 200 was not recorded.'");
}

TEST(a_zone_and_its_relatives) {
    assert_ok(GET("zone?track=%d&depth=3&at=17350000", id.main));
    assert_picks("zone.{name text value begin end}", "['collide','odd','1',17300000,17400000]");
    assert_picks("zone.parents.*.name", "['frame','update','physics']");
    assert_ok(GET("zone?track=%d&depth=0&at=17350000", id.main));
    assert_picks("zone.{self_ns descendants less_overhead_ns value}", "[1000000,15,14999625,null]");
    assert_ok(GET("zone?track=%d&depth=2&at=20000000", id.main));
    assert_picks("zone.{name site.name color}", "['ui','script',12599424]");
    assert_ok(GET("zone?track=%d&depth=3&at=17250000", id.main));
    assert_picks("zone", "null");

    assert_ok(GET("zone/children?track=%d&depth=1&at=17000000", id.main));
    assert_picks("rows.*.{site.name count total_ns}",
                 "[['physics',1,3000000],['script',1,1000000]]");
    assert_ok(GET("zone/step?track=%d&depth=1&at=17000000&step=child", id.main));
    assert_picks("zone.{depth begin}", "[2,17000000]");
    assert_ok(GET("zone/step?track=%d&depth=2&at=23500000&step=next", id.main));
    assert_picks("zone.{depth begin}", "[0,26000000]");
    assert_int_equal(pick_number("zone.track"), id.hostile);
    assert_ok(GET("zone/step?track=%d&depth=2&at=1950000000&step=previous", id.main));
    assert_picks("zone", "null");
}

TEST(statistics_sort_search_and_page) {
    assert_ok(GET("statistics?offset=1&limit=2&sort=total_ns&descending=1"));
    assert_picks("rows.*.{site.name count total_ns}",
                 "[['render',200,1640000000],['job',200,1400000000]]");
    assert_picks("total", "15");
    assert_ok(GET("statistics?" PAGE "&sort=name&descending=1&search=SPI"));
    assert_picks("rows.*.{site.name count discarded discarded_ns}", "[['spin',0,200,200000]]");
    assert_ok(GET("statistics?" PAGE "&sort=name&from=16000000&to=32000000&track=%d", id.worker));
    assert_picks("{self_ns rows.*.site.name rows.0.p99_ns}", "[7000000,['job'],7000000]");
    assert_ok(GET("statistics?offset=99&limit=5&sort=count"));
    assert_picks("{total rows}", "[15,[]]");
}

TEST(trees_in_both_directions) {
    int frame = site("frame"), update = site("update"), collide = site("collide");
    assert_ok(GET("tree?direction=top_down&parts=3&path=%d,%d", frame, update));
    assert_picks("total_ns", "1200000000");
    assert_picks("nodes.*.{0 2 3 5}", "[[0,200,600000000,1],[0,200,200000000,0],[0,0,0,0]]");
    assert_ok(GET("tree?direction=top_down&parts=6&path=%d,%d", frame, update));
    assert_picks("nodes.1.{0 2 3}", "[1,2000,200000000]");
    assert_ok(GET("tree?direction=bottom_up&parts=100&path=%d", collide));
    assert_picks("nodes.*.{0 2}", "[[0,2000],[1,2000],[2,2000]]");
    assert_int_equal(pick_number("nodes.2.1"), frame);
    assert_ok(GET("tree?direction=top_down&parts=3&path=%d", collide));
    assert_picks("{total_ns nodes}", "[0,[]]");
}

TEST(find_zone) {
    int render = site("render"), collide = site("collide"), hostile = site("onerror");
    assert_ok(GET("find/histogram?site=%d&bins=2", render));
    assert_picks("bins", "[[8000000,28000001,199,1592000000],[28000001,48000001,1,48000000]]");
    assert_ok(GET("find/histogram?site=%d&bins=50&log=1&self=1", render));
    assert_picks("{count max_ns bins}", "[200,7000000,[[7000000,7000001,200,1400000000]]]");
    assert_ok(GET("find/histogram?site=%d&bins=50&min_ns=90000000", render));
    assert_picks("{count bins}", "[0,[]]");

    assert_ok(GET("find/groups?site=%d&group_by=text&" PAGE, collide));
    assert_picks("rows.*.{key count}", "[['even',1000],['odd',1000]]");
    assert_ok(GET("find/groups?site=%d&group_by=thread&" PAGE, hostile));
    assert_picks("rows.*.label", "['main'," HOSTILE "]");
    assert_ok(GET("find/groups?site=%d&group_by=parent&" PAGE, hostile));
    assert_picks("rows.*.label", "['','render']");

    assert_ok(GET("find/zones?site=%d&group_by=value&key=7&offset=1&limit=1", collide));
    assert_picks("{total rows.*.begin rows.*.text}", "[200,[19100000],['odd']]");
    assert_ok(GET("find/zones?site=%d&sort=duration&descending=1&offset=0&limit=2", render));
    assert_picks("rows.*.begin", "[1926000000,6000000]");

    assert_ok(GET("statistics?by_name=1&search=script&sort=name&" PAGE));
    assert_picks("rows.*.{site.name site.by_name count}", "[['ai',true,100],['ui',true,100]]");
    assert_ok(GET("find/zones?site=%d&name=ui&offset=0&limit=2", site("script")));
    assert_picks("{total rows.*.begin}", "[100,[20000000,52000000]]");
    int shutdown = site("shutdown");
    assert_ok(GET("find/histogram?site=%d&bins=2", shutdown));
    assert_picks("{count unfinished}", "[0,1]");
    assert_ok(GET("find/zones?site=%d&unfinished=1&" PAGE, shutdown));
    assert_picks("rows.*.{begin flags}", "[[3252000000,1]]");
}

TEST(messages_and_memory) {
    assert_ok(GET("messages?offset=3&limit=2"));
    assert_picks("{total rows.*.text}", "[202,['Frame 3 begins'," HOSTILE "]]");
    assert_ok(GET("messages?" PAGE "&min_severity=3"));
    assert_picks("rows.*.severity", "[4,3]");
    assert_ok(GET("messages?" PAGE "&search=%%C3%%BCBERLAUF"));
    assert_picks("rows.*.text", "['\xc3\x9c"
                                "berlauf: cache miss \\xff']");

    assert_ok(GET("memory"));
    assert_picks("rows.*.{allocations frees peak_bytes live_count live_bytes}",
                 "[[400,200,20900,200,20000]]");
    assert_ok(GET("memory/sites?pool=%d&to=32000000&" PAGE, id.pool));
    assert_picks("rows.*.{site.name allocated_bytes live_bytes}", "[['physics',2000,200]]");
}

TEST(sql_with_a_selection) {
    assert_ok(POST("SELECT count(*) AS n, 1 << 60, 0.5, NULL FROM zones WHERE name = 'collide' "
                   "AND start_ns BETWEEN :from AND :to",
                   "sql?limit=1&from=0&to=32000000"));
    assert_picks("{columns.0 rows truncated}", "['n',[[20,'1152921504606846976',0.5,null]],false]");
    assert_ok(POST("SELECT text FROM messages", "sql?limit=2"));
    assert_picks("{rows.# truncated}", "[2,true]");
    assert_int_equal(POST("SELECT nonsense FROM zones", "sql?limit=2"), 400);
    assert_contains(pick("error"), "nonsense");
}

TEST(comparison) {
    assert_ok(GET("compare/candidates"));
    assert_picks("paths", "['faster.lapse']");
    assert_ok(GET("compare?base=faster.lapse&" PAGE "&search=collide"));
    assert_picks("rows.*.{base.mean_ns current.mean_ns verdict}", "[[50000,100000,'slower']]");
    assert_ok(GET("compare?base=faster.lapse&" PAGE "&search=texture"));
    assert_picks("rows.*.{base change verdict}", "[[null,null,'added']]");
    assert_ok(GET("compare?base=faster.lapse&from=0&to=32000000&search=collide&" PAGE));
    assert_picks("rows.*.{base.count current.count}", "[[20,20]]");
    assert_ok(GET("compare?base=faster.lapse&track=%d&" PAGE, id.worker));
    assert_picks("{matched rows.*.name}", "[1,['job']]");

    write_fixture("faster.lapse", (fixture_options){0});
    assert_ok(GET("compare?base=faster.lapse&" PAGE "&search=collide"));
    assert_picks("rows.*.verdict", "['same']");
    assert_int_equal(GET("compare?base=missing.lapse&" PAGE), 404);
    write_file("notes.txt", "no trace\n");
    assert_int_equal(GET("compare?base=notes.txt&" PAGE), 400);
    assert_contains(pick("error"), "notes.txt");
}

/* Last, because it ends the server that the others share. */
TEST(memos_outlast_the_server_and_follow_the_recording) {
    assert_ok(GET("memo?name=bookmarks"));
    assert_picks("text", "''");
    assert_ok(POST("[\"hitch\"]", "memo?name=bookmarks"));
    assert_ok(POST("dark", "memo?name=settings"));
    stop_server();

    assert_int_equal(rename("game.lapse", "renamed.lapse"), 0);
    start_server("renamed.lapse");
    assert_ok(GET("memo?name=bookmarks"));
    assert_picks("text", "'[\"hitch\"]'");
    stop_server();

    write_file("other.json",
               "[{\"name\":\"a\",\"ph\":\"X\",\"ts\":1,\"dur\":2,\"pid\":1,\"tid\":1}]");
    start_server("other.json");
    assert_ok(GET("memo?name=bookmarks"));
    assert_picks("text", "''");
    assert_ok(GET("memo?name=settings"));
    assert_picks("text", "'dark'");
    stop_server();
}

TEST(rows_of_a_cut_file_show_where_they_end) {
    trace_builder *b = trace_builder_create("whole.lapse");
    lapse_id site = trace_builder_site(b, "work"),
             plot = trace_builder_define(b, LAPSE_DEFINES_PLOT, "load");
    lapse_id late = trace_builder_thread(b, "late"), early = trace_builder_thread(b, "early");
    lapse_id ended = trace_builder_thread(b, "ended");
    trace_builder_zone(b, late, site, 0, 9000);
    trace_builder_zone(b, early, site, 0, 5000);
    trace_builder_zone(b, ended, site, 0, 1000);
    ADD_EVENT(b, EXIT, ended, 1000);
    ADD_EVENT(b, VALUE, late, 7000, .subject = plot);
    trace_builder_flush(b);
    expect_success("cp whole.lapse cut.lapse");
    trace_builder_close(b, true);

    start_server("cut.lapse");
    assert_ok(GET("timeline/states?ids=%u,%u,%u,%u&from=0&to=9000&resolution=10", late, early,
                  ended, plot));
    assert_picks("rows.*.items.*.{0 1 2}",
                 "[[],[[5000,9000,'missing']],[[1000,1000,'exit']],[[7000,9000,'missing']]]");
    assert_ok(GET("trace"));
    assert_contains(pick("warnings.0.text"), "anything after 0.000005 s may be missing");
    assert_contains(pick("warnings.0.text"), "early");
    stop_server();
    start_server("whole.lapse");
    assert_ok(GET("timeline/states?ids=%u,%u&from=0&to=9000&resolution=10", early, plot));
    assert_picks("rows.*.items", "[[],[]]");
    stop_server();
}
