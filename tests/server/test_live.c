/* The server over a program that runs, and over a file that is still being written. */
#include "support/trace_builder.h"
#include "view_client.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define GAME "'" LIVE_GAME "'"
#define EVERYTHING "from=0&to=999999999999&resolution=999999999"
#define PAGE "offset=0&limit=100"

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
    expect_success(LAPSE "info --format json %s", path);
    assert_contains(ran.output, "\"complete\": true");
    assert_contains(ran.output, part);
}

TEST(a_file_that_grows_is_followed) {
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

TEST(a_command_is_watched_and_its_trace_stays) {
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
    assert_contains(ran.output, "\"warnings\": []");
    assert_true(summary_has("{path live.saved.whole}", "['',false]"));
    assert_contains(pick("live.saved.path"), "/early.lapse");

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
    assert_contains(server.process.error, "was saved as /");
    assert_string_equal(expect_success("find . -type f"), "./early.lapse\n");
}

TEST(the_program_is_controlled) {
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

TEST(a_long_scan_keeps_no_data_out) {
    start_server("-o run.lapse -- " GAME);
    await_more("zones");
    int scan = start_endless_job(1);
    await_more("frames");
    assert_picks("path", "'run.lapse'");
    assert_int_equal(POST("", "live/save?path=run.lapse&overwrite=1"), 400);
    stop_server();
    close(scan);
    assert_complete_trace("run.lapse", "live_game");

    expect_failure("use -f", LAPSE "view -o run.lapse -- " GAME);
}

TEST(many_requests_at_once_while_it_grows) {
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

TEST(a_typed_interrupt_ends_the_command_and_a_second_the_server) {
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
    read_terminal_until(terminal, "viewer stays");
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_true(pick_number("frames") > 0);
    char zones[48];
    (void)snprintf(zones, sizeof zones, "\"zones\": %" PRId64 ",", pick_number("zones"));
    assert_int_equal(write(terminal, "\003", 1), 1);
    read_terminal_until(terminal, "kept the recording in ");
    char *path = (char *)read_terminal_until(terminal, "\r");
    *strchr(path, '\r') = '\0';
    assert_contains(path, "/lapse/unsaved/live_game-");
    assert_complete_trace(path, zones);
    wait_until(waitpid(pid, &status, WNOHANG) == pid);
    assert_int_equal(status, 0);
    close(terminal);
}

static int start_attaching_server(int *port, const char *more) {
    int holder = reserve_port(port);
    char arguments[80];
    (void)snprintf(arguments, sizeof arguments, "--connect 127.0.0.1:%d %s", *port, more);
    start_server(arguments);
    return holder;
}

TEST(it_waits_attaches_detaches_and_attaches_again) {
    int port, holder = start_attaching_server(&port, "");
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

/* A string of the last reply, without its quotes. */
static void copy_picked(char text[PATH_MAX], const char *path) {
    (void)snprintf(text, PATH_MAX, "%s", pick(path) + 1);
    text[strlen(text) - 1] = '\0';
}

static void stop_and_start_again(void) {
    assert_ok(POST("", "live/stop"));
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_ok(POST("", "live/start"));
    await_more("frames");
}

static void send_message(process *game, const char *line) {
    process_tell(game, line);
    wait_until(count_of("messages") == 1);
}

static void assert_has_message(const char *path, const char *text) {
    assert_contains(expect_success(LAPSE "messages %s", path), text);
}

TEST(every_run_has_its_file_and_is_saved_by_its_number) {
    write_file("run.lapse", "old");
    write_file("run-3.lapse", "precious");
    start_server("-f -o run.lapse -- " GAME);
    send_message(&server.process, "first\n");
    stop_and_start_again();
    send_message(&server.process, "second\n");
    stop_and_start_again();
    send_message(&server.process, "third\n");
    assert_picks("{path live.run live.earlier.run live.earlier.path}",
                 "['run-4.lapse',3,2,'run-2.lapse']");

    assert_ok(POST("", "live/save?path=copy.lapse&run=1"));
    assert_has_message("copy.lapse", "first");
    assert_true(summary_has("live.saved", "null"));
    assert_int_equal(POST("", "live/save?path=none.lapse&run=4"), 400);
    assert_int_equal(POST("", "live/snapshot?path=none.lapse&run=2"), 503);
    assert_contains(pick("error"), "That run has ended");
    stop_server();
    assert_contains(server.process.error, "wrote run.lapse");
    assert_contains(server.process.error, "wrote run-2.lapse");
    assert_contains(server.process.error, "wrote run-4.lapse");
    assert_has_message("run.lapse", "first");
    assert_has_message("run-2.lapse", "second");
    assert_has_message("run-4.lapse", "third");
    assert_string_equal(read_file("run-3.lapse"), "precious");
}

TEST(a_run_that_is_no_longer_recorded_is_said_to_be_so) {
    start_server("-- " GAME);
    await_more("frames");
    assert_picks("live.recording", "true");
    assert_int_equal(prlimit(server.process.pid, RLIMIT_FSIZE, &(struct rlimit){2048, 2048}, NULL),
                     0);
    wait_until(summary_has("{live.state live.recording}", "['connected',false]"));
    assert_ok(POST("", "live/stop"));
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_contains(pick("live.detail"), "cannot write");
    kill(server.process.pid, SIGTERM);
    assert_int_equal(process_wait(&server.process), 2);
}

TEST(a_scan_of_the_last_run_does_not_hold_up_the_next) {
    start_server("-- " GAME);
    await_more("zones");
    int scan = start_endless_job(1);
    stop_and_start_again();
    assert_picks("live.run", "2");
    close(scan);
    assert_ok(GET("statistics?" PAGE "&sort=name"));
    stop_server();
}

TEST(a_killed_server_has_said_where_its_recording_is) {
    /* With no home to write to. */
    start_server_with("XDG_STATE_HOME= HOME=/dev/null", "-- " GAME);
    send_message(&server.process, "last words\n");
    char path[PATH_MAX];
    copy_picked(path, "live.file");
    assert_contains(path, "/lapse-unsaved-");
    process_await(&server.process, path);
    kill(server.process.pid, SIGKILL);
    process_wait(&server.process);
    assert_has_message(path, "last words");
}

static void write_old_recording(const char *name, int mebibytes, int days_ago) {
    expect_success("sh -c 'mkdir -p lapse/unsaved && cd lapse/unsaved && "
                   "truncate -s %dM %s && touch -d \"%d days ago\" %s'",
                   mebibytes, name, days_ago, name);
}

TEST(old_recordings_are_removed_unless_in_use) {
    write_old_recording("newest.lapse", 3000, 1);
    write_old_recording("fits.lapse", 1500, 2);
    write_old_recording("too-old.lapse", 1500, 3);
    write_old_recording("notes.txt", 1500, 4);
    start_server("-- " GAME);
    await_more("zones");
    assert_contains(process_await(&server.process, "removed 1 old"), "within 2.00 GiB");
    assert_true(file_exists("lapse/unsaved/newest.lapse"));
    assert_true(file_exists("lapse/unsaved/fits.lapse"));
    assert_false(file_exists("lapse/unsaved/too-old.lapse"));
    assert_true(file_exists("lapse/unsaved/notes.txt"));

    end_input(&server.process);
    wait_until(summary_has("live.state", "'disconnected'"));
    char viewed[PATH_MAX];
    copy_picked(viewed, "live.file");
    write_old_recording(viewed, 1500, 5);
    for (int is_viewed = 1; is_viewed >= 0; is_viewed--) {
        process_start(&ran, LAPSE "view --no-browser -- true");
        process_await(&ran, "http://");
        kill(ran.pid, SIGTERM);
        assert_int_equal(process_wait(&ran), 0);
        assert_int_equal(file_exists(viewed), is_viewed);
        if (is_viewed)
            stop_server();
    }
}

TEST(a_killed_program_is_saved_as_incomplete_and_attached_to_again) {
    int port, holder = start_attaching_server(&port, "-o run.lapse --status 'step*=off'");
    process game;
    process_start(&game, "LAPSE_LISTEN=%d " GAME, port);
    send_message(&game, "first\n");
    kill(game.pid, SIGKILL);
    process_wait(&game);
    wait_until(summary_has("{live.state live.awaits_restart}", "['disconnected',true]"));
    assert_picks("{messages warnings.*.kind}", "[1,['incomplete']]");
    assert_ok(POST("", "live/save?path=killed.lapse"));
    expect_success(LAPSE "info --format json killed.lapse");
    assert_contains(ran.output, "\"complete\": false");
    assert_false(file_exists("run-2.lapse"));

    process_start(&game, "LAPSE_LISTEN=%d " GAME, port);
    wait_until(summary_has("{live.state live.run messages}", "['connected',2,0]"));
    assert_contains(pick("live.earlier.path"), "/killed.lapse");
    wait_until(GET("live/sites?search=step&" PAGE) == 200 &&
               strcmp(pick("rows.*.status"), "['off']") == 0);
    assert_ok(GET("compare?base=killed.lapse&" PAGE));
    assert_int_equal(process_wait(&game), 3);

    wait_until(summary_has("{live.state live.awaits_restart}", "['disconnected',true]"));
    assert_ok(POST("", "live/stop"));
    assert_true(summary_has("{live.awaits_restart live.run complete}", "[false,2,true]"));
    stop_server();
    assert_has_message("run.lapse", "first");
    assert_complete_trace("run-2.lapse", "live_game");
    assert_false(file_exists("run-3.lapse"));
    close(holder);
}

static void assert_stopping_is_told(pid_t game) {
    await_more("frames");
    wait_until(GET("zones/open") == 200 && strstr(pick("tracks.*.*.name"), "'run'"));
    kill(game, SIGSTOP);
    wait_until(count_of("live.stopped_ns") > 0);
    assert_ok(GET("zones/open"));
    assert_contains(pick("tracks.*.*.name"), "'run']]");
    process_await(&server.process, "the program is stopped");
    kill(game, SIGCONT);
    wait_until(count_of("live.stopped_ns") == 0);
}

static pid_t watched_process(void) {
    wait_until(count_of("zones"));
    assert_ok(GET("contents"));
    return (pid_t)pick_number("processes.0.pid");
}

TEST(a_stopped_program_is_said_to_be_so) {
    start_server("-- " GAME);
    assert_stopping_is_told(watched_process());
    stop_server();

    int port, holder = start_attaching_server(&port, "");
    process game;
    process_start(&game, "LAPSE_LISTEN=%d " GAME, port);
    assert_stopping_is_told(game.pid);
    stop_server();
    assert_int_equal(process_wait(&game), 3);
    close(holder);
}

TEST(a_command_that_a_stopped_server_did_not_answer_is_dropped) {
    start_server("-- " GAME);
    await_more("frames");
    process_stop(&server.process);
    int socket = send_request("", "live/suspend");
    shutdown(socket, SHUT_WR);
    kill(server.process.pid, SIGCONT);
    assert_int_not_equal(receive(socket), 200);
    await_more("frames");
    assert_picks("live.suspended", "false");
    stop_server();
}

static bool has_ended(const char *name) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%ld/stat", strtol(read_file(name), NULL, 10));
    return !*read_file(path) || strstr(read_file(path), ") Z ");
}

TEST(stop_ends_what_a_script_has_started) {
    write_file("script", "exec 3<&0\n"
                         "(sleep 600 & echo $! >orphan)\n"
                         "(setsid sh -c 'echo $$ >daemon; exec sleep 600' &)\n"
                         "env -i sh -c 'trap \"\" TERM; echo $$ >stubborn; exec sleep 600' &\n"
                         "until [ -s daemon ] && [ -s stubborn ]; do sleep 0.01; done\n" GAME
                         " <&3 & echo $! >game\n"
                         "wait\n");
    start_server("-- sh script");
    await_more("frames");
    kill(watched_process(), SIGSTOP);
    assert_ok(POST("", "live/stop"));
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_true(has_ended("game") && has_ended("orphan") && has_ended("stubborn"));
    assert_false(has_ended("daemon"));
    kill((pid_t)strtol(read_file("daemon"), NULL, 10), SIGKILL);
    stop_server();
}

TEST(a_program_that_outlives_its_script_is_watched_and_ended) {
    write_file("script", "exec 3<&0; echo $$ >parent\n"
                         "setsid " GAME " <&3 >output & echo $! >game\n"
                         "until [ -s output ]; do sleep 0.01; done\n");
    start_server("-- sh script");
    await_more("frames");
    wait_until(has_ended("parent"));
    await_more("frames");
    /* Its input stays open, so only the server can have ended it. */
    kill(server.process.pid, SIGTERM);
    process_await(&server.process, "kept the recording");
    assert_true(has_ended("game"));
    assert_int_equal(process_wait(&server.process), 0);
}

TEST(what_cannot_be_watched_is_told) {
    expect_failure("./missing", LAPSE "view -- ./missing");
    assert_string_equal(ran.output, "");
    expect_exit(2, LAPSE "view a.lapse --connect 1");
    expect_failure("--output does not apply to a trace file", LAPSE "view a.lapse -o b.lapse");

    start_server("-- true");
    wait_until(summary_has("live.state", "'disconnected'"));
    assert_contains(pick("live.detail"), "not instrumented");
    stop_server();
}
