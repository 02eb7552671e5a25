/* Programs that listen as Tracy's do, with tracy-capture and tracy-profiler attaching to them. */

#include "support/commands.h"
#include "support/files.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static int port, holder;

static void take_port(void) {
    holder = reserve_port(&port);
}

static void give_port_back(void) {
    close(holder);
}

#define WITH_PORT(name) TEST_BETWEEN(take_port, give_port_back, name)

/* Returns the game's answer. */
static const char *say(process *game, const char *line) {
    char text[80];
    snprintf(text, sizeof text, "%s\n", line);
    process_tell(game, text);
    snprintf(text, sizeof text, "%s: ", line);
    return process_await(game, text);
}

static void start_capture(process *capture, const char *flags) {
    process_start(capture, COMMANDS "tracy-capture -f -o t.tracy -p %d %s", port, flags);
}

static void assert_captured(process *capture, const char *expected) {
    assert_int_equal(process_wait(capture), 0);
    lapse_trace *trace = open_trace("t.tracy");
    char names[256] = "";
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(zones));)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", *names ? " " : "",
                 lapse_trace_definition(trace, zone->site)->name);
    lapse_zones_close(zones);
    assert_true(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
    assert_string_equal(names, expected);
}

WITH_PORT(keeps_what_happened_before_the_attach) {
    process game, capture;
    process_start(&game, "TRACY_PORT=%d " PROGRAMS "game", port);
    assert_string_equal(say(&game, "early"), "started 1, listening 1, connected 0\n");
    start_capture(&capture, "-a localhost -m 50");
    say(&game, "await");
    say(&game, "late");
    assert_int_equal(process_wait(&game), 0);
    assert_string_equal(game.error, "");
    assert_captured(&capture, "early late");
    assert_contains(capture.output, "\nFrames: 2\nTime span: ");
    assert_contains(capture.output, "\nZones: 2\n");
}

WITH_PORT(records_on_demand_for_one_capture_after_another) {
    process game, capture;
    process_start(&game, "TRACY_PORT=%d " PROGRAMS "game_on_demand", port);
    say(&game, "before");
    start_capture(&capture, "-s 0");
    assert_captured(&capture, "");
    for (int i = 0; i < 6000; i++, sleep_ms(10)) {
        char line[32];
        snprintf(line, sizeof line, "between %d", i);
        if (strstr(say(&game, line), "connected 0"))
            break;
    }
    start_capture(&capture, "");
    say(&game, "await");
    say(&game, "during");
    kill(capture.pid, SIGINT);
    assert_captured(&capture, "during");
    assert_int_equal(process_wait(&game), 0);
}

WITH_PORT(waits_at_exit_if_asked) {
    process game, capture;
    process_start(&game, "TRACY_PORT=%d TRACY_NO_EXIT=1 " PROGRAMS "game <<E\nshort\nE", port);
    process_await(&game, "short: ");
    start_capture(&capture, "");
    assert_captured(&capture, "short");
    assert_int_equal(process_wait(&game), 0);
}

WITH_PORT(starts_and_stops_by_hand) {
    process game, capture;
    process_start(&game, "TRACY_PORT=%d " PROGRAMS "game_manual", port);
    assert_string_equal(say(&game, "before"), "started 0, listening 0, connected 0\n");
    assert_string_equal(say(&game, "startup"), "started 1, listening 1, connected 0\n");
    say(&game, "work");
    process_tell(&game, "shutdown\n");
    start_capture(&capture, "");
    assert_captured(&capture, "work");
    process_await(&game, "shutdown: started 0, listening 0");
    assert_int_equal(process_wait(&game), 0);
}

WITH_PORT(finishes_a_requested_shutdown_with_or_without_a_capture) {
    process game, capture;
    expect_success("TRACY_PORT=%d " PROGRAMS "game <<E\nrequest\nE", port);
    start_capture(&capture, "");
    process_start(&game, "TRACY_PORT=%d " PROGRAMS "game", port);
    process_tell(&game, "await\nwork\n");
    say(&game, "request");
    kill(game.pid, SIGKILL);
    process_wait(&game);
    assert_captured(&capture, "work");
}

