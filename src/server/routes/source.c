/* The source text around a definition's place. */
#include "query/excerpt.h"
#include "server/routes/routes.h"

#define MAX_LINE_BYTES 2000

static void reply_lines(lp_json *json, lapse_text text, int64_t middle) {
    int64_t first = LP_MAX(middle - LP_SOURCE_REACH, 1);
    lp_json_int(json, "first_line", first);
    lp_json_begin_array(json, "lines");
    for (int64_t number = 1; text.size && number <= middle + LP_SOURCE_REACH; number++) {
        lapse_text line = lp_take_source_line(&text);
        if (number >= first)
            lp_json_text(json, NULL, lp_excerpt(line, MAX_LINE_BYTES));
    }
    lp_json_end_array(json);
}

void lp_reply_source_members(lp_request *request, const char *file, int32_t line) {
    const lp_facts *facts = lp_request_facts(request);
    if (!facts)
        return;
    lp_source_text source = {0};
    if (!*file || line <= 0) {
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "The trace gives no source line for this.");
    } else if (lp_read_embedded_source(request->trace, file, &source) ||
               lp_read_source(request->trace, file, request->service->options.source_map,
                              &source)) {
        lp_json_text(&request->reply, "path", lp_buffer_text(&source.path));
        lp_json_bool(&request->reply, "changed", source.modified_ns > facts->start_unix_ns);
        reply_lines(&request->reply, lp_buffer_text(&source.text), line);
    } else {
        lp_request_fail(request, LP_STATUS_NOT_FOUND,
                        "The source is not in the trace, and cannot be read from %.700s. Start "
                        "'lapse view' with --source-map FROM=TO, or run 'lapse embed-sources' "
                        "where the sources are.",
                        lp_buffer_chars(&source.not_found));
    }
    lp_source_text_free(&source);
}

static void route_source(lp_request *request) {
    lapse_id id = lp_required_id(request, "id", LP_KINDS_WITH_SOURCE);
    if (lp_request_failed(request))
        return;
    const lapse_definition *named = lapse_trace_definition(request->trace, id);
    lp_reply_source_members(request, named->file, named->line);
}

static const lp_route routes[] = {LP_GET("source", route_source, QUICK), {0}};

const lp_api lp_source_api = {.routes = routes};
