/* Threads that pack and index zone blocks, each block by itself.
 *
 * One thread owns them. It submits jobs, and gets them delivered in the same order during its later
 * calls. Threads start one by one while jobs pile up. The queue is short, and an owner that finds
 * it full does jobs itself. Each thread sums its zones apart; every so often all jobs are finished,
 * so that those sums together are the sums of the blocks that were delivered.
 *
 * The owner can also share out tasks of its own, which go before any job. */
#ifndef LAPSE_RECORD_WORKERS_H
#define LAPSE_RECORD_WORKERS_H

#include "capture/drain/drain.h"
#include "format/zone_packer.h"
#include "format/zone_unpacker.h"
#include "index/node_writer.h"
#include "index/summary.h"

typedef struct lp_workers lp_workers;

/* What one thread keeps from job to job. */
typedef struct lp_workbench {
    lp_zone_packer *zones;
    lp_packer packer;
    lp_zone_unpacker unpacker;
    lp_zone_block unpacked;
    lp_lod_maker lods;
    lp_short_zones short_zones; /* they go into the sums before those are delivered */
    lp_summary *sums;
} lp_workbench;

/* The start of every job. */
typedef struct lp_block_job {
    lp_block block; /* all but its bytes, once lp_index_block_job has been called */
    lp_buffer lod_for_parent;
    struct lp_block_job *next;
    bool is_done;
    size_t sums_memory;
} lp_block_job;

typedef struct lp_block_job_kind {
    size_t size; /* a new job is zeroed; others are used again */
    void (*run)(lp_block_job *job, lp_workbench *own); /* on any thread */
    void (*deliver)(void *owner, lp_block_job *job, lp_workbench *own);
    void (*deliver_sums)(void *owner, lp_summary *sums, size_t count);
    void (*while_waiting)(void *owner); /* about once a millisecond; may be null */
    void (*free)(lp_block_job *job);    /* what it holds */
} lp_block_job_kind;

/* For `run`: describes the block, and adds it to the sums. */
void lp_index_block_job(lp_block_job *job, lp_workbench *own, const lp_zone_block *block);

/* No thread starts yet. Null if memory runs out. */
lp_workers *lp_workers_create(const lp_block_job_kind *kind, void *owner, unsigned most_threads);
/* These three finish all jobs first. After the second no thread is left, as a fork needs. */
void lp_workers_settle(lp_workers *workers, bool with_sums);
void lp_workers_rest(lp_workers *workers);
void lp_workers_destroy(lp_workers *workers);

/* A job to fill in. It is the same one until it is submitted. Null if memory runs out. */
lp_block_job *lp_workers_next_job(lp_workers *workers);
/* Whether that found the queue full with no more threads to start, or there can be none. */
bool lp_workers_are_behind(const lp_workers *workers);
void lp_workers_submit(lp_workers *workers);
/* The same, but the owner does it, at once. */
void lp_workers_run_here(lp_workers *workers);

/* Runs the task for each number below `count`, with the help of any thread that comes free in time,
 * and returns when all are done. It delivers nothing. */
void lp_workers_share(lp_workers *workers, lp_task *task, void *context, size_t count);

#endif
