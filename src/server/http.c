#include "server/http.h"

#include "common/error.h"
#include "os/sockets.h"
#include "os/tools/connections.h"
#include "server/admission.h"
#include "server/assets.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_CONNECTIONS 256u
#define MAX_SILENCE_SECONDS 15u
/* Holds the request line and the headers, so it bounds them: room for a group's key of
 * LAPSE_MAX_TEXT bytes with each one escaped. */
#define CONNECTION_BYTES ((size_t)256 * 1024)

struct lp_http {
    struct MHD_Daemon *daemon;
    lp_service *service;
    lp_token token, ticket;
    atomic_bool ticket_is_used;
    uint16_t port;
    char url[80], ticket_url[80];
};

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     const char *media_type, struct MHD_Response *response) {
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"}};
    if (!response)
        return MHD_NO;
    bool ready = MHD_add_response_header(response, "Content-Type", media_type);
    for (size_t i = 0; ready && i < sizeof headers / sizeof *headers; i++)
        ready = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = ready ? MHD_queue_response(connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_constant(struct MHD_Connection *connection, lp_status status,
                                     const char *media_type, const void *bytes, size_t size) {
    return send_response(
        connection, status, media_type,
        MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_PERSISTENT));
}

/* Takes over the string. */
static enum MHD_Result send_json(struct MHD_Connection *connection, lp_status status,
                                 lp_buffer *json) {
    struct MHD_Response *response =
        json->failed
            ? NULL
            : MHD_create_response_from_buffer(json->size, json->bytes, MHD_RESPMEM_MUST_FREE);
    if (!response)
        lp_buffer_free(json);
    return send_response(connection, status, "application/json", response);
}

static enum MHD_Result send_failure(struct MHD_Connection *connection, lp_status status,
                                    const char *sentence) {
    lp_json json = {0};
    lp_json_begin_object(&json, NULL);
    lp_json_string(&json, "error", sentence);
    lp_json_end_object(&json);
    return send_json(connection, status, &json.out);
}

static int socket_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static const char *argument(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

/* Another user's attempt does not use it up. */
static bool redeem_ticket(lp_http *http, struct MHD_Connection *connection) {
    return lp_token_matches(&http->ticket, argument(connection, "ticket")) &&
           lp_os_peer_is_same_user(&(lp_os_handle){.descriptor = socket_of(connection)}) &&
           !atomic_exchange(&http->ticket_is_used, true);
}

static enum MHD_Result send_to_page(const lp_http *http, struct MHD_Connection *connection) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
    if (response && !MHD_add_response_header(response, "Location", strrchr(http->url, '/'))) {
        MHD_destroy_response(response);
        return MHD_NO;
    }
    return send_response(connection, MHD_HTTP_SEE_OTHER, "text/plain", response);
}

static enum MHD_Result send_asset(lp_http *http, struct MHD_Connection *connection,
                                  const char *path) {
    static const char needs_token[] =
        "This address lacks the token of this run of Lapse.\n"
        "Open the whole address that 'lapse view' printed, with its ?token=... part.\n";
    const char *name = strcmp(path, "/") == 0 ? "index.html" : path + (*path == '/');
    if (redeem_ticket(http, connection))
        return send_to_page(http, connection);
    if (strcmp(name, "index.html") == 0 &&
        !lp_token_matches(&http->token, argument(connection, "token")))
        return send_constant(connection, LP_STATUS_FORBIDDEN, "text/plain; charset=utf-8",
                             needs_token, sizeof needs_token - 1);
    for (const lp_asset *asset = lp_assets; asset->name; asset++)
        if (strcmp(asset->name, name) == 0)
            return send_constant(connection, LP_STATUS_OK, asset->media_type, asset->bytes,
                                 asset->size);
    return send_failure(connection, LP_STATUS_NOT_FOUND, "There is no such page.");
}

static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    lp_request *request = context;
    if (!value)
        value = "";
    if (strlen(name) != name_size || strlen(value) != value_size)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "A parameter holds a NUL byte.");
    else if (request->parameter_count == LP_MAX_PARAMETERS)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "There are more than %d parameters.",
                        LP_MAX_PARAMETERS);
    else
        request->parameters[request->parameter_count++] = (lp_parameter){name, value};
    return lp_request_failed(request) ? MHD_NO : MHD_YES;
}

