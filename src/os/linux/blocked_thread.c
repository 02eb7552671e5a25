/* /proc/PID/task/TID/syscall has a blocked thread's system call, its arguments, its stack pointer
 * and its program counter; see proc(5). The arguments name the descriptor, the path or the futex.
 *
 * Files are opened and closed by plain system calls, for the reason that survey.c gives. */
#include "blocked_thread.h"

#include "cfi.h"
#include "survey.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Which argument says what the call waits on. */
typedef enum lp_call_object {
    LP_ON_NOTHING,
    LP_ON_DESCRIPTOR, /* the first */
    LP_ON_PATH,       /* the first */
    LP_ON_PATH_AT,    /* the second */
    LP_ON_POLL_LIST,
    LP_ON_FUTEX,
    LP_ON_PID,
    LP_ON_ID,
    LP_ON_NEW_CHILD
} lp_call_object;

typedef enum lp_call_timeout {
    LP_NO_TIMEOUT,
    LP_MILLISECONDS,
    LP_TIMESPEC,
    LP_TIMEVAL,
    LP_TIMESPEC_OF_CLOCK /* as clock_nanosleep takes it */
} lp_call_timeout;

typedef struct lp_blocking_call {
    long number;
    const char *name;
    lapse_wait_reason reason;
    lp_call_object object;
    lp_call_timeout timeout;
    unsigned timeout_argument;
} lp_blocking_call;

