/* Who is admitted, what bad requests do, cancelling, and starting and stopping the server. */
#include "fixture.h"
#include "view_client.h"

#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

void before_all_tests(void) {
    write_fixture("game.lapse", (fixture_options){.far = true});
}

static void start(void) {
    start_server("game.lapse");
}

static void stop(void) {
    assert_ok(GET("trace"));
    stop_server();
}

#define SERVED(name) TEST_BETWEEN(start, stop, name)
#define ENDS_SERVER(name) TEST_BETWEEN(start, NULL, name)

/* In `text`, TOKEN stands for the server's. */
static int send_text(const char *text) {
    lp_buffer request = {0};
    for (const char *token; (token = strstr(text, "TOKEN")); text = token + strlen("TOKEN"))
        lp_put_format(&request, "%.*s%s", (int)(token - text), text, server.token);
    lp_put_chars(&request, text);
    int socket = connect_to_server();
    send_bytes(socket, request.bytes, request.size);
    lp_buffer_free(&request);
    return socket;
}

#define ASK(line, headers) \
    receive(send_text(line " HTTP/1.1\r\nConnection: close\r\n" headers "\r\n"))
#define HOST "Host: localhost\r\n"
#define BEARER "Authorization: Bearer TOKEN\r\n"

SERVED(the_page_needs_the_token_and_has_a_policy) {
    assert_int_equal(ASK("GET /?token=TOKEN", HOST), 200);
    assert_contains(reply_body(), "<title>Lapse</title>");
    assert_contains(reply_headers(), "Content-Type: text/html");
    assert_contains(reply_headers(),
                    "Content-Security-Policy: default-src 'none'; script-src 'self';");
    assert_contains(reply_headers(), "X-Content-Type-Options: nosniff");
    assert_int_equal(ASK("GET /", HOST), 403);
    assert_contains(reply_body(), "that 'lapse view' printed");
    assert_int_equal(ASK("GET /index.html?token=0", HOST), 403);
    assert_int_equal(ASK("GET /game.lapse?token=TOKEN", HOST), 404);
    assert_int_equal(ASK("GET /../game.lapse?token=TOKEN", HOST), 404);
}

SERVED(the_api_needs_the_token) {
    assert_int_equal(ASK("GET /api/trace", HOST BEARER), 200);
    assert_int_equal(ASK("GET /api/trace", HOST), 403);
    assert_int_equal(ASK("GET /api/trace?token=TOKEN", HOST), 403);
    assert_int_equal(ASK("GET /api/trace", HOST "Authorization: Bearer \r\n"), 403);
    assert_int_equal(ASK("GET /api/trace", HOST "Authorization: Bearer TOKEN0\r\n"), 403);
    assert_int_equal(ASK("GET /api/no-such-route", HOST), 403);
    server.token[31] ^= 1;
    assert_int_equal(GET("trace"), 403);
    server.token[31] ^= 1;
}

SERVED(host_and_origin_must_be_loopback_but_any_port) {
    assert_int_equal(
        ASK("GET /api/trace", "Host: localhost:1\r\nOrigin: http://localhost:1\r\n" BEARER), 200);
    assert_int_equal(ASK("GET /api/trace", "Host: [::1]:65000\r\n" BEARER), 200);
    assert_int_equal(ASK("GET /api/trace", "Host: other.test\r\n" BEARER), 403);
    assert_int_equal(ASK("GET /api/trace", "Host: localhost.other.test\r\n" BEARER), 403);
    assert_int_equal(ASK("GET /api/trace", "Host: 127.0.0.1:80@other.test\r\n" BEARER), 403);
    assert_int_equal(ASK("GET /?token=TOKEN", "Host: other.test\r\n"), 403);
    assert_int_equal(receive(send_text("GET /api/trace HTTP/1.0\r\n" BEARER "\r\n")), 403);
    assert_int_equal(ASK("GET /api/trace", HOST BEARER "Origin: http://other.test\r\n"), 403);
    assert_int_equal(ASK("GET /api/trace", HOST BEARER "Origin: http://localhost:3000\r\n"), 403);
    assert_int_equal(ASK("GET /api/trace", HOST BEARER "Origin: null\r\n"), 403);
    assert_int_equal(ASK("OPTIONS /api/trace", HOST BEARER), 405);
    assert_null(strstr(reply_headers(), "Access-Control"));
}

