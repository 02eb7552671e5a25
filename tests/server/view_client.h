/* Runs the real `lapse view` and talks to it over sockets. Anything unexpected fails the test.
 *
 * There is one server at a time. It keeps its memos and temporary files in the working folder. */
#ifndef LAPSE_TESTS_SERVER_VIEW_CLIENT_H
#define LAPSE_TESTS_SERVER_VIEW_CLIENT_H

#include "support/commands.h"
#include "support/files.h"
#include "text/text.h"

/* Starts a command for process_run. */
#define LAPSE "'" LAPSE_PROGRAM "' "

/* Empty if there is none. Valid until the next call. */
const char *read_file(const char *path);

typedef struct view_server {
    process process;
    unsigned port;
    char token[33];
} view_server;

extern view_server server;

/* Runs `lapse view`, with these variables and no display. The shell reads both strings. */
void start_server_with(const char *variables, const char *arguments);
#define start_server(arguments) start_server_with("", arguments)
/* With SIGTERM. It must exit with 0, which under a sanitizer also means that nothing leaked. */
void stop_server(void);

/* For a server started otherwise: its address from the port on. */
void take_address(const char *port);

int connect_to_server(void);
/* False if the server has closed the connection. */
bool send_bytes(int socket, const void *bytes, size_t size);
/* Sends a request to the API on a new connection, as POST if there is a body. */
int send_request(const char *body, const char *format, ...) LAPSE_PRINTF(2, 3);

/* Reads to the end and closes the socket. Returns the status, or 0 if there was no reply. */
int receive(int socket);
/* Of the last reply. */
const char *reply_headers(void);
const char *reply_body(void);

#define GET(...) receive(send_request(NULL, __VA_ARGS__))
#define POST(body, ...) receive(send_request(body, __VA_ARGS__))

/* A part of the last reply as JSON, with single quotes for double ones; valid until the next call.
 * In "rows.*.{site.name count}", a name or a number picks a member, * goes on with each element,
 * and braces make an array of several paths. "#" is the length of an array. */
const char *pick(const char *path);
int64_t pick_number(const char *path);

#define assert_picks(path, expected) assert_string_equal(pick(path), expected)
#define assert_ok(status)                                     \
    do {                                                      \
        if ((status) != 200)                                  \
            fail_msg("the request failed: %s", reply_body()); \
    } while (0)

#define ENDLESS_SQL \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"

/* Returns the request's socket once the job runs. The trace must have zones. */
int start_endless_job(int job);
bool job_is_running(int job);

#endif
