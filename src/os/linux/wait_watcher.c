/* The thread that finds out who has blocked. See ../waits.h.
 *
 * The drain's rounds are too far apart for that, so it has perf events of its own, and reads their
 * switches often enough to look at every wait of a millisecond. Being woken that often costs a few
 * per cent of a core, and having the kernel wake it at each switch would cost a busy program more.
 * So it has a second set of events that do wake it, and that are paused while switches are common.
 *
 * Its descriptors are in a table of its own. Its looks go to the drain through a ring. */
#include "../../base/allocation.h"
#include "../../base/atomic.h"
#include "../../base/bytes.h"
#include "blocked_thread.h"
#include "perf.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Together, and with the time that it takes to wake up, they are under a millisecond. */
#define LP_WATCH_PERIOD_NS 700000
#define LP_SHORTEST_LOOKED_AT_NS 150000

enum {
    LP_LOOK_RING_BYTES = 4 << 20,
    LP_WATCHED_SWITCH_BYTES = 32 << 10,
    LP_MOST_PERIODS_AWAKE = 128,
    LP_LONGEST_SLEEP_MS = 20 /* how long stopping it may take */
};

typedef enum lp_watcher_stream {
    LP_WATCHER_SWITCHES,
    LP_WATCHER_ALARMS,
    LP_WATCHER_STREAMS
} lp_watcher_stream;

typedef enum lp_watcher_state {
    LP_WATCHER_STARTS,
    LP_WATCHER_RUNS,
    LP_WATCHER_IS_TO_STOP,
    LP_WATCHER_HAS_STOPPED
} lp_watcher_state;

/* In the ring, an lp_seen_wait of `size` bytes follows it. */
typedef struct lp_look_head {
    uint32_t process, thread;
    int64_t time;
    uint64_t size;
} lp_look_head;

#define LP_LARGEST_LOOK (sizeof(lp_look_head) + sizeof(lp_seen_wait))

/* What the two threads share. */
struct lp_os_wait_watcher {
    lp_os_mapping mapping;
    uint32_t state;
    int error;
    const uint32_t *processes; /* while it starts */
    size_t process_count;
    bool follows_children, from_next_program;
    uint32_t was_refused;
    uint64_t head, tail; /* a look may reach past the ring's end, into the room behind it */
    uint64_t looks[(LP_LOOK_RING_BYTES + LP_LARGEST_LOOK) / sizeof(uint64_t) + 1];
};

typedef struct lp_watched_core {
    struct perf_event_mmap_page *pages[LP_WATCHER_STREAMS]; /* null if it is offline */
    int owners[LP_WATCHER_STREAMS];                         /* of those rings */
    int *alarms; /* each thread's. Any will do to wait on, while its thread lives. */
    size_t alarm_count, alarm_capacity;
} lp_watched_core;

typedef struct lp_last_switch {
    uint32_t thread, process;
    int64_t time;
    bool has_blocked;
} lp_last_switch;

typedef struct lp_watch {
    lp_os_wait_watcher *shared;
    size_t page_size, sizes[LP_WATCHER_STREAMS];
    lp_watched_core *cores;
    struct pollfd *polled;
    uint32_t core_count;
    lp_records last_switches; /* of the threads that are still to be looked at */
    int error;
} lp_watch;

static void note_last_switch(lp_watch *watch, lp_last_switch seen) {
    lp_last_switch *last = (lp_last_switch *)lp_records_get(&watch->last_switches, &seen.thread);
    if (last && seen.time >= last->time)
        *last = seen;
}

static int open_watcher_event(const lp_watch *watch, lp_watcher_stream stream, uint32_t thread,
                              uint32_t core) {
    struct perf_event_attr attributes = lp_perf_plain_event();
    attributes.context_switch = attributes.inherit = 1;
    attributes.disabled = attributes.enable_on_exec = watch->shared->from_next_program;
    attributes.watermark = attributes.wakeup_watermark = stream == LP_WATCHER_ALARMS;
    return lp_perf_open(attributes, (pid_t)thread, core, watch->shared->follows_children);
}

