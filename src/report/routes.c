/* A report for the viewer to save. */
#include "format/block.h"
#include "report/report.h"
#include "server/api.h"

static void route_report(lp_request *request) {
    lp_report_wishes wishes = {.base = lp_optional_text(request, "base"),
                               .most_bytes = LP_USUAL_REPORT_BYTES,
                               .socket = request->socket};
    wishes.from = lp_optional_int(request, "from", -LP_MAX_TIME, LP_MAX_TIME, INT64_MIN);
    wishes.to = lp_optional_int(request, "to", -LP_MAX_TIME, LP_MAX_TIME, INT64_MAX);
    wishes.with_sources = lp_optional_flag(request, "with_sources");
    wishes.with_arguments = lp_optional_flag(request, "with_arguments");
    wishes.with_host = lp_optional_flag(request, "with_host");
    wishes.with_images = lp_optional_flag(request, "with_images");
    if (lp_request_failed(request))
        return;
    lp_buffer html = {0};
    request->status = lp_make_report(request->service, &wishes, &html, &request->error);
    lp_json_text(&request->reply, "html", lp_buffer_text(&html));
    lp_buffer_free(&html);
}

/* Its own questions take hold of the trace, one by one. */
static const lp_route routes[] = {LP_GET("report", route_report, OWN_TRACE), {0}};

const lp_api lp_report_api = {.routes = routes};
