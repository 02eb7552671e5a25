/* The program that the soak test watches: `soak_subject LAPSE NAME`. It reads the port that it is
 * reached at, and runs until its input ends. Then it prints what a trace of the whole run must
 * hold. With SOAK_ONE_THREAD it does the work of its threads itself, and never suspends.
 *
 * It knows that in two ways. "gated" zones are made under a lock that every suspend and resume
 * takes, and counted by the state alone. "racing" zones take no lock, and are counted by their
 * tokens. "serial" zones are gated, and carry their number. */
#include <lapse/lapse.h>

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TICK_MS = 10,
    LIVE_THREADS = 8,
    TICKS_PER_SUSPEND = 25,
    TICKS_SUSPENDED = 4,
    SUSPENDS_PER_REMOTE_ONE = 8,
    TICKS_PER_SNAPSHOT = 130
};

static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static bool is_suspended;
static atomic_ulong gated, racing, messages, threads;
static unsigned long serial, suspends;

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "cannot %s\n", what);
        _exit(EXIT_FAILURE);
    }
}

static void make_gated_zones(void) {
    pthread_rwlock_rdlock(&gate);
    for (int i = 0; i < 20; i++) {
        LAPSE_ZONE("gated");
    }
    LAPSE_MESSAGE("tick");
    gated += is_suspended ? 0 : 20;
    messages += !is_suspended;
    pthread_rwlock_unlock(&gate);
}

/* It leaves a zone open across a sleep, so that suspends, attaches and snapshots fall inside. */
static void race(useconds_t sleep) {
    LAPSE_ZONE_AS(zone, "racing");
    LAPSE_ALLOC(&zone, sizeof zone);
    make_gated_zones();
    usleep(sleep);
    LAPSE_FREE(&zone);
    racing += zone != 0;
}

static void *work(void *tick) {
    uintptr_t number = (uintptr_t)tick;
    if (number % 2)
        lapse_thread_name("worker");
    for (uintptr_t i = 0; i <= number % 5; i++)
        race((useconds_t)(number % 7 * 1000));
    threads++;
    return NULL;
}

static void make_serial_zone(void) {
    LAPSE_ZONE_AS(zone, "serial");
    if (!is_suspended)
        lapse_zone_value(zone, (int64_t)++serial);
}

static void set_suspended(bool suspended, const char *lapse, int port) {
    pthread_rwlock_wrlock(&gate);
    suspends += suspended;
    if (suspends % SUSPENDS_PER_REMOTE_ONE == 1) {
        char command[4200];
        snprintf(command, sizeof command, "'%s' control --connect %d %s >/dev/null 2>&1", lapse,
                 port, suspended ? "suspend" : "resume");
        require(system(command) == 0, "run lapse control");
    } else {
        (suspended ? lapse_suspend : lapse_resume)();
    }
    is_suspended = suspended;
    pthread_rwlock_unlock(&gate);
}

static void take_snapshot(const char *name) {
    char writing[256], written[256];
    snprintf(writing, sizeof writing, "%s-writing.lapse", name);
    snprintf(written, sizeof written, "%s-snapshot.lapse", name);
    require(lapse_snapshot(writing) == 0 && rename(writing, written) == 0, "take a snapshot");
}

int main(int count, char **words) {
    char line[16];
    require(count == 3 && fgets(line, sizeof line, stdin), "start");
    int port = (int)strtol(line, NULL, 10);
    make_serial_zone(); /* so that no trace is empty */
    printf("pid %d\n", (int)getpid());
    fflush(stdout);

    pthread_t workers[LIVE_THREADS];
    const bool has_workers = !getenv("SOAK_ONE_THREAD");
    uintptr_t tick = 0;
    for (; poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, TICK_MS) <= 0; tick++) {
        pthread_t *worker = &workers[tick % LIVE_THREADS];
        if (has_workers && tick >= LIVE_THREADS)
            pthread_join(*worker, NULL);
        if (has_workers)
            require(pthread_create(worker, NULL, work, (void *)tick) == 0, "start a thread");
        else
            race(0);
        make_serial_zone();
        LAPSE_FRAME();
        if (has_workers && tick % TICKS_PER_SUSPEND == TICKS_PER_SUSPEND - TICKS_SUSPENDED - 1)
            set_suspended(true, words[1], port);
        else if (has_workers && tick % TICKS_PER_SUSPEND == TICKS_PER_SUSPEND - 1)
            set_suspended(false, words[1], port);
        if (tick % TICKS_PER_SNAPSHOT == TICKS_PER_SUSPEND)
            take_snapshot(words[2]);
    }
    for (uintptr_t i = 0; has_workers && i < LIVE_THREADS && i < tick; i++)
        pthread_join(workers[i], NULL);
    printf("gated %lu racing %lu serial %lu messages %lu suspends %lu threads %lu\n", gated, racing,
           serial, messages, suspends, threads);
    return 0;
}
