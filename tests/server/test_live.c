/* The server over a program that runs, and over a file that is still being written. */
#include "support/trace_builder.h"
#include "view_client.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define GAME "'" LIVE_GAME "'"
#define EVERYTHING "from=0&to=999999999999&resolution=999999999"
#define PAGE "offset=0&limit=100"

static process command;

static bool summary_has(const char *path, const char *value) {
    assert_ok(GET("trace"));
    return strcmp(pick(path), value) == 0;
}

static int64_t count_of(const char *what) {
    assert_ok(GET("trace"));
    return pick_number(what);
}

static void await_more(const char *what) {
    int64_t before = count_of(what);
    wait_until(count_of(what) > before + 5);
}

static void end_input(process *running) {
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup3(nothing, running->input, O_CLOEXEC);
    close(nothing);
}

static void assert_complete_trace(const char *path, const char *part) {
    assert_int_equal(process_run(&command, LAPSE "info --format json %s", path), 0);
    assert_contains(command.output, "\"complete\": true");
    assert_contains(command.output, part);
}

static void a_file_that_grows_is_followed(void **state) {
    (void)state;
    trace_builder *builder = trace_builder_create("growing.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    trace_builder_zone(builder, thread, trace_builder_site(builder, "first"), 0, 10);
    trace_builder_flush(builder);
    start_server("growing.lapse");
    assert_true(summary_has("{revision zones complete live}", "[1,1,false,null]"));
    assert_ok(GET("statistics?" PAGE "&sort=name"));
    assert_picks("rows.*.site.name", "['first']");
    assert_true(summary_has("revision", "1"));

    trace_builder_zone(builder, thread, trace_builder_site(builder, "second"), 10, 30);
    trace_builder_close(builder, true);
    assert_true(summary_has("{revision zones end complete warnings}", "[2,2,30,true,[]]"));
    assert_ok(GET("statistics?" PAGE "&sort=name"));
    assert_picks("rows.*.site.name", "['first','second']");
    assert_int_equal(POST("", "live/suspend"), 503);
    stop_server();
}

static void a_command_is_watched_and_its_trace_stays(void **state) {
    (void)state;
    start_server("-- " GAME);
    await_more("frames");
    assert_picks("{path program complete warnings live.state}",
                 "['','live_game',false,[],'connected']");
    assert_true(pick_number("live.received_bytes") > 0);
    process_tell(&server.process, "hello\n");
    wait_until(count_of("messages") == 1);
    assert_ok(GET("messages?" PAGE));
    assert_ok(GET("timeline/marks?ids=%" PRId64 "&" EVERYTHING, pick_number("rows.0.track")));
    assert_picks("rows.0.items.*.4", "['hello']");

    assert_ok(POST("", "live/save?path=early.lapse"));
    assert_complete_trace("early.lapse", "\"messages\": 1,");
    assert_contains(command.output, "\"warnings\": []");

    end_input(&server.process);
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_picks("{complete unfinished_zones}", "[true,0]");
    assert_contains(pick("live.detail"), "status 3");
    char zones[48];
    (void)snprintf(zones, sizeof zones, "\"zones\": %" PRId64 ",", pick_number("zones"));
    assert_int_equal(POST("", "live/suspend"), 503);
    assert_int_equal(POST("", "live/save?path=early.lapse"), 412);
    assert_int_equal(POST("", "live/save?path=no/such.lapse"), 400);
    assert_int_equal(POST("", "live/save?path=.&overwrite=1"), 400);
    assert_ok(POST("", "live/save?path=early.lapse&overwrite=1"));
    assert_complete_trace("early.lapse", zones);
    assert_ok(GET("trace"));
    assert_contains(pick("path"), "/early.lapse");
    stop_server();
    assert_int_equal(process_run(&command, "ls"), 0);
    assert_string_equal(command.output, "early.lapse\n");
}

static void the_program_is_controlled(void **state) {
    (void)state;
    start_server("--flight 1M -- " GAME);
    await_more("zones");
    assert_ok(POST("", "live/suspend"));
    wait_until(summary_has("{live.suspended live.flight_recorder}", "[true,true]"));
    wait_until(!summary_has("live.frame_ns", "null"));
    assert_ok(POST("", "live/resume"));
    await_more("zones");

    assert_ok(POST("", "live/site?name=step*&status=off-with-descendants&threshold_ns=5000"));
    assert_ok(GET("live/sites?" PAGE));
    assert_picks("rows.*.{name status threshold_ns}",
                 "[['run','on',-1],['step*','off-with-descendants',5000]]");
    assert_ok(POST("", "live/site?name=step*&status=on&threshold_ns=-1"));
    assert_ok(GET("live/sites?" PAGE "&search=STEP"));
    assert_picks("{total rows.0.status rows.0.threshold_ns}", "[1,'on',-1]");

    assert_ok(POST("", "live/parameter?name=speed&value=-7"));
    process_await(&server.process, "speed -7");
    wait_until(summary_has("live.parameters.*.{name type value}", "[['speed','integer','-7']]"));
    assert_int_equal(POST("", "live/parameter?name=haste&value=1"), 404);

    assert_ok(POST("", "live/snapshot?path=snapshot.lapse"));
    assert_true(pick_number("bytes") > 0);
    assert_complete_trace("snapshot.lapse", "live_game");
    assert_int_equal(POST("", "live/snapshot?path=snapshot.lapse"), 412);
    stop_server();
}

static void a_long_scan_keeps_no_data_out(void **state) {
    (void)state;
    start_server("-o run.lapse -- " GAME);
    await_more("zones");
    int scan = start_endless_job(1);
    await_more("frames");
    assert_picks("path", "'run.lapse'");
    assert_int_equal(POST("", "live/save?path=run.lapse&overwrite=1"), 400);
    stop_server();
    close(scan);
    assert_complete_trace("run.lapse", "live_game");

    assert_int_equal(process_run(&command, LAPSE "view -o run.lapse -- " GAME), 2);
    assert_contains(command.error, "use -f");
}

static void many_requests_at_once_while_it_grows(void **state) {
    (void)state;
    start_server("-- " GAME);
    await_more("frames");
    assert_ok(GET("contents"));
    int track = (int)pick_number("tracks.0.id"), set = (int)pick_number("frame_sets.0.id");
    for (int round = 0; round < 10; round++) {
        await_more("frames");
        int sockets[16];
        for (int *at = sockets; at < sockets + 16;) {
            *at++ = send_request(NULL, "trace");
            *at++ = send_request(NULL, "timeline/zones?ids=%d&" EVERYTHING, track);
            *at++ = send_request(NULL, "timeline/locks?ids=%d&" EVERYTHING, track);
            *at++ = send_request(NULL, "timeline/states?ids=%d&" EVERYTHING, track);
            *at++ = send_request(NULL, "timeline/frames?ids=%d&" EVERYTHING, set);
            *at++ = send_request(NULL, "frames/statistics?set=%d&budget_ns=1&limit=1", set);
            *at++ = send_request(NULL, "statistics?" PAGE "&sort=name&track=%d", track);
            *at++ = send_request(NULL, "live/sites?" PAGE);
        }
        for (size_t i = 0; i < 16; i++)
            assert_ok(receive(sockets[i]));
    }
    end_input(&server.process);
    wait_until(summary_has("live.state", "'disconnected'"));
    int64_t frames = pick_number("frames");
    assert_ok(GET("contents"));
    assert_int_equal(pick_number("frame_sets.0.count"), frames);
    stop_server();
}

/* Valid until the next call. */
static const char *read_terminal_until(int terminal, const char *text) {
    static char shown[4096];
    size_t size = 0;
    for (shown[0] = '\0'; !strstr(shown, text); shown[++size] = '\0')
        if (size == sizeof shown - 1 ||
            poll(&(struct pollfd){terminal, POLLIN, 0}, 1, 60000) != 1 ||
            read(terminal, shown + size, 1) != 1)
            fail_msg("the terminal never showed '%s', only: %s", text, shown);
    return shown;
}

static void a_typed_interrupt_ends_the_command_and_a_second_the_server(void **state) {
    (void)state;
    int terminal, status;
    pid_t pid = forkpty(&terminal, NULL, NULL, NULL);
    assert_true(pid >= 0);
    if (pid == 0) {
        (void)signal(SIGINT, SIG_DFL);
        execl(LAPSE_PROGRAM, "lapse", "view", "--no-browser", "--", LIVE_GAME, (char *)NULL);
        _exit(127);
    }
    read_terminal_until(terminal, "http://127.0.0.1:");
    take_address(read_terminal_until(terminal, "\n"));
    await_more("frames");
    assert_int_equal(write(terminal, "\003", 1), 1);
    read_terminal_until(terminal, "keeps the trace");
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_true(pick_number("frames") > 0);
    assert_int_equal(write(terminal, "\003", 1), 1);
    wait_until(waitpid(pid, &status, WNOHANG) == pid);
    assert_int_equal(status, 0);
    close(terminal);
}

static void it_waits_attaches_detaches_and_attaches_again(void **state) {
    (void)state;
    int port, holder = reserve_port(&port);
    char arguments[40];
    (void)snprintf(arguments, sizeof arguments, "--connect 127.0.0.1:%d", port);
    start_server(arguments);
    assert_true(summary_has("{live.state zones}", "['waiting',0]"));
    assert_ok(GET("statistics?" PAGE "&sort=name"));
    assert_int_equal(GET("live/sites?" PAGE), 503);
    assert_int_equal(POST("", "live/save?path=nothing.lapse"), 503);

    process game;
    process_start(&game, "LAPSE_LISTEN=%d " GAME, port);
    for (int attach = 0; attach < 2; attach++) {
        await_more("frames");
        int64_t generation = pick_number("generation");
        assert_int_equal(POST("", "live/start"), 503);
        assert_ok(POST("", "live/stop"));
        wait_until(summary_has("live.state", "'disconnected'"));
        assert_ok(GET("statistics?" PAGE "&sort=name&search=run"));
        assert_picks("rows.0.{site.name unfinished}", "['run',1]");
        assert_ok(POST("", "live/start"));
        assert_true(count_of("generation") > generation);
    }
    stop_server();
    assert_int_equal(process_wait(&game), 3);
    close(holder);
}

static void what_cannot_be_watched_is_told(void **state) {
    (void)state;
    assert_int_equal(process_run(&command, LAPSE "view -- ./missing"), 2);
    assert_contains(command.error, "./missing");
    assert_string_equal(command.output, "");
    assert_int_equal(process_run(&command, LAPSE "view a.lapse --connect 1"), 2);
    assert_int_equal(process_run(&command, LAPSE "view a.lapse -o b.lapse"), 2);
    assert_contains(command.error, "--output does not apply to a trace file");

    start_server("-- true");
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_contains(pick("live.detail"), "not instrumented");
    stop_server();
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_file_that_grows_is_followed),
        TEST(a_command_is_watched_and_its_trace_stays),
        TEST(the_program_is_controlled),
        TEST(a_long_scan_keeps_no_data_out),
        TEST(many_requests_at_once_while_it_grows),
        TEST(a_typed_interrupt_ends_the_command_and_a_second_the_server),
        TEST(it_waits_attaches_detaches_and_attaches_again),
        TEST(what_cannot_be_watched_is_told)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
