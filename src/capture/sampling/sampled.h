/* The insides of the sampler.
 *
 *     sampler.c       chooses the method, and starts and stops it
 *     record_queue.c  puts sampler records in order of time
 *     records.c       what each of them means for the trace
 *     sampled.c       the processes and threads that they are about
 *     outer_ids.c     which those are, if they are in another PID namespace
 *     waits.c         what blocked threads wait for, and who wakes them
 *     counters.c      page faults, and the processor's counters
 *     kernel_frames.c, withheld_samples.c: time in the kernel, with privilege and without
 *
 * Sampler records wait in a queue until the sources' rounds have passed their time. By then the
 * queue also holds the suspensions, and a thread with zones has its definition. */
#ifndef LAPSE_CAPTURE_SAMPLING_SAMPLED_H
#define LAPSE_CAPTURE_SAMPLING_SAMPLED_H

#include "../../format/counter_names.h"
#include "../../os/waits.h"
#include "sampler.h"

enum {
    LP_METHOD_TEXT_SIZE = 256
};

typedef struct lp_sampled_process lp_sampled_process;

typedef struct lp_sampled_thread {
    lp_sampled_process *process;
    struct lp_sampled_thread *previous, *next;
    uint32_t os_id;
    lapse_id id; /* 0 until it has something to show */
    char name[LP_THREAD_NAME_SIZE + 1];
    bool has_reader, is_paused;
    bool shows_os_name;
    /* Its latest switch, also during a pause. */
    lapse_event_type switch_type;
    uint32_t switch_flags;
    lapse_core_id core;
    int64_t switched_at;
    int64_t deadline; /* of the call that it is blocked in, or 0 */
    bool awaits_any_child;
    uint32_t newest_child;
    /* While it runs: how far that is in unsampled_ns, and the last tick of this run, or 0. */
    int64_t counted_until, last_tick;
    int64_t unsampled_ns;
} lp_sampled_thread;

/* One program's time in a process. One that has no pool takes the name of the next program. */
struct lp_sampled_process {
    uint32_t os_id;
    uint32_t parent;      /* if its birth was seen */
    uint32_t inner_id;    /* 0 until it is needed */
    lapse_id id;          /* 0 while it is only followed, in case it turns out to be instrumented */
    int64_t hidden_until; /* 0 once the trace has its switches */
    int64_t hidden_news_at; /* the latest that was left out of it */
    lp_sampled_thread *threads;
    lp_code_map *code;
    lp_map fault_stacks; /* by the place of a fault, the stack that was last seen there */
    char name[LP_THREAD_NAME_SIZE + 1];
    lp_source *source;
    int64_t source_start; /* 0 if it never had one */
    uint64_t pool_address, pool_size;
    int64_t seen_at, surveyed_at, gone_at;
    bool awaits_executable, has_agent;
    bool was_found_running; /* and put under watch, by the start that is under way */

    bool source_is_paused;
    bool shows_pause, shows_switches; /* as the trace has it */

    /* A source would tell these facts too, so they wait a little for one. */
    char *command_line;
    bool has_facts;
    lapse_id sampling_property, switches_property, waits_property, counters_property;
};

typedef enum lp_notice {
    LP_NOTICE_RECORD,
    LP_NOTICE_PAUSE, /* number: whether it is paused. thread: 0 for the whole process. */
    LP_NOTICE_LEADERS_PAUSE
} lp_notice;

typedef struct lp_queued {
    lp_notice notice;
    uint64_t serial;
    lp_sampler_record record; /* its bytes are from malloc */
} lp_queued;

typedef struct lp_kernel_function {
    uint64_t address;
    uint32_t name;              /* its place among the names */
    lapse_location_id location; /* 0 until it is used */
} lp_kernel_function;

typedef struct lp_kernel_frames {
    lp_kernel_function *functions; /* in order */
    size_t count, capacity;
    lp_buffer names;
    lapse_id module;
    lapse_location_id unnamed;
    uint64_t chain[LP_KERNEL_DEPTH]; /* of the sample that comes next */
    size_t depth;
} lp_kernel_frames;

/* A fault has its place, and a sample its stack. */
typedef struct lp_waiting_count {
    lp_sampled_process *process;
    lapse_id track;
    lapse_counter counter;
    int64_t time;
    uint64_t number, scaled;
    lapse_stack_id stack;
    uint64_t instruction, stack_pointer;
} lp_waiting_count;

struct lp_sampler {
    lp_drain *drain;
    lp_sampling_config config;
    bool has_config, config_has_changed, is_running;
    uint32_t child;    /* the recorder's, or 0 inside a program */
    int32_t rank;      /* of that child; negative: none */
    bool has_attached; /* it was running already, and so can load no timer */
    bool follows_children;
    bool switches_are_default;  /* nobody has asked for them */
    bool hides_plain_processes; /* those without a pool, since nothing at all was asked for */