WITH_PORT(takes_no_port_while_recorded_unless_given_one) {
    const char *const ways[] = {"LAPSE_OVERWRITE=1 LAPSE_OUTPUT=t",
                                LAPSE_PROGRAM " record -q -f -o t --"};
    for (int i = 0; i < 2; i++) {
        expect_success("TRACY_NO_EXIT=1 %s " PROGRAMS "game <<E\nawait\nE", ways[i]);
        assert_string_equal(ran.output, "await: started 1, listening 0, connected 1\n");
        assert_string_equal(ran.error, "");
        expect_success("TRACY_NO_EXIT=1 TRACY_PORT=%d %s " PROGRAMS "game <<E\nawait\nE", port,
                       ways[i]);
        assert_string_equal(ran.output, "await: started 1, listening 1, connected 1\n");
    }
}

WITH_PORT(runs_on_when_its_port_is_no_good) {
    assert_int_equal(listen(holder, 1), 0);
    expect_success("TRACY_NO_EXIT=1 TRACY_PORT=%d " PROGRAMS "game", port);
    assert_contains(ran.error, "Address already in use");
    expect_success("TRACY_PORT=eighty LAPSE_OUTPUT=t " PROGRAMS "game");
    assert_contains(ran.error, "ignoring TRACY_PORT=eighty");
}

WITH_PORT(passes_parameters_to_the_callback) {
    process game;
    process_start(&game, "TRACY_PORT=%d " PROGRAMS "game", port);
    say(&game, "parameter");
    expect_success(LAPSE_PROGRAM " control --connect %d set speed=9", port);
    process_await(&game, "parameter 7 is 9");
    assert_int_equal(process_wait(&game), 0);
}

WITH_PORT(capture_exits_with_tracys_codes) {
    process capture;
    expect_exit(1, COMMANDS "tracy-capture -p %d", port);
    expect_exit(1, COMMANDS "tracy-capture -o t -p 70000");
    expect_exit(4, COMMANDS "tracy-capture -o . -p %d", port);
    expect_exit(5, COMMANDS "tracy-capture -o no/t -p %d", port);

    /* A real Tracy client hangs up on a greeting that it does not know. */
    assert_int_equal(listen(holder, 1), 0);
    start_capture(&capture, "");
    int peer = accept(holder, NULL, NULL);
    char greeting[8];
    assert_int_equal(recv(peer, greeting, sizeof greeting, MSG_WAITALL), sizeof greeting);
    close(peer);
    assert_int_equal(process_wait(&capture), 3);
    assert_contains(capture.error, "Tracy");
    assert_false(file_exists("t.tracy"));
    close(holder);
    holder = reserve_port(&port);

    start_capture(&capture, "");
    process_await(&capture, "Connecting");
    kill(capture.pid, SIGINT);
    assert_int_equal(process_wait(&capture), 128 + SIGINT);
    assert_false(file_exists("t.tracy"));
}

WITH_PORT(explains_itself_to_a_real_tracy_viewer) {
    process game;
    process_start(&game, "TRACY_PORT=%d " PROGRAMS "game", port);
    say(&game, "ready");
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int viewer = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(viewer, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(write(viewer, "TracyPrf\x4c\0\0\0", 12), 12);
    process_await(&game, "Tracy");
    close(viewer);
    assert_int_equal(process_wait(&game), 0);
}

static void stop_viewer(process *viewer) {
    kill(viewer->pid, SIGINT);
    assert_int_equal(process_wait(viewer), 0);
}

WITH_PORT(profiler_opens_a_file_or_waits_for_the_program) {
    process game, viewer;
    expect_success("LAPSE_OUTPUT=t " PROGRAMS "game <<E\nwork\nE");
    process_start(&viewer, "-u DISPLAY -u WAYLAND_DISPLAY -u BROWSER " COMMANDS "tracy-profiler t");
    process_await(&viewer, "http://127.0.0.1:");
    stop_viewer(&viewer);

    process_start(&viewer,
                  "-u DISPLAY -u WAYLAND_DISPLAY -u BROWSER " COMMANDS
                  "tracy-profiler -a 127.0.0.1 -p %d",
                  port);
    process_await(&viewer, "http://127.0.0.1:");
    process_start(&game, "TRACY_PORT=%d " PROGRAMS "game", port);
    say(&game, "await");
    assert_int_equal(process_wait(&game), 0);
    stop_viewer(&viewer);
}