/* The ring of alarms is never read. Mapped like this, the kernel writes over it. */
static int watch_on_core(lp_watch *watch, lp_watcher_stream stream, uint32_t thread,
                         uint32_t number) {
    lp_watched_core *core = &watch->cores[number];
    const bool is_alarm = stream == LP_WATCHER_ALARMS;
    if (!LP_RESERVE(core->alarms, core->alarm_capacity, core->alarm_count + 1))
        return ENOMEM;
    int event = open_watcher_event(watch, stream, thread, number);
    if (event < 0)
        return errno == ENODEV ? 0 : errno;
    if (is_alarm)
        core->alarms[core->alarm_count++] = event;
    if (core->pages[stream])
        return ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, core->owners[stream]) ? errno : 0;
    void *page = mmap(NULL, watch->page_size + watch->sizes[stream],
                      is_alarm ? PROT_READ : PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (page == MAP_FAILED)
        return errno == ENODEV ? ESRCH : ENOBUFS;
    core->pages[stream] = (struct perf_event_mmap_page *)page;
    core->owners[stream] = event;
    return 0;
}

static void watch_switches_of(void *context, uint32_t process, uint32_t thread) {
    lp_watch *watch = (lp_watch *)context;
    char name[LP_THREAD_NAME_SIZE + 1];
    lp_os_name_of(thread, name, sizeof name);
    if (thread == lp_os_thread_id() || lp_linux_is_profilers_thread(process, thread, name))
        return;
    int error = watch->error;
    for (uint32_t i = 0; !error && i < watch->core_count * LP_WATCHER_STREAMS; i++)
        error = watch_on_core(watch, (lp_watcher_stream)(i % LP_WATCHER_STREAMS), thread,
                              i / LP_WATCHER_STREAMS);
    /* One descendant may be out of reach, as when it has become another user. */
    if (error != ESRCH && error != EACCES)
        watch->error = error;
    lp_last_switch unknown = {thread, process, 0, true};
    if (!watch->shared->from_next_program)
        note_last_switch(watch, unknown);
}

static int open_watch(lp_watch *watch) {
    const lp_os_wait_watcher *shared = watch->shared;
    if (!lp_linux_leave_programs_descriptors())
        return EMFILE;
    watch->page_size = (size_t)sysconf(_SC_PAGESIZE);
    watch->sizes[LP_WATCHER_SWITCHES] = LP_MAX(watch->page_size, (size_t)LP_WATCHED_SWITCH_BYTES);
    watch->sizes[LP_WATCHER_ALARMS] = watch->page_size;
    const uint32_t count = (uint32_t)LP_MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
    watch->cores = (lp_watched_core *)lp_calloc(count, sizeof *watch->cores);
    watch->polled = (struct pollfd *)lp_calloc(count, sizeof *watch->polled);
    if (!watch->cores || !watch->polled)
        return ENOMEM;
    watch->core_count = count;
    for (size_t i = 0; i < shared->process_count; i++)
        lp_linux_each_thread(shared->processes[i], watch_switches_of, watch);
    return watch->error;
}

/* The events close with the thread's table of descriptors. */
static void close_watch(lp_watch *watch) {
    for (lp_watched_core *core = watch->cores; core < watch->cores + watch->core_count; core++) {
        for (int stream = 0; stream < LP_WATCHER_STREAMS; stream++)
            if (core->pages[stream])
                munmap(core->pages[stream], watch->page_size + watch->sizes[stream]);
        lp_free(core->alarms);
    }
    lp_free(watch->cores);
    lp_free(watch->polled);
    lp_records_free(&watch->last_switches);
}

/* A switch is three words: its header, its process and thread, and its time. */
static void read_watched_switches(lp_watch *watch, struct perf_event_mmap_page *page) {
    const uint64_t *words = (const uint64_t *)(const void *)((const char *)page + watch->page_size);
    const size_t count = watch->sizes[LP_WATCHER_SWITCHES] / sizeof *words;
    /* Pairs with the barrier that the kernel puts between a record and data_head. */
    const uint64_t head = LP_ACQUIRE(&page->data_head);
    struct perf_event_header header;
    for (uint64_t tail = page->data_tail; tail < head; tail += header.size) {
        const size_t at = (size_t)(tail / sizeof *words);
        uint32_t ids[2];
        memcpy(&header, &words[at % count], sizeof header);
        memcpy(ids, &words[(at + 1) % count], sizeof ids);
        if (header.size < sizeof header)
            break;
        lp_last_switch seen = {ids[1], ids[0], (int64_t)words[(at + 2) % count],
                               (header.misc & PERF_RECORD_MISC_SWITCH_OUT) &&
                                   !(header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)};
        if (header.type == PERF_RECORD_SWITCH)
            note_last_switch(watch, seen);
    }
    /* Pairs with the kernel's reading of data_tail, after which it writes over the records. */
    LP_RELEASE(&page->data_tail, head);
}

