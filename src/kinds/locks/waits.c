#include "kinds/locks/waits.h"

#include "common/containers.h"

LP_ORDER(compare_waits, lp_hold, LP_COMPARE(lp_wait_within(b, context), lp_wait_within(a, context)),
         LP_RISING(wait_begin), LP_RISING(track));

bool lp_longest_waits(lapse_trace *trace, const lp_filter *filter, lapse_id kind, size_t limit,
                      lp_ranking *waits) {
    *waits = (lp_ranking){.limit = limit,
                          .element_size = sizeof(lp_hold),
                          .compare = compare_waits,
                          .context = filter};
    lp_hold_cursor *cursor = lp_holds_open(trace, filter, NULL);
    bool added = cursor;
    for (const lp_hold *hold; added && (hold = lp_holds_next(cursor));)
        if (hold->lock.kind == kind && lp_is_contended_within(hold, filter) &&
            lp_ranking_wants(waits, hold))
            added = lp_ranking_add(waits, (void *)hold);
    if (lp_holds_close(cursor) && added) {
        lp_ranking_finish(waits);
        return true;
    }
    lp_ranking_free(waits);
    return false;
}
