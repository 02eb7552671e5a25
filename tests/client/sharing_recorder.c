/* sharing_recorder FILE PROGRAM...: a recorder that drains only after its program's end, and shares
 * out all that it can among four workers, on any machine. It makes the file `resting` once it has
 * begun to wait, and prints how many tasks the workers got. */
#include "capture/drain/source.h"
#include "record/recorder.h"
#include "record/workers.h"

#include <stdio.h>
#include <sys/wait.h>

typedef struct eager_stage {
    lp_stage stage;
    lp_stage *real;
    lp_workers *workers;
    size_t tasks;
} eager_stage;

static bool take(lp_stage *stage, const lp_steps *steps, lp_step_arrays *arrays,
                 const lp_open_zones *before, lp_open_zones *summed) {
    lp_stage *real = ((eager_stage *)stage)->real;
    return real->take(real, steps, arrays, before, summed);
}

static void settle(lp_stage *stage, bool with_sums) {
    lp_stage *real = ((eager_stage *)stage)->real;
    real->settle(real, with_sums);
}

static bool share(lp_stage *stage, lp_task *task, void *context, size_t count) {
    eager_stage *self = (eager_stage *)stage;
    lp_workers_share(self->workers, task, context, count);
    self->tasks += count;
    return true;
}

int main(int count, char **arguments) {
    static const lp_block_job_kind no_jobs;
    lp_os_file file;
    lp_recorder *recorder;
    if (count < 3 || lp_os_create_file(&file, arguments[1], LP_FILE_REPLACES) ||
        lp_recorder_start(&recorder, &file, arguments + 2, NULL))
        return 1;
    while (!lp_recorder_status(recorder).processes && lp_recorder_step(recorder)) {
    }
    FILE *sign = fopen("resting", "w");
    if (!sign || fclose(sign))
        return 1;
    siginfo_t ending;
    waitid(P_ALL, 0, &ending, WEXITED | WNOWAIT);

    lp_drain *drain = lp_recorder_drain(recorder);
    eager_stage eager = {{take, settle, share}, drain->stage, NULL, 0};
    eager.workers = lp_workers_create(&no_jobs, NULL, 4);
    drain->stage = &eager.stage;
    while (lp_recorder_step(recorder)) {
    }
    drain->stage = eager.real;
    lp_workers_destroy(eager.workers);
    printf("%zu\n", eager.tasks);
    return lp_recorder_finish(recorder).write_error || ending.si_status;
}
