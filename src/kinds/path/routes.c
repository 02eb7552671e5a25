/* The critical path of any range of a track. */
#include "kinds/path/replies.h"

#include "kinds/threads/replies.h"
#include "kinds/zones/routes/replies.h"
#include "server/api.h"

static void reply_stretch(lp_request *request, const lp_path_stretch *stretch) {
    const lp_path_step *step = stretch->first;
    lp_json *json = &request->reply;
    lp_json_begin_object(json, NULL);
    lp_json_int(json, "begin", step->leg.begin);
    lp_json_int(json, "end", stretch->end[-1].leg.end);
    lp_reply_columns(request, lp_path_step_columns, step, "track=thread inferred");
    lp_reply_states(json, &stretch->times);
    lp_json_text(json, "name", step->name);
    lp_reply_place(request, "zone", &step->zone);
    lp_json_end_object(json);
}

void lp_reply_explanation(lp_request *request, const char *key, const lp_explanation *explanation) {
    lp_json *json = &request->reply;
    const lp_path_steps *steps = &explanation->steps;
    lp_json_begin_object(json, key);
    lp_json_string(json, "cause", explanation->cause);
    lp_json_text(json, "sentence", lp_buffer_text(&explanation->sentence));
    lp_reply_states(json, &explanation->states);
    int64_t count = 0, blamed = -1;
    lp_json_begin_array(json, "steps");
    for (lp_path_stretch one = {0}; lp_next_path_stretch(steps, &one); count++) {
        reply_stretch(request, &one);
        blamed = explanation->blame.step && explanation->blame.step >= one.first ? count : blamed;
    }
    lp_json_end_array(json);
    lp_json_int(json, "blamed", blamed);
    lp_json_end_object(json);
}

static void route_path(lp_request *request) {
    lp_track_range range = {.track = lp_required_id(request, "track", LP_TRACK_KINDS)};
    range.from = lp_required_time(request, "from");
    range.to = lp_required_time(request, "to");
    lp_history history;
    if (lp_request_failed(request) ||
        !lp_request_check(request, lp_history_open(request->trace, &history)))
        return;
    lp_explanation explanation;
    if (lp_request_check(request, lp_explain(&history, range, NULL, &explanation)))
        lp_reply_explanation(request, "explanation", &explanation);
    lp_explanation_free(&explanation);
    lp_history_close(&history);
}

static const lp_route routes[] = {LP_GET("path", route_path, SCAN), {0}};

const lp_api lp_path_api = {.routes = routes};
