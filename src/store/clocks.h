/* Puts the files of a trace on one clock.
 *
 * Machines count from their own boots, so each file is tied to Unix time: by the readings that
 * lapse_clock_reading left in it, else by those of a file that shares its clock, else by its host's
 * own idea of the date. A file that says nothing is taken to be on the first one's clock. Blocks
 * and indexes keep their file's times; only questions and answers are converted. */
#ifndef LAPSE_STORE_CLOCKS_H
#define LAPSE_STORE_CLOCKS_H

#include "format/block.h"
#include "store/store.h"

/* A zeroed struct is a file that has said nothing yet. */
typedef struct lp_file_clock {
    /* The file's time t is the trace's t - origin + drift * (t - pivot). */
    int64_t origin, pivot;
    double drift;
    bool is_settled; /* times have been handed out, so the above must stay */

    int64_t offset; /* Unix time minus the file's, at the pivot */
    uint64_t host;  /* a hash of its name */
    bool is_dated;
    int64_t zero_unix_ns;
    lapse_id reader; /* the first process with a reading, whose readings count; or 0 */
    lp_clock_reading first, last;
} lp_file_clock;

/* Takes in what a new property says of its file's clock, if anything. */
void lp_clock_note_property(lp_file_clock *clock, const lapse_definition *property);

/* Aligns the files that are not settled. On opening it also sets the trace's start. */
void lp_align_clocks(lapse_trace *trace, bool is_opening);

int64_t lp_drift_at(const lp_file_clock *clock, int64_t file_time);

static inline int64_t lp_trace_time(const lp_file_clock *clock, int64_t file_time) {
    int64_t time = lp_wrapping_subtract(file_time, clock->origin);
    return clock->drift == 0 ? time : lp_wrapping_add(time, lp_drift_at(clock, file_time));
}

/* A length of the file's time, as the trace has it. */
static inline int64_t lp_trace_duration(const lp_file_clock *clock, int64_t ns) {
    return clock->drift == 0 ? ns : lp_wrapping_add(ns, (int64_t)((double)ns * clock->drift));
}

/* The first of the file's times that is `time` or later in the trace, and the last that is `time`
 * or earlier. */
int64_t lp_file_time_from(const lp_file_clock *clock, int64_t time);
int64_t lp_file_time_to(const lp_file_clock *clock, int64_t time);

#endif