    unsigned borrowers;
    lp_sampling_config own_config; /* while there are any: what comes back after them */

    lp_os_perf *perf;
    lp_os_timer *timer;
    char timer_address[LP_TIMER_ADDRESS_SIZE];
    bool sees_all; /* births, deaths, programs and mappings, as perf events do */
    bool samples_by_timer, has_switches;
    bool has_seen_agent;
    bool lacks_samples, lacks_switches;
    char sampling_method[LP_METHOD_TEXT_SIZE], switches_method[LP_METHOD_TEXT_SIZE];
    char last_said[2 * LP_METHOD_TEXT_SIZE];

    lp_os_wait_watcher *wait_watcher;
    char waits_method[LP_METHOD_TEXT_SIZE];
    bool has_said_waits_are_missing;

    lp_os_perf *counters[LP_COUNTERS];
    int counter_errors[LP_COUNTERS];
    char counters_method[2 * LP_METHOD_TEXT_SIZE];
    bool has_warned_of_counters;
    lp_waiting_count *waiting; /* in order of time; none outlasts a pass over the queue */
    size_t waiting_count, waiting_capacity;

    lp_kernel_frames kernel;
    bool adds_withheld_samples;
    int64_t samples_unsure_until; /* one that is missing by then may have been lost */

    lp_queued *queue;
    size_t queue_count, queue_capacity;
    uint64_t next_serial;
    lp_map queued_births; /* the processes that have one in the queue */
    lp_map timer_threads; /* those of its agents, whose switches are left out */
    int64_t read_at, busy_since, next_sweep;
    int64_t switches_known_from; /* the start, or the last loss */

    lp_code_files files;
    lp_map processes, threads;       /* by their ids in the system */
    lp_map outer_processes;          /* by source, for those in another PID namespace */
    lp_map outer_threads, inner_ids; /* from a process and an inner id to the outer, and back */
    uint32_t made_up_ids;
    lapse_id first_process;
    /* Processes without a pool pause with the first source. */
    const lp_source *leader;
    bool leader_is_paused;
    lp_map other_names; /* of the threads that ran instead: to 16 bytes from malloc */
};

/* sampled.c */

lp_sampled_process *lp_find_sampled_process(const lp_sampler *sampler, uint32_t os_id);
lp_sampled_thread *lp_find_sampled_thread(const lp_sampler *sampler, uint32_t os_id);
/* These make it if need be; null if memory runs out. A process takes after `parent`, or if that is
 * null, is surveyed. */
lp_sampled_process *lp_sampled_process_of(lp_sampler *sampler, uint32_t os_id,
                                          const lp_sampled_process *parent, int64_t time);
lp_sampled_thread *lp_sampled_thread_of(lp_sampler *sampler, lp_sampled_process *process,
                                        uint32_t os_id);
lapse_id lp_sampled_track(lp_sampler *sampler, lp_sampled_thread *thread);
void lp_name_sampled_thread(lp_sampler *sampler, lp_sampled_thread *thread, const char *name);
/* Says what a process without a pool runs. */
void lp_name_sampled_process(lp_sampler *sampler, lp_sampled_process *process,
                             const char *executable);
/* What it has stays if there is none, as when the process is gone. */
void lp_set_process_command_line(lp_sampled_process *process, const char *command_line);
void lp_read_process_command_line(lp_sampled_process *process);
void lp_survey_sampled_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time);
/* Through one of its threads, since a main thread that has ended shows none. */
void lp_survey_process_code(lp_sampled_process *process, uint32_t thread, int64_t time);
void lp_emit_process_facts(lp_sampler *sampler, lp_sampled_process *process);
void lp_emit_process_methods(lp_sampler *sampler, lp_sampled_process *process);
/* Brings pauses and the recording of switches in the trace up to date. */
void lp_update_sampled_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time);
void lp_pause_sampled_thread(lp_sampler *sampler, lp_sampled_thread *thread, bool is_paused,
                             int64_t time);
/* These free it. With a time of 0 it has not ended, and is only no longer watched. */
void lp_end_sampled_thread(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time);
void lp_end_sampled_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time);
typedef void lp_sampled_process_visitor(lp_sampler *sampler, lp_sampled_process *process,
                                        int64_t time);
/* The visitor may end its process. */
void lp_each_sampled_process(lp_sampler *sampler, lp_sampled_process_visitor *visit, int64_t time);

/* outer_ids.c */

