/* Clocks, waiting, the environment and facts about the machine, on Linux. */
#include "../counter.h"
#include "linux.h"

#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int64_t read_system_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * LP_SECOND + now.tv_nsec;
}

int64_t lp_os_monotonic_ns(void) {
    return read_system_clock(CLOCK_MONOTONIC);
}
int64_t lp_os_unix_ns(void) {
    return read_system_clock(CLOCK_REALTIME);
}

size_t lp_linux_read_text(const char *path, char *text, size_t capacity) {
    LP_KEEP_ERRNO;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, capacity - 1);
    if (file >= 0)
        close(file);
    text[size < 0 ? 0 : size] = '\0';
    return size < 0 ? 0 : (size_t)size;
}

bool lp_os_counter_is_trustworthy(void) {
#ifdef __x86_64__
    /* The kernel compares the cores' counters and takes "tsc" off this list if they disagree. */
    char sources[256];
    if (lp_linux_read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                           sources, sizeof sources)) {
        const char *tsc = strstr(sources, "tsc ");
        return tsc && (tsc == sources || tsc[-1] == ' ');
    }
    return lp_counter_is_invariant();
#elif defined(__aarch64__)
    /* The architecture gives all cores one counter, but allows it to be too slow to time with. */
    uint64_t ticks_a_second;
    __asm__("mrs %0, cntfrq_el0" : "=r"(ticks_a_second));
    return ticks_a_second >= 10000000;
#else
    return false;
#endif
}

void lp_os_wait(uint32_t *word, uint32_t expected, int64_t timeout_ns) {
    LP_KEEP_ERRNO;
    struct timespec timeout = {timeout_ns / LP_SECOND, timeout_ns % LP_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT, expected, &timeout, NULL, 0);
}

void lp_os_wake(uint32_t *word) {
    LP_KEEP_ERRNO;
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void lp_os_block_interruptions(lp_os_interruptions *saved) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    static_assert(sizeof(sigset_t) <= sizeof saved->signals, "no room for the signal mask");
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, (sigset_t *)(void *)saved->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
}

void lp_os_restore_interruptions(const lp_os_interruptions *saved) {
    pthread_setcancelstate(saved->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, (const sigset_t *)(const void *)saved->signals, NULL);
}

bool lp_os_has_environment(void) {
    return environ != NULL;
}

const char *lp_os_environment(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void lp_os_set_environment(const char *name, const char *value) {
    LP_KEEP_ERRNO;
    setenv(name, value, 1);
}

uint64_t lp_os_random(void) {
    LP_KEEP_ERRNO;
    uint64_t number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != (ssize_t)sizeof number)
        number = (uint64_t)lp_os_unix_ns() * 0x9e3779b97f4a7c15u + lp_os_process_id();
    return number;
}

/* A closed pipe on standard error must not kill the program, so the SIGPIPE that this write would
 * raise is blocked and then taken. */
void lp_os_write_error(const char *line) {
    LP_KEEP_ERRNO;
    sigset_t pipe_signal, before;
    const struct timespec at_once = {0, 0};
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
    /* Unlike the C library's functions, these are no cancellation points. */
    if (syscall(SYS_write, STDERR_FILENO, line, strlen(line)) < 0 && errno == EPIPE)
        syscall(SYS_rt_sigtimedwait, &pipe_signal, NULL, &at_once, (size_t)NSIG / 8);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static int processor_field(const char *info, const char *label, const char **value) {
    const char *line = strstr(info, label), *colon = line ? strstr(line, ": ") : NULL;
    *value = colon ? colon + 2 : "";
    return (int)strcspn(*value, "\n");
}

/* Arm's processors have numbers for their maker and their design in place of a name. */
static void read_processor_name(char *name, size_t capacity) {
    char info[2048];
    const char *model, *maker, *part;
    lp_linux_read_text("/proc/cpuinfo", info, sizeof info);
    int model_size = processor_field(info, "model name", &model),
        maker_size = processor_field(info, "CPU implementer", &maker),
        part_size = processor_field(info, "CPU part", &part);
    if (maker_size)
        snprintf(name, capacity, "Arm, implementer %.*s, part %.*s", maker_size, maker, part_size,
                 part);
    else
        snprintf(name, capacity, "%.*s", model_size, model);
}

void lp_os_gather_facts(lp_os_facts *facts) {
    LP_KEEP_ERRNO;
    memset(facts, 0, sizeof *facts);
    if (readlink("/proc/self/exe", facts->executable, sizeof facts->executable - 1) < 0)
        snprintf(facts->executable, sizeof facts->executable, "%s", program_invocation_name);
    size_t size =
        lp_linux_read_text("/proc/self/cmdline", facts->command_line, sizeof facts->command_line);
    for (size_t i = 0; i + 1 < size; i++)
        if (!facts->command_line[i])
            facts->command_line[i] = ' ';
    gethostname(facts->host, sizeof facts->host - 1);
    read_processor_name(facts->processor, sizeof facts->processor);
}
