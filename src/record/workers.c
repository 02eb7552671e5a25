#include "workers.h"

#include "index/summary_writer.h"
#include "os/os.h"
#include "os/tools/threads.h"

#include <stdlib.h>

/* The owner, which has to deliver every block, cannot keep more than these busy. */
#define MOST_THREADS 16
#define JOBS_PER_THREAD 3
/* Of one thread's sums. Past this they are delivered early, as with many thousands of sites. */
#define MOST_SUMS_MEMORY (8u << 20)

typedef struct packing_thread {
    lp_workers *workers;
    lp_os_worker thread;
    lp_workbench *bench;
    lp_os_condition woken;
    bool is_idle;
} packing_thread;

typedef struct shared_tasks {
    lp_task *run;
    void *context;
    size_t count, claimed, done;
} shared_tasks;

struct lp_workers {
    const lp_block_job_kind *kind;
    void *owner;
    bool are_behind;
    unsigned thread_count, most_threads;
    lp_workbench *bench;               /* the owner's */
    lp_summary sums[1 + MOST_THREADS]; /* the owner's, and then each thread's */
    uint64_t summed;                   /* zones, as a summary counts them */
    bool sums_are_due;
    lp_block_job *spare; /* a stack, so that the few that are in use stay in the cache */
    size_t job_count;

    lp_os_mutex lock; /* of what follows, and the `next` and `is_done` of the jobs in the queue */
    lp_os_condition first_is_done, tasks_are_done;
    shared_tasks tasks;
    lp_block_job *first, *unclaimed, *last;
    bool are_leaving;
    packing_thread threads[MOST_THREADS];
};

void lp_index_block_job(lp_block_job *job, lp_workbench *own, const lp_zone_block *block) {
    lp_buffer *kept = &job->lod_for_parent;
    lp_buffer_clear(kept);
    if (!own->packer.is_hasty) {
        lp_input lod = lp_lod_for_parent(&own->lods, block);
        lp_put_bytes(kept, lod.at, lod.left);
        lp_summary_add_block(own->sums, block);
    }
    own->sums->failed |= own->packer.is_hasty;
    job->sums_memory = own->sums->memory;
    job->block = (lp_block){.role = LP_BLOCK_DATA,
                            .first_time = block->header.first_time,
                            .last_time = block->header.last_time,
                            .zone_count = block->block_stats.counts[LP_COUNT_FINISHED],
                            .is_summed_apart = true,
                            .lod_for_parent = lp_input_of(kept->bytes, kept->size)};
}

static void destroy_bench(lp_workbench *bench) {
    if (!bench)
        return;
    lp_zone_packer_destroy(bench->zones);
    lp_packer_free(&bench->packer);
    lp_zone_unpacker_free(&bench->unpacker);
    lp_zone_block_free(&bench->unpacked);
    lp_lod_maker_free(&bench->lods);
    lp_short_zones_free(&bench->short_zones);
    free(bench);
}

static lp_workbench *create_bench(lp_summary *sums) {
    lp_workbench *bench = calloc(1, sizeof *bench);
    if (!bench || !(bench->zones = lp_zone_packer_create())) {
        free(bench);
        return NULL;
    }
    bench->sums = sums;
    return bench;
}

lp_workers *lp_workers_create(const lp_block_job_kind *kind, void *owner, unsigned most_threads) {
    lp_workers *workers = calloc(1, sizeof *workers);
    if (!workers || !(workers->bench = create_bench(&workers->sums[0]))) {
        free(workers);
        return NULL;
    }
    workers->kind = kind;
    workers->owner = owner;
    workers->most_threads = LP_MIN(most_threads, MOST_THREADS);
    lp_os_condition_init(&workers->first_is_done);
    lp_os_condition_init(&workers->tasks_are_done);
    return workers;
}

