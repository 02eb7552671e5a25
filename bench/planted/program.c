/* planted CAUSE SEED [MILLISECONDS]: a short game with one slow frame, whose cause is known. It
 * prints the right answer: the frame, `cause`, the thread and the zone, with tabs between.
 *
 * The seed chooses the frame, the delay, the usual work, whether locks and jobs are instrumented,
 * whether the culprit carries on afterwards, and two threads that have nothing to do with it. Work
 * is measured in processor time, so a busy machine makes it longer, as it would real work. */
#include <lapse/lapse.h>
#include <lapse/pthread.h>

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

#define APART __attribute__((noinline))

enum {
    FRAMES = 20,
    HOGS = 3,
    JOBS = 4,
    CHUNK = 1 << 18
};

static uint64_t seed;
static int64_t delay_us, usual_us;
static bool is_instrumented, carries_on;
static atomic_bool is_over;

static int64_t pick(int64_t least, int64_t most) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return least + (int64_t)((seed >> 33) % (uint64_t)(most - least + 1));
}

static void require(bool holds, const char *what) {
    if (!holds) {
        perror(what);
        _exit(2);
    }
}

static int64_t microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static APART void compute(int64_t us) {
    for (int64_t end = microseconds(CLOCK_THREAD_CPUTIME_ID) + us;
         microseconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 2000; i++)
            continue;
}

static void nap(int64_t us) {
    nanosleep(&(struct timespec){us / 1000000, us % 1000000 * 1000}, NULL);
}

/* A thread that runs what it is given. */
typedef struct helper {
    const char *name;
    pthread_t thread;
    sem_t wanted;
    void (*task)(void);
} helper;

static helper first = {.name = "First"}, second = {.name = "Second"};

static void *serve(void *argument) {
    helper *self = argument;
    lapse_thread_name(self->name);
    for (sem_wait(&self->wanted); !is_over; sem_wait(&self->wanted))
        self->task();
    return NULL;
}

static void ask(helper *whom, void (*task)(void)) {
    whom->task = task;
    sem_post(&whom->wanted);
}

static void maybe_carry_on(void) {
    LAPSE_ZONE("tidy up");
    compute(carries_on ? 1500 : 0);
}

static void *mix_audio(void *period_us) {
    lapse_thread_name("Audio");
    while (!is_over) {
        nap(*(int64_t *)period_us);
        LAPSE_ZONE("mix");
        compute(60);
    }
    return NULL;
}

static void *prefetch(void *length_us) {
    lapse_thread_name("Background");
    while (!is_over) {
        LAPSE_ZONE("prefetch");
        compute(*(int64_t *)length_us);
    }
    return NULL;
}

static void slower_code(bool is_slow) {
    LAPSE_ZONE("solve");
    compute(usual_us + is_slow * delay_us);
}

static void more_calls(bool is_slow) {
    for (int64_t i = (usual_us + is_slow * delay_us) / 20; i > 0; i--) {
        LAPSE_ZONE("collide");
        compute(20);
    }
}

static sem_t hogs_wanted;
static atomic_bool hogs_may_rest;

static void *hog(void *core) {
    sched_setaffinity(0, sizeof(cpu_set_t), core);
    sem_wait(&hogs_wanted);
    while (!hogs_may_rest)
        continue;
    return NULL;
}

/* The work may be shorter than a time slice, so the thread offers its core to the hogs. */
static void preemption(bool is_slow) {
    static cpu_set_t core;
    pthread_t thread;
    if (!CPU_COUNT(&core)) {
        CPU_SET(sched_getcpu(), &core);
        require(sched_setaffinity(0, sizeof core, &core) == 0, "sched_setaffinity");
        sem_init(&hogs_wanted, 0, 0);
        for (int i = 0; i < HOGS; i++)
            require(!pthread_create(&thread, NULL, hog, &core) && !pthread_detach(thread), "hog");
    }
    LAPSE_ZONE("solve");
    int64_t end = microseconds(CLOCK_MONOTONIC) + delay_us;
    for (int i = 0; is_slow && i < HOGS; i++)
        sem_post(&hogs_wanted);
    for (int i = 0; i < 10; i++) {
        compute(usual_us / 10);
        if (is_slow && microseconds(CLOCK_MONOTONIC) < end)
            sched_yield();
    }
    hogs_may_rest = hogs_may_rest || is_slow;
}

typedef struct either_lock {
    lapse_mutex recorded;
    pthread_mutex_t plain;
} either_lock;

static either_lock assets = {LAPSE_MUTEX_INITIALIZER("assets"), PTHREAD_MUTEX_INITIALIZER};
static either_lock archive = {LAPSE_MUTEX_INITIALIZER("archive"), PTHREAD_MUTEX_INITIALIZER};
static sem_t is_held;

