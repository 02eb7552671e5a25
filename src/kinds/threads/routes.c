/* How the threads spent a range of time. */
#include "kinds/threads/replies.h"

#include "kinds/threads/totals.h"
#include "server/api.h"

#include <stdlib.h>

void lp_reply_states(lp_json *json, const lp_state_times *times) {
    lp_json_begin_object(json, "states");
    for (lp_thread_state state = 0; state < LP_THREAD_STATES; state++)
        lp_json_int(json, lp_thread_state_name(state), times->ns[state]);
    lp_json_end_object(json);
}

static void route_thread_states(lp_request *request) {
    lp_json *json = &request->reply;
    lp_request_read_filter(request);
    lp_page page = lp_required_page(request);
    lp_thread_totals totals = {0};
    if (!lp_request_failed(request) &&
        lp_request_check(request,
                         lp_thread_totals_compute(request->trace, &request->filter, &totals))) {
        lp_json_begin_array(json, "rows");
        for (size_t i = 0; i < totals.count; i++) {
            if (!lp_page_has(page, i))
                continue;
            lp_json_begin_object(json, NULL);
            lp_json_uint(json, "track", totals.rows[i].track);
            lp_reply_states(json, &totals.rows[i].times);
            lp_json_end_object(json);
        }
        lp_json_end_array(json);
        lp_json_uint(json, "total", totals.count);
    }
    free(totals.rows);
}

static const lp_route routes[] = {LP_GET("threads/states", route_thread_states, SCAN), {0}};

const lp_api lp_threads_api = {.routes = routes};
