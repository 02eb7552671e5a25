/* A recorder that times its own stages, in nanoseconds a zone.
 *
 *   stages freeing FILE PROGRAM...
 *       the processor time of the drain's thread while workers pack every block, without the
 *       handing over, delivering and writing of those blocks
 *   stages backlog CORES FILE PROGRAM...
 *       the time that so many cores take to drain a pool that holds the whole run
 *   stages serial FILE PROGRAM...
 *       the processor time for such a pool that more cores cannot shorten: all of the drain's
 *       thread, but of the tasks that it shares out at once, only the longest */
#include "measuring.h"

#include "capture/drain/source.h"
#include "record/recorder.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* After each block, so that a worker gets a core and the drain's thread need not help it. */
#define PAUSE_US 200

typedef struct timed_stage {
    lp_stage stage;
    lp_stage *real;
    lp_drain *drain;
    int64_t staging_ns, pausing_ns, overlapping_ns;
} timed_stage;

static int64_t thread_ns(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

static bool take_timed(lp_stage *stage, const lp_steps *steps, lp_step_arrays *arrays,
                       const lp_open_zones *before, lp_open_zones *summed) {
    timed_stage *self = (timed_stage *)stage;
    self->drain->backlog = LP_BACKLOG_GROWING;
    const int64_t start = thread_ns();
    const bool has_taken = self->real->take(self->real, steps, arrays, before, summed);
    const int64_t taken = thread_ns();
    usleep(PAUSE_US);
    self->staging_ns += taken - start;
    self->pausing_ns += thread_ns() - taken;
    return has_taken;
}

static void settle_timed(lp_stage *stage, bool with_sums) {
    timed_stage *self = (timed_stage *)stage;
    const int64_t start = thread_ns();
    self->real->settle(self->real, with_sums);
    self->staging_ns += thread_ns() - start;
}

static bool share_timed(lp_stage *stage, lp_task *task, void *context, size_t count) {
    timed_stage *self = (timed_stage *)stage;
    int64_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t start = thread_ns();
        task(context, i);
        const int64_t spent = thread_ns() - start;
        self->overlapping_ns += spent;
        longest = LP_MAX(longest, spent);
    }
    self->overlapping_ns -= longest;
    return true;
}

/* With no relay it puts nothing off. Returns once the program has brought its pool. */
static lp_recorder *start_recorder(char **arguments) {
    lp_os_file file;
    lp_recorder *recorder = NULL;
    int error = lp_os_create_file(&file, arguments[0], LP_FILE_REPLACES);
    if (error || (error = lp_recorder_start(&recorder, &file, arguments + 1, NULL)) != 0) {
        fprintf(stderr, "stages: %s\n", strerror(error));
        exit(1);
    }
    while (!lp_recorder_status(recorder).processes && lp_recorder_step(recorder)) {
    }
    return recorder;
}

static double zones_so_far(const lp_recorder *recorder) {
    return (double)lp_recorder_status(recorder).totals.zones;
}

static void start_timing(timed_stage *timed, lp_recorder *recorder) {
    lp_drain *drain = lp_recorder_drain(recorder);
    *timed = (timed_stage){{take_timed, settle_timed, share_timed}, drain->stage, drain, 0, 0, 0};
    drain->stage = &timed->stage;
}

static void time_freeing(lp_recorder *recorder) {
    timed_stage timed;
    start_timing(&timed, recorder);
    const int64_t start = thread_ns();
    while (lp_recorder_step(recorder)) {
    }
    const int64_t spent = thread_ns() - start - timed.pausing_ns - timed.staging_ns;
    timed.drain->stage = timed.real;
    printf("%f\n", (double)spent / zones_so_far(recorder));
}

/* Gives its zones, and the time that they took by this clock. */
static double drain_backlog(lp_recorder *recorder, int64_t (*clock_ns)(void), int64_t *spent) {
    lp_drain *drain = lp_recorder_drain(recorder);
    siginfo_t ending;
    waitid(P_ALL, 0, &ending, WEXITED | WNOWAIT);
    const double zones_before = zones_so_far(recorder);
    const int64_t start = clock_ns();
    lp_drain_step(drain);
    lp_drain_flush(drain, LP_FLUSH_ASKED);
    *spent = clock_ns() - start;
    return zones_so_far(recorder) - zones_before;
}

static void time_backlog(lp_recorder *recorder) {
    int64_t spent;
    const double zones = drain_backlog(recorder, now_ns, &spent);
    printf("%f\n", (double)spent / zones);
}

static void time_serial_part(lp_recorder *recorder) {
    timed_stage timed;
    int64_t spent;
    start_timing(&timed, recorder);
    const double zones = drain_backlog(recorder, thread_ns, &spent);
    timed.drain->stage = timed.real;
    printf("%f\n", (double)(spent - timed.pausing_ns - timed.overlapping_ns) / zones);
}

static void keep_cores(long count) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (size_t core = CPU_SETSIZE; core-- && CPU_COUNT(&cores) > count;)
        CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

int main(int count, char **arguments) {
    lp_recorder *recorder;
    if (count > 3 && strcmp(arguments[1], "freeing") == 0) {
        time_freeing(recorder = start_recorder(arguments + 2));
    } else if (count > 3 && strcmp(arguments[1], "serial") == 0) {
        setenv("LAPSE_POOL", "1G", true);
        time_serial_part(recorder = start_recorder(arguments + 2));
    } else if (count > 4 && strcmp(arguments[1], "backlog") == 0) {
        keep_cores(strtol(arguments[2], NULL, 10));
        setenv("LAPSE_POOL", "1G", true);
        time_backlog(recorder = start_recorder(arguments + 3));
    } else {
        fprintf(stderr, "stages: this is run by lapse_bench\n");
        return 2;
    }
    while (lp_recorder_step(recorder)) {
    }
    lp_recording recording = lp_recorder_finish(recorder);
    return recording.write_error || recording.totals.lost_zones || !recording.totals.zones;
}