/* clang-format off */
#define LP_TIMED_CALL(name, reason, object, timeout, argument) \
    {SYS_##name, #name, LAPSE_WAIT_##reason, LP_ON_##object, LP_##timeout, argument}
#define LP_CALL(name, reason, object) \
    {SYS_##name, #name, LAPSE_WAIT_##reason, LP_ON_##object, LP_NO_TIMEOUT, 0}

static const lp_blocking_call blocking_calls[] = {
    LP_CALL(futex, FUTEX, FUTEX),
    LP_TIMED_CALL(clock_nanosleep, SLEEP, NOTHING, TIMESPEC_OF_CLOCK, 2),
    LP_TIMED_CALL(nanosleep, SLEEP, NOTHING, TIMESPEC, 0),
    LP_TIMED_CALL(epoll_pwait, POLL, NOTHING, MILLISECONDS, 3),
    LP_TIMED_CALL(ppoll, POLL, POLL_LIST, TIMESPEC, 2),
    LP_TIMED_CALL(pselect6, POLL, NOTHING, TIMESPEC, 4),
    LP_CALL(read, FILE, DESCRIPTOR), LP_CALL(write, FILE, DESCRIPTOR),
    LP_CALL(readv, FILE, DESCRIPTOR), LP_CALL(writev, FILE, DESCRIPTOR),
    LP_CALL(pread64, FILE, DESCRIPTOR), LP_CALL(pwrite64, FILE, DESCRIPTOR),
    LP_CALL(preadv, FILE, DESCRIPTOR), LP_CALL(pwritev, FILE, DESCRIPTOR),
    LP_CALL(preadv2, FILE, DESCRIPTOR), LP_CALL(pwritev2, FILE, DESCRIPTOR),
    LP_CALL(fsync, FILE, DESCRIPTOR), LP_CALL(fdatasync, FILE, DESCRIPTOR),
    LP_CALL(syncfs, FILE, DESCRIPTOR), LP_CALL(sync_file_range, FILE, DESCRIPTOR),
    LP_CALL(ftruncate, FILE, DESCRIPTOR), LP_CALL(fallocate, FILE, DESCRIPTOR),
    LP_CALL(flock, FILE, DESCRIPTOR), LP_CALL(fcntl, FILE, DESCRIPTOR),
    LP_CALL(ioctl, FILE, DESCRIPTOR), LP_CALL(getdents64, FILE, DESCRIPTOR),
    LP_CALL(sendfile, FILE, DESCRIPTOR), LP_CALL(splice, FILE, DESCRIPTOR),
    LP_CALL(copy_file_range, FILE, DESCRIPTOR), LP_CALL(fstat, FILE, DESCRIPTOR),
    LP_CALL(openat, FILE, PATH_AT), LP_CALL(newfstatat, FILE, PATH_AT),
    LP_CALL(statx, FILE, PATH_AT), LP_CALL(faccessat, FILE, PATH_AT),
    LP_CALL(unlinkat, FILE, PATH_AT), LP_CALL(mkdirat, FILE, PATH_AT),
    LP_CALL(renameat2, FILE, PATH_AT), LP_CALL(readlinkat, FILE, PATH_AT),
    LP_CALL(execve, FILE, PATH), LP_CALL(close, FILE, NOTHING),
    LP_CALL(sync, FILE, NOTHING), LP_CALL(msync, FILE, NOTHING),
    LP_CALL(io_getevents, FILE, NOTHING),
    LP_CALL(accept, SOCKET, DESCRIPTOR), LP_CALL(accept4, SOCKET, DESCRIPTOR),
    LP_CALL(connect, SOCKET, DESCRIPTOR),
    LP_CALL(recvfrom, SOCKET, DESCRIPTOR), LP_CALL(sendto, SOCKET, DESCRIPTOR),
    LP_CALL(recvmsg, SOCKET, DESCRIPTOR), LP_CALL(sendmsg, SOCKET, DESCRIPTOR),
    LP_CALL(recvmmsg, SOCKET, DESCRIPTOR), LP_CALL(sendmmsg, SOCKET, DESCRIPTOR),
    LP_CALL(wait4, CHILD, PID), LP_CALL(waitid, CHILD, ID), LP_CALL(clone, CHILD, NEW_CHILD),
    LP_CALL(rt_sigsuspend, SLEEP, NOTHING), LP_CALL(rt_sigtimedwait, SLEEP, NOTHING),
    LP_CALL(mmap, OTHER, NOTHING), LP_CALL(munmap, OTHER, NOTHING),
    LP_CALL(mprotect, OTHER, NOTHING), LP_CALL(madvise, OTHER, NOTHING),
    LP_CALL(brk, OTHER, NOTHING), LP_CALL(semop, OTHER, NOTHING),
    LP_CALL(semtimedop, OTHER, NOTHING), LP_CALL(msgrcv, OTHER, NOTHING),
    LP_CALL(mq_timedreceive, OTHER, NOTHING), LP_CALL(restart_syscall, OTHER, NOTHING),
#ifdef SYS_clone3
    LP_CALL(clone3, CHILD, NEW_CHILD), LP_CALL(io_uring_enter, POLL, NOTHING),
#endif
#ifdef SYS_epoll_pwait2
    LP_TIMED_CALL(epoll_pwait2, POLL, NOTHING, TIMESPEC, 3),
#endif
#ifdef SYS_futex_waitv
    LP_CALL(futex_waitv, FUTEX, NOTHING),
#endif
#ifdef SYS_poll /* the calls that newer processors go without */
    LP_TIMED_CALL(poll, POLL, POLL_LIST, MILLISECONDS, 2),
    LP_TIMED_CALL(select, POLL, NOTHING, TIMEVAL, 4),
    LP_TIMED_CALL(epoll_wait, POLL, NOTHING, MILLISECONDS, 3),
    LP_CALL(open, FILE, PATH), LP_CALL(stat, FILE, PATH), LP_CALL(lstat, FILE, PATH),
    LP_CALL(access, FILE, PATH), LP_CALL(unlink, FILE, PATH), LP_CALL(rename, FILE, PATH),
    LP_CALL(mkdir, FILE, PATH), LP_CALL(pause, SLEEP, NOTHING), LP_CALL(vfork, CHILD, NEW_CHILD),
#endif
};
/* clang-format on */

enum {
    LP_CALL_ARGUMENTS = 6,
    LP_SMALLEST_PAGE = 4096,
    LP_FUTEX_LOCK_PI2 = 13,
    LP_LARGEST_THREAD_ID = 1 << 22
};

typedef struct lp_look {
    uint32_t process, thread;
    uint64_t arguments[LP_CALL_ARGUMENTS];
    lp_seen_wait *wait;
    char *object; /* the rest of its text */
    size_t room;
} lp_look;

/* Returns how much it got. The call stops at a piece that it cannot read, so each is a page. */
static size_t read_threads_memory(uint32_t thread, uint64_t address, void *into, size_t size) {
    struct iovec own = {into, size}, pieces[(size_t)LP_COPIED_STACK_BYTES / LP_SMALLEST_PAGE + 2];
    size_t count = 0;
    for (size_t done = 0; done < size; done += pieces[count++].iov_len) {
        pieces[count].iov_base = (void *)(uintptr_t)(address + done);
        pieces[count].iov_len =
            LP_MIN(size - done, (size_t)(LP_SMALLEST_PAGE - (address + done) % LP_SMALLEST_PAGE));
    }
    long got = syscall(SYS_process_vm_readv, thread, &own, 1, pieces, count, 0);
    return got < 0 ? 0 : (size_t)got;
}

/* 0 if there is none, or it lies too far off to matter. */
static int64_t time_in_memory(const lp_look *look, uint64_t address, int64_t unit_ns) {
    int64_t parts[2] = {0, 0};
    if (address)
        read_threads_memory(look->thread, address, parts, sizeof parts);
    return (uint64_t)parts[0] >> 32 || (uint64_t)parts[1] >> 30
               ? 0
               : parts[0] * LP_SECOND + parts[1] * unit_ns;
}

static void note_deadline(lp_look *look, uint64_t address, bool is_unix_time) {
    int64_t time = time_in_memory(look, address, 1);
    look->wait->deadline =
        time && is_unix_time ? time - lp_os_unix_ns() + lp_os_monotonic_ns() : time;
}

static void note_timeout(lp_look *look, const lp_blocking_call *call) {
    const uint64_t value = look->arguments[call->timeout_argument];
    const int clock = (int)look->arguments[0];
    if (call->timeout == LP_MILLISECONDS)
        look->wait->timeout_ns = LP_MAX((int)value, 0) * LP_MILLISECOND;
    else if (call->timeout == LP_TIMESPEC_OF_CLOCK && look->arguments[1] & TIMER_ABSTIME)
        note_deadline(look, clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ? value : 0,
                      clock == CLOCK_REALTIME);
    else if (call->timeout != LP_NO_TIMEOUT)
        look->wait->timeout_ns =
            time_in_memory(look, value, call->timeout == LP_TIMEVAL ? 1000 : 1);
}

/* In glibc, a mutex that has waiters is 2, and has its owner two words on; a robust one, or one
 * that inherits priority, holds its owner itself. A join waits for the kernel to clear the other
 * thread's id. */
static void describe_futex(lp_look *look) {
    lp_seen_wait *wait = look->wait;
    const uint32_t operation = (uint32_t)look->arguments[1], value = (uint32_t)look->arguments[2];
    const int command = (int)operation & FUTEX_CMD_MASK;
    uint32_t words[3] = {0, 0, 0};
    wait->object = look->arguments[0];
    read_threads_memory(look->thread, wait->object, words, sizeof words);
    if (command == FUTEX_LOCK_PI || command == LP_FUTEX_LOCK_PI2 ||
        (words[0] & FUTEX_WAITERS && (words[0] & FUTEX_TID_MASK) == words[2] && words[2])) {
        wait->reason = LAPSE_WAIT_MUTEX;
        wait->awaited = words[0] & FUTEX_TID_MASK;
    } else if (value == 2 && (command == FUTEX_WAIT || operation & FUTEX_PRIVATE_FLAG)) {
        wait->reason = command == FUTEX_WAIT ? LAPSE_WAIT_MUTEX : LAPSE_WAIT_FUTEX;
        wait->awaited = words[2];
    } else if (!(operation & FUTEX_PRIVATE_FLAG) && value > 1 && value <= LP_LARGEST_THREAD_ID) {
        wait->reason = LAPSE_WAIT_JOIN;
        wait->awaited = value;
    }
    if (command == FUTEX_WAIT)
        wait->timeout_ns = time_in_memory(look, look->arguments[3], 1);
    else
        note_deadline(look, look->arguments[3],
                      operation & FUTEX_CLOCK_REALTIME || command == FUTEX_LOCK_PI);
}

static bool name_socket_address(lp_look *look, int socket, bool is_peer) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    } address;
    socklen_t size = sizeof address;
    char host[INET6_ADDRSTRLEN];
    memset(&address, 0, sizeof address);
    if (syscall(is_peer ? SYS_getpeername : SYS_getsockname, socket, &address, &size) != 0)
        return false;
    const char *path = address.local.sun_path;
    if (address.any.sa_family == AF_INET &&
        inet_ntop(AF_INET, &address.v4.sin_addr, host, sizeof host))
        snprintf(look->object, look->room, "%s:%u", host, ntohs(address.v4.sin_port));
    else if (address.any.sa_family == AF_INET6 &&
             inet_ntop(AF_INET6, &address.v6.sin6_addr, host, sizeof host))
        snprintf(look->object, look->room, "[%s]:%u", host, ntohs(address.v6.sin6_port));
    else if (address.any.sa_family == AF_UNIX && (path[0] || path[1]))
        snprintf(look->object, look->room, "%c%.*s", path[0] ? path[0] : '@',
                 (int)sizeof address.local.sun_path - 1, path + 1);
    else
        return false;
    return true;
}

