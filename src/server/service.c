#include "server/service.h"

#include "os/tools/system.h"
#include "server/api.h"
#include "store/budget.h"

#include <stdlib.h>

static lp_service *create(const lp_service_options *options) {
    /* Under a sanitizer the first call sets up glibc's heap, so threads must not race for it. */
    lp_os_trim_heap();
    lp_service *service = malloc(sizeof *service);
    if (service) {
        *service = (lp_service){.options = *options};
    }
    return service;
}

lp_service *lp_service_create(lapse_trace *trace, const lp_service_options *options) {
    lp_reading *reading = lp_reading_create(trace);
    lp_service *service = reading ? create(options) : NULL;
    if (!service) {
        lp_reading_destroy(reading);
        return NULL;
    }
    service->quick = service->scans = reading;
    reading->resolver = lp_resolver_create();
    return service;
}

lp_service *lp_service_create_live(const lp_live_options *live, const lp_service_options *options,
                                   lapse_error *error) {
    *error = (lapse_error){"out of memory"};
    lp_budget_lift();
    lp_service *service = create(options);
    if (service && (service->live = lp_live_create(live, &service->quick, &service->scans, error)))
        return service;
    free(service);
    return NULL;
}

void lp_service_destroy(lp_service *service) {
    if (service->scans != service->quick)
        lp_reading_destroy(service->scans);
    lp_reading_destroy(service->quick);
    lp_results_clear(&service->other_traces);
    free(service);
}

static const lp_route *find_route(lp_request *request) {
    bool has_other_method = false;
    LP_FOR_EACH_API (api) {
        for (const lp_route *route = api->routes; route && route->name; route++) {
            if (strcmp(route->name, request->route) != 0)
                continue;
            if (route->is_post == request->is_post)
                return route;
            has_other_method = true;
        }
    }
    if (has_other_method)
        lp_request_fail(request, LP_STATUS_WRONG_METHOD, "The route '%s' needs %s.", request->route,
                        request->is_post ? "GET" : "POST");
    else
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "There is no route '%.80s'.", request->route);
    return NULL;
}

static void run(const lp_route *found, lp_request *request) {
    lp_service *service = request->service;
    lp_reading *reading = found->need == LP_NEEDS_SCAN ? service->scans : service->quick;
    bool needs_reading = found->need != LP_NEEDS_NO_TRACE && found->need != LP_NEEDS_OWN_TRACE;
    if (service->live && needs_reading)
        lp_live_follow(service->live, reading, found->need == LP_NEEDS_QUICK_AND_FRESH);
    if (found->need == (service->live ? LP_NEEDS_SCAN : LP_NEEDS_QUICK_AND_FRESH))
        lp_reading_catch_up(reading);
    if (needs_reading)
        lp_reading_hold(reading, request);
    lp_json_begin_object(&request->reply, NULL);
    found->answer(request);
    lp_json_end_object(&request->reply);
    lp_request_check(request, !request->reply.out.failed);
    if (needs_reading)
        lp_reading_let_go(request);
    /* What a scan has freed lies in the heaps of its threads, of no use to the next one. */
    if (found->need >= LP_NEEDS_SCAN)
        lp_os_trim_heap();
}

void lp_service_answer(lp_service *service, lp_request *request) {
    const lp_route *found = find_route(request);
    lp_job job = {.number = lp_optional_int(request, "job", 0, INT64_MAX, LP_NO_JOB_NUMBER),
                  .socket = request->socket,
                  .can_be_cancelled = found && found->need >= LP_NEEDS_ROWS};
    if (!found || lp_request_failed(request))
        return;
    request->service = service;
    request->job = &job;
    lp_jobs_enter(&service->jobs, &job);
    if (job.cancelled)
        lp_request_fail_cancelled(request);
    else
        run(found, request);
    lp_jobs_leave(&service->jobs, &job);
    request->job = NULL;
    free((void *)request->filter.tracks);
}
