/* A program's link to the recorder, on Linux. */
#include "linux.h"
#include "namespaces.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LP_GREETING_PATIENCE_SECONDS = 5
};

static int send_with_descriptor(int link, const void *bytes, size_t size, int descriptor) {
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control;
    struct iovec content = {(void *)(uintptr_t)bytes, size};
    struct msghdr message;
    memset(&control, 0, sizeof control);
    memset(&message, 0, sizeof message);
    message.msg_iov = &content;
    message.msg_iovlen = 1;
    message.msg_control = &control;
    message.msg_controllen = sizeof control;
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    control.header.cmsg_len = CMSG_LEN(sizeof descriptor);
    memcpy(control.space + CMSG_LEN(0), &descriptor, sizeof descriptor);
    return sendmsg(link, &message, MSG_NOSIGNAL) < 0 ? errno : 0;
}

/* A user may have only as many descriptors under way as a process may have open. If the recorder
 * does not catch up, it gets the greeting alone, and so knows whom it misses. */
static int send_greeting(int link, const void *greeting, size_t size, int descriptor) {
    const int64_t deadline = lp_os_monotonic_ns() + LP_GREETING_PATIENCE_SECONDS * LP_SECOND;
    int error;
    while ((error = send_with_descriptor(link, greeting, size, descriptor)) == ETOOMANYREFS &&
           lp_os_monotonic_ns() < deadline)
        poll(NULL, 0, 10);
    if (error == ETOOMANYREFS)
        send(link, greeting, size, MSG_NOSIGNAL);
    return error;
}

/* Anyone may take an abstract name once its owner has died, so the owner is checked. */
static int connect_to_recorder(int link, const char *address) {
    struct sockaddr_un name;
    struct ucred peer;
    socklen_t peer_size = sizeof peer;
    memset(&name, 0, sizeof name);
    name.sun_family = AF_UNIX;
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "%s", address);
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name.sun_path + 1);
    /* A recorder that is stopped takes no connections, and its queue may be full. */
    const struct timeval patience = {LP_GREETING_PATIENCE_SECONDS, 0};
    setsockopt(link, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (TEMP_FAILURE_RETRY(connect(link, (struct sockaddr *)&name, (socklen_t)size)) ||
        getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size))
        return errno;
    return peer.uid == geteuid() || peer.uid == 0 ? 0 : EACCES;
}

int lp_os_greet_recorder(lp_os_handle *link, const char *address, const void *greeting, size_t size,
                         lp_os_mapping *mapping) {
    LP_KEEP_ERRNO;
    int descriptor = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return errno;
    struct stat status;
    lp_linux_adopt_descriptor(link, descriptor, &status);
    int error = connect_to_recorder(link->descriptor, address);
    lp_linux_note_recorder(link->descriptor);
    if (!error)
        error = send_greeting(link->descriptor, greeting, size, mapping->handle);
    if (error)
        lp_linux_close_handle(link);
    close(mapping->handle);
    mapping->handle = -1;
    return error;
}

lp_link_state lp_os_link_state(const lp_os_handle *link) {
    LP_KEEP_ERRNO;
    if (!lp_linux_is_still_ours(link))
        return LP_LINK_UNKNOWN;
    char farewell;
    ssize_t size = recv(link->descriptor, &farewell, 1, MSG_PEEK | MSG_DONTWAIT);
    if (size > 0)
        return LP_LINK_UNKNOWN;
    return size < 0 && (errno == EAGAIN || errno == EINTR) ? LP_LINK_UP : LP_LINK_DOWN;
}

void lp_os_close_link(lp_os_handle *link) {
    LP_KEEP_ERRNO;
    lp_linux_close_handle(link);
}
