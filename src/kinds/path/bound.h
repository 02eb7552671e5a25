/* In a program that uses a GPU: whether that, the processor or the display sets the pace. */
#ifndef LAPSE_KINDS_PATH_BOUND_H
#define LAPSE_KINDS_PATH_BOUND_H

#include "kinds/path/shares.h"

typedef enum lp_bound {
    LP_BOUND_UNTOLD, /* there is no GPU, or the time went to something else */
    LP_BOUND_BY_GPU,
    LP_BOUND_BY_PROCESSOR,
    LP_BOUND_BY_DISPLAY
} lp_bound;

typedef struct lp_graphics {
    const lapse_trace *trace;
    bool has_gpu, has_display;
    bool may_be_paced; /* the range is long enough for a display's refresh */
} lp_graphics;

lp_graphics lp_graphics_of(const lapse_trace *trace, int64_t range_ns);
/* What a share's time in one state goes to. */
lp_bound lp_bound_of(const lp_graphics *graphics, const lp_path_share *share,
                     lp_thread_state state);
/* "gpu", "processor" or "display"; else null. */
const char *lp_bound_name(lp_bound bound);

#endif
