#include "kinds/messages/list.h"
#include "query/excerpt.h"
#include "query/table.h"
#include "server/routes/tiles.h"

#include <stdlib.h>

#define MAX_MESSAGE_BYTES 4096

static void reply_message(void *request, const lapse_event *message) {
    lp_json *json = &((lp_request *)request)->reply;
    lp_json_begin_object(json, NULL);
    lp_reply_columns(request, lp_table_named("messages")->columns, message,
                     "time=time_ns track=thread color stack");
    lp_json_uint(json, "severity", message->flags);
    lp_json_text(json, "text", lp_excerpt(message->text, MAX_MESSAGE_BYTES));
    lp_json_end_object(json);
}

LP_RESULT_KIND(matches, lp_message_list, lp_message_filter,
               lp_message_list_make(request->trace, question, result), free(result->places),
               {LP_SCOPE, "search", "min_severity"});

static void route_messages(lp_request *request) {
    lp_scope scope = lp_optional_scope(request);
    lp_message_filter filter = {scope.track, scope.from, scope.to,
                                lp_optional_int(request, "min_severity", 0, LAPSE_FATAL, 0),
                                lp_optional_text(request, "search")};
    lp_page page = lp_required_page(request);
    const lp_message_list *list = lp_request_result(request, &matches, &filter);
    if (!list)
        return;
    page = lp_reply_begin_page(request, page, list->total);
    lp_request_check(request, lp_message_list_read(request->trace, &filter, list, page.first,
                                                   page.end, reply_message, request));
    lp_json_end_array(&request->reply);
}

static void put_marks(void *context, const lp_run *run) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, run->peak.begin, (int64_t)run->count, (int64_t)run->peak.high,
                  run->peak.tag);
    lp_put_item_text(tiles, &run->peak);
    if (run->peak.detail)
        lp_json_uint(tiles->json, NULL, run->peak.detail);
    lp_json_end_array(tiles->json);
}

static bool draw_marks(lp_tiles *tiles, lapse_id track) {
    return lp_tile(tiles->event_index, track, &tiles->window, false, put_marks, tiles);
}

static void route_timeline_marks(lp_request *request) {
    lp_reply_tiles(request, LP_TRACK_KINDS | LP_KIND(PROCESS), LAPSE_FAMILY_MESSAGES, draw_marks,
                   NULL);
}

static const lp_route routes[] = {LP_GET("timeline/marks", route_timeline_marks, ROWS),
                                  LP_GET("messages", route_messages, SCAN),
                                  {0}};

const lp_api lp_messages_api = {.routes = routes,
                                .track_count = {"marks", LAPSE_EVENT_MESSAGE, LAPSE_EVENT_INSTANT}};