/* With the lock, which it lets go of meanwhile. */
static void run_unclaimed_job(lp_workers *workers, lp_workbench *own) {
    lp_block_job *job = workers->unclaimed;
    workers->unclaimed = job->next;
    lp_os_unlock(&workers->lock);
    workers->kind->run(job, own);
    lp_os_lock(&workers->lock);
    job->is_done = true;
    if (job == workers->first)
        lp_os_notify_all(&workers->first_is_done);
}

/* Likewise. */
static void run_unclaimed_tasks(lp_workers *workers) {
    shared_tasks *tasks = &workers->tasks;
    while (tasks->claimed < tasks->count) {
        const size_t number = tasks->claimed++;
        lp_os_unlock(&workers->lock);
        tasks->run(tasks->context, number);
        lp_os_lock(&workers->lock);
        if (++tasks->done == tasks->count)
            lp_os_notify_all(&workers->tasks_are_done);
    }
}

static void *work(void *argument) {
    packing_thread *self = argument;
    lp_workers *workers = self->workers;
    lp_os_lock(&workers->lock);
    while (!workers->are_leaving) {
        run_unclaimed_tasks(workers);
        self->is_idle = !workers->unclaimed;
        if (self->is_idle)
            lp_os_await(&self->woken, &workers->lock);
        else
            run_unclaimed_job(workers, self->bench);
    }
    lp_os_unlock(&workers->lock);
    return NULL;
}

static void start_thread(lp_workers *workers) {
    packing_thread *added = &workers->threads[workers->thread_count];
    *added = (packing_thread){.workers = workers,
                              .bench = create_bench(&workers->sums[1 + workers->thread_count])};
    lp_os_condition_init(&added->woken);
    if (added->bench && !lp_os_start_worker(&added->thread, work, added)) {
        workers->thread_count++;
        return;
    }
    destroy_bench(added->bench);
    workers->most_threads = workers->thread_count;
}

static void deliver(lp_workers *workers, lp_block_job *job) {
    workers->kind->deliver(workers->owner, job, workers->bench);
    workers->job_count--;
    if (job->block.is_summed_apart)
        workers->summed += job->block.zone_count + LP_SUMMARY_BLOCK_COST;
    workers->sums_are_due |=
        workers->summed >= LP_ZONES_PER_SUMMARY || job->sums_memory > MOST_SUMS_MEMORY;
    job->next = workers->spare;
    workers->spare = job;
}

/* Delivers the jobs that are done, and more until only so many are left. */
static void deliver_down_to(lp_workers *workers, size_t most_left) {
    lp_os_lock(&workers->lock);
    for (lp_block_job *job;
         (job = workers->first) && (job->is_done || workers->job_count > most_left);) {
        if (job->is_done) {
            workers->first = job->next;
            lp_os_unlock(&workers->lock);
            deliver(workers, job);
            lp_os_lock(&workers->lock);
        } else if (workers->unclaimed) {
            run_unclaimed_job(workers, workers->bench);
        } else if (!lp_os_await_until(&workers->first_is_done, &workers->lock,
                                      lp_os_monotonic_ns() + LP_MILLISECOND) &&
                   workers->kind->while_waiting) {
            lp_os_unlock(&workers->lock);
            workers->kind->while_waiting(workers->owner);
            lp_os_lock(&workers->lock);
        }
    }
    lp_os_unlock(&workers->lock);
}

void lp_workers_settle(lp_workers *workers, bool with_sums) {
    deliver_down_to(workers, 0);
    if (!workers->summed || !(with_sums || workers->sums_are_due))
        return;
    lp_summary_take_short_zones(workers->sums, &workers->bench->short_zones);
    for (size_t i = 0; i < workers->thread_count; i++)
        lp_summary_take_short_zones(workers->sums, &workers->threads[i].bench->short_zones);
    workers->kind->deliver_sums(workers->owner, workers->sums, 1 + workers->thread_count);
    for (size_t i = 0; i <= workers->thread_count; i++)
        lp_summary_free(&workers->sums[i]);
    workers->summed = 0;
    workers->sums_are_due = false;
}

