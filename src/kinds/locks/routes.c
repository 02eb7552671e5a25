#include "kinds/locks/timeline.h"
#include "kinds/locks/waits.h"
#include "query/names.h"
#include "query/own_call.h"
#include "query/table.h"
#include "server/routes/tiles.h"

#include <inttypes.h>

#define MAX_WAITS 200

/* A `LockKind`. */
static void reply_lock(lp_request *request, const char *key, lapse_id lock) {
    lp_json *json = &request->reply;
    const lapse_definition *definition = lapse_trace_definition(request->trace, lock);
    lp_json_begin_object(json, key);
    lp_json_uint(json, "id", lock);
    lp_json_uint(json, "process", lp_process_of(request->trace, lock));
    lp_json_string(json, "name", lp_name_of(request->trace, lock));
    lp_json_string(json, "file", definition ? definition->file : "");
    lp_json_int(json, "line", definition ? definition->line : 0);
    lp_json_end_object(json);
}

LP_RESULT_KIND(totals_by_kind, lp_lock_stats, void,
               lp_lock_stats_compute(request->trace, &request->filter, true, result),
               lp_lock_stats_free(result), {LP_SCOPE});

static void route_locks(lp_request *request) {
    lp_json *json = &request->reply;
    lp_page page = lp_required_page(request);
    const lp_lock_stats *kinds = lp_request_result(request, &totals_by_kind, NULL);
    if (!kinds)
        return;
    page = lp_reply_begin_page(request, page, kinds->lock_count);
    for (uint64_t i = page.first; i < page.end; i++) {
        const lp_lock_totals *totals = &kinds->locks[i];
        lp_json_begin_object(json, NULL);
        reply_lock(request, "lock", totals->lock.kind);
        lp_reply_columns(request, lp_lock_totals_columns, totals,
                         "holds contended wait_ns max_wait_ns hold_ns max_hold_ns");
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

LP_RESULT_KIND(longest_waits, lp_ranking, lapse_id,
               lp_longest_waits(request->trace, &request->filter, *question, MAX_WAITS, result),
               lp_ranking_free(result), {LP_SCOPE, "lock"});

static void reply_place(lp_request *request, const char *stack_key, const char *function_key,
                        lapse_stack_id stack) {
    const char *function = lp_programs_own_function(request->trace, stack);
    lp_json_uint(&request->reply, stack_key, stack);
    if (function)
        lp_json_string(&request->reply, function_key, function);
    else
        lp_json_null(&request->reply, function_key);
}

static void route_lock_waits(lp_request *request) {
    lp_json *json = &request->reply;
    lapse_id lock = lp_required_id(request, "lock", LP_KIND(LOCK));
    const lp_ranking *waits = lp_request_result(request, &longest_waits, &lock);
    const lp_column *columns = lp_table_named("lock_holds")->columns;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; waits && i < waits->count; i++) {
        const lp_hold *wait = (const lp_hold *)waits->elements + i;
        lp_json_begin_object(json, NULL);
        lp_reply_columns(request, columns, wait, "track=thread begin=start_ns end=obtained_ns");
        lp_json_int(json, "wait_ns", lp_wait_within(wait, &request->filter));
        lp_reply_columns(request, columns, wait,
                         "site=@zone holder=behind_thread held_at=@behind_zone");
        reply_place(request, "stack", "function", wait->stack);
        reply_place(request, "holder_stack", "holder_function", wait->behind_stack);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

static void reply_tracks(lp_json *json, const char *key, const lp_moment_tracks *list) {
    lp_json_begin_array(json, key);
    for (size_t i = 0; i < list->count; i++)
        lp_json_uint(json, NULL, list->tracks[i]);
    lp_json_end_array(json);
}

static void route_lock_moment(lp_request *request) {
    lp_json *json = &request->reply;
    lapse_id track = lp_required_id(request, "track", LP_TRACK_KINDS);
    lapse_id lock = lp_required_id(request, "lock", LP_KIND(LOCK));
    int64_t at = lp_required_time(request, "at");
    const lp_event_index *locks = lp_request_rows(request, LAPSE_FAMILY_LOCKS);
    lp_lock_moment moment;
    if (!locks ||
        !lp_request_check_rows(request, lp_lock_moment_at(locks, track, lock, at, &moment)))
        return;
    if (!moment.is_found) {
        lp_json_null(json, "moment");
        return;
    }
    lp_json_begin_object(json, "moment");
    reply_lock(request, "lock", lock);
    lp_reply_wide(request, "instance", "0x%" PRIx64, moment.address);
    lp_json_bool(json, "shared", moment.shared);
    lp_json_int(json, "begin", moment.begin);
    lp_json_int(json, "end", moment.end);
    lp_json_bool(json, "waiting", moment.waiting);
    lp_reply_site(request, "held_at", moment.held_at);
    reply_tracks(json, "holders", &moment.holders);
    reply_tracks(json, "waiters", &moment.waiters);
    lp_json_end_object(json);
}

static void put_lock_span(void *context, const lp_lock_span *span) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, span->begin, span->end, (int64_t)span->count, span->lock, span->activity);
    lp_json_end_array(tiles->json);
    lp_named_ids_add(&tiles->named, span->lock);
}

static bool draw_locks(lp_tiles *tiles, lapse_id track) {
    return lp_lock_tile(tiles->event_index, track, &tiles->window, put_lock_span, tiles);
}

static void route_timeline_locks(lp_request *request) {
    lp_named_ids locks =
        lp_reply_tiles(request, LP_TRACK_KINDS, LAPSE_FAMILY_LOCKS, draw_locks, NULL);
    lp_reply_named_ids(request, "locks", &locks, reply_lock);
}

static const lp_route routes[] = {LP_GET("timeline/locks", route_timeline_locks, ROWS),
                                  LP_GET("locks", route_locks, SCAN),
                                  LP_GET("locks/waits", route_lock_waits, SCAN),
                                  LP_GET("locks/moment", route_lock_moment, ROWS),
                                  {0}};

const lp_api lp_locks_api = {
    .routes = routes,
    .track_count = {"lock_events", LAPSE_EVENT_LOCK_WAIT, LAPSE_EVENT_LOCK_OBTAIN}};