static lp_look_head *look_in_ring(lp_os_wait_watcher *watcher, uint64_t position) {
    return (lp_look_head *)(void *)&watcher
        ->looks[position % LP_LOOK_RING_BYTES / sizeof(uint64_t)];
}

static uint64_t room_of_look(const lp_look_head *look) {
    return sizeof *look + (look->size + 7) / 8 * 8;
}

/* False if the ring is full. */
static bool take_look(lp_os_wait_watcher *watcher, const lp_last_switch *blocked) {
    /* Pairs with the release in lp_os_wait_watcher_read. */
    if (watcher->head - LP_ACQUIRE(&watcher->tail) > LP_LOOK_RING_BYTES - LP_LARGEST_LOOK)
        return false;
    lp_look_head *look = look_in_ring(watcher, watcher->head);
    lp_seen_wait *wait = (lp_seen_wait *)(void *)(look + 1);
    int error = lp_linux_look_at_thread(blocked->process, blocked->thread, wait);
    if (error == EPERM)
        LP_POKE(&watcher->was_refused, 1);
    if (error)
        return true;
    look->process = blocked->process;
    look->thread = blocked->thread;
    look->size = offsetof(lp_seen_wait, stack.bytes) + wait->stack.thread.stack_size;
    look->time = lp_os_monotonic_ns();
    /* Pairs with the acquire in lp_os_wait_watcher_read. */
    LP_RELEASE(&watcher->head, watcher->head + room_of_look(look));
    return true;
}

/* Returns whether any are left for later. */
static bool look_at_blocked_threads(lp_watch *watch) {
    const int64_t due = lp_os_monotonic_ns() - LP_SHORTEST_LOOKED_AT_NS;
    for (uint32_t i = 0; i < watch->core_count; i++)
        if (watch->cores[i].pages[LP_WATCHER_SWITCHES])
            read_watched_switches(watch, watch->cores[i].pages[LP_WATCHER_SWITCHES]);
    for (size_t i = watch->last_switches.count; i--;) {
        lp_last_switch *last = (lp_last_switch *)watch->last_switches.all + i;
        if (!last->has_blocked || (last->time <= due && take_look(watch->shared, last)))
            lp_records_remove(&watch->last_switches, last);
    }
    return watch->last_switches.count > 0;
}

static void pause_alarms(lp_watch *watch, bool are_paused) {
    for (const lp_watched_core *core = watch->cores; core < watch->cores + watch->core_count;
         core++)
        if (core->pages[LP_WATCHER_ALARMS])
            ioctl(core->owners[LP_WATCHER_ALARMS], PERF_EVENT_IOC_PAUSE_OUTPUT, (long)are_paused);
}

static bool poll_alarms(lp_watch *watch, long timeout_ms) {
    for (uint32_t i = 0; i < watch->core_count; i++) {
        const lp_watched_core *core = &watch->cores[i];
        watch->polled[i].fd = core->alarm_count ? core->alarms[core->alarm_count - 1] : -1;
        watch->polled[i].events = POLLIN;
    }
    struct timespec timeout = {0, timeout_ms * LP_MILLISECOND};
    if (syscall(SYS_ppoll, watch->polled, watch->core_count, &timeout, NULL, 0) <= 0)
        return false;
    for (uint32_t i = 0; i < watch->core_count; i++)
        watch->cores[i].alarm_count -= (watch->polled[i].revents & ~POLLIN) != 0;
    return true;
}

static bool is_to_run(const lp_watch *watch) {
    return LP_LOAD(&watch->shared->state) == LP_WATCHER_RUNS;
}

/* A switch from before the alarms were on is in the rings by the time of the look that follows. */
static void sleep_until_a_switch(lp_watch *watch) {
    poll_alarms(watch, 0);
    pause_alarms(watch, false);
    while (is_to_run(watch) && !look_at_blocked_threads(watch) &&
           !poll_alarms(watch, LP_LONGEST_SLEEP_MS)) {
    }
    pause_alarms(watch, true);
}

/* With a short time slice, the scheduler of Linux 6.12 and later lets it in ahead of busy threads.
 * The layout is that of sched_setattr(2). */
static void ask_for_prompt_wake_ups(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes;
    prctl(PR_SET_TIMERSLACK, 1ul);
    memset(&attributes, 0, sizeof attributes);
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy)
        return;
    attributes.runtime = 100000;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* The sooner an alarm comes, the longer it goes without them. On a full machine its own waking
 * makes switches. */