lp_block_job *lp_workers_next_job(lp_workers *workers) {
    const size_t most_jobs = JOBS_PER_THREAD * (size_t)(workers->thread_count + 1);
    deliver_down_to(workers, SIZE_MAX);
    workers->are_behind = workers->thread_count == workers->most_threads &&
                          (!workers->thread_count || workers->job_count > most_jobs);
    deliver_down_to(workers, most_jobs);
    if (workers->sums_are_due)
        lp_workers_settle(workers, true);
    if (!workers->spare)
        workers->spare = calloc(1, workers->kind->size);
    lp_block_job *job = workers->spare;
    if (job) {
        job->block = (lp_block){0};
        job->sums_memory = 0;
    }
    return job;
}

bool lp_workers_are_behind(const lp_workers *workers) {
    return workers->are_behind;
}

static lp_block_job *take_spare_job(lp_workers *workers) {
    lp_block_job *job = workers->spare;
    workers->spare = job->next;
    workers->job_count++;
    job->next = NULL;
    return job;
}

/* With the lock. */
static void enqueue(lp_workers *workers, lp_block_job *job) {
    *(workers->first ? &workers->last->next : &workers->first) = job;
    workers->last = job;
}

void lp_workers_submit(lp_workers *workers) {
    lp_block_job *job = take_spare_job(workers);
    packing_thread *idle = workers->threads, *end = idle + workers->thread_count;
    job->is_done = false;
    lp_os_lock(&workers->lock);
    bool is_piling_up = workers->unclaimed != NULL;
    enqueue(workers, job);
    if (!workers->unclaimed)
        workers->unclaimed = job;
    while (idle < end && !idle->is_idle)
        idle++;
    if (idle < end)
        idle->is_idle = false;
    lp_os_unlock(&workers->lock);
    if (idle < end)
        lp_os_notify_all(&idle->woken);
    else if ((is_piling_up || !workers->thread_count) &&
             workers->thread_count < workers->most_threads)
        start_thread(workers);
}

void lp_workers_run_here(lp_workers *workers) {
    lp_block_job *job = take_spare_job(workers);
    workers->kind->run(job, workers->bench);
    deliver_down_to(workers, 1);
    deliver(workers, job);
}

void lp_workers_share(lp_workers *workers, lp_task *task, void *context, size_t count) {
    packing_thread *idle[MOST_THREADS];
    size_t idle_count = 0;
    lp_os_lock(&workers->lock);
    workers->tasks = (shared_tasks){task, context, count, 0, 0};
    for (size_t i = 0; i < workers->thread_count && idle_count + 1 < count; i++) {
        if (!workers->threads[i].is_idle)
            continue;
        workers->threads[i].is_idle = false;
        idle[idle_count++] = &workers->threads[i];
    }
    lp_os_unlock(&workers->lock);
    for (size_t i = 0; i < idle_count; i++)
        lp_os_notify_all(&idle[i]->woken);
    if (!idle_count && workers->thread_count < workers->most_threads)
        start_thread(workers);
    lp_os_lock(&workers->lock);
    run_unclaimed_tasks(workers);
    while (workers->tasks.done < count)
        lp_os_await(&workers->tasks_are_done, &workers->lock);
    lp_os_unlock(&workers->lock);
}

void lp_workers_rest(lp_workers *workers) {
    lp_workers_settle(workers, true);
    lp_os_lock(&workers->lock);
    workers->are_leaving = true;
    lp_os_unlock(&workers->lock);
    for (; workers->thread_count; workers->thread_count--) {
        packing_thread *leaving = &workers->threads[workers->thread_count - 1];
        lp_os_notify_all(&leaving->woken);
        lp_os_join(leaving->thread);
        destroy_bench(leaving->bench);
    }
    workers->are_leaving = false;
}

void lp_workers_destroy(lp_workers *workers) {
    if (!workers)
        return;
    lp_workers_rest(workers);
    for (lp_block_job *job = workers->spare, *next; job; job = next) {
        next = job->next;
        workers->kind->free(job);
        lp_buffer_free(&job->lod_for_parent);
        free(job);
    }
    destroy_bench(workers->bench);
    free(workers);
}
