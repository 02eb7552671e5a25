/* TCP sockets for the listener. None of these blocks or raises a signal.
 *
 * They return 0 or an errno value: EAGAIN if there is nothing to do yet, and EBADF if the program
 * has closed the socket behind our back. */
#ifndef LAPSE_OS_SOCKETS_H
#define LAPSE_OS_SOCKETS_H

#include "os.h"

typedef struct lp_os_address {
    bool is_ipv6;
    uint8_t host[16];
    uint16_t port;
} lp_os_address;

/* Numeric addresses only: looking a name up may load code into the program, and take seconds. */
bool lp_os_parse_host(const char *text, lp_os_address *address);

/* A port of 0 is replaced by the one that the system chose. */
int lp_os_listen(lp_os_handle *listening_socket, lp_os_address *address);
int lp_os_accept(const lp_os_handle *listening_socket, lp_os_handle *link);
/* Whether the other end is on this machine, and is held by the user that this process runs as. */
bool lp_os_peer_is_same_user(const lp_os_handle *link);

/* `*size` goes in as the most, and comes out as what was moved. EPIPE once the peer has left. */
int lp_os_send(const lp_os_handle *link, const void *bytes, size_t *size);
int lp_os_receive(const lp_os_handle *link, void *bytes, size_t *size);

/* What the text of an advertisement starts with. */
#define LP_ADVERTISEMENT "lapse-listens="

/* Shows the address to those who may look into this process, and not into its forked children,
 * until it is withdrawn. Null if it could not be shown, which may be withdrawn too. */
void *lp_os_advertise_address(const char *address);
void lp_os_withdraw_address(void *advertisement);

/* As strerror, which on Windows does not know the errors of sockets. */
const char *lp_os_socket_error_text(int error);

/* Ends it even if a forked child still has a copy, which lp_os_close_link would not. */
void lp_os_hang_up(lp_os_handle *socket);

#endif