static enum MHD_Result send_answer(const lp_http *http, struct MHD_Connection *connection,
                                   const char *route, bool is_post, lp_buffer *body) {
    lp_request request = {.is_post = is_post,
                          .route = route,
                          .body = body,
                          .socket = socket_of(connection),
                          .status = LP_STATUS_OK};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_parameter, &request);

    /* The time that an answer takes is not the client's silence. */
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0u);
    if (!lp_request_failed(&request))
        lp_service_answer(http->service, &request);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, MAX_SILENCE_SECONDS);

    if (!lp_request_failed(&request))
        return send_json(connection, LP_STATUS_OK, &request.reply.out);
    lp_buffer_free(&request.reply.out);
    return send_failure(connection, request.status, request.error.text);
}

/* What follows "/api/", or null. */
static const char *route_of(const char *path) {
    return strncmp(path, "/api/", 5) == 0 ? path + 5 : NULL;
}

/* Runs on the headers alone, so that no body is taken from a client that will be refused. */
static enum MHD_Result admit(const lp_http *http, struct MHD_Connection *connection,
                             const char *path, const char *method, void **body) {
    const char *host = header(connection, "Host");
    const char *length = header(connection, "Content-Length");
    if (!lp_host_is_loopback(host))
        return send_failure(connection, LP_STATUS_FORBIDDEN,
                            "The host must be 127.0.0.1, [::1] or localhost.");
    if (!lp_origin_is_own(header(connection, "Origin"), host))
        return send_failure(connection, LP_STATUS_FORBIDDEN, "Another origin may not ask.");
    if (strcmp(method, "GET") != 0 && strcmp(method, route_of(path) ? "POST" : "HEAD") != 0)
        return send_failure(connection, LP_STATUS_WRONG_METHOD, "This method is not served.");
    if (route_of(path) &&
        !lp_token_matches(&http->token, lp_bearer_of(header(connection, "Authorization"))))
        return send_failure(connection, LP_STATUS_FORBIDDEN,
                            "The token is missing or is not that of this run; open the address "
                            "that 'lapse view' printed.");
    if (length && strtoull(length, NULL, 10) > LP_MAX_BODY_BYTES)
        return send_failure(connection, LP_STATUS_TOO_LARGE, "The body is larger than 1 MiB.");
    *body = calloc(1, sizeof(lp_buffer));
    return *body ? MHD_YES : MHD_NO;
}

/* Called for the headers, for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *piece, size_t *piece_size, void **state) {
    (void)version;
    lp_http *http = context;
    lp_buffer *body = *state;
    if (!body)
        return admit(http, connection, path, method, state);
    bool is_post = strcmp(method, "POST") == 0;
    if (*piece_size) {
        /* No response may be queued in the middle of a body, so the connection just ends. */
        if (!is_post || *piece_size > LP_MAX_BODY_BYTES - body->size)
            return MHD_NO;
        lp_put_bytes(body, piece, *piece_size);
        *piece_size = 0;
        return body->failed ? MHD_NO : MHD_YES;
    }
    return route_of(path) ? send_answer(http, connection, route_of(path), is_post, body)
                          : send_asset(http, connection, path);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why) {
    (void)context, (void)connection, (void)why;
    if (*state)
        lp_buffer_free(*state);
    free(*state);
    *state = NULL;
}

/* With our own socket, because libmicrohttpd does not tell why it could not listen. */
static bool start_daemon(lp_http *http) {
    int fd = lp_token_create(&http->token) && lp_token_create(&http->ticket)
                 ? lp_os_listen_on_loopback(&http->port)
                 : -1;
    if (fd < 0)
        return false;
    (void)snprintf(http->url, sizeof http->url, "http://127.0.0.1:%u/?token=%s", http->port,
                   http->token.text);
    (void)snprintf(http->ticket_url, sizeof http->ticket_url, "http://127.0.0.1:%u/?ticket=%s",
                   http->port, http->ticket.text);
    http->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, http, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
        NULL, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        MAX_SILENCE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, MHD_OPTION_END);
    return http->daemon;
}

lp_http *lp_http_start(lp_service *service, uint16_t port, lapse_error *error) {
    lp_http *http = malloc(sizeof *http);
    if (http)
        *http = (lp_http){.service = service, .port = port};
    if (!http || !start_daemon(http)) {
        lp_set_error(error, "cannot serve on 127.0.0.1:%u: %s%s", port, strerror(errno),
                     port ? "; choose another --port, or leave it out" : "");
        free(http);
        return NULL;
    }
    return http;
}

/* Stopping shuts every socket down, which a running scan takes for its client having gone. */
void lp_http_stop(lp_http *http) {
    MHD_stop_daemon(http->daemon);
    free(http);
}

uint16_t lp_http_port(const lp_http *http) {
    return http->port;
}

const char *lp_http_url(const lp_http *http) {
    return http->url;
}

const char *lp_http_ticket_url(const lp_http *http) {
    return http->ticket_url;
}
