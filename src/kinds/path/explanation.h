/* Why a frame or a zone took as long as it did: its critical path, and the part of that to blame.
 *
 * With a baseline, the blame goes to the zone and state that grew most on the path; without, to the
 * longest. Preemption comes first only if the work itself was about as usual, since on a busy
 * machine more work brings more preemption with it. Nor is the wait for the display's refresh to
 * blame when the work was too long for the refresh before. */
#ifndef LAPSE_KINDS_PATH_EXPLANATION_H
#define LAPSE_KINDS_PATH_EXPLANATION_H

#include "kinds/path/bound.h"
#include "kinds/path/steps.h"

#define LP_BASELINE_RANGES 9

/* The medians of the paths of some ordinary ranges. */
typedef struct lp_baseline lp_baseline;

typedef struct lp_track_range {
    lapse_id track;
    int64_t from, to;
} lp_track_range;

/* Of at most LP_BASELINE_RANGES. Null if memory ran out or the work was cancelled. */
lp_baseline *lp_baseline_measure(lp_history *history, const lp_track_range *ranges, size_t count);
void lp_baseline_free(lp_baseline *baseline);

typedef struct lp_comparison_with_usual {
    const lp_baseline *baseline;
    /* By site: how much its self time grew in the range's process, as an int64_t. A zone that is
     * new on the path, but no slower than ever, is not to blame. */
    const lp_map *growth;
} lp_comparison_with_usual;

/* What the sentence is made of. */
typedef struct lp_blame {
    const lp_path_share *share;
    const lp_path_step *step; /* the longest that has to do with it */
    lp_thread_state state;    /* LP_RUNNING also for kernel time */
    lp_bound bound;
    lapse_id held_lock; /* with which it held up threads that are not on the path */
    int64_t ns, excess_ns;
    uint64_t usual_calls;  /* if more calls account for most of the excess; else 0 */
    int64_t usual_work_ns; /* under preemption, what the zone's running usually is; or negative */
    int64_t preempted_ns;  /* on all of the path, beyond what is usual */
    int64_t display_ns;    /* waiting for the display, if that is not the cause */
    bool is_one_of_many;   /* it accounts for little of the delay */
} lp_blame;

typedef struct lp_explanation {
    lp_track_range range;
    lp_state_times states; /* of the range's own track */
    lp_path path;
    lp_path_steps steps;
    lp_path_shares shares;
    /* "code", "preempted", "blocked", "gpu", "profiler", "suspended" or "unknown" */
    const char *cause;
    lp_graphics graphics;
    lp_buffer sentence;
    bool is_inferred;
    lp_blame blame; /* its share is null if the range is empty */
} lp_explanation;

/* `usual` may be null. The caller frees the explanation, also after a failure. */
bool lp_explain(lp_history *history, lp_track_range range, const lp_comparison_with_usual *usual,
                lp_explanation *explanation);
void lp_explanation_free(lp_explanation *explanation);

#endif