static void watch_until_stopped(lp_watch *watch) {
    ask_for_prompt_wake_ups();
    pause_alarms(watch, true);
    for (unsigned patience = 0, periods_left = 0; is_to_run(watch);) {
        const int64_t began = lp_os_monotonic_ns();
        int64_t next = began + LP_WATCH_PERIOD_NS;
        if (!look_at_blocked_threads(watch) && !periods_left) {
            sleep_until_a_switch(watch);
            next = lp_os_monotonic_ns() + LP_WATCH_PERIOD_NS;
            patience = next - began < 3 * LP_WATCH_PERIOD_NS
                           ? LP_MIN(2 * patience + 1, (unsigned)LP_MOST_PERIODS_AWAKE)
                           : patience / 2;
            periods_left = patience;
        } else {
            periods_left -= periods_left > 0;
        }
        lp_os_wait(&watch->shared->state, LP_WATCHER_RUNS, LP_MAX(next - lp_os_monotonic_ns(), 1));
    }
}

/* The exchange pairs with the loads in await_watcher_past. Its memory may be gone by the waking,
 * which does no harm. */
static void set_watcher_state(lp_os_wait_watcher *watcher, lp_watcher_state state) {
    LP_EXCHANGE(&watcher->state, (uint32_t)state);
    lp_os_wake(&watcher->state);
}

static void await_watcher_past(lp_os_wait_watcher *watcher, lp_watcher_state state) {
    while (LP_LOAD(&watcher->state) == (uint32_t)state)
        lp_os_wait(&watcher->state, state, LP_SECOND);
}

static void run_wait_watcher(void *shared) {
    lp_watch watch;
    memset(&watch, 0, sizeof watch);
    watch.shared = (lp_os_wait_watcher *)shared;
    watch.last_switches = LP_RECORDS_OF(uint32_t, lp_last_switch);
    lp_linux_count_hidden_thread(true);
    watch.shared->error = open_watch(&watch);
    if (!watch.shared->error) {
        set_watcher_state(watch.shared, LP_WATCHER_RUNS);
        watch_until_stopped(&watch);
    }
    close_watch(&watch);
    lp_linux_count_hidden_thread(false);
    set_watcher_state(watch.shared, LP_WATCHER_HAS_STOPPED);
}

static void free_wait_watcher(const lp_os_wait_watcher *watcher) {
    lp_os_mapping mapping = watcher->mapping;
    lp_os_unmap(&mapping);
}

int lp_os_wait_watcher_start(lp_os_wait_watcher **started, const uint32_t *processes, size_t count,
                             bool follows_children, bool from_next_program) {
    lp_os_mapping mapping;
    int error = lp_os_map(&mapping, sizeof(lp_os_wait_watcher), false);
    if (error)
        return error;
    lp_os_wait_watcher *watcher = (lp_os_wait_watcher *)mapping.base;
    watcher->mapping = mapping;
    watcher->processes = processes;
    watcher->process_count = count;
    watcher->follows_children = follows_children;
    watcher->from_next_program = from_next_program;
    error = lp_os_start_thread(run_wait_watcher, watcher, false);
    if (!error) {
        await_watcher_past(watcher, LP_WATCHER_STARTS);
        error = watcher->error;
    }
    if (error)
        free_wait_watcher(watcher);
    else
        *started = watcher;
    return error;
}

bool lp_os_wait_watcher_read(lp_os_wait_watcher *watcher, const lp_sampler_record_sink *sink) {
    /* Pairs with the release in take_look. */
    const uint64_t head = LP_ACQUIRE(&watcher->head), first = watcher->tail;
    for (uint64_t tail = first; tail < head;) {
        const lp_look_head *look = look_in_ring(watcher, tail);
        lp_sampler_record record =
            lp_new_sampler_record(LP_SAW_WAIT, look->process, look->thread, look->time);
        record.bytes = look + 1;
        record.size = (size_t)look->size;
        sink->take(sink->context, &record);
        tail += room_of_look(look);
    }
    LP_RELEASE(&watcher->tail, head); /* pairs with the acquire in take_look */
    lp_sampler_record refusal =
        lp_new_sampler_record(LP_SAW_REFUSED_LOOK, 0, 0, lp_os_monotonic_ns());
    if (LP_PEEK(&watcher->was_refused) && LP_EXCHANGE(&watcher->was_refused, 0))
        sink->take(sink->context, &refusal);
    return head - first > LP_LOOK_RING_BYTES / 8;
}

void lp_os_wait_watcher_stop(lp_os_wait_watcher *watcher) {
    set_watcher_state(watcher, LP_WATCHER_IS_TO_STOP);
    await_watcher_past(watcher, LP_WATCHER_IS_TO_STOP);
    free_wait_watcher(watcher);
}
