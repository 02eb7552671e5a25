/* TCP sockets on Linux. */
#include "../sockets.h"
#include "linux.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../socket_names.h"

bool lp_os_parse_host(const char *text, lp_os_address *address) {
    LP_KEEP_ERRNO;
    return parse_numeric_host(text, address);
}

static void switch_socket_option_on(int descriptor, int level, int option) {
    const int on = 1;
    setsockopt(descriptor, level, option, &on, sizeof on);
}

int lp_os_listen(lp_os_handle *listening_socket, lp_os_address *address) {
    LP_KEEP_ERRNO;
    lp_socket_name name;
    socklen_t size = name_of_address(address, &name);
    int descriptor = socket(name.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return errno;
    /* So that the next run need not wait for this one's connections to time out. */
    switch_socket_option_on(descriptor, SOL_SOCKET, SO_REUSEADDR);
    if (bind(descriptor, &name.any, size) || listen(descriptor, 128) ||
        getsockname(descriptor, &name.any, &size)) {
        int error = errno;
        close(descriptor);
        return error;
    }
    address->port = ntohs(port_of_name(&name));
    struct stat status;
    lp_linux_adopt_descriptor(listening_socket, descriptor, &status);
    return 0;
}

int lp_os_accept(const lp_os_handle *listening_socket, lp_os_handle *link) {
    LP_KEEP_ERRNO;
    if (!lp_linux_is_still_ours(listening_socket))
        return EBADF;
    int descriptor =
        accept4(listening_socket->descriptor, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (descriptor < 0)
        return errno;
    switch_socket_option_on(descriptor, IPPROTO_TCP, TCP_NODELAY);
    struct stat status;
    lp_linux_adopt_descriptor(link, descriptor, &status);
    return 0;
}

static void copy_host_of_name(uint32_t host[4], const lp_socket_name *name) {
    if (name->any.sa_family == AF_INET6)
        memcpy(host, &name->v6.sin6_addr, sizeof name->v6.sin6_addr);
    else
        memcpy(host, &name->v4.sin_addr, sizeof name->v4.sin_addr);
}

/* Asks the kernel for the socket whose own end is `source`; see sock_diag(7). */
static bool look_up_socket(const lp_socket_name *source, const lp_socket_name *destination,
                           struct inet_diag_msg *found) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } question;
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer;
    memset(&question, 0, sizeof question);
    question.header.nlmsg_len = sizeof question;
    question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
    question.header.nlmsg_flags = NLM_F_REQUEST;
    question.body.sdiag_family = (uint8_t)source->any.sa_family;
    question.body.sdiag_protocol = IPPROTO_TCP;
    question.body.id.idiag_sport = port_of_name(source);
    question.body.id.idiag_dport = port_of_name(destination);
    copy_host_of_name(question.body.id.idiag_src, source);
    copy_host_of_name(question.body.id.idiag_dst, destination);
    question.body.id.idiag_cookie[0] = question.body.id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    bool is_found = send(kernel, &question, sizeof question, 0) == (ssize_t)sizeof question &&
                    recv(kernel, &answer, sizeof answer, 0) == (ssize_t)sizeof answer &&
                    answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    if (is_found)
        *found = answer.body;
    return is_found;
}

/* A socket that its owner has closed shows as root's, so only an established one counts. */
bool lp_os_peer_is_same_user(const lp_os_handle *link) {
    LP_KEEP_ERRNO;
    lp_socket_name own, peer;
    socklen_t own_size = sizeof own, peer_size = sizeof peer;
    struct inet_diag_msg found;
    memset(&own, 0, sizeof own);
    memset(&peer, 0, sizeof peer);
    return getsockname(link->descriptor, &own.any, &own_size) == 0 &&
           getpeername(link->descriptor, &peer.any, &peer_size) == 0 &&
           look_up_socket(&peer, &own, &found) && found.idiag_state == TCP_ESTABLISHED &&
           found.idiag_inode != 0 && found.idiag_uid == geteuid();
}

static int outcome_of_transfer(ssize_t moved, size_t *size) {
    *size = moved > 0 ? (size_t)moved : 0;
    if (moved >= 0)
        return moved ? 0 : EPIPE;
    return errno == EINTR ? EAGAIN : errno;
}

int lp_os_send(const lp_os_handle *link, const void *bytes, size_t *size) {
    LP_KEEP_ERRNO;
    int descriptor = lp_linux_is_still_ours(link) ? link->descriptor : -1;
    return outcome_of_transfer(send(descriptor, bytes, *size, MSG_NOSIGNAL), size);
}

int lp_os_receive(const lp_os_handle *link, void *bytes, size_t *size) {
    LP_KEEP_ERRNO;
    int descriptor = lp_linux_is_still_ours(link) ? link->descriptor : -1;
    return outcome_of_transfer(recv(descriptor, bytes, *size, 0), size);
}

/* The name of an empty file in /proc/PID/maps, which costs the program no descriptor. */
void *lp_os_advertise_address(const char *address) {
    LP_KEEP_ERRNO;
    char name[128];
    snprintf(name, sizeof name, LP_ADVERTISEMENT "%s", address);
    int file = memfd_create(name, MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0);
    close(file);
    if (page == MAP_FAILED)
        return NULL;
    madvise(page, 1, MADV_DONTFORK);
    return page;
}

void lp_os_withdraw_address(void *advertisement) {
    LP_KEEP_ERRNO;
    if (advertisement)
        munmap(advertisement, 1);
}

const char *lp_os_socket_error_text(int error) {
    return strerror(error);
}

void lp_os_hang_up(lp_os_handle *socket) {
    LP_KEEP_ERRNO;
    if (lp_linux_is_still_ours(socket))
        shutdown(socket->descriptor, SHUT_RDWR);
    lp_os_close_link(socket);
}
