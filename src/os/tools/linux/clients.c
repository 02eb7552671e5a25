#include "os/tools/clients.h"

#include "os/counter.h"
#include "os/greeting.h"
#include "os/sampling.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define ROLL_CALL_PERIOD_NS (100 * LP_MILLISECOND)

/* Hearing a greeting takes two, and the recorder has other uses for a few. */
enum {
    SPARE_DESCRIPTORS = 8
};

static int descriptor_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) ? INT_MAX
                                            : (int)LP_MIN(limit.rlim_cur, (rlim_t)INT_MAX);
}

int lp_clients_open(lp_clients *clients, lp_pool_layout layout) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    *clients = (lp_clients){layout, .secret = lp_os_random()};
    int size = snprintf(name.sun_path + 1, 32, "lapse-%016" PRIx64, lp_os_random());
    snprintf(clients->variable, sizeof clients->variable, LP_RECORDER_VARIABLE "=%" PRIx64 ":%.32s",
             clients->secret, name.sun_path + 1);
    clients->listening_socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (clients->listening_socket < 0)
        return errno;
    socklen_t name_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)size);
    if (bind(clients->listening_socket, (struct sockaddr *)&name, name_size) == 0 &&
        listen(clients->listening_socket, SOMAXCONN) == 0)
        return 0;
    int error = errno;
    close(clients->listening_socket);
    return error;
}

static void accept_clients(lp_clients *clients) {
    lp_recorded_client **last = &clients->first;
    while (*last)
        last = &(*last)->next;
    for (int link; (link = accept4(clients->listening_socket, NULL, NULL,
                                   SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
        struct ucred peer;
        socklen_t size = sizeof peer;
        lp_recorded_client *client =
            getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) ? NULL : malloc(sizeof *client);
        if (!client) {
            close(link);
            clients->refused++;
            continue;
        }
        *client = (lp_recorded_client){.pid = peer.pid, .link = link, .pool_file = -1};
        *last = client;
        last = &client->next;
        if (link >= descriptor_limit() - SPARE_DESCRIPTORS) /* the others wait their turn */
            return;
    }
}

/* The end of the link does not show that a program has left: it may only have closed descriptors
 * that it did not know. But a lock on the program's own open file lasts as long as its mapping
 * does. So the lock is put there, and the file is opened anew in order to ask after it. */
static int watch_mapping(int programs_file) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", programs_file);
    int own_file = open(path, O_RDWR | O_CLOEXEC);
    if (own_file < 0)
        return programs_file;
    flock(programs_file, LOCK_SH | LOCK_NB);
    close(programs_file);
    return own_file;
}

/* The seal keeps the program from shrinking the file under the mapping. */
static bool map_pool(const lp_clients *clients, lp_recorded_client *client) {
    struct stat status;
    int seals = fcntl(client->pool_file, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(client->pool_file, &status) ||
        (size_t)status.st_size < clients->layout.size(0) ||
        (size_t)status.st_size / sizeof(uint64_t) > UINT32_MAX)
        return false;
    client->chunk_count = (uint32_t)(((size_t)status.st_size - clients->layout.size(0)) /
                                     (clients->layout.size(1) - clients->layout.size(0)));
    void *base = mmap(NULL, clients->layout.size(client->chunk_count), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_NORESERVE, client->pool_file, 0);
    client->pool = base == MAP_FAILED ? NULL : base;
    return client->pool != NULL;
}

/* The byte tells the program that the end of the link is not the recorder's. */
static void give_up_descriptors(lp_recorded_client *client) {
    send(client->link, "", 1, MSG_NOSIGNAL);
    close(client->link);
    close(client->pool_file);
    client->link = client->pool_file = -1;
}

/* A process that greets twice has replaced its program, which its id does not show. */
static void welcome(lp_clients *clients, lp_recorded_client *client) {
    for (lp_recorded_client *earlier = clients->first; earlier != client; earlier = earlier->next)
        if (earlier->pid == client->pid && earlier->link < 0 && !earlier->left_at_ns)
            earlier->left_at_ns = lp_os_monotonic_ns();
    if (LP_MAX(client->link, client->pool_file) >= descriptor_limit() / 2)
        give_up_descriptors(client);
}

