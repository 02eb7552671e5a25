#include "guests.h"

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

int lp_guests_open(lp_guests *guests) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    *guests = (lp_guests){.secret = lp_os_random()};
    int size = snprintf(name.sun_path + 1, 32, "lapse-%016" PRIx64, lp_os_random());
    snprintf(guests->variable, sizeof guests->variable, LP_RECORDER_VARIABLE "=%" PRIx64 ":%.32s",
             guests->secret, name.sun_path + 1);
    guests->door = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (guests->door < 0)
        return errno;
    socklen_t name_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)size);
    if (bind(guests->door, (struct sockaddr *)&name, name_size) == 0 &&
        listen(guests->door, SOMAXCONN) == 0)
        return 0;
    int error = errno;
    close(guests->door);
    return error;
}

static void let_in(lp_guests *guests) {
    lp_guest **last = &guests->first;
    while (*last)
        last = &(*last)->next;
    for (int link; (link = accept4(guests->door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
        struct ucred peer;
        socklen_t size = sizeof peer;
        lp_guest *guest =
            getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) ? NULL : malloc(sizeof *guest);
        if (!guest) {
            close(link);
            guests->refused++;
            continue;
        }
        *guest = (lp_guest){.pid = peer.pid, .link = link, .pool_file = -1};
        *last = guest;
        last = &guest->next;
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
static bool map_pool(lp_guest *guest) {
    struct stat status;
    int seals = fcntl(guest->pool_file, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(guest->pool_file, &status) ||
        (size_t)status.st_size < lp_pool_size(0) ||
        (size_t)status.st_size / sizeof(uint64_t) > UINT32_MAX)
        return false;
    guest->chunk_count = (uint32_t)(((size_t)status.st_size - lp_pool_size(0)) /
                                    (lp_pool_size(1) - lp_pool_size(0)));
    void *base = mmap(NULL, lp_pool_size(guest->chunk_count), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_NORESERVE, guest->pool_file, 0);
    guest->pool = base == MAP_FAILED ? NULL : base;
    return guest->pool != NULL;
}

/* The byte tells the program that the end of the link is not the recorder's. */
static void give_up_descriptors(lp_guest *guest) {
    send(guest->link, "", 1, MSG_NOSIGNAL);
    close(guest->link);
    close(guest->pool_file);
    guest->link = guest->pool_file = -1;
}

/* A process that greets twice has replaced its program, which its id does not show. */
static void welcome(lp_guests *guests, lp_guest *guest) {
    for (lp_guest *earlier = guests->first; earlier != guest; earlier = earlier->next)
        if (earlier->pid == guest->pid && earlier->link < 0 && !earlier->left_at_ns)
            earlier->left_at_ns = lp_os_monotonic_ns();
    if (LP_MAX(guest->link, guest->pool_file) >= descriptor_limit() / 2)
        give_up_descriptors(guest);
}

/* False if the guest is to be sent away. */
static bool hear_greeting(lp_guests *guests, lp_guest *guest) {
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
    if (recvmsg(guest->link, &message, MSG_CMSG_CLOEXEC) < 0)
        return errno == EAGAIN || errno == EINTR;
    if (control.header.cmsg_type == SCM_RIGHTS && control.header.cmsg_len == CMSG_LEN(sizeof(int)))
        memcpy(&guest->pool_file, control.space + CMSG_LEN(0), sizeof(int));
    if (greeting.secret != guests->secret)
        return false;
    if (greeting.version != LP_POOL_VERSION) {
        guests->refused++;
        lp_os_say("process %d was built with a Lapse whose pool has version %u, and this lapse has "
                  "%u; use the matching lapse, or LAPSE_OUTPUT",
                  (int)guest->pid, (unsigned)greeting.version, (unsigned)LP_POOL_VERSION);
        return false;
    }
    if (greeting.counter_kind && greeting.counter_kind != LP_COUNTER_KIND) {
        guests->refused++;
        lp_os_say("process %d runs on an emulated processor, whose counter this lapse cannot read; "
                  "use --clock monotonic, or LAPSE_OUTPUT",
                  (int)guest->pid);
        return false;
    }
    if (guest->pool_file < 0) {
        guests->refused++;
        lp_os_say("process %d is not recorded, for lack of file descriptors; raise ulimit -n",
                  (int)guest->pid);
        return false;
    }
    guest->pool_file = watch_mapping(guest->pool_file);
    if (map_pool(guest)) {
        welcome(guests, guest);
        return true;
    }
    guests->refused++;
    lp_os_say("cannot map the pool of process %d: %s", (int)guest->pid, strerror(errno));
    return false;
}

/* Where /proc cannot be read, all processes seem to have ended, even this one. */
static bool has_process_ended(pid_t pid) {
    return (kill(pid, 0) && errno == ESRCH) ||
           (lp_os_process_has_ended((uint32_t)pid) && !lp_os_process_has_ended(lp_os_process_id()));
}

static bool has_left(const lp_guest *guest, bool is_roll_call) {
    if (guest->link < 0)
        return is_roll_call && has_process_ended(guest->pid);
    struct pollfd hang_up = {guest->link, POLLIN, 0};
    return poll(&hang_up, 1, 0) > 0 && flock(guest->pool_file, LOCK_EX | LOCK_NB) == 0;
}

void lp_guests_attend(lp_guests *guests, int timeout_ms) {
    struct pollfd knock = {guests->door, POLLIN, 0};
    if (poll(&knock, 1, timeout_ms) > 0)
        let_in(guests);
    int64_t now = lp_os_monotonic_ns();
    bool is_roll_call = now >= guests->next_roll_call_ns;
    if (is_roll_call)
        guests->next_roll_call_ns = now + ROLL_CALL_PERIOD_NS;
    for (lp_guest *guest = guests->first, *next; guest; guest = next) {
        next = guest->next;
        if (!guest->pool && !hear_greeting(guests, guest))
            lp_guests_dismiss(guests, guest);
        else if (guest->pool && !guest->left_at_ns && has_left(guest, is_roll_call))
            guest->left_at_ns = lp_os_monotonic_ns();
    }
}

bool lp_guests_are_knocking(const lp_guests *guests) {
    struct pollfd knock = {guests->door, POLLIN, 0};
    return poll(&knock, 1, 0) > 0;
}

void lp_guests_dismiss(lp_guests *guests, lp_guest *guest) {
    lp_guest **place = &guests->first;
    while (*place != guest)
        place = &(*place)->next;
    *place = guest->next;
    if (guest->pool)
        munmap(guest->pool, lp_pool_size(guest->chunk_count));
    if (guest->pool_file >= 0)
        close(guest->pool_file);
    if (guest->link >= 0)
        close(guest->link);
    free(guest);
}

void lp_guests_close(lp_guests *guests) {
    while (guests->first)
        lp_guests_dismiss(guests, guests->first);
    close(guests->door);
}
