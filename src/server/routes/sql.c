#include "query/excerpt.h"
#include "query/sql/query.h"
#include "server/routes/routes.h"

#include <inttypes.h>

#define MAX_ROWS 10000
#define MAX_REPLY_BYTES (32 << 20)
#define LARGEST_EXACT_INTEGER (INT64_C(1) << 53)

static void reply_cell(lp_request *request, lp_cell cell) {
    if (cell.type == LP_CELL_TEXT)
        cell.text = lp_excerpt(cell.text, LAPSE_MAX_TEXT);
    if (cell.type == LP_CELL_INTEGER &&
        (cell.integer > LARGEST_EXACT_INTEGER || cell.integer < -LARGEST_EXACT_INTEGER))
        lp_reply_wide(request, NULL, "%" PRId64, cell.integer);
    else
        lp_json_cell(&request->reply, NULL, LP_AS_ANY, cell);
}

static void reply_rows(lp_request *request, lp_query *query, int64_t limit) {
    lp_json *json = &request->reply;
    int columns = lp_query_column_count(query);
    lp_json_begin_array(json, "columns");
    for (int i = 0; i < columns; i++)
        lp_json_string(json, NULL, lp_query_column_name(query, i));
    lp_json_end_array(json);

    lapse_error error;
    lp_query_status status;
    lp_json_begin_array(json, "rows");
    while ((status = lp_query_next(query, &error)) == LP_QUERY_ROW && limit-- > 0 &&
           json->out.size < MAX_REPLY_BYTES) {
        lp_json_begin_array(json, NULL);
        for (int i = 0; i < columns; i++)
            reply_cell(request, lp_query_column(query, i));
        lp_json_end_array(json);
    }
    lp_json_end_array(json);
    lp_json_bool(json, "truncated", status == LP_QUERY_ROW);
    if (status == LP_QUERY_CANCELLED || request->job->cancelled)
        lp_request_fail_cancelled(request);
    else if (status == LP_QUERY_FAILED)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s", error.text);
}

static void route_sql(lp_request *request) {
    lp_scope scope = lp_optional_scope(request);
    int64_t limit = lp_required_int(request, "limit", 0, MAX_ROWS);
    const char *statement = lp_buffer_chars(request->body);
    if (strlen(statement) != request->body->size)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "The statement holds a NUL byte.");
    if (lp_request_failed(request))
        return;
    lapse_error error;
    lp_query *query =
        lp_query_open(request->trace, statement, lp_job_is_cancelled, request->job, &error);
    if (!query) {
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s", error.text);
        return;
    }
    lp_query_bind(query, ":from", scope.from);
    lp_query_bind(query, ":to", scope.to);
    reply_rows(request, query, limit);
    lp_query_close(query);
}

static const lp_route routes[] = {LP_POST("sql", route_sql, SCAN), {0}};

const lp_api lp_sql_api = {.routes = routes};
