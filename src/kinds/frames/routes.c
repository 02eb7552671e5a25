/* Frames by number: the frame bar, stepping, statistics, and why a frame was slow. */
#include "format/block.h"
#include "kinds/frames/slow_frame.h"
#include "kinds/frames/stats.h"
#include "kinds/frames/timeline.h"
#include "kinds/path/replies.h"
#include "kinds/threads/replies.h"
#include "kinds/zones/routes/replies.h"
#include "query/names.h"
#include "server/routes/tiles.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_BARS 8192
#define MAX_CAUSES 50

static void reply_frame(lp_json *json, const char *key, const lp_frame *frame) {
    lp_json_begin_object(json, key);
    lp_json_uint(json, "number", frame->number);
    lp_json_int(json, "begin", frame->begin);
    lp_json_int(json, "end", frame->end);
    lp_json_bool(json, "startup", frame->is_startup);
    if (lp_frame_left_out(frame))
        lp_json_string(json, "left_out", lp_frame_left_out(frame));
    lp_json_end_object(json);
}

static void route_frame(lp_request *request) {
    static const char *const picks[] = {"number", "next", "previous", "time", NULL};
    lapse_id set = lp_required_id(request, "set", LP_KIND(FRAME_SET));
    lp_frame_pick pick = lp_required_choice(request, "pick", picks);
    int64_t value = lp_required_time(request, "value");
    const lp_event_index *frames = lp_request_rows(request, LAPSE_FAMILY_FRAMES);
    lp_run found;
    if (!frames ||
        !lp_request_check_rows(request, lp_frame_pick_one(frames, set, pick, value, &found)))
        return;
    lp_frame frame = found.count ? lp_frame_of_item(&found.last) : (lp_frame){0};
    if (found.count)
        reply_frame(&request->reply, "frame", &frame);
    else
        lp_json_null(&request->reply, "frame");
}

static void reply_bar(lp_json *json, const lp_run *bar) {
    lp_json_begin_array(json, NULL);
    lp_json_int(json, NULL, bar->peak.key);
    lp_json_int(json, NULL, bar->peak.begin);
    lp_json_int(json, NULL, bar->peak.end);
    lp_json_uint(json, NULL, bar->peak.flags);
    lp_json_uint(json, NULL, bar->count);
    lp_json_int(json, NULL, bar->begin);
    lp_json_int(json, NULL, bar->end);
    lp_json_end_array(json);
}

static void route_frame_bars(lp_request *request) {
    lapse_id set = lp_required_id(request, "set", LP_KIND(FRAME_SET));
    lp_frame_bars bars;
    bars.first = lp_required_time(request, "first");
    bars.group = lp_required_int(request, "group", 1, LP_MAX_TIME);
    bars.count = (size_t)lp_required_int(request, "bars", 0, MAX_BARS);
    const lp_event_index *frames = lp_request_rows(request, LAPSE_FAMILY_FRAMES);
    if (!frames)
        return;
    bars.bars = calloc(bars.count + 1, sizeof *bars.bars);
    bool filled = bars.bars && lp_frame_bars_fill(frames, set, &bars);
    lp_request_check_rows(request, filled);
    if (filled) {
        lp_json_begin_array(&request->reply, "bars");
        for (size_t i = 0; i < bars.count; i++)
            if (bars.bars[i].count)
                reply_bar(&request->reply, &bars.bars[i]);
        lp_json_end_array(&request->reply);
    }
    free(bars.bars);
}

LP_RESULT_KIND(frame_stats, lp_frame_stats, lp_frame_question,
               lp_frame_stats_compute(request->trace, question, result), free(result->worst),
               {"from", "to", "set", "budget_ns", "limit"});

static void route_frame_statistics(lp_request *request) {
    lp_json *json = &request->reply;
    lp_scope scope = lp_optional_scope(request);
    lp_frame_question question = {.from = scope.from, .to = scope.to};
    question.budget_ns = lp_required_int(request, "budget_ns", 0, LP_MAX_TIME);
    question.worst = (size_t)lp_required_int(request, "limit", 0, LP_MAX_PAGE_ROWS);
    question.set = lp_required_id(request, "set", LP_KIND(FRAME_SET));
    const lp_frame_stats *stats = lp_request_result(request, &frame_stats, &question);
    if (!stats)
        return;
    lp_reply_columns(request, lp_frame_stats_columns, stats,
                     "count interrupted mean_ns p50_ns p90_ns p99_ns max_ns over_budget");
    lp_json_begin_array(json, "worst");
    for (size_t i = 0; i < stats->worst_count; i++)
        reply_frame(json, NULL, &stats->worst[i]);
    lp_json_end_array(json);
}

LP_RESULT_KIND(typical_frame, lp_typical_frame *, lapse_id,
               (*result = lp_typical_frame_measure(request->trace, *question)) != NULL,
               lp_typical_frame_free(*result), {"set"});

static void reply_cause(lp_request *request, const lp_cause *cause) {
    lp_json *json = &request->reply;
    lp_json_begin_object(json, NULL);
    if (cause->site && !lp_site_is_nameless(request->trace, cause->site))
        lp_reply_site(request, "site", cause->site);
    else
        lp_reply_site_as(request, "site", cause->site,
                         cause->site ? cause->name : lp_text_of("(outside any zone)"));
    lp_reply_columns(
        request, lp_cause_columns, cause,
        "kind on_frame_thread self_ns typical_self_ns excess_ns count threads typical_count");
    lp_reply_place(request, "longest",
                   &(lapse_zone){.track = cause->site ? cause->longest.track : 0,
                                 .depth = cause->longest.depth,
                                 .begin = cause->longest.begin,
                                 .end = cause->longest.end});
    lp_json_end_object(json);
}

