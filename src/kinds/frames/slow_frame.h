/* Why a frame was slow: its critical path against those of typical frames, and which zones took
 * longer in it than they do in a typical frame.
 *
 * Zones of the frame's process are clipped to the frame and compared by self time, which blames the
 * zone where the time went and not all of its callers. "Typical" is the median, zone by zone, over
 * frames of ordinary length from all through the run. The thread that ended the frame is kept apart
 * from the others: its causes add up to the delay, and theirs tell what it may have waited for. */
#ifndef LAPSE_KINDS_FRAMES_SLOW_FRAME_H
#define LAPSE_KINDS_FRAMES_SLOW_FRAME_H

#include "kinds/frames/frames.h"
#include "kinds/path/summary.h"

typedef struct lp_frame_share {
    int64_t self_ns, total_ns;
    uint64_t count;
} lp_frame_share;

typedef enum lp_cause_kind {
    LP_CAUSE_SLOWER,        /* its calls took longer */
    LP_CAUSE_MORE_CALLS,    /* most of the excess is from being called more often */
    LP_CAUSE_ONE_CALL,      /* of several calls, a single one accounts for most of it */
    LP_CAUSE_UNUSUAL,       /* a typical frame does not have it */
    LP_CAUSE_OUTSIDE_ZONES, /* time in no zone at all; the site is 0 */
    LP_CAUSE_DISCARDED,     /* time in the site's discarded children, given as self time */
    /* The delay is spread over many zones, and this is the narrowest that encloses most of it. Its
     * excess and its longest call are by total time, so it overlaps the other causes. */
    LP_CAUSE_CHILDREN
} lp_cause_kind;

/* As in JSON: "more_calls". */
const char *lp_cause_kind_name(lp_cause_kind kind);

#define LP_CAUSE_CALLERS 8

typedef struct lp_zone_call {
    int64_t begin, end, self_ns;
    lapse_id track;
    uint16_t depth;
    lapse_text name, text;              /* its notes */
    lapse_id callers[LP_CAUSE_CALLERS]; /* innermost first; 0 past the outermost */
    lapse_id marked_caller; /* the innermost that is no automatic zone, however far out; or 0 */
} lp_zone_call;

typedef struct lp_cause {
    lapse_id site;
    lapse_text name; /* the site's, or the run-time name if it has none */
    lp_cause_kind kind;
    bool on_frame_thread;
    lp_frame_share here, typical;
    uint64_t threads;     /* how many its times here are summed over */
    int64_t excess_ns;    /* of self time */
    lp_zone_call longest; /* the call with the most self time in this frame */
} lp_cause;

extern const lp_column lp_cause_columns[];

typedef struct lp_slow_frame {
    lp_explanation path;
    lp_cause *causes; /* the frame's thread first, and then by excess; trifles are left out */
    size_t count;
    int64_t typical_ns;  /* the median frame */
    int64_t known_until; /* before the frame's end, if a cut file lacks the rest of its thread */
    struct lp_text_pool *texts;
} lp_slow_frame;

typedef struct lp_typical_frame lp_typical_frame;

/* Reads the zones of a few dozen of a set's frames. Keep it to explain many frames. */
lp_typical_frame *lp_typical_frame_measure(lapse_trace *trace, lapse_id set);
/* That of the median frame. */
int64_t lp_typical_frame_ns(const lp_typical_frame *typical);
void lp_typical_frame_free(lp_typical_frame *typical);

/* An interrupted frame gets no causes, since what was not recorded would be put down to others. */
bool lp_slow_frame_explain(lp_history *history, const lp_typical_frame *typical,
                           const lp_frame *frame, lp_slow_frame *explanation);
void lp_slow_frame_free(lp_slow_frame *explanation);

/* Those of a set's frames that lie in a range, and are not left out. */
bool lp_add_frame_paths(lp_path_summary *summary, lapse_id set, int64_t from, int64_t to);

#endif
