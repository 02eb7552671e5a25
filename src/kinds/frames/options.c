#include "kinds/frames/options.h"

#include "base/notation.h"
#include "query/names.h"
#include "text/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define NAMES_IN_ERROR 8

const lp_frame_set *lp_option_frame_set(const lp_arguments *arguments, const lapse_trace *trace,
                                        const lp_frame_sets *frames, const lp_filter *filter) {
    const char *name = lp_option_text(arguments, "frame-set");
    const lp_frame_set *set = lp_frame_sets_find(trace, frames, name, filter);
    if (set)
        return set;
    if (!name || frames->count == 0)
        lp_fail("%s has no frames; a program marks them with LAPSE_FRAME()",
                frames->count ? "that process" : "the trace");
    lp_buffer names = {0};
    for (size_t i = 0; i < LP_MIN(frames->count, NAMES_IN_ERROR); i++)
        lp_put_format(&names, "%s%s", i ? ", " : "", lp_name_of(trace, frames->sets[i].id));
    lp_fail("no frame set is named '%s'; the trace has %s%s", name, lp_buffer_chars(&names),
            frames->count > NAMES_IN_ERROR ? " and more" : "");
}

void lp_narrow_to_frames(const lp_arguments *arguments, lapse_trace *trace, lp_filter *filter) {
    const char *range = lp_option_text(arguments, "frames");
    if (!range)
        return;
    uint64_t first, last;
    if (!lp_parse_range(range, &first, &last))
        lp_option_refuse("frames", range, LP_RANGE_FORMS);
    lp_frame_sets frames;
    lp_require_memory(lp_frame_sets_load(trace, &frames));
    const lp_frame_set *set = lp_option_frame_set(arguments, trace, &frames, filter);
    lp_frame span;
    lp_require_memory(lp_frames_numbered(trace, set->id, first, last, &span));
    if (!span.track)
        lp_fail("the trace has no frames %s; those of set '%s' are numbered %" PRIu64
                " to %" PRIu64,
                range, lp_name_of(trace, set->id), set->first_number, set->last_number);
    filter->from = LP_MAX(filter->from, span.begin);
    filter->to = LP_MIN(filter->to, span.end);
    free(frames.sets);
}
