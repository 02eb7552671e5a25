/* Sampling by perf_event_open(2), in three files: perf_events.c opens the events, perf_records.c
 * reads what they write, and perf_counters.c has what is particular to counters.
 *
 * An ordinary user may watch their own threads in user space. An event that new threads inherit can
 * only be mapped if it is bound to one core, so there is one for each core and each thread that is
 * already there, and all those of a core write into one ring. Samples and switches have rings of
 * their own, so that the kernel's count of dropped records says which they were. With privilege,
 * switches come from one event a core instead, which also sees what else ran, and wake-ups go
 * into the same rings. */
#ifndef LAPSE_OS_LINUX_PERF_H
#define LAPSE_OS_LINUX_PERF_H

#include "../../base/map.h"
#include "survey.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/types.h>

enum {
    LP_PERF_LEAST_RING_BYTES = 32 << 10
};

typedef enum lp_perf_stream {
    LP_PERF_THREADS, /* samples, births, deaths, names and mappings */
    LP_PERF_SWITCHES,
    LP_PERF_FAULTS, /* each one, without its stack */
    LP_PERF_STREAMS
} lp_perf_stream;

typedef struct lp_perf_event {
    int descriptor;
    uint64_t id;
    lp_perf_stream stream;
    uint32_t core;
} lp_perf_event;

typedef struct lp_perf_ring {
    struct perf_event_mmap_page *page; /* null if the core is offline */
    size_t mapped_size, data_size;
    int descriptor;
} lp_perf_ring;

/* sched_waking, and where its fields lie. */
typedef struct lp_wake_up_tracepoint {
    uint32_t id, flags_offset, thread_offset;
} lp_wake_up_tracepoint;

bool lp_linux_find_wake_up_tracepoint(lp_wake_up_tracepoint *tracepoint);

/* For how long a counter was wanted, and for how long it counted. */
typedef struct lp_perf_scaling {
    uint64_t enabled_ns, running_ns;
    double recently_enabled, recently_running;
    int64_t next_ns;
} lp_perf_scaling;

struct lp_os_perf {
    lp_sampling_plan plan;
    uint32_t core_count;
    lp_perf_ring *rings; /* by stream, then by core */
    lp_perf_event *events;
    size_t event_count, event_capacity;
    lp_map watched_threads;
    size_t largest_ring; /* it is halved until all can be locked */
    bool has_rings, watches_whole_cores;
    bool sees_kernel; /* until that is refused */
    lp_wake_up_tracepoint wake_ups;
    const char *why_no_wake_ups;
    uint64_t losses_reported[LP_PERF_STREAMS];
    lp_perf_scaling scaling;
    uint64_t last_period; /* of a counter: about how many events a lost sample stood for */

    /* A thread that starts while the events are being opened may get two. The first to be heard
     * from counts: this has its id, by thread and ring. */
    lp_map trusted_events;
    int64_t trusted_since_ns;

    uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)]; /* one that wraps round its ring */
    lp_copied_stack stack;
};

/* Bits of sample_regs_user: the general registers, and the instruction pointer. */
#if defined(__x86_64__)
#define LP_PERF_REGISTERS 0xff01ffu
#define LP_PERF_STACK_POINTER 7 /* as DWARF numbers it */
#elif defined(__aarch64__)
#define LP_PERF_REGISTERS 0x1ffffffffu
#define LP_PERF_STACK_POINTER 31
#else
#define LP_PERF_REGISTERS 0u
#define LP_PERF_STACK_POINTER 0
#endif

/* An event that counts nothing, and stamps its records with their thread and time. */
struct perf_event_attr lp_perf_plain_event(void);
/* As perf_event_open. One that is inherited passes to child processes only if `follows_children`,
 * or before Linux 5.13. */
int lp_perf_open(struct perf_event_attr attributes, pid_t thread, uint32_t core,
                 bool follows_children);

void lp_perf_report_loss(lp_os_perf *perf, lp_perf_stream stream, uint64_t count, int64_t time,
                         const lp_sampler_record_sink *sink);

/* What an event has no figure for is 0. */
typedef struct lp_perf_reading {
    uint64_t enabled_ns, running_ns, lost;
} lp_perf_reading;

/* The program may have closed it, and have something else under that number. */
static inline bool lp_perf_is_still_ours(const lp_perf_event *event) {
    uint64_t id = 0;
    return ioctl(event->descriptor, PERF_EVENT_IOC_ID, &id) == 0 && id == event->id;
}

/* perf_counters.c */

long lp_perf_kernel_setting(const char *name, long otherwise);
bool lp_perf_read_event(const lp_os_perf *perf, const lp_perf_event *event,
                        lp_perf_reading *reading);
/* Turns the attributes of the clock's samples, or for faults of a plain event, into the counter's.
 */
void lp_perf_describe_counter(const lp_os_perf *perf, lp_perf_stream stream,
                              struct perf_event_attr *attributes);
/* The largest ring that leaves the other counters theirs. */
size_t lp_perf_shared_ring_size(size_t usual, const lp_sampling_plan *plan, uint32_t core_count);
/* Reads the events' times, if that is due. */
void lp_perf_update_scale(lp_os_perf *perf, int64_t now);
/* What to add to a count for the time in which it was another counter's turn. */
uint64_t lp_perf_scaled_part(const lp_os_perf *perf, uint64_t count);

#endif
