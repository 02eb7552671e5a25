/* What is particular to the perf events of a counter. See perf.h.
 *
 * When more counters are wanted than the processor has, the kernel lets them take turns. It keeps
 * for each event how long it was enabled and how long it ran, and counts are scaled by the ratio.
 * An event that is bound to a core is enabled while its threads run on any core, and runs only on
 * that one. So the times that the cores' events ran add up, and those that they were enabled are
 * all the same. */
#include "../../base/bytes.h"
#include "perf.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define LP_SCALING_PERIOD_NS (100 * LP_MILLISECOND)
/* Reading an event interrupts its core, so many are read more seldom. */
#define LP_PAUSE_FOR_EVENT_NS (LP_MILLISECOND / 10)
/* How much of the times so far is left after each reading, so that the ratio follows changes. */
#define LP_SCALING_MEMORY 0.75
/* Less than this is no sign of taking turns. */
#define LP_LEAST_SCALE 1.02

/* A prime, so that no loop keeps in step. The kernel's way of aiming at a rate would take none for
 * long after each burst. What bounds their cost is that their ring is left to overflow. */
#define LP_FAULTS_FOR_STACK 11

#if defined(__x86_64__)
#define LP_PERF_FAULT_REGISTERS (1u << 7 | 1u << 8) /* the stack and instruction pointers */
#elif defined(__aarch64__)
#define LP_PERF_FAULT_REGISTERS ((uint64_t)3 << 31)
#else
#define LP_PERF_FAULT_REGISTERS 0u
#endif

long lp_perf_kernel_setting(const char *name, long otherwise) {
    char path[64], text[32];
    snprintf(path, sizeof path, "/proc/sys/kernel/%s", name);
    return lp_linux_read_text(path, text, sizeof text) ? strtol(text, NULL, 10) : otherwise;
}

/* After the count come a counter's times, and then from Linux 6.0 on what was lost. */
bool lp_perf_read_event(const lp_os_perf *perf, const lp_perf_event *event,
                        lp_perf_reading *reading) {
    uint64_t words[4] = {0, 0, 0, 0};
    if (!lp_perf_is_still_ours(event) || read(event->descriptor, words, sizeof words) <= 0)
        return false;
    bool has_times = perf->plan.is_for_counter;
    reading->enabled_ns = has_times ? words[1] : 0;
    reading->running_ns = words[2];
    reading->lost = words[has_times ? 3 : 1];
    return true;
}

void lp_perf_describe_counter(const lp_os_perf *perf, lp_perf_stream stream,
                              struct perf_event_attr *attributes) {
    static const uint8_t configs[] = {
        PERF_COUNT_SW_PAGE_FAULTS,         PERF_COUNT_SW_PAGE_FAULTS_MAJ,
        PERF_COUNT_HW_CPU_CYCLES,          PERF_COUNT_HW_INSTRUCTIONS,
        PERF_COUNT_HW_CACHE_REFERENCES,    PERF_COUNT_HW_CACHE_MISSES,
        PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES};
    bool is_of_faults = lp_counter_is_of_faults(perf->plan.counter);
    attributes->type = is_of_faults ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE;
    attributes->config = configs[perf->plan.counter];
    attributes->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (stream == LP_PERF_FAULTS) {
        attributes->sample_period = 1;
        attributes->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER;
        attributes->sample_regs_user = LP_PERF_FAULT_REGISTERS;
        return;
    }
    if (is_of_faults) {
        attributes->sample_period =
            perf->plan.counter == LAPSE_COUNTER_MAJOR_FAULTS ? 1 : LP_FAULTS_FOR_STACK;
    } else {
        attributes->freq = 1;
        attributes->sample_freq =
            (uint64_t)LP_MIN(LP_SECOND / perf->plan.period_ns,
                             lp_perf_kernel_setting("perf_event_max_sample_rate", INT32_MAX));
        attributes->sample_type |= PERF_SAMPLE_PERIOD;
    }
    /* Without a copy of the stack, too, a fault's place is needed. */
    if (!perf->plan.unwinds && is_of_faults) {
        attributes->sample_type |= PERF_SAMPLE_REGS_USER;
        attributes->sample_regs_user = LP_PERF_FAULT_REGISTERS;
    }
}

/* Whichever came first would otherwise take all that the user may lock. */
size_t lp_perf_shared_ring_size(size_t usual, const lp_sampling_plan *plan, uint32_t core_count) {
    const uint32_t of_faults = 1u << LAPSE_COUNTER_PAGE_FAULTS | 1u << LAPSE_COUNTER_MAJOR_FAULTS;
    struct rlimit limit;
    usual >>= plan->is_for_counter;
    if (!plan->counters || geteuid() == 0 || getrlimit(RLIMIT_MEMLOCK, &limit) ||
        limit.rlim_cur == RLIM_INFINITY)
        return usual;
    uint64_t of_core = limit.rlim_cur / core_count +
                       ((uint64_t)lp_perf_kernel_setting("perf_event_mlock_kb", 0) << 10);
    /* The sampler's own two rings count as two. */
    uint64_t rings = 2 + (uint64_t)(__builtin_popcount(plan->counters) +
                                    __builtin_popcount(plan->counters & of_faults));
    while (usual > LP_PERF_LEAST_RING_BYTES && usual * rings > of_core)
        usual /= 2;
    return usual;
}

/* At first it reads often, so that a short program is scaled too. */
void lp_perf_update_scale(lp_os_perf *perf, int64_t now) {
    lp_perf_scaling *scaling = &perf->scaling;
    if (!perf->plan.is_for_counter || lp_counter_is_of_faults(perf->plan.counter) ||
        now < scaling->next_ns)
        return;
    uint64_t enabled = 0, running = 0;
    for (size_t i = 0; i < perf->event_count; i++) {
        lp_perf_reading reading;
        if (!lp_perf_read_event(perf, &perf->events[i], &reading))
            return;
        /* A thread's first is read first, so the time between readings is not taken for a turn. */
        enabled += perf->events[i].core == perf->events[0].core ? reading.enabled_ns : 0;
        running += reading.running_ns;
    }
    int64_t period = LP_MIN((int64_t)enabled / 4, LP_SCALING_PERIOD_NS);
    scaling->next_ns = now + LP_MAX(period, (int64_t)perf->event_count * LP_PAUSE_FOR_EVENT_NS);
    if (enabled <= scaling->enabled_ns || running < scaling->running_ns)
        return;
    double memory = period == LP_SCALING_PERIOD_NS ? LP_SCALING_MEMORY : 1;
    scaling->recently_enabled =
        scaling->recently_enabled * memory + (double)(enabled - scaling->enabled_ns);
    scaling->recently_running =
        scaling->recently_running * memory + (double)(running - scaling->running_ns);
    scaling->enabled_ns = enabled;
    scaling->running_ns = running;
}

uint64_t lp_perf_scaled_part(const lp_os_perf *perf, uint64_t count) {
    const lp_perf_scaling *scaling = &perf->scaling;
    double scale =
        scaling->recently_running > 0 ? scaling->recently_enabled / scaling->recently_running : 1;
    return scale < LP_LEAST_SCALE
               ? 0
               : (uint64_t)LP_MIN((double)count * (scale - 1) + 0.5, (double)(INT64_MAX / 2));
}
