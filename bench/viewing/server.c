#include "server.h"

#include "../measuring.h"

#include <err.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROGRESS_PERIOD_MS = 50,
    MOST_REQUEST_BYTES = 4096
};

typedef struct connection {
    FILE *stream;
    int64_t last_used;
    char *body;
} connection;

static pid_t server;
static uint16_t port;
static char token[33];
static connection questions, watching;

void start_server(const char *lapse, const char *trace) {
    int address[2];
    if (pipe(address) != 0 || (server = fork()) < 0)
        err(1, "cannot start the server");
    if (server == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(address[1], STDOUT_FILENO);
        execl(lapse, lapse, "view", trace, "--no-browser", (char *)NULL);
        err(127, "%s", lapse);
    }
    close(address[1]);
    FILE *output = fdopen(address[0], "r");
    char digits[6];
    if (!output || fscanf(output, "http://127.0.0.1:%5[0-9]/?token=%32s", digits, token) != 2)
        errx(1, "the server gave no address");
    port = (uint16_t)strtoul(digits, NULL, 10);
    fclose(output);
}

double server_peak_bytes(void) {
    char line[256];
    double bytes = NAN;
    snprintf(line, sizeof line, "/proc/%d/status", (int)server);
    FILE *status = fopen(line, "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            bytes = 1024 * strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        fclose(status);
    return bytes;
}

void stop_server(void) {
    int status;
    if (kill(server, SIGTERM) != 0 || waitpid(server, &status, 0) != server || status != 0)
        errx(1, "the server did not end well");
}

/* The server closes a connection that has been silent for long. */
static void connect_if_stale(connection *to) {
    const int64_t stale_ns = 5000000000;
    if (to->stream && now_ns() - to->last_used < stale_ns)
        return;
    if (to->stream)
        fclose(to->stream);
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        !(to->stream = fdopen(fd, "r")))
        err(1, "cannot reach the server");
}

static void send_request(connection *to, const char *body, const char *route) {
    connect_if_stale(to);
    char request[2 * MOST_REQUEST_BYTES];
    int size =
        snprintf(request, sizeof request,
                 "%s /api/%s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n"
                 "Content-Length: %zu\r\n\r\n%s",
                 body ? "POST" : "GET", route, token, body ? strlen(body) : 0, body ? body : "");
    if (send(fileno(to->stream), request, (size_t)size, MSG_NOSIGNAL) != size)
        err(1, "cannot ask for %s", route);
}

/* Returns the status. */
static int receive(connection *from) {
    char line[512];
    long status = 0;
    size_t size = 0;
    while (fgets(line, sizeof line, from->stream) && strcmp(line, "\r\n") != 0) {
        const char *value = strchr(line, ' ');
        if (value && !status)
            status = strtol(value, NULL, 10);
        else if (value && strncasecmp(line, "Content-Length:", strlen("Content-Length:")) == 0)
            size = strtoul(value, NULL, 10);
    }
    free(from->body);
    from->body = calloc(size + 1, 1);
    if (!status || !from->body || fread(from->body, 1, size, from->stream) != size)
        errx(1, "the server's reply broke off");
    from->last_used = now_ns();
    return (int)status;
}

/* Returns the longest silence. */
static int64_t await_reply(int job, int64_t since) {
    char route[32], shown[64] = "";
    snprintf(route, sizeof route, "progress?of=%d", job);
    for (int64_t longest = 0;;) {
        bool is_ready =
            poll(&(struct pollfd){fileno(questions.stream), POLLIN, 0}, 1, PROGRESS_PERIOD_MS) != 0;
        longest = now_ns() - since > longest ? now_ns() - since : longest;
        if (is_ready)
            return longest;
        send_request(&watching, NULL, route);
        receive(&watching);
        if (!strstr(watching.body, "null") && strcmp(watching.body, shown) != 0) {
            snprintf(shown, sizeof shown, "%s", watching.body);
            since = now_ns();
        }
    }
}

answer ask(const char *body, const char *format, ...) {
    static int job;
    char question[MOST_REQUEST_BYTES - 32], route[MOST_REQUEST_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(question, sizeof question, format, arguments);
    va_end(arguments);
    snprintf(route, sizeof route, "%s%cjob=%d", question, strchr(question, '?') ? '&' : '?', ++job);

    int64_t start = now_ns();
    send_request(&questions, body, route);
    answer given = {.longest_silence = (double)await_reply(job, start) / 1e9};
    given.status = receive(&questions);
    given.seconds = (double)(now_ns() - start) / 1e9;
    if (given.status != 200 && given.status != 413)
        errx(1, "%s: %s", question, questions.body);
    return given;
}

yajl_val last_reply(void) {
    static yajl_val kept[16];
    static size_t count;
    yajl_val reply = yajl_tree_parse(questions.body, NULL, 0);
    if (!reply || count == sizeof kept / sizeof(yajl_val))
        errx(1, "cannot read the reply %.200s", questions.body);
    return kept[count++] = reply;
}

yajl_val member(yajl_val object, const char *key) {
    yajl_val found = yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
    if (!found)
        errx(1, "a reply has no '%s'", key);
    return found;
}

int64_t number_member(yajl_val object, const char *key) {
    return YAJL_GET_INTEGER(member(object, key));
}
