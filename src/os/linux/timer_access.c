/* How an agent gets the board. See timer.h.
 *
 * The address is "SECRET:SOCKET:PATH". The path leads through the reader's folder in /proc, which
 * takes no waiting. An agent of another user or PID namespace asks at the socket instead, and is
 * also told its process's id as the reader sees it. Anyone can reach that socket, or take its name
 * later, so the request holds one half of the secret, and the board proves itself by the other.
 *
 * As in survey.c, descriptors are used through plain system calls. */
#include "timer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LP_TIMER_PATIENCE_SECONDS = 2,
    LP_TIMER_REQUESTS_AT_ONCE = 256
};

typedef struct lp_timer_address {
    uint64_t secret;
    uint32_t socket; /* 0: there is none */
    const char *path;
} lp_timer_address;

/* Four bytes, with a descriptor or the sender's credentials. */
typedef struct lp_timer_message {
    struct msghdr head;
    struct iovec content;
    uint32_t number;
    union {
        size_t alignment;
        char bytes[CMSG_SPACE(sizeof(struct ucred))];
    } attached;
} lp_timer_message;

static void start_timer_message(lp_timer_message *message, size_t attached_size) {
    memset(message, 0, sizeof *message);
    message->content.iov_base = &message->number;
    message->content.iov_len = sizeof message->number;
    message->head.msg_iov = &message->content;
    message->head.msg_iovlen = 1;
    message->head.msg_control = &message->attached;
    message->head.msg_controllen = CMSG_SPACE(attached_size);
}

static bool receive_timer_message(int link, lp_timer_message *message, int type, void *attached,
                                  size_t size) {
    if (syscall(SYS_recvmsg, link, &message->head, MSG_CMSG_CLOEXEC) < 0)
        return false;
    struct cmsghdr *item = CMSG_FIRSTHDR(&message->head);
    if (item && item->cmsg_type == type && item->cmsg_len >= CMSG_LEN(size))
        memcpy(attached, CMSG_DATA(item), size);
    return true;
}

static socklen_t name_timer_socket(struct sockaddr_un *name, uint32_t number) {
    memset(name, 0, sizeof *name);
    name->sun_family = AF_UNIX;
    int size = snprintf(name->sun_path + 1, 32, "lapse-timer-%" PRIx32, number);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)size);
}

/* The reader's side */

void lp_timer_publish(const lp_timer_board *board, int file, lp_os_handle *requests,
                      char address[LP_TIMER_ADDRESS_SIZE]) {
    const uint32_t number = requests ? (uint32_t)lp_os_random() | 1 : 0;
    const int on = 1;
    snprintf(address, LP_TIMER_ADDRESS_SIZE, "%" PRIx64 ":%" PRIx32 ":/proc/%" PRIu32 "/fd/%d",
             board->secret, number, lp_linux_number_in_proc((uint32_t)getpid()), file);
    int link = requests ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (link < 0)
        return;
    struct sockaddr_un name;
    struct stat status;
    lp_linux_adopt_descriptor(requests, link, &status);
    if (setsockopt(requests->descriptor, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) ||
        bind(requests->descriptor, (struct sockaddr *)&name, name_timer_socket(&name, number)))
        lp_linux_close_handle(requests);
}

/* There is room only for the credentials, so the kernel drops any descriptor that comes along. */
void lp_timer_serve_requests(const lp_timer_board *board, int file, const lp_os_handle *requests) {
    for (unsigned count = 0; requests->descriptor >= 0 && count < LP_TIMER_REQUESTS_AT_ONCE;
         count++) {
        lp_timer_message request, reply;
        struct sockaddr_un asker;
        struct ucred credentials = {0, 0, 0};
        start_timer_message(&request, sizeof credentials);
        request.head.msg_name = &asker;
        request.head.msg_namelen = sizeof asker;
        if (!receive_timer_message(requests->descriptor, &request, SCM_CREDENTIALS, &credentials,
                                   sizeof credentials))
            return;
        if (request.number != (uint32_t)board->secret)
            continue;
        start_timer_message(&reply, sizeof file);
        reply.number = (uint32_t)credentials.pid;
        reply.head.msg_name = &asker;
        reply.head.msg_namelen = request.head.msg_namelen;
        struct cmsghdr *item = CMSG_FIRSTHDR(&reply.head);
        item->cmsg_level = SOL_SOCKET;
        item->cmsg_type = SCM_RIGHTS;
        item->cmsg_len = CMSG_LEN(sizeof file);
        memcpy(CMSG_DATA(item), &file, sizeof file);
        syscall(SYS_sendmsg, requests->descriptor, &reply.head, MSG_NOSIGNAL);
    }
}

/* The agent's side */

static lp_timer_address parse_timer_address(const char *text) {
    char *rest;
    lp_timer_address address;
    address.secret = strtoull(text, &rest, 16);
    address.socket = (uint32_t)strtoul(rest + (*rest == ':'), &rest, 16);
    address.path = rest + (*rest == ':');
    return address;
}

/* Closes the file. A `pid_namespace` of 0 stands for any. */
static lp_timer_board *map_board(int file, uint64_t secret, uint64_t pid_namespace) {
    if (file < 0)
        return NULL;
    void *memory = MAP_FAILED;
    if (syscall(SYS_lseek, file, 0L, SEEK_END) == (long)sizeof(lp_timer_board))
        memory = mmap(NULL, sizeof(lp_timer_board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    syscall(SYS_close, file);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, sizeof(lp_timer_board), MADV_DONTDUMP);
    lp_timer_board *board = (lp_timer_board *)memory;
    if (board->secret == secret && (!pid_namespace || pid_namespace == board->pid_namespace))
        return board;
    munmap(memory, sizeof(lp_timer_board));
    return NULL;
}

/* The address may be stale, and name any file of any process by now. */
lp_timer_board *lp_timer_open_board(const char *address) {
    lp_timer_address parts = parse_timer_address(address);
    char target[16];
    if (readlink(parts.path, target, sizeof target) != (ssize_t)sizeof target ||
        memcmp(target, "/memfd:lapse", strlen("/memfd:lapse")) != 0)
        return NULL;
    return map_board((int)syscall(SYS_openat, AT_FDCWD, parts.path, O_RDWR | O_CLOEXEC),
                     parts.secret, lp_linux_pid_namespace());
}

bool lp_timer_can_request_board(const char *address) {
    return parse_timer_address(address).socket != 0;
}

/* A socket that is bound to an empty name gets one from the kernel, for the reply to go to. */
lp_timer_board *lp_timer_request_board(const char *address, uint32_t *outer_process) {
    const lp_timer_address parts = parse_timer_address(address);
    const struct timeval patience = {LP_TIMER_PATIENCE_SECONDS, 0};
    const uint32_t request = (uint32_t)parts.secret;
    struct sockaddr_un name;
    socklen_t name_size = name_timer_socket(&name, parts.socket);
    lp_timer_message reply;
    start_timer_message(&reply, sizeof(int));
    int link = (int)syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), file = -1;
    if (link < 0)
        return NULL;
    syscall(SYS_setsockopt, link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    syscall(SYS_setsockopt, link, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (syscall(SYS_bind, link, &name, sizeof name.sun_family) == 0 &&
        syscall(SYS_connect, link, &name, name_size) == 0 &&
        syscall(SYS_sendto, link, &request, sizeof request, MSG_NOSIGNAL, NULL, 0) >= 0)
        receive_timer_message(link, &reply, SCM_RIGHTS, &file, sizeof file);
    syscall(SYS_close, link);
    *outer_process = reply.number;
    return map_board(file, parts.secret, 0);
}