SERVED(bad_parameters_are_named) {
    static const struct {
        const char *route;
        int status;
        const char *says;
    } cases[] = {{"nothing", 404, "no route 'nothing'"},
                 {"sql?limit=1", 405, "needs POST"},
                 {"sites?offset=0", 400, "'limit' is missing"},
                 {"sites?offset=0&limit=1001", 400, "from 0 to 1000, not '1001'"},
                 {"sites?offset=1.5&limit=1", 400, "'offset' must be a whole number"},
                 {"sites?offset=0&limit=1&search=a%00b", 400, "NUL"},
                 {"memory?from=5&to=4", 400, "'to' must be"},
                 {"site?id=1", 404, "id 1"},
                 {"memo?name=../x", 400, "one of settings, bookmarks"},
                 {"timeline/zones?ids=10,&from=0&to=1&resolution=1", 400, "joined by commas"},
                 {"timeline/zones?ids=10&from=0&to=1000000&resolution=1", 400, "'resolution'"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(GET("%s", cases[i].route), cases[i].status);
        assert_contains(pick("error"), cases[i].says);
    }
}

/* Every route, with each of its parameters in turn set to each extreme value. */
SERVED(extreme_values_get_an_answer) {
    static const char *const requests[] = {
        "timeline/zones?ids=10&from=0&to=9&resolution=4611686018427387903",
        "timeline/marks?ids=10&from=0&to=9&resolution=4611686018427387903",
        "timeline/locks?ids=10&from=0&to=9&resolution=4611686018427387903",
        "timeline/flows?ids=10&from=0&to=9&resolution=4611686018427387903",
        "timeline/states?ids=11&from=0&to=9&resolution=4611686018427387903",
        "timeline/frames?ids=13&from=0&to=9&resolution=4611686018427387903",
        "timeline/series?ids=18&from=0&to=9&resolution=4611686018427387903",
        "frame?set=13&pick=time&value=0",
        "frame?set=13&pick=previous&value=0",
        "frames/bars?set=13&first=0&group=1&bars=9",
        "frames/statistics?set=13&from=0&to=99999999&budget_ns=1&limit=1",
        "frames/explain?set=13&number=0",
        "zone?track=10&depth=0&at=0",
        "zone/children?track=10&depth=0&at=0",
        "zone/step?track=10&depth=0&at=0&step=next",
        "source?id=21",
        "statistics?from=0&to=9&track=10&offset=0&limit=1&sort=name&descending=1",
        "tree?from=0&to=9&direction=bottom_up&path=21&parts=1",
        "find/histogram?site=21&min_ns=0&max_ns=99999999&bins=9&log=1",
        "find/groups?site=21&group_by=thread&key=10&offset=0&limit=1",
        "find/zones?site=21&from=0&offset=0&limit=1",
        "messages?from=0&min_severity=0&search=e&offset=0&limit=1",
        "locks?from=0&to=9&offset=0&limit=1",
        "locks/waits?lock=19&from=0&to=9",
        "locks/moment?track=10&lock=19&at=2000000",
        "memory/sites?pool=18&from=0&to=9&offset=0&limit=1"};
    static const char *const values[] = {"",
                                         "0",
                                         "-1",
                                         "4294967295",
                                         "4611686018427387903",
                                         "-4611686018427387903",
                                         "9223372036854775807",
                                         "99999999999999999999",
                                         "%FF%22"};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        assert_ok(GET("%s", requests[i]));
        for (const char *at = requests[i]; (at = strchr(at, '=')); at++)
            for (size_t k = 0; k < sizeof values / sizeof *values; k++) {
                int status = GET("%.*s=%s%s", (int)(at - requests[i]), requests[i], values[k],
                                 at + strcspn(at, "&"));
                if (status != 200 && status != 400 && status != 404)
                    fail_msg("%d for '%s' in %s", status, values[k], requests[i]);
                assert_int_equal(*pick("error") == '\'', status != 200);
            }
    }
}

static int send_filled(const char *start, size_t filling, const char *end) {
    int socket = send_text(start);
    char *bytes = malloc(filling);
    memset(bytes, 'a', filling);
    if (send_bytes(socket, bytes, filling))
        send_bytes(socket, end, strlen(end));
    free(bytes);
    return socket;
}

SERVED(garbage_and_oversized_requests_are_dropped) {
    unsigned seed = 7;
    for (int round = 0; round < 50; round++) {
        char bytes[600];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)rand_r(&seed);
        int socket = send_text(round % 2 ? "GET /api/trace HTTP/1.1\r\n" : "");
        send_bytes(socket, bytes, sizeof bytes);
        shutdown(socket, SHUT_WR);
        assert_int_not_equal(receive(socket), 200);
    }
#define POST_MEMO "POST /api/memo?name=settings HTTP/1.1\r\nConnection: close\r\n" HOST BEARER
    assert_int_not_equal(receive(send_filled("GET /?", 1 << 20, " HTTP/1.1\r\n\r\n")), 200);
    assert_int_not_equal(receive(send_filled(POST_MEMO "X: ", 1 << 20, "\r\n\r\n")), 200);
    assert_int_equal(receive(send_text(POST_MEMO "Content-Length: 1048577\r\n\r\n")), 413);
    assert_int_not_equal(
        receive(send_filled(POST_MEMO "Transfer-Encoding: chunked\r\n\r\n100001\r\n", 0x100001,
                            "\r\n0\r\n\r\n")),
        200);
    assert_ok(GET("memo?name=settings"));
    assert_picks("text", "''");
    assert_ok(receive(send_filled(POST_MEMO "Content-Length: 1048576\r\n\r\n", 1 << 20, "")));
    assert_int_equal(remove("lapse/settings"), 0);
}

