#include "os/tools/connections.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    CONNECT_SECONDS = 2,
    KEEPALIVE_SECONDS = 5
};

/* Connecting again and again on a free port of this machine, a socket is in the end given that very
 * port as its own. */
static bool is_connected_to_itself(int descriptor) {
    struct sockaddr_storage own = {0}, peer = {0};
    socklen_t own_size = sizeof own, peer_size = sizeof peer;
    return getsockname(descriptor, (struct sockaddr *)&own, &own_size) == 0 &&
           getpeername(descriptor, (struct sockaddr *)&peer, &peer_size) == 0 &&
           memcmp(&own, &peer, own_size) == 0;
}

static void set_option(int descriptor, int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

void lp_os_reset_on_closing(int link) {
    const struct linger leave_nothing_behind = {1, 0};
    setsockopt(link, SOL_SOCKET, SO_LINGER, &leave_nothing_behind, sizeof leave_nothing_behind);
}

/* Returns 0 or an errno value. */
static int connect_to(const struct addrinfo *address, int *link) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return errno;
    /* This limits connect as well as send. */
    const struct timeval patience = {CONNECT_SECONDS, 0};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    int error = connect(descriptor, address->ai_addr, address->ai_addrlen) ? errno : 0;
    if (!error && is_connected_to_itself(descriptor)) {
        lp_os_reset_on_closing(descriptor);
        error = ECONNREFUSED;
    }
    if (error) {
        close(descriptor);
        return error == EINPROGRESS ? ETIMEDOUT : error;
    }
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    /* Silence may be a debugger, so only the other machine's kernel can tell that it is gone. */
    set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS);
    *link = descriptor;
    return 0;
}

const char *lp_os_connect(const char *host, int port, int *link) {
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    char service[16];
    (void)snprintf(service, sizeof service, "%d", port);
    *link = -1;
    int error = getaddrinfo(host, service, &hints, &addresses);
    if (error)
        return gai_strerror(error);
    for (const struct addrinfo *at = addresses; at && *link < 0; at = at->ai_next) {
        int its_error = connect_to(at, link);
        error = error == ECONNREFUSED ? error : its_error;
    }
    freeaddrinfo(addresses);
    errno = error;
    return NULL;
}

void lp_os_send_all(int link, const void *bytes, size_t size) {
    if (send(link, bytes, size, MSG_NOSIGNAL) != (ssize_t)size)
        shutdown(link, SHUT_WR);
}

bool lp_os_await_input(int link, int timeout_ms) {
    return poll(&(struct pollfd){.fd = link, .events = POLLIN}, 1, timeout_ms) > 0;
}

int64_t lp_os_receive_some(int link, void *bytes, size_t size) {
    ssize_t got = recv(link, bytes, size, MSG_DONTWAIT);
    return got > 0 ? got : got < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

bool lp_os_peer_has_left(int link) {
    return poll(&(struct pollfd){.fd = link, .events = POLLRDHUP}, 1, 0) > 0;
}

int lp_os_listen_on_loopback(uint16_t *port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)&address, &size) != 0) {
        int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    *port = ntohs(address.sin_port);
    return fd;
}