/* False if the client is to be sent away. */
static bool hear_greeting(lp_clients *clients, lp_recorded_client *client) {
    lp_greeting greeting = {0};
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct iovec content = {&greeting, sizeof greeting};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    if (recvmsg(client->link, &message, MSG_CMSG_CLOEXEC) < 0)
        return errno == EAGAIN || errno == EINTR;
    if (control.header.cmsg_type == SCM_RIGHTS && control.header.cmsg_len == CMSG_LEN(sizeof(int)))
        memcpy(&client->pool_file, control.space + CMSG_LEN(0), sizeof(int));
    if (greeting.secret != clients->secret)
        return false;
    if (greeting.version != clients->layout.version) {
        clients->refused++;
        lp_os_say("process %d was built with a Lapse whose pool has version %u, and this lapse has "
                  "%u; use the matching lapse, or LAPSE_OUTPUT",
                  (int)client->pid, (unsigned)greeting.version, (unsigned)clients->layout.version);
        return false;
    }
    if (greeting.counter_kind && greeting.counter_kind != LP_COUNTER_KIND) {
        clients->refused++;
        lp_os_say("process %d runs on an emulated processor, whose counter this lapse cannot read; "
                  "use --clock monotonic, or LAPSE_OUTPUT",
                  (int)client->pid);
        return false;
    }
    if (client->pool_file < 0) {
        clients->refused++;
        lp_os_say("process %d is not recorded, for lack of file descriptors; raise ulimit -n",
                  (int)client->pid);
        return false;
    }
    client->pool_file = watch_mapping(client->pool_file);
    if (map_pool(clients, client)) {
        welcome(clients, client);
        return true;
    }
    clients->refused++;
    lp_os_say("cannot map the pool of process %d: %s", (int)client->pid, strerror(errno));
    return false;
}

/* Where /proc cannot be read, all processes seem to have ended, even this one. */
static bool has_process_ended(pid_t pid) {
    return (kill(pid, 0) && errno == ESRCH) ||
           (lp_os_process_has_ended((uint32_t)pid) && !lp_os_process_has_ended(lp_os_process_id()));
}

static bool has_left(const lp_recorded_client *client, bool is_roll_call) {
    if (client->link < 0)
        return is_roll_call && has_process_ended(client->pid);
    struct pollfd hang_up = {client->link, POLLIN, 0};
    return poll(&hang_up, 1, 0) > 0 && flock(client->pool_file, LOCK_EX | LOCK_NB) == 0;
}

void lp_clients_poll(lp_clients *clients, int timeout_ms) {
    struct pollfd incoming = {clients->listening_socket, POLLIN, 0};
    if (poll(&incoming, 1, timeout_ms) > 0)
        accept_clients(clients);
    int64_t now = lp_os_monotonic_ns();
    bool is_roll_call = now >= clients->next_roll_call_ns;
    if (is_roll_call)
        clients->next_roll_call_ns = now + ROLL_CALL_PERIOD_NS;
    for (lp_recorded_client *client = clients->first, *next; client; client = next) {
        next = client->next;
        if (!client->pool && !hear_greeting(clients, client))
            lp_clients_remove(clients, client);
        else if (client->pool && !client->left_at_ns && has_left(client, is_roll_call))
            client->left_at_ns = lp_os_monotonic_ns();
    }
}

bool lp_clients_are_connecting(const lp_clients *clients) {
    struct pollfd incoming = {clients->listening_socket, POLLIN, 0};
    return poll(&incoming, 1, 0) > 0;
}

void lp_clients_remove(lp_clients *clients, lp_recorded_client *client) {
    lp_recorded_client **place = &clients->first;
    while (*place != client)
        place = &(*place)->next;
    *place = client->next;
    if (client->pool)
        munmap(client->pool, clients->layout.size(client->chunk_count));
    if (client->pool_file >= 0)
        close(client->pool_file);
    if (client->link >= 0)
        close(client->link);
    free(client);
}

void lp_clients_close(lp_clients *clients) {
    while (clients->first)
        lp_clients_remove(clients, clients->first);
    close(clients->listening_socket);
}
