/* Who is let in, and what becomes of peers on either side that are not what they should be. */
#include "base/map.h"
#include "capture/listen/wire.h"
#include "fixture.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/fsuid.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#define GREETING "LapseNet\1\0\1\0"
#define HELLO GREETING "\1\2\0\0\0\0\0"
#define SAY(link, literal) say(link, literal, sizeof(literal) - 1)

enum {
    NOBODY = 65534
};

static int connect_socket(int link) {
    struct sockaddr_in name = {.sin_family = AF_INET,
                               .sin_port = htons((uint16_t)port),
                               .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct timeval patience = {60, 0};
    setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    assert_int_equal(connect(link, (struct sockaddr *)&name, sizeof name), 0);
    return link;
}

static int knock(void) {
    return connect_socket(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

static int say(int link, const void *bytes, size_t size) {
    send(link, bytes, size, MSG_NOSIGNAL);
    return link;
}

static void expect_bytes(int link, const char *bytes, size_t size) {
    char heard[64];
    assert_int_equal(recv(link, heard, size, MSG_WAITALL), size);
    assert_memory_equal(heard, bytes, size);
}

static void expect_hang_up(int link) {
    char heard[4096];
    ssize_t size;
    while ((size = recv(link, heard, sizeof heard, 0)) > 0)
        continue;
    assert_true(size == 0 || errno == ECONNRESET);
    close(link);
}

static void expect_admission(int link, lp_refusal refusal) {
    const char admission[] = {
        refusal ? LP_MESSAGE_REFUSAL : LP_MESSAGE_WELCOME, 1, 0, 0, 0, (char)refusal};
    expect_bytes(link, GREETING, LP_WIRE_GREETING_SIZE);
    expect_bytes(link, admission, sizeof admission);
}

static void expect_unharmed(void) {
    order("zones 2 fine");
    control("snapshot " TRACE);
    expect("select count(*) from zones", "2");
    await_answer("sockets", 1);
    assert_int_equal(process_wait(&subject), 0);
}

TEST(garbage_and_oversized_requests_are_dropped) {
    start_listening_subject(MANUAL);
    expect_hang_up(SAY(knock(), "GET / HTTP/1.1\r\n\r\n"));
    expect_hang_up(SAY(knock(), "x"));
    expect_hang_up(SAY(knock(), GREETING "\1\377\377\377\377"));
    expect_hang_up(SAY(knock(), GREETING "\1\1\0\0\0\0"));
    expect_hang_up(SAY(knock(), GREETING "\2\3\0\0\0\1\2\0")); /* suspend, with no hello */
    expect_hang_up(SAY(knock(), HELLO "\2\0\0\1\0"));
    expect_hang_up(SAY(knock(), HELLO "\77\0\0\0\0"));
    expect_unharmed();
}

TEST(half_sent_requests_neither_last_nor_lock_others_out) {
    start_listening_subject(MANUAL);
    int links[60];
    for (size_t i = 0; i < 60; i++)
        links[i] = say(knock(), HELLO, i % (sizeof HELLO - 1));
    control("status");
    assert_true(order("sockets") <= 25);
    order("pass 6000");
    for (size_t i = 0; i < 60; i++)
        expect_hang_up(links[i]);
    expect_unharmed();
}

/* Kinds from 2 up, and then anything: a status is made for each, and none may do harm. */
TEST(random_requests_are_answered) {
    start_listening_subject("");
    order("parameters");
    int link = SAY(knock(), HELLO);
    expect_admission(link, LP_ADMITTED);
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t random = lp_hash_number(7, round), more = lp_hash_number(8, round);
        uint8_t request[16] = {
            LP_MESSAGE_REQUEST, (uint8_t)(random % 12), 0, 0, 0, (uint8_t)(2 + random / 12 % 6)};
        memcpy(request + 6, &more, sizeof more);
        say(link, request, LP_MESSAGE_HEADER_SIZE + request[1]);
    }
    SAY(link, "\3\0\0\0\0");
    unsigned replies = 0;
    for (uint8_t message[1024] = {0}; message[0] != LP_MESSAGE_END;) {
        assert_int_equal(recv(link, message, LP_MESSAGE_HEADER_SIZE, MSG_WAITALL), 5);
        size_t size = lp_read_u32(message + 1);
        assert_true(size < sizeof message - LP_MESSAGE_HEADER_SIZE);
        assert_int_equal(recv(link, message + LP_MESSAGE_HEADER_SIZE, size, MSG_WAITALL), size);
        replies += message[0] == LP_MESSAGE_REPLY;
    }
    assert_int_equal(replies, 300);
    close(link);
    expect_unharmed();
}

TEST(readers_are_bounded) {
    start_listening_subject("");
    int links[8];
    for (size_t i = 0; i < 8; i++)
        expect_admission(links[i] = SAY(knock(), HELLO), LP_ADMITTED);
    expect_failure("as many readers as it takes", LAPSE_PROGRAM " control -c %d", port);
    for (size_t i = 0; i < 8; i++)
        close(links[i]);
    await_answer("sockets", 1);
    expect_unharmed();
}

TEST(other_versions_and_tracy_get_an_answer) {
    start_listening_subject("");
    int link = SAY(knock(), "LapseNet\7\0\1\0");
    expect_bytes(link, GREETING, LP_WIRE_GREETING_SIZE);
    close(link);
    for (int i = 0; i < 2; i++) {
        expect_bytes(link = SAY(knock(), "TracyPrf\114\0\0\0"), "\2", 1);
        close(link);
    }
    expect_unharmed();
    const char *told = strstr(subject.error, "a Tracy viewer or tracy-capture connected");
    assert_non_null(told);
    assert_string_equal(strchr(told, '\n'), "\n");
}

/* A socket belongs to the file-system user of the thread that makes it. */
static int knock_as_nobody(const char *token) {
    setfsuid(NOBODY);
    int link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setfsuid(0);
    const char hello[] = {LP_MESSAGE_HELLO,      (char)(strlen(token) + 2), 0, 0, 0,
                          LP_ATTACH_MODE_CONTROL};
    SAY(connect_socket(link), GREETING);
    return say(say(link, hello, sizeof hello), token, strlen(token) + 1);
}

static void expect_for_nobody(const char *token, lp_refusal refusal) {
    int link = knock_as_nobody(token);
    expect_admission(link, refusal);
    close(link);
}

TEST(another_user_needs_the_token) {
    setfsuid(NOBODY);
    if (setfsuid(geteuid()) != NOBODY || geteuid() != 0)
        skip();
    start_listening_subject("");
    expect_for_nobody("", LP_REFUSAL_OTHER_USER);
    expect_for_nobody("guess", LP_REFUSAL_OTHER_USER);
    /* By the time that it is looked at, this socket has no owner any more. */
    process_stop(&subject);
    close(SAY(knock_as_nobody(""), "\2\3\0\0\0\1\2\0"));
    kill(subject.pid, SIGCONT);
    control("status");
    expect_unharmed();

    start_listening_subject("LAPSE_TOKEN=secret");
    expect_for_nobody("", LP_REFUSAL_NO_TOKEN);
    expect_for_nobody("secre", LP_REFUSAL_WRONG_TOKEN);
    expect_for_nobody("secrets", LP_REFUSAL_WRONG_TOKEN);
    expect_for_nobody("secret", LP_ADMITTED);
    control("status");
    assert_int_equal(process_wait(&subject), 0);
}

PROGRAM(hold_network) {
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    REQUIRE(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &loopback) == 0);
    announce("up");
    await_input();
}

/* A network with nothing but loopback, so that listening on every address reaches no further. */
static void make_network(process *holder, char enter[128]) {
    if (process_run(holder, "unshare -rn true") != 0)
        skip();
    process_start(holder, "unshare -rn %s hold_network", self);
    process_await(holder, "up");
    snprintf(enter, 128, "nsenter -t %d -U -n --preserve-credentials", (int)holder->pid);
}

TEST(any_other_address_needs_a_token_on_both_sides) {
    process holder;
    char enter[128], prefix[256];
    make_network(&holder, enter);
    snprintf(prefix, sizeof prefix, "LAPSE_LISTEN=0.0.0.0:8086 %s", enter);
    start_subject(prefix);
    assert_int_equal(order("listening"), 0);
    assert_int_equal(order("listen 0 0.0.0.0:8086"), EACCES);
    assert_int_equal(order("sockets"), 0);
    assert_int_equal(process_wait(&subject), 0);
    assert_contains(subject.error, "needs a secret in LAPSE_TOKEN");

    snprintf(prefix, sizeof prefix, "LAPSE_LISTEN=0.0.0.0:8086 LAPSE_TOKEN=secret %s", enter);
    start_subject(prefix);
    order("zones 1 seen");
    const char *record_it = LAPSE_PROGRAM " record -o " TRACE " --connect localhost --duration 1ms";
    expect_failure("set LAPSE_TOKEN", "%s %s", enter, record_it);
    expect_failure("not the one", "LAPSE_TOKEN=guess %s %s", enter, record_it);
    assert_false(file_exists(TRACE));
    expect_success("LAPSE_TOKEN=secret %s %s", enter, record_it);
    expect("select name from zones", "seen");
    assert_int_equal(process_wait(&subject), 0);
    process_wait(&holder);
}

TEST(the_same_user_is_known_over_ipv6) {
    start_subject("");
    if (order("listen 0 [::1]:0") != 0)
        skip();
    find_port();
    expect_success(LAPSE_PROGRAM " control -c '[::1]:%d'", port);
    assert_int_equal(process_wait(&subject), 0);
}

/* Plays a program that says `answer` and hangs up. */
static lp_session_status attach_to_impostor(const char *answer, size_t size) {
    int listening_socket = reserve_port(&port);
    assert_int_equal(listen(listening_socket, 1), 0);
    lp_session *session = attach_session(TRACE);
    int link = accept(listening_socket, NULL, NULL);
    expect_bytes(link, GREETING "\1\2\0\0\0\1\0", sizeof HELLO - 1);
    close(say(link, answer, size));
    close(listening_socket);
    lp_session_await(session, LP_SESSION_WAITING, PATIENCE_NS);
    lp_session_await(session, LP_SESSION_CONNECTED, PATIENCE_NS);
    return lp_session_close(session);
}

#define EXPECT_END(answer, how, text)                                              \
    do {                                                                           \
        lp_session_status status = attach_to_impostor(answer, sizeof(answer) - 1); \
        assert_int_equal(status.end, how);                                         \
        assert_contains(status.detail, text);                                      \
    } while (0)

TEST(a_reader_tells_the_ways_to_fail_apart) {
    EXPECT_END("", LP_END_DROPPED, "real Tracy");
    EXPECT_END("SSH-2.0-OpenSSH\r\n", LP_END_MISMATCH, "not a program built with Lapse");
    EXPECT_END("LapseNet\7\0\3\0", LP_END_MISMATCH,
               "protocol 7 with trace format 3, and this lapse protocol 1 with format 1");
    EXPECT_END(GREETING "\21\1\0\0\0\1", LP_END_REFUSED, "LAPSE_TOKEN on both sides");
    assert_false(file_exists(TRACE));
    EXPECT_END(GREETING "\20\1\0\0\0\0\22\377\377\377\377", LP_END_LOST, "damaged data");
    EXPECT_END(GREETING "\20\1\0\0\0\0" LP_BLOCK_MAGIC
                        "................................................",
               LP_END_LOST, "damaged data");
    EXPECT_END(GREETING "\20\1\0\0\0\0\22\1\0\0\0\377", LP_END_LOST, "broke");
}
