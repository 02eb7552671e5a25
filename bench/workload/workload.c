/* The measured program. It is built once for each profiler, language and kind of library.
 *
 *   workload burst COUNT THREADS KIND...
 *       the median nanoseconds an operation over COUNT bursts, for each kind; they take turns
 *   workload flood KIND COUNT [THREADS]
 *       the mean over COUNT operations with no pause, which each of the threads makes
 *   workload launch PROGRAM
 *       the nanoseconds from exec to PROGRAM's first finished zone */
#include "../measuring.h"
#include "interfaces.h"
#include "loop.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    OPERATIONS_PER_BURST = 20000,
    OPERATIONS_PER_FRAME = 100000,
    BURST_PERIOD_NS = 16000000,
    MAX_BURSTS = 1000,
    MAX_THREADS = 16,
    MAX_KINDS = 3,
    NEVER_REACHED_NS = 1000000000
};

#if defined(__x86_64__)
#define READ_COUNTER() __asm__ __volatile__("rdtsc" : : : "rax", "rdx")
#elif defined(__aarch64__)
#define READ_COUNTER() __asm__ __volatile__("mrs x9, cntvct_el0" : : : "x9")
#else
#define READ_COUNTER() (void)now_ns()
#endif

static const char text[] = "entity 4711 moved to sector 12";
static double level;
static char block[64];
DEFINE_LOCK(uncontended);

DEFINE_KIND(empty, KEEP_ORDER(), KEEP_ORDER())
DEFINE_KIND(floor, READ_COUNTER(), READ_COUNTER())
DEFINE_KIND(zone, ZONE(NULL), KEEP_ORDER())
DEFINE_KIND(text, ZONE_WITH_TEXT(NULL, text, sizeof text - 1), KEEP_ORDER())
DEFINE_KIND(plot, PLOT("level", level), level += 0.5)
DEFINE_KIND(message, MESSAGE(text, sizeof text - 1), KEEP_ORDER())
DEFINE_KIND(allocation, ALLOCATE(block, sizeof block); RELEASE(block), KEEP_ORDER())
DEFINE_KIND(lock, LOCK(uncontended); UNLOCK(uncontended), KEEP_ORDER())
DEFINE_KIND(stack, ZONE_WITH_STACK(NULL, 10), KEEP_ORDER())

/* Under --locks, the second pair of calls goes straight to the C library. */
typedef int mutex_call(pthread_mutex_t *mutex);
static pthread_mutex_t plain_mutex = PTHREAD_MUTEX_INITIALIZER;
static mutex_call *libc_lock, *libc_unlock;
DEFINE_KIND(mutex, pthread_mutex_lock(&plain_mutex);
            pthread_mutex_unlock(&plain_mutex), KEEP_ORDER())
DEFINE_KIND(libc_mutex, libc_lock(&plain_mutex); libc_unlock(&plain_mutex), KEEP_ORDER())

static void find_libc_mutex(void) {
    void *libc = dlopen("libc.so.6", RTLD_LAZY);
    libc_lock = (mutex_call *)dlsym(libc, "pthread_mutex_lock");
    libc_unlock = (mutex_call *)dlsym(libc, "pthread_mutex_unlock");
}

/* So that there are ten frames to take. */
#define DEFINE_CALLER(name, callee)                    \
    static __attribute__((noinline)) void name(void) { \
        callee();                                      \
        KEEP_ORDER();                                  \
    }
DEFINE_CALLER(stack_2, stack_outer)
DEFINE_CALLER(stack_3, stack_2)
DEFINE_CALLER(stack_4, stack_3)
DEFINE_CALLER(stack_5, stack_4)
DEFINE_CALLER(stack_6, stack_5)
DEFINE_CALLER(stack_7, stack_6)
DEFINE_CALLER(stack_8, stack_7)
DEFINE_CALLER(stack_9, stack_8)
DEFINE_CALLER(stack_10, stack_9)

#ifndef TRACY_ENABLE
DEFINE_KIND(kept, LAPSE_ZONE_IF_SLOWER(NULL, 0), KEEP_ORDER())
DEFINE_KIND(discarded, LAPSE_ZONE_IF_SLOWER(NULL, NEVER_REACHED_NS), KEEP_ORDER())

/* One chain of phases goes on through all calls, so that each phase is one LAPSE_NEXT. */
static __attribute__((noinline)) void phases(void) {
    static __thread lapse_token last_phase;
    lapse_token phase = last_phase;
    for (int i = 0; i < OPERATIONS_PER_CALL; i++) {
        if (i)
            empty_inner();
        LAPSE_NEXT(phase, "phase");
    }
    last_phase = phase;
}

static void zones_in_frames(void) {
    static __thread int64_t operations;
    zone_outer();
    if ((operations += OPERATIONS_PER_CALL) % OPERATIONS_PER_FRAME == 0)
        LAPSE_FRAME();
}

static void suspend(void) {
    lapse_suspend();
}

static void switch_off(void) {
    (void)lapse_set_status("*", LAPSE_OFF);
}
#endif

typedef struct kind {
    const char *name;
    void (*call)(void);
    void (*prepare)(void);
} kind;