static void route_frame_explanation(lp_request *request) {
    uint64_t number = (uint64_t)lp_required_int(request, "number", 0, INT64_MAX);
    lapse_id set = lp_required_id(request, "set", LP_KIND(FRAME_SET));
    lp_frame found, *frame = &found;
    if (lp_request_failed(request) ||
        !lp_request_check(request, lp_frames_numbered(request->trace, set, number, number, frame)))
        return;
    if (!frame->track)
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "Frame %" PRIu64 " was not recorded.",
                        number);
    lp_typical_frame *const *typical = lp_request_result(request, &typical_frame, &set);
    lp_history history;
    if (!typical || !lp_request_check(request, lp_history_open(request->trace, &history)))
        return;
    lp_slow_frame why;
    bool explained = lp_slow_frame_explain(&history, *typical, frame, &why);
    lp_history_close(&history);
    if (!lp_request_check(request, explained))
        return;
    lp_reply_explanation(request, "explanation", &why.path);
    reply_frame(&request->reply, "frame", frame);
    lp_json_int(&request->reply, "typical_ns", why.typical_ns);
    if (why.known_until < frame->end)
        lp_json_int(&request->reply, "known_until", why.known_until);
    lp_json_begin_array(&request->reply, "causes");
    for (size_t i = 0; i < LP_MIN(why.count, MAX_CAUSES); i++)
        reply_cause(request, &why.causes[i]);
    lp_json_end_array(&request->reply);
    lp_slow_frame_free(&why);
}

static void put_frames(void *context, const lp_run *run) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, run->begin, run->end, (int64_t)run->count, run->min_key, run->peak.flags);
    lp_json_end_array(tiles->json);
}

static bool draw_frames(lp_tiles *tiles, lapse_id set) {
    return lp_tile(tiles->event_index, set, &tiles->window, false, put_frames, tiles);
}

static void route_timeline_frames(lp_request *request) {
    lp_reply_tiles(request, LP_KIND(FRAME_SET), LAPSE_FAMILY_FRAMES, draw_frames, NULL);
}

static bool sum_paths(lp_request *request, const lp_frame_question *question,
                      lp_path_summary *summary) {
    bool computed = lp_path_summary_start(request->trace, summary) &&
                    lp_add_frame_paths(summary, question->set, question->from, question->to) &&
                    lp_path_summary_finish(summary);
    lp_history_close(&summary->history); /* it must not outlive a refresh */
    if (!computed)
        lp_path_summary_free(summary);
    return computed;
}

LP_RESULT_KIND(frame_paths, lp_path_summary, lp_frame_question,
               sum_paths(request, question, result), lp_path_summary_free(result),
               {"from", "to", "set"});

static void route_frame_paths(lp_request *request) {
    lp_json *json = &request->reply;
    lp_scope scope = lp_optional_scope(request);
    lp_page page = lp_required_page(request);
    lp_frame_question question = {.from = scope.from, .to = scope.to};
    question.set = lp_required_id(request, "set", LP_KIND(FRAME_SET));
    const lp_path_summary *summary = lp_request_result(request, &frame_paths, &question);
    if (!summary)
        return;
    lp_reply_columns(request, lp_path_summary_columns, summary,
                     "count total_ns serial_ns inferred_ns");
    lp_reply_states(json, &summary->states);
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; i < summary->zone_count; i++) {
        const lp_summed_zone *zone = &summary->zones[i];
        if (!lp_page_has(page, i))
            continue;
        lp_json_begin_object(json, NULL);
        lp_reply_site_as(request, "site", zone->site, zone->name);
        lp_reply_columns(request, lp_summed_zone_columns, zone,
                         "path_ns path_total_ns self_ns total_ns");
        lp_reply_states(json, &zone->on_path);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", summary->zone_count);
}

static void reply_frame_set(lp_request *request, const lapse_definition *set) {
    lp_json *json = &request->reply;
    const lp_event_index *frames = lp_request_rows(request, LAPSE_FAMILY_FRAMES);
    lp_run all = frames ? lp_event_index_summary(frames, set->id) : (lp_run){0};
    if (!all.count)
        return;
    lp_begin_definition(json, set);
    lp_json_uint(json, "process", lp_process_of(request->trace, set->id));
    lp_json_uint(json, "count", all.count);
    lp_json_int(json, "first", all.min_key);
    lp_json_int(json, "last", all.max_key);
    lp_json_end_object(json);
}

static const lp_route routes[] = {LP_GET("timeline/frames", route_timeline_frames, ROWS),
                                  LP_GET("frame", route_frame, ROWS),
                                  LP_GET("frames/bars", route_frame_bars, ROWS),
                                  LP_GET("frames/statistics", route_frame_statistics, SCAN),
                                  LP_GET("frames/explain", route_frame_explanation, SCAN),
                                  LP_GET("frames/path", route_frame_paths, SCAN),
                                  {0}};

const lp_api lp_frames_api = {.routes = routes,
                              .listed = {"frame_sets", LAPSE_DEFINES_FRAME_SET, reply_frame_set}};