/* A macro, so that a wait's stack ends in the function that wants the lock. */
#define TAKE(lock) \
    (is_instrumented ? lapse_mutex_lock(&(lock)->recorded) : pthread_mutex_lock(&(lock)->plain))

static void give(either_lock *lock) {
    is_instrumented ? lapse_mutex_unlock(&lock->recorded) : pthread_mutex_unlock(&lock->plain);
}

static void hold(either_lock *lock) {
    {
        LAPSE_ZONE("stream");
        TAKE(lock);
        sem_post(&is_held);
        compute(delay_us);
        give(lock);
    }
    maybe_carry_on();
}

static void hold_assets(void) {
    hold(&assets);
}

static void hold_archive(void) {
    hold(&archive);
}

static void hold_both(void) {
    LAPSE_ZONE("unpack");
    TAKE(&assets);
    sem_post(&is_held);
    TAKE(&archive);
    give(&archive);
    give(&assets);
}

static void have_held(helper *by, void (*task)(void)) {
    ask(by, task);
    sem_wait(&is_held);
}

static APART void lookup_asset(void) {
    LAPSE_ZONE("look up");
    TAKE(&assets);
    give(&assets);
}

static void one_lock(bool is_slow) {
    if (is_slow)
        have_held(&first, hold_assets);
    lookup_asset();
}

static void two_locks(bool is_slow) {
    if (is_slow) {
        have_held(&first, hold_archive);
        have_held(&second, hold_both);
    }
    lookup_asset();
}

static void *animate(void *unused) {
    lapse_thread_name("Worker");
    lookup_asset();
    return unused;
}

static void joined_thread(bool is_slow) {
    pthread_t worker;
    if (is_slow)
        have_held(&first, hold_assets);
    LAPSE_ZONE("join");
    require(!pthread_create(&worker, NULL, animate, NULL) && !pthread_join(worker, NULL), "worker");
}

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t is_done = PTHREAD_COND_INITIALIZER;
static int unfinished, channel[2];
static int64_t decode_us;

static void finish_one(void) {
    pthread_mutex_lock(&guard);
    if (--unfinished == 0)
        pthread_cond_signal(&is_done);
    pthread_mutex_unlock(&guard);
}

static void await_all(void) {
    LAPSE_ZONE("await");
    pthread_mutex_lock(&guard);
    while (unfinished)
        pthread_cond_wait(&is_done, &guard);
    pthread_mutex_unlock(&guard);
}

static bool decode(void) {
    LAPSE_ZONE("decode");
    compute(decode_us);
    return decode_us > usual_us;
}

static void decode_and_signal(void) {
    bool was_slow = decode();
    finish_one();
    if (was_slow)
        maybe_carry_on();
}

static void condition(bool is_slow) {
    decode_us = usual_us + is_slow * delay_us;
    unfinished = 1;
    ask(&first, decode_and_signal);
    await_all();
}

static void decode_and_write(void) {
    bool was_slow = decode();
    require(write(channel[1], "", 1) == 1, "write");
    if (was_slow)
        maybe_carry_on();
}

static void pipe_read(bool is_slow) {
    char byte;
    decode_us = usual_us + is_slow * delay_us;
    ask(&first, decode_and_write);
    LAPSE_ZONE("receive");
    require(read(channel[0], &byte, 1) == 1, "read");
}

static void long_sleep(bool is_slow) {
    LAPSE_ZONE("back off");
    nap(usual_us + is_slow * delay_us);
}

/* From the device if the file system allows that, else from the cache. */
static void file_reads(bool is_slow) {
    static _Alignas(4096) char chunk[CHUNK];
    LAPSE_ZONE("read level");
    if (!is_slow)
        return;
    int file = is_instrumented ? open("/proc/self/exe", O_RDONLY | O_DIRECT) : -1;
    file = file >= 0 ? file : open("/proc/self/exe", O_RDONLY);
    int64_t end = microseconds(CLOCK_MONOTONIC) + delay_us;
    int64_t least = microseconds(CLOCK_THREAD_CPUTIME_ID) + delay_us / 4;
    while (microseconds(CLOCK_MONOTONIC) < end || microseconds(CLOCK_THREAD_CPUTIME_ID) < least)
        require(pread(file, chunk, CHUNK, 0) > 0, "pread");
    close(file);
}

