/* Opening and closing perf events. See perf.h. */
#include "../../base/allocation.h"
#include "../../base/bytes.h"
#include "perf.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* PERF_FORMAT_LOST, which headers before Linux 6.0 lack. */
#define LP_PERF_FORMAT_LOST (1u << 4)
/* How long a ring of copied stacks should last without being read. */
#define LP_PERF_RING_NS (64 * LP_MILLISECOND)

enum {
    LP_PERF_RING_BYTES = 256 << 10,
    LP_PERF_LARGE_RING_BYTES = 2 << 20, /* for copied stacks, or the whole machine's switches */
    LP_PERF_FEW_CORES = 4,              /* whose rings for copied stacks are twice that */
    LP_PERF_USUAL_COPY_BYTES = 16 << 10,
    LP_PERF_PASSES = 4
};

int lp_os_perf_create(lp_os_perf **created, const lp_sampling_plan *plan) {
    LP_KEEP_ERRNO;
    lp_os_perf *perf = (lp_os_perf *)lp_calloc(1, sizeof *perf);
    if (!perf)
        return ENOMEM;
    long cores = sysconf(_SC_NPROCESSORS_CONF);
    perf->plan = *plan;
    perf->plan.unwinds = plan->unwinds && LP_PERF_REGISTERS;
    perf->core_count = (uint32_t)LP_MAX(cores, 1);
    perf->largest_ring = lp_perf_shared_ring_size(
        (size_t)LP_PERF_LARGE_RING_BYTES << (cores <= LP_PERF_FEW_CORES), plan, perf->core_count);
    perf->sees_kernel = plan->period_ns && !plan->is_for_counter;
    perf->why_no_wake_ups = "which need CAP_PERFMON or kernel.perf_event_paranoid -1";
    perf->rings =
        (lp_perf_ring *)lp_calloc((size_t)perf->core_count * LP_PERF_STREAMS, sizeof *perf->rings);
    if (!perf->rings) {
        lp_free(perf);
        return ENOMEM;
    }
    *created = perf;
    return 0;
}

bool lp_os_perf_sees_others(const lp_os_perf *perf) {
    return perf->watches_whole_cores;
}

bool lp_os_perf_sees_kernel(const lp_os_perf *perf) {
    return perf->sees_kernel;
}

const char *lp_os_perf_why_no_wake_ups(const lp_os_perf *perf) {
    return perf->why_no_wake_ups;
}

/* The kernel copies only what the stack has, but a sample takes the whole size in its ring. */
uint32_t lp_os_perf_copy_size(const lp_os_perf *perf) {
    uint64_t lasting =
        perf->largest_ring / (uint64_t)LP_MAX(LP_PERF_RING_NS / perf->plan.period_ns, 1);
    uint64_t least = LP_MIN(perf->largest_ring / 32, (size_t)LP_PERF_USUAL_COPY_BYTES);
    return (uint32_t)LP_MIN(LP_MAX(lasting, least), (uint64_t)LP_COPIED_STACK_BYTES) / 8 * 8;
}

static void ask_for_samples(const lp_os_perf *perf, struct perf_event_attr *attributes) {
    const lp_sampling_plan *plan = &perf->plan;
    attributes->config = PERF_COUNT_SW_CPU_CLOCK;
    attributes->sample_period = (uint64_t)plan->period_ns;
    attributes->sample_type |= PERF_SAMPLE_CALLCHAIN;
    attributes->exclude_kernel = attributes->exclude_callchain_kernel = !perf->sees_kernel;
    if (plan->unwinds) {
        attributes->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attributes->sample_regs_user = LP_PERF_REGISTERS;
        attributes->sample_stack_user = lp_os_perf_copy_size(perf);
    }
}

/* The clock is named because a virtual machine may offer no way to convert the kernel's own. */
struct perf_event_attr lp_perf_plain_event(void) {
    struct perf_event_attr attributes;
    memset(&attributes, 0, sizeof attributes);
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_DUMMY;
    attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    attributes.sample_id_all = 1;
    attributes.exclude_kernel = attributes.exclude_hv = attributes.exclude_callchain_kernel = 1;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    return attributes;
}