static const kind kinds[] = {
    {"empty", empty_outer, NULL},
    {"floor", floor_outer, NULL},
    {"zone", zone_outer, NULL},
    {"text", text_outer, NULL},
    {"plot", plot_outer, NULL},
    {"message", message_outer, NULL},
    {"allocation", allocation_outer, NULL},
    {"lock", lock_outer, NULL},
    {"mutex", mutex_outer, NULL},
    {"libc_mutex", libc_mutex_outer, find_libc_mutex},
    {"stack", stack_10, NULL},
#ifndef TRACY_ENABLE
    {"kept", kept_outer, NULL},
    {"discarded", discarded_outer, NULL},
    {"frames", zones_in_frames, NULL},
    {"next", phases, NULL},
    {"suspended", zone_outer, suspend},
    {"off", zone_outer, switch_off},
#endif
#ifdef HAS_AUTOMATIC_ZONES
    {"automatic", automatic_outer, NULL},
#endif
};

static const kind *prepare(const char *name) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(kinds[i].name, name) != 0)
            continue;
        while (!IS_READY())
            usleep(1000);
        if (kinds[i].prepare)
            kinds[i].prepare();
        return &kinds[i];
    }
    fprintf(stderr, "workload: no kind '%s'\n", name);
    exit(2);
}

static double time_each(const kind *work, int64_t operations) {
    void (*call)(void) = work->call;
    int64_t start = now_ns();
    for (int64_t done = 0; done < operations; done += OPERATIONS_PER_CALL)
        call();
    return (double)(now_ns() - start) / (double)operations;
}

static const kind *burst_kinds[MAX_KINDS];
static int64_t burst_kind_count, burst_count, first_burst_at;
static double costs[MAX_KINDS][MAX_THREADS * MAX_BURSTS];

/* The machine's speed drifts by more than a zone costs above the floor, so kinds that are compared
 * share each period, in an order that rotates. Every burst follows a sleep. */
static void *run_bursts(void *thread_number) {
    int64_t first = (int64_t)(intptr_t)thread_number * burst_count;
    for (int64_t turn = 0; turn < burst_count * burst_kind_count; turn++) {
        int64_t due = first_burst_at + turn * BURST_PERIOD_NS / burst_kind_count;
        struct timespec until = {(time_t)(due / 1000000000), (long)(due % 1000000000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        int64_t which = (turn + turn / burst_kind_count) % burst_kind_count;
        costs[which][first + turn / burst_kind_count] =
            time_each(burst_kinds[which], OPERATIONS_PER_BURST);
    }
    return NULL;
}

/* The bursts always run on threads of their own, as libc's locks are cheaper until there is one. */
static void burst(int64_t count, int64_t threads, char **names) {
    pthread_t ids[MAX_THREADS];
    for (; *names; names++)
        burst_kinds[burst_kind_count++] = prepare(*names);
    burst_count = count;
    first_burst_at = now_ns() + BURST_PERIOD_NS;
    for (int64_t i = 0; i < threads; i++)
        if (pthread_create(&ids[i], NULL, run_bursts, (void *)(intptr_t)i) != 0)
            exit(1);
    for (int64_t i = 0; i < threads; i++)
        pthread_join(ids[i], NULL);
    for (int64_t i = 0; i < burst_kind_count; i++)
        printf("%f\n", sort_for_median(costs[i], (size_t)(count * threads)));
}

static const kind *flood_kind;
static int64_t flood_count;

static void *run_flood(void *unused) {
    time_each(flood_kind, flood_count);
    return unused;
}

/* Until the last thread has finished. */
static double flood(const kind *work, int64_t count, int64_t threads) {
    pthread_t ids[MAX_THREADS];
    flood_kind = work;
    flood_count = count;
    int64_t start = now_ns();
    for (int64_t i = 1; i < threads; i++)
        if (pthread_create(&ids[i], NULL, run_flood, NULL) != 0)
            exit(1);
    run_flood(NULL);
    for (int64_t i = 1; i < threads; i++)
        pthread_join(ids[i], NULL);
    return (double)(now_ns() - start) / (double)count;
}

static int64_t number(const char *digits, int64_t most) {
    int64_t value = strtoll(digits, NULL, 10);
    if (value < 1 || value > most) {
        fprintf(stderr, "workload: '%s' is not from 1 to %" PRId64 "\n", digits, most);
        exit(2);
    }
    return value;
}

static int launch(const char *program) {
    char stamp[24];
    snprintf(stamp, sizeof stamp, "%" PRId64, now_ns());
    execl(program, program, "launched", stamp, (char *)NULL);
    perror(program);
    return 1;
}

int main(int count, char **arguments) {
    const char *mode = count > 1 ? arguments[1] : "";
    if (count > 4 && count <= 4 + MAX_KINDS && strcmp(mode, "burst") == 0) {
        burst(number(arguments[2], MAX_BURSTS), number(arguments[3], MAX_THREADS), arguments + 4);
    } else if ((count == 4 || count == 5) && strcmp(mode, "flood") == 0) {
        printf("%f\n", flood(prepare(arguments[2]), number(arguments[3], INT64_MAX),
                             count == 5 ? number(arguments[4], MAX_THREADS) : 1));
    } else if (count == 3 && strcmp(mode, "launch") == 0) {
        return launch(arguments[2]);
    } else if (count == 3 && strcmp(mode, "launched") == 0) {
        zone_inner();
        printf("%" PRId64 "\n", now_ns() - number(arguments[2], INT64_MAX));
    } else {
        fprintf(stderr, "workload: this is run by lapse_bench\n");
        return 2;
    }
#ifdef BENCH_REAL_TRACY
    /* An orderly exit would wait for a conversation that the discarding reader does not hold. */
    fflush(stdout);
    _exit(0);
#endif
    return 0;
}