/* By its peer, or by where it listens. Before Linux 5.6 it keeps the name that /proc gives it. */
static void name_socket(lp_look *look, int descriptor) {
#ifdef SYS_pidfd_getfd
    int process = (int)syscall(SYS_pidfd_open, look->process, 0);
    if (process < 0)
        return;
    int socket = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    if (socket >= 0) {
        if (!name_socket_address(look, socket, true))
            name_socket_address(look, socket, false);
        syscall(SYS_close, socket);
    }
    syscall(SYS_close, process);
#else
    (void)look, (void)descriptor;
#endif
}

/* The file's server is not asked, since it may be just what hangs. */
static void describe_descriptor(lp_look *look, int descriptor) {
    char path[96];
    unsigned number = lp_linux_number_in_proc(look->thread);
    snprintf(path, sizeof path, "/proc/%u/task/%u/fd/%d", number, number, descriptor);
    ssize_t size = readlink(path, look->object, look->room - 1);
    look->object[size < 0 ? 0 : size] = '\0';
    struct statx status;
    memset(&status, 0, sizeof status);
    if (size < 0 || syscall(SYS_statx, AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO,
                            &status) != 0)
        return;
    lp_seen_wait *wait = look->wait;
    wait->reason = S_ISSOCK(status.stx_mode)                           ? LAPSE_WAIT_SOCKET
                   : S_ISFIFO(status.stx_mode)                         ? LAPSE_WAIT_PIPE
                   : strcmp(look->object, "anon_inode:[eventfd]") == 0 ? LAPSE_WAIT_PIPE
                   : strcmp(look->object, "anon_inode:[timerfd]") == 0 ? LAPSE_WAIT_SLEEP
                   : strcmp(look->object, "anon_inode:[pidfd]") == 0   ? LAPSE_WAIT_CHILD
                   : strncmp(look->object, "anon_inode:", strlen("anon_inode:")) == 0
                       ? LAPSE_WAIT_OTHER
                       : LAPSE_WAIT_FILE;
    if (S_ISSOCK(status.stx_mode) || S_ISFIFO(status.stx_mode))
        wait->object = status.stx_ino;
    if (S_ISSOCK(status.stx_mode))
        name_socket(look, descriptor);
}

