/* Watching threads from outside: samples of where they run, and their context switches.
 *
 * There are two ways, perf events and a timer, and both report in the same form, as sampler
 * records. So does a survey, which tells how things stand with a process that is already running.
 * The conventions are those of os.h, except that all here may allocate. */
#ifndef LAPSE_OS_SAMPLING_H
#define LAPSE_OS_SAMPLING_H

#include "stacks.h"

#include <string.h>

enum {
    LP_THREAD_NAME_SIZE = 16,
    LP_SAMPLE_DEPTH = LAPSE_MAX_STACK_DEPTH,
    LP_KERNEL_DEPTH = 64,
    LP_COPIED_STACK_BYTES = 63 << 10 /* at most; a record of perf's is less than 64 KiB */
};

/* Each kind lists the fields that it uses, besides process, thread and time. */
typedef enum lp_sampler_record_kind {
    /* core. is_in_kernel. number: the processor time that it stands for. bytes: the program's
     * addresses, innermost first. */
    LP_SAW_SAMPLE,
    LP_SAW_FRAME_CHAIN, /* the same by frame pointers, with no mark if it is cut short */
    /* The same. bytes: an lp_copied_stack, which ends where the copy does. */
    LP_SAW_COPIED_STACK,
    LP_SAW_SWITCH_IN,  /* core */
    LP_SAW_SWITCH_OUT, /* core. was_preempted. other_*: what ran instead, if has_other. */
    /* Code was mapped. start, length, device, inode. number: the offset in the file. bytes: its
     * path. */
    LP_SAW_MAPPING,
    LP_SAW_NAME,     /* bytes: the thread's name */
    LP_SAW_PROGRAM,  /* the process runs a new program. bytes: its name. */
    LP_SAW_BIRTH,    /* of a thread, and with the first, of its process. other_*: the parent. */
    LP_SAW_DEATH,    /* of a thread */
    LP_SAW_INNER_ID, /* number: the thread's id in its own PID namespace */
    LP_SAW_AGENT,    /* the timer's has started, in a new process or a new program */
    LP_SAW_NO_FREE_SIGNAL, /* so the timer cannot sample the process */
    LP_SAW_KERNEL_CHAIN,   /* bytes: the kernel's addresses of the sample that comes next */
    LP_SAW_WAIT,           /* bytes: an lp_seen_wait */
    LP_SAW_WAKE_UP,        /* with no process. other_*: who woke it, or 0 for an interrupt. */
    LP_SAW_FAULT, /* counter, address. start: the instruction. length: the stack pointer. */
    /* These are of no one thread. number: how many. */
    LP_SAW_LOST_SAMPLES,
    LP_SAW_LOST_SWITCHES,
    LP_SAW_LOST_COUNTS,  /* counter */
    LP_SAW_IDLE_COUNTER, /* counter: it never had its turn */
    LP_SAW_THROTTLING,
    LP_SAW_FULL_RING,   /* so it may come out later that samples or switches were lost by now */
    LP_SAW_REFUSED_LOOK /* at a blocked thread */
} lp_sampler_record_kind;

/* Times are the monotonic clock's. Texts include their NUL. */
typedef struct lp_sampler_record {
    lp_sampler_record_kind kind;
    uint32_t process, thread, core;
    uint32_t other_process, other_thread;
    bool has_other, was_preempted, is_in_kernel;
    bool has_inner_id; /* `thread` is the id in the process's own PID namespace, which is another */
    /* A sample that is of a counter. Its number is then of events, of which `scaled` are for when
     * it was not the counter's turn. One of faults only shows a stack, and has their fields. */
    bool is_count;
    lapse_counter counter;
    int64_t time;
    uint64_t number, scaled, address, start, length, device, inode;
    const void *bytes;
    size_t size;
} lp_sampler_record;

static inline lp_sampler_record lp_new_sampler_record(lp_sampler_record_kind kind, uint32_t process,
                                                      uint32_t thread, int64_t time) {
    lp_sampler_record record;
    memset(&record, 0, sizeof record);
    record.kind = kind;
    record.process = process;
    record.thread = thread;
    record.time = time;
    return record;
}

typedef struct lp_copied_stack {
    lp_thread_copy thread; /* but for its `chain` and `stack`, which are here: */
    uint64_t chain[LP_SAMPLE_DEPTH];
    uint8_t bytes[LP_COPIED_STACK_BYTES];
} lp_copied_stack;

/* What it is given lasts only during the call. Sampler records come in no particular order. */
typedef struct lp_sampler_record_sink {
    void (*take)(void *context, const lp_sampler_record *record);
    void *context;
} lp_sampler_record_sink;

