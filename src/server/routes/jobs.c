#include "server/routes/routes.h"

#include <math.h>

static void route_progress(lp_request *request) {
    int64_t number = lp_required_int(request, "of", 0, INT64_MAX);
    double fraction = lp_jobs_progress(&request->service->jobs, number);
    lp_json_real(&request->reply, "fraction", fraction < 0 ? NAN : fraction);
}

static void route_cancel(lp_request *request) {
    int64_t number = lp_required_int(request, "of", 0, INT64_MAX);
    if (!lp_request_failed(request))
        lp_jobs_cancel(&request->service->jobs, number);
}

static const lp_route routes[] = {
    LP_GET("progress", route_progress, NO_TRACE), LP_POST("cancel", route_cancel, NO_TRACE), {0}};

const lp_api lp_jobs_api = {.routes = routes};