static void page_faults(bool is_slow) {
    LAPSE_ZONE("grow heap");
    for (int64_t end = microseconds(CLOCK_THREAD_CPUTIME_ID) + delay_us;
         is_slow && microseconds(CLOCK_THREAD_CPUTIME_ID) < end;) {
        char *pages = mmap(NULL, CHUNK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        require(pages != MAP_FAILED, "mmap");
        for (int at = 0; at < CHUNK; at += 4096)
            pages[at] = 1;
        munmap(pages, CHUNK);
    }
}

static atomic_int next_job;

/* The late part of a job comes first, while the main thread still has work of its own. */
static void run_jobs(void) {
    for (int job; (job = next_job++) < JOBS;) {
        {
            LAPSE_ZONE("job");
            if (is_instrumented)
                lapse_flow_end((uint64_t)job);
            {
                LAPSE_ZONE("cull");
                compute(job == 1 ? decode_us : usual_us / 4);
            }
            LAPSE_ZONE("skin");
            compute(usual_us / 2);
        }
        finish_one();
    }
}

static void late_job(bool is_slow) {
    decode_us = usual_us / 4 + is_slow * delay_us;
    unfinished = JOBS;
    for (int job = 0; is_instrumented && job < JOBS; job++)
        lapse_flow_begin((uint64_t)job);
    next_job = 0;
    ask(&first, run_jobs);
    ask(&second, run_jobs);
    {
        LAPSE_ZONE("record commands");
        compute(usual_us);
    }
    await_all();
}

#ifdef WITH_MPI
static int rank;

static void late_rank(bool is_slow) {
    int sent = 0, got;
    {
        LAPSE_ZONE("solve");
        compute(usual_us + (is_slow && rank == 1 ? delay_us : 0));
    }
    if (is_instrumented)
        MPI_Sendrecv(&sent, 1, MPI_INT, !rank, 0, &got, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    else
        MPI_Allreduce(&sent, &got, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}
#endif

static const struct cause {
    const char *name;
    void (*run)(bool is_slow);
    const char *answer; /* as patterns */
} causes[] = {{"slower", slower_code, "code\tMain\tsolve"},
              {"calls", more_calls, "code\tMain\tcollide"},
              {"preemption", preemption, "preempted\tMain\tsolve"},
              {"lock", one_lock, "blocked\tFirst\tstream"},
              {"two_locks", two_locks, "blocked\tFirst\tstream"},
              {"join", joined_thread, "blocked\tFirst\tstream"},
              {"condition", condition, "blocked\tFirst\tdecode"},
              {"pipe", pipe_read, "blocked\tFirst\tdecode"},
              {"sleep", long_sleep, "blocked\tMain\tback off"},
              {"file", file_reads, "code|blocked\tMain\tread level"},
              {"faults", page_faults, "code\tMain\tgrow heap"},
              {"job", late_job, "blocked\tFirst|Second\tcull"},
#ifdef WITH_MPI
              {"rank", late_rank, "blocked\tOther rank\tsolve"},
#endif
              {0}};

static void play(const struct cause *cause, int slow_frame) {
    LAPSE_FRAME();
    for (int frame = 1; frame <= FRAMES; frame++) {
        {
            LAPSE_ZONE("update");
            compute(pick(80, 120));
            cause->run(frame == slow_frame);
        }
        {
            LAPSE_ZONE("render");
            compute(pick(150, 250));
        }
        LAPSE_FRAME();
    }
}

int main(int count, char **arguments) {
    const struct cause *cause = causes;
    while (count > 2 && cause->name && strcmp(cause->name, arguments[1]) != 0)
        cause++;
    if (count < 3 || !cause->name) {
        fprintf(stderr, "usage: planted CAUSE SEED [MILLISECONDS]\n");
        return 2;
    }
    seed = strtoull(arguments[2], NULL, 10);
    is_instrumented = seed & 1;
    carries_on = seed & 2;
    bool has_background = seed % 5 == 4;
    int slow_frame = (int)pick(4, FRAMES - 2);
    int64_t audio_us = pick(1500, 6000), background_us = pick(100, 900);
    usual_us = pick(200, 500);
    delay_us = count > 3 ? 1000 * strtol(arguments[3], NULL, 10) : pick(5000, 20000);
    bool tells = true;
#ifdef WITH_MPI
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    tells = rank == 0;
#endif
    lapse_thread_name(tells ? "Main" : "Other rank");
    require(pipe(channel) == 0, "pipe");
    sem_init(&is_held, 0, 0);
    sem_init(&first.wanted, 0, 0);
    sem_init(&second.wanted, 0, 0);
    pthread_t audio, background;
    require(!pthread_create(&first.thread, NULL, serve, &first) &&
                !pthread_create(&second.thread, NULL, serve, &second) &&
                !pthread_create(&audio, NULL, mix_audio, &audio_us) &&
                !(has_background && pthread_create(&background, NULL, prefetch, &background_us)),
            "pthread_create");
    play(cause, slow_frame);
    is_over = true;
    sem_post(&first.wanted);
    sem_post(&second.wanted);
    pthread_join(first.thread, NULL);
    pthread_join(second.thread, NULL);
    pthread_join(audio, NULL);
    if (has_background)
        pthread_join(background, NULL);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    if (tells)
        printf("%d\t%s\n", slow_frame, cause->answer);
    return 0;
}
