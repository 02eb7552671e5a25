/* The state of a thread at every moment.
 *
 * Context switches say when it ran, was preempted or was blocked. A sample in the kernel turns as
 * much of the running before it into kernel time as it stands for. Stalls and suspensions lie over
 * both. All other time is unknown, as is all of a fiber's, so the states always add up. A GPU's
 * queue runs while it has a zone, and is else blocked. */
#ifndef LAPSE_KINDS_THREADS_STATES_H
#define LAPSE_KINDS_THREADS_STATES_H

#include "kinds/switches/schedules.h"
#include "query/column.h"
#include "query/pauses.h"

typedef struct lp_state_reader {
    lapse_trace *trace;
    lp_schedules *schedules;
    lp_pauses pauses;
} lp_state_reader;

bool lp_state_reader_open(lapse_trace *trace, lp_state_reader *reader);
void lp_state_reader_close(lp_state_reader *reader);

/* Replaces `spans` with ones that cover [from, to] exactly, which the window of the reader's
 * schedules must hold. */
bool lp_read_states(lp_state_reader *reader, lapse_id track, int64_t from, int64_t to,
                    lp_state_spans *spans);

typedef struct lp_state_times {
    int64_t ns[LP_THREAD_STATES];
} lp_state_times;

int64_t lp_state_times_total(const lp_state_times *times);
void lp_state_times_add(lp_state_times *sum, const lp_state_times *times);
/* Adds the part of the spans that is within [from, to]. */
void lp_sum_states(const lp_state_spans *spans, int64_t from, int64_t to, lp_state_times *times);

/* Sums the states of any number of ranges, and is fastest for one track after another in order of
 * time. It moves the reader's window. A zeroed struct with a reader is ready. */
typedef struct lp_state_meter {
    lp_state_reader *reader;
    bool reads_ahead; /* more ranges follow */
    lapse_id track;
    lp_state_spans spans;
} lp_state_meter;

bool lp_state_meter_add(lp_state_meter *meter, lapse_id track, int64_t from, int64_t to,
                        lp_state_times *times);
void lp_state_meter_free(lp_state_meter *meter);

/* From the first that is known of a thread to its exit or the end of the trace. It is empty if
 * nothing is. */
bool lp_thread_life(lapse_trace *trace, lapse_id thread, int64_t *begin, int64_t *end);

/* For people: "in the kernel". */
const char *lp_thread_state_words(lp_thread_state state);
/* Appends "running 4.1 ms, preempted 48 ms", the longest first. */
void lp_put_state_times(lp_buffer *out, const lp_state_times *times);
/* For a row that starts with an lp_state_times. A column's condition is the bit of its state. */
/* clang-format off */
#define LP_STATE_COLUMN(name, state, meaning) {name "_ns", LP_AS_DURATION, \
    LP_FIELD(lp_state_times, ns[state]), meaning, .title = name, .title_when = 1u << (state)}
#define LP_STATE_COLUMNS \
    LP_STATE_COLUMN("running", LP_RUNNING, "on a core, less the kernel time that samples show"), \
    LP_STATE_COLUMN("kernel", LP_IN_KERNEL, "running in the kernel, by the samples"), \
    LP_STATE_COLUMN("preempted", LP_PREEMPTED, "able to run, but without a core"), \
    LP_STATE_COLUMN("blocked", LP_BLOCKED, "asleep"), \
    LP_STATE_COLUMN("waiting", LP_WAITING, "preempted or blocked; the system did not say which"), \
    LP_STATE_COLUMN("profiler", LP_STALLED, "waiting for the drain"), \
    LP_STATE_COLUMN("suspended", LP_SUSPENDED, "while recording was suspended"), \
    LP_STATE_COLUMN("unknown", LP_STATE_UNKNOWN, "with no context switches to tell")
/* clang-format on */
extern const lp_column lp_state_columns[];
/* The bits of the states that have any time. */
unsigned lp_states_present(const lp_state_times *times);

#endif