static void describe_poll_list(lp_look *look) {
    struct pollfd only;
    uint32_t count = (uint32_t)look->arguments[1];
    if (count == 0)
        look->wait->reason = LAPSE_WAIT_SLEEP;
    else if (count == 1 && read_threads_memory(look->thread, look->arguments[0], &only,
                                               sizeof only) == sizeof only)
        describe_descriptor(look, only.fd);
}

static void describe_object(lp_look *look, lp_call_object object) {
    const uint64_t *arguments = look->arguments;
    if (object == LP_ON_DESCRIPTOR)
        describe_descriptor(look, (int)arguments[0]);
    else if (object == LP_ON_PATH || object == LP_ON_PATH_AT)
        look->object[read_threads_memory(look->thread, arguments[object == LP_ON_PATH_AT],
                                         look->object, look->room - 1)] = '\0';
    else if (object == LP_ON_POLL_LIST)
        describe_poll_list(look);
    else if (object == LP_ON_FUTEX)
        describe_futex(look);
    else if (object == LP_ON_NEW_CHILD)
        look->wait->child = LP_AWAITS_NEWEST_CHILD;
    else if ((object == LP_ON_PID && (int)arguments[0] == -1) ||
             (object == LP_ON_ID && (int)arguments[0] == (int)P_ALL))
        look->wait->child = LP_AWAITS_ANY_CHILD;
    else if (object == LP_ON_PID || (object == LP_ON_ID && (int)arguments[0] == (int)P_PID))
        look->wait->awaited = (uint32_t)LP_MAX((int)arguments[object == LP_ON_ID], 0);
}