static struct perf_event_attr describe_event(const lp_os_perf *perf, lp_perf_stream stream) {
    struct perf_event_attr attributes = lp_perf_plain_event();
    attributes.sample_type |= PERF_SAMPLE_IDENTIFIER;
    attributes.context_switch = stream == LP_PERF_SWITCHES;
    if (perf->plan.is_for_counter) {
        if (stream == LP_PERF_THREADS)
            ask_for_samples(perf, &attributes);
        lp_perf_describe_counter(perf, stream, &attributes);
    } else if (stream == LP_PERF_THREADS) {
        /* The mappings also tell which program a process runs. */
        attributes.comm = attributes.comm_exec = attributes.task = 1;
        attributes.mmap = attributes.mmap2 = 1;
        if (perf->plan.period_ns)
            ask_for_samples(perf, &attributes);
    }
    return attributes;
}

/* An older kernel refuses what it does not know, so the newest wishes are given up in turn. */
int lp_perf_open(struct perf_event_attr attributes, pid_t thread, uint32_t core,
                 bool follows_children) {
    const uint64_t read_format = attributes.read_format;
    for (int wishes = 2;; wishes--) {
        attributes.read_format = read_format | (wishes >= 2 ? LP_PERF_FORMAT_LOST : 0);
#ifdef PERF_ATTR_SIZE_VER7
        attributes.inherit_thread = wishes >= 1 && attributes.inherit && !follows_children;
#else
        (void)follows_children;
#endif
        int descriptor = (int)syscall(SYS_perf_event_open, &attributes, thread, (int)core, -1,
                                      PERF_FLAG_FD_CLOEXEC);
        if (descriptor >= 0 || errno != EINVAL || !wishes)
            return descriptor;
    }
}

/* Inside a program, half of its descriptors stay its own, and so do the standard streams. */
static int keep_descriptor(int descriptor) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)descriptor > limit.rlim_cur / 2) {
        close(descriptor);
        return -1;
    }
    if (descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static int open_on_each_core(lp_os_perf *perf, lp_perf_stream stream,
                             const struct perf_event_attr *attributes, pid_t thread) {
    size_t before = perf->event_count;
    if (!LP_RESERVE(perf->events, perf->event_capacity, before + perf->core_count))
        return ENOMEM;
    for (uint32_t core = 0; core < perf->core_count; core++) {
        lp_perf_event event = {lp_perf_open(*attributes, thread, core, perf->plan.follows_children),
                               0, stream, core};
        if (event.descriptor < 0 && errno == ENODEV)
            continue;
        if (event.descriptor < 0)
            return errno;
        event.descriptor = keep_descriptor(event.descriptor);
        if (event.descriptor < 0)
            return EMFILE;
        ioctl(event.descriptor, PERF_EVENT_IOC_ID, &event.id);
        perf->events[perf->event_count++] = event;
    }
    return perf->event_count > before ? 0 : ENODEV;
}

static void close_events_from(lp_os_perf *perf, size_t first) {
    while (perf->event_count > first)
        if (lp_perf_is_still_ours(&perf->events[--perf->event_count]))
            close(perf->events[perf->event_count].descriptor);
}

static lp_perf_ring *ring_of(lp_os_perf *perf, const lp_perf_event *event) {
    return &perf->rings[(uint32_t)event->stream * perf->core_count + event->core];
}

static void unmap_rings(lp_os_perf *perf) {
    for (uint32_t i = 0; i < perf->core_count * LP_PERF_STREAMS; i++) {
        if (perf->rings[i].page)
            munmap(perf->rings[i].page, perf->rings[i].mapped_size);
        perf->rings[i].page = NULL;
    }
}

static size_t size_of_ring(const lp_os_perf *perf, lp_perf_stream stream) {
    if (stream == LP_PERF_SWITCHES)
        return LP_MIN(
            perf->largest_ring / 4,
            (size_t)(perf->watches_whole_cores ? LP_PERF_LARGE_RING_BYTES : LP_PERF_RING_BYTES));
    return stream == LP_PERF_FAULTS || (perf->plan.period_ns && perf->plan.unwinds)
               ? perf->largest_ring
               : LP_MIN(perf->largest_ring, (size_t)LP_PERF_RING_BYTES);
}

/* ENOBUFS if they cannot be locked. */
static int map_rings(lp_os_perf *perf) {
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < perf->event_count; i++) {
        const lp_perf_event *event = &perf->events[i];
        lp_perf_ring *ring = ring_of(perf, event);
        ring->data_size = LP_MAX(size_of_ring(perf, event->stream), page_size);
        ring->mapped_size = page_size + ring->data_size;
        ring->descriptor = event->descriptor;
        void *page =
            mmap(NULL, ring->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, event->descriptor, 0);
        if (page == MAP_FAILED) {
            int error = errno;
            unmap_rings(perf);
            if (error == EPERM || error == ENOMEM || error == EAGAIN)
                return ENOBUFS;
            return error == ENODEV ? ESRCH : error;
        }
        ring->page = (struct perf_event_mmap_page *)page;
    }
    perf->has_rings = true;
    return 0;
}

