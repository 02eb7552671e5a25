/* TCP for the tools, which unlike the client may wait and look up names. A socket is a descriptor,
 * as in files.h. */
#ifndef LAPSE_OS_TOOLS_CONNECTIONS_H
#define LAPSE_OS_TOOLS_CONNECTIONS_H

#include "files.h"

/* One attempt, of a few seconds at most for each of the host's addresses. Null, or why the host was
 * not found; if it was, `*link` is the socket, or -1 with the cause in errno. */
const char *lp_os_connect(const char *host, int port, int *link);
/* If not all of it can be sent, nothing more will be. What the peer has sent can still be read. */
void lp_os_send_all(int link, const void *bytes, size_t size);
bool lp_os_await_input(int link, int timeout_ms);
/* Does not wait. Returns how many bytes there were, or -1 once the peer has left. */
int64_t lp_os_receive_some(int link, void *bytes, size_t size);
bool lp_os_peer_has_left(int link);
/* Closing will drop what is still on its way, and the peer cannot send any more. */
void lp_os_reset_on_closing(int link);

/* A port of 0 is replaced by the one that the system chose. */
int lp_os_listen_on_loopback(uint16_t *port);

#endif
