/* Clocks, memory, the environment and facts about the machine, on Linux. */
#include "../counter.h"
#include "linux.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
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

/* A memfd counts as a file, so growing it past the limit on file sizes would raise SIGXFSZ. The
 * soft limit is lifted for that moment; a hard one leaves no way. */
static int size_memory_file(int file, size_t size) {
    struct rlimit limit, lifted;
    getrlimit(RLIMIT_FSIZE, &limit);
    if (limit.rlim_max < size)
        return EFBIG;
    lifted = limit;
    lifted.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &lifted);
    int error = ftruncate(file, (off_t)size) ? errno : 0;
    setrlimit(RLIMIT_FSIZE, &limit);
    if (!error && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
        return errno;
    return error;
}

int lp_os_map(lp_os_mapping *mapping, size_t size, bool shareable) {
    LP_KEEP_ERRNO;
    int file = shareable ? memfd_create("lapse-pool", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
    int error = !shareable ? 0 : file < 0 ? errno : size_memory_file(file, size);
    int kind = shareable ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    void *base = MAP_FAILED;
    if (!error)
        base = mmap(NULL, size, PROT_READ | PROT_WRITE, kind | MAP_NORESERVE, file, 0);
    if (base == MAP_FAILED) {
        error = error ? error : errno;
        if (file >= 0)
            close(file);
        return error;
    }
    /* Huge pages would make each thinly used table cost megabytes. */
    madvise(base, size, MADV_NOHUGEPAGE);
    madvise(base, size, MADV_DONTDUMP);
    mapping->base = base;
    mapping->size = size;
    mapping->handle = file;
    return 0;
}

int lp_os_reserve(lp_os_mapping *mapping, size_t size, bool shareable) {
    return lp_os_map(mapping, size, shareable);
}

bool lp_os_commit(void *start, size_t size) {
    (void)start, (void)size;
    return true;
}

int lp_os_move_mapping(lp_os_mapping *from, lp_os_mapping *onto) {
    LP_KEEP_ERRNO;
    if (mremap(from->base, from->size, onto->size, MREMAP_MAYMOVE | MREMAP_FIXED, onto->base) ==
        MAP_FAILED)
        return errno;
    if (onto->handle >= 0)
        close(onto->handle);
    onto->handle = from->handle;
    return 0;
}

void lp_os_unmap(lp_os_mapping *mapping) {
    LP_KEEP_ERRNO;
    munmap(mapping->base, mapping->size);
    if (mapping->handle >= 0)
        close(mapping->handle);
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
    if (write(STDERR_FILENO, line, strlen(line)) < 0 && errno == EPIPE)
        sigtimedwait(&pipe_signal, NULL, &at_once);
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
