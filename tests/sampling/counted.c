/* A program whose counts are known. With FAKE_PROCESSOR it is linked so that the kernel's clock
 * stands in for the processor's counters, which a virtual machine may lack: it counts a cycle and
 * an instruction each nanosecond, but is said to count instructions only half of the time, never to
 * get to branches, and to know nothing of the others. */
#include <lapse/lapse.h>

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifdef FAKE_PROCESSOR
enum {
    MOST_DESCRIPTORS = 4096
};
static _Atomic unsigned char counted_by[MOST_DESCRIPTORS]; /* the event's config, plus one */

long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);
ssize_t __real_read(int descriptor, void *bytes, size_t size);
ssize_t __wrap_read(int descriptor, void *bytes, size_t size);

__attribute__((no_sanitize("address"))) long __wrap_syscall(long number, ...) {
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (number != SYS_perf_event_open)
        return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    struct perf_event_attr event = *(const struct perf_event_attr *)words[0];
    unsigned char counter = event.type == PERF_TYPE_HARDWARE ? (unsigned char)event.config + 1 : 0;
    if (counter) {
        bool is_idle = event.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
        errno = ENOENT;
        if (event.config > PERF_COUNT_HW_INSTRUCTIONS && !is_idle)
            return -1;
        event.type = PERF_TYPE_SOFTWARE;
        event.config = is_idle ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
    }
    long descriptor = __real_syscall(number, &event, words[1], words[2], words[3], words[4]);
    if (descriptor >= 0 && descriptor < MOST_DESCRIPTORS)
        counted_by[descriptor] = counter;
    return descriptor;
}

/* The third word is for how long it ran. */
ssize_t __wrap_read(int descriptor, void *bytes, size_t size) {
    ssize_t got = __real_read(descriptor, bytes, size);
    int counter = descriptor >= 0 && descriptor < MOST_DESCRIPTORS ? counted_by[descriptor] : 0;
    if (got >= 24 && counter == PERF_COUNT_HW_INSTRUCTIONS + 1)
        ((uint64_t *)bytes)[2] /= 2;
    if (got >= 24 && counter == PERF_COUNT_HW_BRANCH_INSTRUCTIONS + 1)
        ((uint64_t *)bytes)[2] = 0;
    return got;
}
#endif

/* A sanitizer's own memory would fault too. */
#define APART __attribute__((noinline, no_sanitize("address", "thread", "undefined")))

static char *map_pages(long count) {
    size_t size = (size_t)(count * sysconf(_SC_PAGESIZE));
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

#define TOUCHER(name, count)                                       \
    APART static void name(volatile char *pages, long page_size) { \
        for (long i = 0; i < (count); i++)                         \
            pages[i * page_size] = 1;                              \
    }

TOUCHER(touch_many, 500)
TOUCHER(touch_few, 7)

/* A few faults right after a burst are what sampling alone would get wrong. */
APART static void *fault(void *unused) {
    long page_size = sysconf(_SC_PAGESIZE);
    for (int i = 0; i < 4; i++) {
        char *many = map_pages(500), *few = map_pages(7);
        LAPSE_ZONE("many");
        touch_many(many, page_size);
        {
            LAPSE_ZONE("few");
            touch_few(few, page_size);
        }
    }
    LAPSE_ZONE("zones");
    for (int i = 0; i < 30000; i++) {
        LAPSE_ZONE("empty");
    }
    return unused;
}

APART static void *spin(void *unused) {
    LAPSE_ZONE("spin");
    struct timespec used;
    do {
        for (volatile int i = 0; i < 300000; i = i + 1)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec == 0 && used.tv_nsec < 200000000);
    return unused;
}

/* With "wait" it starts after a line of input. */
int main(int count, char **words) {
    void *(*work)(void *) = count > 1 && strcmp(words[1], "spin") == 0 ? spin : fault;
    if (count > 1 && strcmp(words[1], "wait") == 0 &&
        (puts("ready") < 0 || fflush(stdout) || getchar() < 0))
        return 1;
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    work(NULL);
    return 0;
}
