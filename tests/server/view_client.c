#include "view_client.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

view_server server;
static lp_buffer headers, body, picked, file_text;

static void read_to_end(int fd, lp_buffer *into) {
    lp_buffer_clear(into);
    char bytes[16384];
    for (ssize_t size; (size = read(fd, bytes, sizeof bytes)) > 0;)
        lp_put_bytes(into, bytes, (size_t)size);
    close(fd);
}

const char *read_file(const char *path) {
    read_to_end(open(path, O_RDONLY), &file_text);
    return lp_buffer_chars(&file_text);
}

void take_address(const char *port) {
    server.port = (unsigned)strtoul(port, NULL, 10);
    assert_int_equal(sscanf(port, "%*[0-9]/?token=%32[0-9a-f]", server.token), 1);
}

void start_server_with(const char *variables, const char *arguments) {
    process_start(&server.process,
                  "DISPLAY= WAYLAND_DISPLAY= WSL_DISTRO_NAME= TMPDIR=\"$PWD\" "
                  "XDG_STATE_HOME=\"$PWD\" %s '" LAPSE_PROGRAM "' view %s",
                  variables, arguments);
    take_address(process_await(&server.process, "http://127.0.0.1:"));
}

void stop_server(void) {
    kill(server.process.pid, SIGTERM);
    if (process_wait(&server.process) != 0)
        fail_msg("the server exited with %d: %s", server.process.status, server.process.error);
}

int connect_to_server(void) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)server.port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 120},
               sizeof(struct timeval));
    if (connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        fail_msg("the server is gone, with status %d: %s", process_wait(&server.process),
                 server.process.error);
    return fd;
}

bool send_bytes(int socket, const void *bytes, size_t size) {
    return send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

int send_request(const char *request_body, const char *format, ...) {
    lp_buffer request = {0};
    lp_put_format(&request, "%s /api/", request_body ? "POST" : "GET");
    va_list arguments;
    va_start(arguments, format);
    lp_put_vformat(&request, format, arguments);
    va_end(arguments);
    lp_put_format(&request,
                  " HTTP/1.1\r\nHost: 127.0.0.1:%u\r\nAuthorization: Bearer %s\r\n"
                  "Connection: close\r\nContent-Length: %zu\r\n\r\n%s",
                  server.port, server.token, request_body ? strlen(request_body) : 0,
                  request_body ? request_body : "");
    int fd = connect_to_server();
    send_bytes(fd, request.bytes, request.size);
    lp_buffer_free(&request);
    return fd;
}

int receive(int socket) {
    read_to_end(socket, &headers);
    lp_buffer_clear(&body);
    const char *all = lp_buffer_chars(&headers), *blank_line = strstr(all, "\r\n\r\n");
    if (!blank_line)
        return 0;
    lp_put_chars(&body, blank_line + 4);
    headers.size = (size_t)(blank_line + 2 - all);
    return (int)strtol(all + strlen("HTTP/1.1 "), NULL, 10);
}

const char *reply_headers(void) {
    return lp_buffer_chars(&headers);
}

const char *reply_body(void) {
    return lp_buffer_chars(&body);
}

static void put_picked(yajl_val value, const char *path);

static void put_each(yajl_val array, const char *path) {
    lp_put_chars(&picked, "[");
    for (size_t i = 0; i < array->u.array.len; i++) {
        lp_put_chars(&picked, i ? "," : "");
        put_picked(array->u.array.values[i], path);
    }
    lp_put_chars(&picked, "]");
}

static void put_value(yajl_val value) {
    if (YAJL_IS_ARRAY(value))
        put_each(value, "");
    else if (YAJL_IS_STRING(value))
        lp_put_format(&picked, "'%s'", value->u.string);
    else if (YAJL_IS_NUMBER(value))
        lp_put_chars(&picked, value->u.number.r);
    else if (YAJL_IS_OBJECT(value))
        lp_put_chars(&picked, "{...}");
    else
        lp_put_chars(&picked, YAJL_IS_NULL(value)   ? "null"
                              : YAJL_IS_TRUE(value) ? "true"
                                                    : "false");
}

static yajl_val member_of(yajl_val value, const char *name, size_t size) {
    size_t index = strtoul(name, NULL, 10);
    if (YAJL_IS_ARRAY(value) && index < value->u.array.len)
        return value->u.array.values[index];
    for (size_t i = 0; YAJL_IS_OBJECT(value) && i < value->u.object.len; i++)
        if (lp_text_compare(lp_text_of(value->u.object.keys[i]), (lapse_text){name, size}) == 0)
            return value->u.object.values[i];
    return NULL;
}

/* The path ends at a NUL, a space or a closing brace. */
static void put_picked(yajl_val value, const char *path) {
    path += *path == '.';
    size_t size = strcspn(path, ". }");
    if (!value) {
        lp_put_chars(&picked, "(missing)");
    } else if (size == 0) {
        put_value(value);
    } else if (*path == '{') {
        for (const char *at = path; *at != '}'; at += 1 + strcspn(at + 1, " }")) {
            lp_put_chars(&picked, at == path ? "[" : ",");
            put_picked(value, at + 1);
        }
        lp_put_chars(&picked, "]");
    } else if (*path == '*' && YAJL_IS_ARRAY(value)) {
        put_each(value, path + 1);
    } else if (*path == '#' && YAJL_IS_ARRAY(value)) {
        lp_put_format(&picked, "%zu", value->u.array.len);
    } else {
        put_picked(member_of(value, path, size), path + size);
    }
}

const char *pick(const char *path) {
    char error[256];
    yajl_val tree = yajl_tree_parse(reply_body(), error, sizeof error);
    if (!tree)
        fail_msg("the reply is not JSON: %s\n%s", error, reply_body());
    lp_buffer_clear(&picked);
    put_picked(tree, path);
    yajl_tree_free(tree);
    return lp_buffer_chars(&picked);
}

int64_t pick_number(const char *path) {
    char *end;
    int64_t number = strtoll(pick(path), &end, 10);
    if (*end || !picked.size)
        fail_msg("%s is no whole number in %s", path, reply_body());
    return number;
}

bool job_is_running(int job) {
    assert_ok(GET("progress?of=%d", job));
    return strcmp(pick("fraction"), "null") != 0;
}

/* It reads zones first, which is what reports progress. */
int start_endless_job(int job) {
    int socket = send_request(ENDLESS_SQL " WHERE (SELECT sum(depth) FROM zones)",
                              "sql?limit=1&job=%d", job);
    wait_until(job_is_running(job));
    return socket;
}