ENDS_SERVER(half_sent_requests_hold_up_nothing_and_change_nothing) {
    static const char *const halves[] = {"", "GET /api/tr", "GET /api/trace HTTP/1.1\r\nHost: loc",
                                         POST_MEMO "Content-Length: 10\r\n\r\nhalf"};
    int sockets[40];
    for (size_t i = 0; i < 40; i++)
        sockets[i] = send_text(halves[i % 4]);
    assert_ok(GET("trace"));
    for (size_t i = 0; i < 20; i++) {
        shutdown(sockets[i], SHUT_WR);
        assert_int_not_equal(receive(sockets[i]), 200);
    }
    assert_ok(GET("memo?name=settings"));
    assert_picks("text", "''");
    stop_server();
    for (size_t i = 20; i < 40; i++)
        assert_int_equal(receive(sockets[i]), 0);
}

ENDS_SERVER(a_scan_ends_when_cancelled_or_abandoned) {
    int first = start_endless_job(1), second = start_endless_job(2), third = start_endless_job(3);
    assert_ok(GET("statistics?offset=0&limit=1&sort=name"));
    assert_ok(POST("", "cancel?of=1"));
    assert_int_equal(receive(first), 409);
    assert_true(job_is_running(2));
    close(second);
    wait_until(!job_is_running(2));

    /* A cancel that overtakes its job. */
    assert_ok(POST("", "cancel?of=4"));
    assert_int_equal(POST(ENDLESS_SQL, "sql?limit=1&job=4"), 409);

    stop_server();
    close(third);
}

SERVED(a_taken_port_or_a_bad_trace_is_one_line) {
    char arguments[32], token[sizeof server.token];
    unsigned port = server.port;
    (void)snprintf(arguments, sizeof arguments, "game.lapse --port %u", port);
    memcpy(token, server.token, sizeof token);
    expect_failure("Address already in use; choose another --port", LAPSE "view %s", arguments);
    expect_failure("missing.lapse", LAPSE "view missing.lapse");
    expect_failure("gone.lapse", LAPSE "view game.lapse --compare gone.lapse");
    expect_exit(2, LAPSE "view game.lapse --port 65536");
    expect_exit(2, LAPSE "view");

    assert_ok(GET("trace"));
    stop_server();
    start_server(arguments);
    assert_int_equal(server.port, port);
    assert_string_not_equal(server.token, token);
}

/* It notes its arguments, and then the variables that WSL would pass on. */
static void write_opener(const char *name) {
    (void)remove("opened");
    write_file(name, "#!/bin/sh\necho \"$*|$WSLENV|$LAPSE_VIEWER_URL\" >>opened\n");
    assert_int_equal(chmod(name, 0700), 0);
}

/* Returns a request for the address that the browser was given. */
static const char *start_server_with_display(void) {
    static char request[160];
    char ticket[33];
    start_server_with("PATH=. DISPLAY=:99", "game.lapse");
    wait_until(strchr(read_file("opened"), '\n'));
    assert_null(strstr(read_file("opened"), server.token));
    assert_int_equal(
        sscanf(read_file("opened"), "http://127.0.0.1:%*[0-9]/?ticket=%32[0-9a-f]", ticket), 1);
    (void)snprintf(request, sizeof request,
                   "GET /?ticket=%s HTTP/1.1\r\nConnection: close\r\n" HOST "\r\n", ticket);
    return request;
}

TEST(the_browser_gets_a_ticket_that_works_once) {
    write_opener("xdg-open");
    start_server_with("PATH=.", "game.lapse");
    stop_server();
    start_server_with("PATH=. DISPLAY=:99", "game.lapse --no-browser");
    stop_server();
    const char *request = start_server_with_display();
    assert_string_equal(strchr(read_file("opened"), '\n'), "\n");
    assert_int_equal(ASK("GET /?ticket=TOKEN", HOST), 403);
    assert_int_equal(receive(send_text(request)), 303);
    char location[64];
    (void)snprintf(location, sizeof location, "Location: /?token=%s\r\n", server.token);
    assert_contains(reply_headers(), location);
    assert_int_equal(receive(send_text(request)), 403);
    stop_server();
}

TEST(another_user_cannot_use_the_ticket) {
    const uid_t nobody = 65534;
    if (geteuid() != 0)
        skip();
    write_opener("xdg-open");
    const char *request = start_server_with_display();
    setfsuid(nobody); /* which is whom a new socket belongs to */
    int socket = send_text(request);
    setfsuid(0);
    assert_int_equal(receive(socket), 403);
    assert_null(strstr(reply_headers(), server.token));
    assert_int_equal(receive(send_text(request)), 303);
    stop_server();
}

TEST(a_browser_on_windows_gets_the_token_in_the_environment) {
    write_opener("powershell.exe");
    start_server_with("PATH=. WSL_DISTRO_NAME=Debian WSLENV=OTHER", "game.lapse");
    wait_until(strchr(read_file("opened"), '\n'));
    char expected[192];
    (void)snprintf(expected, sizeof expected,
                   "-NoProfile -Command Start-Process $env:LAPSE_VIEWER_URL|LAPSE_VIEWER_URL|"
                   "http://127.0.0.1:%u/?token=%s\n",
                   server.port, server.token);
    assert_string_equal(read_file("opened"), expected);
    stop_server();
}
