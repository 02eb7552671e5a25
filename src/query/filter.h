/* The part of a trace that a question is about.
 *
 * What holds for the whole analysis layer: functions return data and print nothing; any number of
 * threads may call them at once; one that returns bool or a pointer gives false or null if memory
 * ran out or the work was cancelled (progress.h), and then leaves nothing to free. Results hold
 * ids, not pointers into the trace, so they outlive lapse_trace_refresh. */
#ifndef LAPSE_QUERY_FILTER_H
#define LAPSE_QUERY_FILTER_H

#include <lapse/reader.h>
#include <stdbool.h>

/* Patterns as in base/notation.h. Text matches if any of them does, or if there are none. */
typedef struct lp_patterns {
    const char *const *patterns;
    size_t count;
} lp_patterns;

typedef struct lp_filter {
    int64_t from, to;   /* both included; for a range of frames see lp_frames_numbered */
    lp_patterns names;  /* of what is asked about: zones, locks, memory pools or plots */
    const bool *tracks; /* indexed by id, up to last_id; null for all */
} lp_filter;

#define LP_FILTER_ALL ((lp_filter){.from = INT64_MIN, .to = INT64_MAX})

bool lp_patterns_match(lp_patterns patterns, lapse_text text);

/* Makes a filter's `tracks`, from malloc. A thread or fiber matches by its name or its id in the
 * OS, and brings its lanes; "main" also matches main threads. A process matches by its name, its
 * executable or its pid. A process is itself marked if it matches, since events may belong to it.
 */
bool *lp_select_tracks(const lapse_trace *trace, lp_patterns threads, lp_patterns processes);

static inline bool lp_filter_has_track(const lp_filter *filter, lapse_id track) {
    return !filter->tracks || filter->tracks[track];
}

static inline bool lp_filter_has_moment(const lp_filter *filter, lapse_id track, int64_t time) {
    return time >= filter->from && time <= filter->to && lp_filter_has_track(filter, track);
}

/* Whether the name of a definition matches. */
bool lp_filter_has_name(const lp_filter *filter, const lapse_trace *trace, lapse_id id);
/* Whether a site's name matches, or the run-time name if that is not empty. */
bool lp_filter_has_zone(const lp_filter *filter, const lapse_trace *trace, lapse_id site,
                        lapse_text run_time_name);

#endif