typedef struct lp_sampling_plan {
    int64_t period_ns; /* 0: no samples */
    /* Whether stacks come from unwind tables in place of frame pointers. For that, perf events
     * report copied stacks; the timer unwinds in its agents. */
    bool unwinds;
    /* The rest is for perf events only. */
    bool has_switches; /* they come anyway with samples that cannot be taken in the kernel */
    bool follows_children;
    uint32_t counters;   /* a bit for each that has, or will have, events of its own */
    bool is_for_counter; /* it reports that counter, and nothing else */
    lapse_counter counter;
} lp_sampling_plan;

static inline bool lp_counter_is_of_faults(lapse_counter counter) {
    return counter == LAPSE_COUNTER_PAGE_FAULTS || counter == LAPSE_COUNTER_MAJOR_FAULTS;
}

/* Surveys */

/* Reports the names of the process's threads, as of `time`. */
void lp_os_survey_threads(uint32_t process, int64_t time, const lp_sampler_record_sink *sink);
/* Reports a switch for each of its threads, to what that is doing now. One that waits for a core
 * cannot be told from one that runs. */
void lp_os_survey_states(uint32_t process, const lp_sampler_record_sink *sink);
/* Reports each child process as a birth. */
void lp_os_survey_children(uint32_t process, int64_t time, const lp_sampler_record_sink *sink);
/* Each is empty if it cannot be found out. */
void lp_os_command_line_of(uint32_t process, char command_line[LP_PATH_SIZE]);
void lp_os_executable_of(uint32_t process, char executable[LP_PATH_SIZE]);
void lp_os_name_of(uint32_t thread, char *name, size_t capacity);
bool lp_os_process_has_ended(uint32_t process);
/* The thread's id in its own PID namespace; 0 if it is gone. */
uint32_t lp_os_inner_id(uint32_t thread);
/* By a signal or a debugger. */
bool lp_os_process_is_stopped(uint32_t process);

typedef void lp_kernel_function_visitor(void *context, uint64_t address, const char *name);
/* In no particular order; none without privilege. */
void lp_os_list_kernel_functions(lp_kernel_function_visitor *visit, void *context);

/* Perf events */

typedef struct lp_os_perf lp_os_perf;

int lp_os_perf_create(lp_os_perf **created, const lp_sampling_plan *plan);
/* What lp_os_perf_watch would most likely return. */
int lp_os_perf_try(const lp_sampling_plan *plan);
/* Watches the process's threads, present and future, except the profiler's own; with
 * `from_next_program`, only once it has replaced its program. ESRCH if it is gone. After any other
 * failure the watch is good only for closing. */
int lp_os_perf_watch(lp_os_perf *perf, uint32_t process, bool from_next_program);
/* Whether it has the privilege to see what ran instead. */
bool lp_os_perf_sees_others(const lp_os_perf *perf);
/* Whether it has the privilege to take samples in the kernel. */
bool lp_os_perf_sees_kernel(const lp_os_perf *perf);
/* With both samples and switches it reports wake-ups too, or this is a clause that starts with
 * "which". Else it is empty. */
const char *lp_os_perf_why_no_wake_ups(const lp_os_perf *perf);
/* How many bytes of each stack it copies, which depends on the memory that it could lock. */
uint32_t lp_os_perf_copy_size(const lp_os_perf *perf);
/* True if it should be called again soon, lest the kernel drop something. A birth from before the
 * call is reported ahead of that thread's switches. */
bool lp_os_perf_read(lp_os_perf *perf, const lp_sampler_record_sink *sink);
/* Reports what is left, unless `sink` is null, and frees it. */
void lp_os_perf_close(lp_os_perf *perf, const lp_sampler_record_sink *sink);
/* For a forked child. */
void lp_os_perf_abandon(lp_os_perf *perf);
/* Why lp_os_perf_watch failed, as a clause such as "perf events are forbidden (...)". */
void lp_os_explain_perf_failure(int error, char *text, size_t capacity);

/* The timer: each process to be sampled runs an agent, which puts its sampler records on one board.
 */

typedef struct lp_os_timer lp_os_timer;

enum {
    LP_TIMER_ADDRESS_SIZE = 64
};

#define LP_TIMER_THREAD_NAME "lapse-timer"
/* Names the board to the agent that `lapse record` preloads. */
#define LP_TIMER_VARIABLE "LAPSE_TIMER_BOARD"

/* Without `serves_others` it is only for an agent in the calling process. */
int lp_os_timer_create(lp_os_timer **timer, bool serves_others,
                       char address[LP_TIMER_ADDRESS_SIZE]);
void lp_os_timer_follow(lp_os_timer *timer, const lp_sampling_plan *plan);
void lp_os_timer_read(lp_os_timer *timer, const lp_sampler_record_sink *sink);
/* Its agents end. */
void lp_os_timer_close(lp_os_timer *timer);
/* Starts the calling process's agent, which is two threads, unless it has one. */
int lp_os_start_timer_agent(const char *address);

/* The core that the calling thread is on. Safe in a signal handler. */
uint32_t lp_os_current_core(void);

#endif
