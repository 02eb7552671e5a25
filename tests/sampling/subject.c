/* The program that is sampled, built with and without instrumentation. Its argument is what it
 * does. Work is measured in processor time, so that other load on the machine changes nothing. */
#include <lapse/lapse.h>
#include <lapse/stacks.h>

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A function that spins by itself. Its name keeps the compiler from merging it with its like. It
 * reads the clock only about once a millisecond, since that system call draws samples too. */
#define SPINNER(name)                                                                     \
    __attribute__((noinline, no_sanitize("thread"))) static void name(int milliseconds) { \
        long long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000LL;      \
        do                                                                                \
            for (int i = 0; i < 2000000; i++)                                             \
                __asm__ __volatile__("" : : "r"(#name));                                  \
        while (read_ns(CLOCK_THREAD_CPUTIME_ID) < end);                                   \
    }

SPINNER(three_quarters)
SPINNER(one_quarter)
SPINNER(before)
SPINNER(during)
SPINNER(during_own_pause)
SPINNER(after)
SPINNER(in_worker)
SPINNER(in_child)

/* On a busy machine one sample of the timer can stand for 25 ms, which must be a small share. */
static void split(void) {
    three_quarters(1800);
    one_quarter(600);
}

__attribute__((noinline)) static void middle(void) {
    during(100);
    __asm__ __volatile__("");
}

__attribute__((noinline)) static void outer(void) {
    middle();
    __asm__ __volatile__("");
}

__attribute__((noinline)) static void physics(void) {
    during(1200);
    __asm__ __volatile__("");
}

__attribute__((noinline)) static void audio(void) {
    during(400);
    __asm__ __volatile__("");
}

static void callers(void) {
    physics();
    audio();
}

__attribute__((noinline)) static void descend(int levels) {
    if (levels)
        descend(levels - 1);
    else
        before(80);
    __asm__ __volatile__("");
}

__attribute__((noinline)) static void with_large_frame(void) {
    char room[100000];
    __asm__ __volatile__("" : : "r"(room));
    after(80);
    __asm__ __volatile__("");
}

static void hard_stacks(void) {
    descend(300);
    with_large_frame();
    outer();
}

static void call_through_stubs(void) {
    for (long long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + 400000000;
         read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 100000; i++)
            __asm__ __volatile__("" : : "r"(pthread_getconcurrency()));
}

static void stack_and_spin(void) {
    LAPSE_MESSAGE_STACK("here", 1);
    outer();
}

static void *work(void *unused) {
    pthread_setname_np(pthread_self(), "worker");
    LAPSE_ZONE("work");
    in_worker(100);
    return unused;
}

static void with_worker(void (*own_part)(int milliseconds)) {
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    own_part(100);
    pthread_join(worker, NULL);
}

static void threads(void) {
    before(20);
    with_worker(during);
}

static void *nap(void *unused) {
    LAPSE_ZONE("nap");
    nanosleep(&(struct timespec){0, 100000}, NULL);
    return unused;
}

/* Most of them are gone before the recorder can look at them. */
static void brief_threads(void) {
    threads();
    for (int round = 0; round < 10; round++) {
        pthread_t nappers[4];
        for (int i = 0; i < 4; i++)
            pthread_create(&nappers[i], NULL, nap, NULL);
        for (int i = 0; i < 4; i++)
            pthread_join(nappers[i], NULL);
    }
}

static void *spin_and_sleep(void *barrier) {
    pthread_setname_np(pthread_self(), "first name");
    in_worker(80);
    pthread_barrier_wait(barrier);
    for (;;)
        pause();
    return NULL;
}

static void rename_threads(void) {
    static pthread_barrier_t barrier;
    pthread_t worker;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&worker, NULL, spin_and_sleep, &barrier);
    pthread_barrier_wait(&barrier);
    during(80);
    pthread_setname_np(worker, "last name");
    pthread_setname_np(pthread_self(), "leader");
}

static void family(void) {
    pid_t child = fork();
    if (child == 0) {
        in_child(100);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    threads();
}

/* Prints how long the sleep really took. */
static void sleep_and_spin(void) {
    before(20);
    LAPSE_ZONE("sleep and spin");
    long long start = read_ns(CLOCK_MONOTONIC);
    nanosleep(&(struct timespec){0, 50000000}, NULL);
    long long slept = read_ns(CLOCK_MONOTONIC) - start;
    during(50);
    printf("%lld\n", slept);
}

static void pauses(void) {
    before(80);
    lapse_suspend();
    during(30);
    usleep(1000);
    lapse_resume();
    lapse_suspend_thread();
    during_own_pause(30);
    usleep(1000);
    lapse_resume_thread();
    after(60);
}

static void switch_by_calls(void) {
    before(30);
    printf("%d ", lapse_set_sample_rate(0) == EINVAL && lapse_set_sample_rate(200) == 0);
    printf("%d ", lapse_record_cpu_samples(1));
    printf("%d\n", lapse_record_context_switches(1) == ENOTSUP);
    during(100);
    lapse_record_cpu_samples(0);
    lapse_record_context_switches(0);
    after(30);
}

static void snapshot(void) {
    during(80);
    usleep(1000);
    exit(lapse_snapshot("t.lapse"));
}

/* Works a little for each line of its input. */
static void serve(void) {
    char line[32];
    puts("ready");
    for (fflush(stdout); fgets(line, sizeof line, stdin); fflush(stdout)) {
        LAPSE_ZONE("serve");
        (line[0] == 'b' ? before : line[0] == 'd' ? during : after)(80);
        usleep(1000);
        printf("done %s", line);
    }
}

static volatile sig_atomic_t signals_taken;

static void count_signal(int number) {
    (void)number;
    signals_taken++;
}

/* Prints how many sleeps were cut short, how many signals its handlers got once the profiler has
 * had time to notice them, and whether one is pending while all are blocked. */
static void use_signals(void) {
    int interruptions = 0;
    for (int i = 0; i < 20; i++) {
        before(3);
        interruptions += poll(NULL, 0, 1) < 0;
    }
    signal(SIGPROF, count_signal);
    signal(SIGURG, count_signal);
    usleep(200000);
    signals_taken = 0;
    during(80);
    raise(SIGURG);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    usleep(200000);
    while (sigtimedwait(&all, NULL, &(struct timespec){0, 0}) > 0)
        continue;
    after(30);
    int pending = sigtimedwait(&all, NULL, &(struct timespec){0, 0});
    printf("%d %d %d\n", interruptions, (int)signals_taken, pending > 0);
}

/* To the first or the last core that it may use. Returns which that is. */
static int move_to_core(int to_last) {
    static cpu_set_t allowed;
    if (!CPU_COUNT(&allowed))
        sched_getaffinity(0, sizeof allowed, &allowed);
    int core = to_last ? CPU_SETSIZE - 1 : 0;
    while (!CPU_ISSET(core, &allowed))
        core += to_last ? -1 : 1;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_setaffinity(0, sizeof one, &one);
    return core;
}

static void migrate(void) {
    int first = move_to_core(0);
    LAPSE_ZONE("migrate");
    printf("%d,%d\n", first, move_to_core(1));
}

static void compete(void) {
    printf("%d\n", move_to_core(1));
    with_worker(during);
}

/* Keeps its recorder from reading. */
static void overflow(void) {
    kill(getppid(), SIGSTOP);
    during(300);
    kill(getppid(), SIGCONT);
}

static void leave_main_thread(void) {
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    puts("flushed at exit");
    pthread_exit(NULL);
}

/* Prints how often it did not get the lowest free number. */
static void use_descriptors(void) {
    int lowest = dup(0), surprises = 0;
    for (long long end = read_ns(CLOCK_MONOTONIC) + 100000000; read_ns(CLOCK_MONOTONIC) < end;) {
        close(lowest);
        surprises += dup(0) != lowest;
    }
    printf("%d\n", surprises);
}

static void lock_memory(void) {
    before(30);
    printf("%d\n", mlockall(MCL_CURRENT | MCL_FUTURE));
    during(80);
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"split", split},
                     {"deep", outer},
                     {"callers", callers},
                     {"hard", hard_stacks},
                     {"stubs", call_through_stubs},
                     {"stack", stack_and_spin},
                     {"threads", threads},
                     {"brief", brief_threads},
                     {"rename", rename_threads},
                     {"family", family},
                     {"sleep", sleep_and_spin},
                     {"pauses", pauses},
                     {"calls", switch_by_calls},
                     {"snapshot", snapshot},
                     {"serve", serve},
                     {"signals", use_signals},
                     {"migrate", migrate},
                     {"compete", compete},
                     {"overflow", overflow},
                     {"descriptors", use_descriptors},
                     {"lock", lock_memory},
                     {"leave", leave_main_thread}};
    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(words[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            if (count > 2)
                execv(words[2], words + 2);
            return 0;
        }
    return 2;
}