uint32_t lp_outer_process_id(const lp_source *source);
void lp_note_inner_id(lp_sampler *sampler, uint32_t process, uint32_t thread, uint32_t inner);
void lp_forget_inner_id(lp_sampler *sampler, uint32_t thread);
/* A thread's outer id. Those that give only what is known give 0 otherwise. */
uint32_t lp_known_outer_id(const lp_sampler *sampler, uint32_t process, uint32_t inner);
uint32_t lp_surveyed_outer_id(lp_sampler *sampler, uint32_t process, uint32_t inner);
uint32_t lp_find_outer_id(lp_sampler *sampler, uint32_t process, uint32_t inner);
/* The same for any source, in whatever namespace. The second adds to the queue. */
uint32_t lp_known_id_of_pools_thread(const lp_source *source, uint32_t inner);
uint32_t lp_id_of_pools_thread(const lp_source *source, uint32_t inner);
/* The other way; 0 if that cannot be found out. */
uint32_t lp_id_in_pool(const lp_source *source, uint32_t thread);
/* For the trace: the outer id, or if that was never found, the inner. */
uint32_t lp_shown_thread_id(const lp_sampler *sampler, uint32_t thread);

/* record_queue.c */

/* The function of an lp_sampler_record_sink whose context is the sampler. */
void lp_enqueue_sampler_record(void *context, const lp_sampler_record *record);
/* Queues what the system has seen. True if there was much. */
bool lp_read_sampler_records(lp_sampler *sampler);
void lp_take_queue_up_to(lp_sampler *sampler, int64_t limit);

/* records.c */

void lp_take_queued(lp_sampler *sampler, const lp_queued *queued);
/* `record` says of which thread and when. */
lapse_stack_id lp_stack_of_copy(lp_sampler *sampler, lp_sampled_process *process,
                                const lp_sampler_record *record, const lp_copied_stack *copy);
/* Of any thread on the machine; empty if it is not known. */
const char *lp_name_of_other_thread(lp_sampler *sampler, uint32_t os_id);
void lp_forget_other_names(lp_sampler *sampler);
/* For when it is no longer known which threads run. */
void lp_forget_switches(lp_sampler *sampler);

/* waits.c */

/* If both samples and switches are asked for. `perf_failure` is why there are no perf events. */
void lp_start_watching_waits(lp_sampler *sampler, const char *perf_failure);
void lp_stop_watching_waits(lp_sampler *sampler);
void lp_take_wait(lp_sampler *sampler, const lp_sampler_record *look);
void lp_take_refused_look(lp_sampler *sampler);
void lp_take_wake_up(lp_sampler *sampler, const lp_sampler_record *wake_up);
/* With the death of a process's last thread. */
void lp_wake_parent(lp_sampler *sampler, const lp_sampled_process *process,
                    const lp_sampler_record *death);
/* Before a switch of the thread is taken. */
void lp_end_wait(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time);

/* counters.c */

void lp_open_counters(lp_sampler *sampler, const lp_sampling_plan *plan);
/* One that fails is closed. */
void lp_watch_counters(lp_sampler *sampler, uint32_t process, bool from_next_program);
/* Says which are counted, and why the others are not. `perf_error` is the sampler's own, or 0. */
void lp_describe_counters(lp_sampler *sampler, uint32_t wanted, int perf_error);
/* As lp_os_perf_read, lp_os_perf_close and lp_os_perf_abandon. */
bool lp_read_counters(lp_sampler *sampler, const lp_sampler_record_sink *sink);
void lp_close_counters(lp_sampler *sampler, const lp_sampler_record_sink *sink);
void lp_abandon_counters(lp_sampler *sampler);
void lp_take_count(lp_sampler *sampler, lp_sampled_process *process, lapse_id track,
                   const lp_sampler_record *record, lapse_stack_id stack);
/* Writes the counts that wait: those of a track, or for 0 all. */
void lp_settle_counts(lp_sampler *sampler, lapse_id track);
/* Before its code changes, or it ends. */
void lp_forget_fault_stacks(lp_sampler *sampler, lp_sampled_process *process);
void lp_take_lost_counts(lp_sampler *sampler, const lp_sampler_record *loss);
void lp_take_idle_counter(lp_sampler *sampler, const lp_sampler_record *idle);

/* kernel_frames.c */

/* It is slow the first time. False if they are secret. */
bool lp_read_kernel_functions(lp_kernel_frames *kernel);
void lp_free_kernel_frames(lp_kernel_frames *kernel);
void lp_take_kernel_chain(lp_sampler *sampler, const lp_sampler_record *chain);
/* The frames of that chain, innermost first, or else the one frame "(kernel)". Returns how many. */
size_t lp_locate_kernel_frames(lp_sampler *sampler, lapse_location_id locations[LP_KERNEL_DEPTH]);
lapse_location_id lp_unnamed_kernel_location(lp_sampler *sampler);

/* withheld_samples.c. These do nothing unless the sampler adds such samples. */

/* At a switch, or at the thread's end. */
void lp_count_running_time(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time,
                           bool runs_on);
/* Before the sample is written. */
void lp_count_sample(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time);
void lp_count_all_running_time(lp_sampler *sampler, int64_t time);

#endif