static int open_switches(lp_os_perf *perf, struct perf_event_attr attributes, pid_t thread) {
    if (!perf->has_rings) {
        size_t before = perf->event_count;
        struct perf_event_attr whole_core = describe_event(perf, LP_PERF_SWITCHES);
        perf->watches_whole_cores = !open_on_each_core(perf, LP_PERF_SWITCHES, &whole_core, -1);
        if (!perf->watches_whole_cores)
            close_events_from(perf, before);
    }
    return perf->watches_whole_cores
               ? 0
               : open_on_each_core(perf, LP_PERF_SWITCHES, &attributes, thread);
}

/* A tracepoint gives ids as the outermost PID namespace has them, whose inode is fixed. */
static void open_wake_ups(lp_os_perf *perf) {
    const uint64_t outermost_namespace = 0xeffffffcu;
    if (lp_linux_pid_namespace() != outermost_namespace) {
        perf->why_no_wake_ups = "which need Lapse to run outside the container";
        return;
    }
    if (!lp_linux_find_wake_up_tracepoint(&perf->wake_ups)) {
        perf->why_no_wake_ups = "which need a readable /sys/kernel/tracing";
        return;
    }
    struct perf_event_attr attributes = lp_perf_plain_event();
    attributes.type = PERF_TYPE_TRACEPOINT;
    attributes.config = perf->wake_ups.id;
    attributes.sample_period = 1;
    attributes.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_RAW;
    attributes.exclude_kernel = 0;
    size_t before = perf->event_count;
    if (open_on_each_core(perf, LP_PERF_SWITCHES, &attributes, -1))
        close_events_from(perf, before);
    else
        perf->why_no_wake_ups = "";
}

static int open_for_thread(lp_os_perf *perf, uint32_t thread, bool from_next_program) {
    struct perf_event_attr attributes[LP_PERF_STREAMS];
    for (int stream = 0; stream < LP_PERF_STREAMS; stream++) {
        attributes[stream] = describe_event(perf, (lp_perf_stream)stream);
        attributes[stream].inherit = 1;
        attributes[stream].disabled = attributes[stream].enable_on_exec = from_next_program;
    }
    size_t first = perf->event_count;
    bool had_rings = perf->has_rings;
    int error =
        open_on_each_core(perf, LP_PERF_THREADS, &attributes[LP_PERF_THREADS], (pid_t)thread);
    const bool lacks_kernel =
        perf->plan.period_ns && !perf->plan.is_for_counter && !perf->sees_kernel;
    if (!error && (perf->plan.has_switches || lacks_kernel))
        error = open_switches(perf, attributes[LP_PERF_SWITCHES], (pid_t)thread);
    if (!error && perf->plan.is_for_counter && lp_counter_is_of_faults(perf->plan.counter))
        error = open_on_each_core(perf, LP_PERF_FAULTS, &attributes[LP_PERF_FAULTS], (pid_t)thread);
    if (!error && !had_rings)
        error = map_rings(perf);
    if (!error && !had_rings && perf->watches_whole_cores && perf->plan.period_ns)
        open_wake_ups(perf);
    for (size_t i = first; !error && i < perf->event_count; i++) {
        const lp_perf_ring *ring = ring_of(perf, &perf->events[i]);
        if (ring->page && ring->descriptor != perf->events[i].descriptor)
            ioctl(perf->events[i].descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor);
    }
    if (error)
        close_events_from(perf, first);
    return error;
}

/* Rings are locked memory, of which all of a user's processes share one small allowance. The size
 * of the copies follows theirs, so the events are opened anew for each try. */
static int watch_thread(lp_os_perf *perf, uint32_t thread, bool from_next_program) {
    for (;;) {
        int error = open_for_thread(perf, thread, from_next_program);
        if (perf->has_rings)
            return error;
        if ((error == EACCES || error == EPERM) && perf->sees_kernel)
            perf->sees_kernel = false;
        else if (error == ENOBUFS && perf->largest_ring > LP_PERF_LEAST_RING_BYTES)
            perf->largest_ring /= 2;
        else
            return error;
    }
}

typedef struct lp_perf_pass {
    lp_os_perf *perf;
    bool from_next_program;
    size_t added;
    int error;
} lp_perf_pass;

