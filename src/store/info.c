/* What an open trace says of itself. */
#include "store/trace.h"

static lp_os_mutex *lock_of(const lapse_trace *trace) {
    return (lp_os_mutex *)&trace->lock;
}

const lapse_trace_info *lapse_trace_get_info(const lapse_trace *trace) {
    lp_os_lock(lock_of(trace));
    bool is_damaged = trace->is_damaged;
    lp_os_unlock(lock_of(trace));
    return is_damaged ? &trace->info_if_damaged : &trace->info;
}

const lapse_warning *lapse_trace_warning(const lapse_trace *trace, size_t index) {
    if (index < trace->transient_warnings.count)
        return trace->transient_warnings.items[index];
    index -= trace->transient_warnings.count;
    lp_os_lock(lock_of(trace));
    const lapse_warning *warning =
        index < trace->warnings.count ? trace->warnings.items[index] : NULL;
    lp_os_unlock(lock_of(trace));
    return warning;
}

const lapse_definition *lapse_trace_definition(const lapse_trace *trace, lapse_id id) {
    return lp_catalog_get(&trace->catalog, id);
}

int64_t lp_store_start_time(const lapse_trace *trace) {
    return trace->start_time;
}
