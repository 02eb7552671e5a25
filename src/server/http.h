/* The viewer's HTTP server, on libmicrohttpd: it listens on loopback, admits or refuses each
 * request, serves the viewer's files and hands the rest to the service.
 *
 * Each connection has a thread, so a slow request holds up no other. docs/http-api.md states the
 * limits. */
#ifndef LAPSE_SERVER_HTTP_H
#define LAPSE_SERVER_HTTP_H

#include "server/service.h"

typedef struct lp_http lp_http;

/* Port 0 takes any that is free. Null, with the cause in `error`, on failure. */
lp_http *lp_http_start(lp_service *service, uint16_t port, lapse_error *error);
/* Cancels the requests that are running and waits for them. */
void lp_http_stop(lp_http *http);

uint16_t lp_http_port(const lp_http *http);
/* What to open in a browser, token included. */
const char *lp_http_url(const lp_http *http);
/* An address that other users may see: it leads to that one once, and only from a socket of the
 * user who runs the server. */
const char *lp_http_ticket_url(const lp_http *http);

#endif