static void describe_call(lp_look *look, long number) {
    const lp_blocking_call *call = blocking_calls;
    const lp_blocking_call *const end = call + sizeof blocking_calls / sizeof *blocking_calls;
    char *text = look->wait->text;
    while (call < end && call->number != number)
        call++;
    if (call == end) {
        snprintf(text, LP_WAIT_TEXT_SIZE, "syscall_%ld", number);
        return;
    }
    size_t size = (size_t)snprintf(text, LP_WAIT_TEXT_SIZE, "%s ", call->name);
    look->object = text + size;
    look->room = LP_WAIT_TEXT_SIZE - size;
    look->wait->reason = call->reason;
    describe_object(look, call->object);
    note_timeout(look, call);
    if (!look->object[0])
        text[size - 1] = '\0';
}

static int read_call_of_thread(uint32_t thread, char *text, size_t capacity) {
    char path[96];
    unsigned number = lp_linux_number_in_proc(thread);
    snprintf(path, sizeof path, "/proc/%u/task/%u/syscall", number, number);
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long size = file < 0 ? -1 : syscall(SYS_read, file, text, capacity - 1);
    int error = size < 0 ? errno : 0;
    if (file >= 0)
        syscall(SYS_close, file);
    text[LP_MAX(size, 0)] = '\0';
    if (error != EPERM && error != EACCES)
        return size > 0 && text[0] != 'r' ? 0 : ESRCH;
    /* The files of a thread that is ending belong to root, and it has no memory left. */
    char status[2048];
    lp_linux_read_thread_file(thread, "status", status, sizeof status);
    return strstr(status, "\nVmSize:") ? EPERM : ESRCH;
}

int lp_linux_look_at_thread(uint32_t process, uint32_t thread, lp_seen_wait *wait) {
    LP_KEEP_ERRNO;
    char line[256], *rest;
    memset(wait, 0, offsetof(lp_seen_wait, stack.chain));
    wait->look_began = lp_os_monotonic_ns();
    int error = read_call_of_thread(thread, line, sizeof line);
    if (error)
        return error;
    lp_look look = {process, thread, {0}, wait, NULL, 0};
    long number = strtol(line, &rest, 10);
    for (unsigned i = 0; number >= 0 && i < LP_CALL_ARGUMENTS; i++)
        look.arguments[i] = strtoull(rest, &rest, 16);
    lp_thread_copy *copy = &wait->stack.thread;
    uint64_t stack_pointer = copy->registers[LP_STACK_POINTER] = strtoull(rest, &rest, 16);
    copy->pc = strtoull(rest, &rest, 16);
    copy->known = (uint64_t)1 << LP_STACK_POINTER;
    if (!copy->pc)
        return ESRCH;
    /* A stop interrupts a call, which still shows. A 32-bit program numbers its calls otherwise. */
    if (lp_os_process_is_stopped(thread))
        wait->reason = LAPSE_WAIT_STOPPED;
    else if (number < 0)
        wait->reason = LAPSE_WAIT_PAGE_FAULT;
    else if ((stack_pointer | copy->pc) >> 32)
        describe_call(&look, number);
    copy->stack_size =
        read_threads_memory(thread, stack_pointer, wait->stack.bytes, sizeof wait->stack.bytes);
    return 0;
}

const char *lp_os_explain_refused_look(void) {
    char scope[16];
    lp_linux_read_proc_file("/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope);
    return scope[0] > '0' ? "a process may not be looked at (set kernel.yama.ptrace_scope to 0, or "
                            "give Lapse CAP_SYS_PTRACE)"
                          : "a process may not be looked at, as when it has changed its user (run "
                            "Lapse as root, or give it CAP_SYS_PTRACE)";
}
