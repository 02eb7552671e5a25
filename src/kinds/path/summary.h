/* The critical paths of many frames, or of the calls of a zone, summed by zone. */
#ifndef LAPSE_KINDS_PATH_SUMMARY_H
#define LAPSE_KINDS_PATH_SUMMARY_H

#include "kinds/path/explanation.h"

typedef struct lp_summed_zone {
    lp_state_times on_path; /* its self time there */
    lapse_id site;
    lapse_text name;
    int64_t path_ns, path_total_ns;
    /* On all threads, of the calls that lie between the first range's begin and the last's end. */
    int64_t self_ns, total_ns;
    bool has_calls;
} lp_summed_zone;

typedef struct lp_path_summary {
    uint64_t count;
    int64_t total_ns, serial_ns, inferred_ns;
    lp_state_times states;
    lp_track_range longest;
    lp_summed_zone *zones; /* the most on the path first */
    size_t zone_count;

    lp_history history;
    lp_path_shares shares;
    lp_path batch; /* of ranges that follow one another on one track */
    lapse_id batch_track;
    int64_t from, to;
    bool failed;
} lp_path_summary;

/* The caller frees it, whatever happens. */
bool lp_path_summary_start(lapse_trace *trace, lp_path_summary *summary);
/* It is fastest in order of time. */
bool lp_path_summary_add(lp_path_summary *summary, lp_track_range range);
/* Makes `zones`. */
bool lp_path_summary_finish(lp_path_summary *summary);
void lp_path_summary_free(lp_path_summary *summary);

double lp_share_of_paths(const lp_path_summary *summary, int64_t ns);
/* The getters' data is what the paths are of, as a string; and the summary. */
extern const lp_column lp_path_summary_columns[], lp_summed_zone_columns[];

#endif