static void watch_thread_if_new(void *context, uint32_t process, uint32_t thread) {
    lp_perf_pass *pass = (lp_perf_pass *)context;
    uint64_t *is_watched = lp_map_insert(&pass->perf->watched_threads, thread);
    char name[LP_THREAD_NAME_SIZE + 1];
    if (pass->error || !is_watched || *is_watched)
        return;
    *is_watched = 1;
    lp_os_name_of(thread, name, sizeof name);
    if (thread == lp_os_thread_id() || lp_linux_is_profilers_thread(process, thread, name))
        return;
    int error = watch_thread(pass->perf, thread, pass->from_next_program);
    pass->added += !error;
    pass->error = error == ESRCH ? 0 : error;
}

/* A thread that is not yet watched may start another meanwhile, so the list is read again. */
int lp_os_perf_watch(lp_os_perf *perf, uint32_t process, bool from_next_program) {
    LP_KEEP_ERRNO;
    lp_perf_pass pass = {perf, from_next_program, 0, 0};
    for (size_t count = 0, before = SIZE_MAX;
         count < LP_PERF_PASSES && pass.added != before && !pass.error; count++) {
        before = pass.added;
        if (!lp_linux_each_thread(process, watch_thread_if_new, &pass))
            return ESRCH;
    }
    return pass.error;
}

/* The kernel tells of a loss only with the next record that fits, and there may be none. */
static void report_last_losses(lp_os_perf *perf, const lp_sampler_record_sink *sink) {
    uint64_t lost[LP_PERF_STREAMS] = {0, 0, 0}, enabled = 0, running = 0;
    for (size_t i = 0; i < perf->event_count; i++) {
        lp_perf_reading reading;
        if (!lp_perf_read_event(perf, &perf->events[i], &reading))
            continue;
        lost[perf->events[i].stream] += reading.lost;
        enabled += reading.enabled_ns;
        running += reading.running_ns;
    }
    for (int stream = 0; stream < LP_PERF_STREAMS; stream++)
        if (lost[stream] > perf->losses_reported[stream])
            lp_perf_report_loss(perf, (lp_perf_stream)stream,
                                lost[stream] - perf->losses_reported[stream], lp_os_monotonic_ns(),
                                sink);
    lp_sampler_record idle = lp_new_sampler_record(LP_SAW_IDLE_COUNTER, 0, 0, lp_os_monotonic_ns());
    idle.counter = perf->plan.counter;
    if (enabled && !running)
        sink->take(sink->context, &idle);
}

void lp_os_perf_close(lp_os_perf *perf, const lp_sampler_record_sink *sink) {
    LP_KEEP_ERRNO;
    if (sink) {
        lp_os_perf_read(perf, sink);
        report_last_losses(perf, sink);
    }
    unmap_rings(perf);
    close_events_from(perf, 0);
    lp_map_free(&perf->watched_threads);
    lp_map_free(&perf->trusted_events);
    lp_free(perf->events);
    lp_free(perf->rings);
    lp_free(perf);
}

int lp_os_perf_try(const lp_sampling_plan *plan) {
    LP_KEEP_ERRNO;
    lp_os_perf *perf;
    int error = lp_os_perf_create(&perf, plan);
    if (error)
        return error;
    perf->plan.has_switches = false; /* they are allowed where samples are */
    error = watch_thread(perf, lp_os_thread_id(), true);
    lp_os_perf_close(perf, NULL);
    return error;
}

/* Rings are not copied by a fork. */
void lp_os_perf_abandon(lp_os_perf *perf) {
    LP_KEEP_ERRNO;
    close_events_from(perf, 0);
}

void lp_os_explain_perf_failure(int error, char *text, size_t capacity) {
    long paranoia = lp_perf_kernel_setting("perf_event_paranoid", 0);
    bool is_forbidden = error == EACCES || error == EPERM;
    if (is_forbidden && paranoia > 2)
        snprintf(text, capacity,
                 "perf events are forbidden (kernel.perf_event_paranoid is %ld, and 2 would allow "
                 "them)",
                 paranoia);
    else if (is_forbidden)
        snprintf(text, capacity,
                 "perf events are forbidden (by a container or a security policy; Docker allows "
                 "them with --cap-add PERFMON)");
    else if (error == ENOSYS || error == ENOENT)
        snprintf(text, capacity, "this kernel or container has no perf events");
    else if (error == EMFILE)
        snprintf(text, capacity, "perf events would take too many descriptors (see ulimit -n)");
    else if (error == ENOBUFS)
        snprintf(text, capacity,
                 "perf events cannot lock memory (see ulimit -l and kernel.perf_event_mlock_kb)");
    else
        snprintf(text, capacity, "perf events cannot be opened (%s)", strerror(error));
}
