/* The tiles of a stretch of time, one row for each id that is asked for. */
#include "kinds/flows/timeline.h"
#include "format/block.h"
#include "kinds/locks/timeline.h"
#include "kinds/switches/timeline.h"
#include "query/timeline/states.h"
#include "server/routes/routes.h"
#include "store/store.h"

#include <inttypes.h>
#include <math.h>

#define MAX_ROWS 64
#define MAX_PIXELS 16384
#define MAX_CORES 16384

typedef struct canvas {
    lp_request *request;
    lp_json *json;
    lp_window window;
    lapse_id ids[MAX_ROWS];
    unsigned id_count;
    lp_depths depths;
    const lp_event_index *event_index;
    lp_named_ids named;
} canvas;

static canvas read_query(lp_request *request, unsigned kinds) {
    canvas query = {.request = request, .json = &request->reply};
    lp_window *window = &query.window;
    query.id_count = lp_optional_ids(request, "ids", kinds, query.ids, MAX_ROWS);
    window->from = lp_required_time(request, "from");
    window->to = lp_required_int(request, "to", window->from, LP_MAX_TIME);
    int64_t finest = LP_MAX((window->to - window->from) / MAX_PIXELS, 1);
    window->resolution = lp_required_int(request, "resolution", finest, LP_MAX_TIME);
    return query;
}

static void draw_rows(canvas *drawing, bool (*draw)(canvas *drawing, lapse_id id)) {
    lp_json *json = drawing->json;
    lp_json_begin_array(json, "rows");
    for (unsigned i = 0; i < drawing->id_count && !lp_request_failed(drawing->request); i++) {
        lp_json_begin_object(json, NULL);
        lp_json_uint(json, "id", drawing->ids[i]);
        lp_json_begin_array(json, "items");
        lp_request_check_rows(drawing->request, draw(drawing, drawing->ids[i]));
        lp_json_end_array(json);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

static bool use_event_index(canvas *drawing, lp_rows_kind kind) {
    return (drawing->event_index = lp_request_rows(drawing->request, kind));
}

static void begin_item(canvas *drawing, const int64_t *numbers, size_t count) {
    lp_json_begin_array(drawing->json, NULL);
    lp_json_ints(drawing->json, numbers, count);
}

/* Opens an item's array, with its first numbers. */
#define BEGIN_ITEM(drawing, ...)                  \
    begin_item(drawing, (int64_t[]){__VA_ARGS__}, \
               sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static void put_text_of(canvas *drawing, const lp_item *item) {
    lp_item_text room;
    lp_json_text(drawing->json, NULL, lp_event_index_text(drawing->event_index, item, &room));
}

static void put_span(void *context, const lp_span *span) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, span->depth, span->begin, span->end, (int64_t)span->count, span->site,
               span->flags);
    if (span->color || span->name.size) {
        lp_json_uint(drawing->json, NULL, span->color);
        lp_json_text(drawing->json, NULL, span->name);
    }
    lp_json_end_array(drawing->json);
    lp_named_ids_add(&drawing->named, span->site);
}

static bool draw_zones(canvas *drawing, lapse_id track) {
    const lp_window *window = &drawing->window;
    lp_store_tile(drawing->request->trace, track, window->from, window->to, window->resolution,
                  drawing->depths, put_span, drawing);
    return true;
}

void lp_route_timeline_zones(lp_request *request) {
    canvas drawing = read_query(request, LP_TRACK_KINDS);
    drawing.depths.first = (unsigned)lp_optional_int(request, "first_depth", 0, INT32_MAX, 0);
    drawing.depths.end = (unsigned)lp_optional_int(request, "depths", 1, INT32_MAX, INT32_MAX);
    draw_rows(&drawing, draw_zones);
    lp_reply_named_ids(request, "sites", &drawing.named, lp_reply_site);
}

static void put_marks(void *context, const lp_run *run) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, run->peak.begin, (int64_t)run->count, (int64_t)run->peak.high,
               run->peak.tag);
    put_text_of(drawing, &run->peak);
    if (run->peak.detail)
        lp_json_uint(drawing->json, NULL, run->peak.detail);
    lp_json_end_array(drawing->json);
}

static bool draw_marks(canvas *drawing, lapse_id track) {
    return use_event_index(drawing, LP_MARK_ROWS) &&
           lp_tile(drawing->event_index, track, &drawing->window, false, put_marks, drawing);
}

void lp_route_timeline_marks(lp_request *request) {
    canvas drawing = read_query(request, LP_TRACK_KINDS | LP_KIND(PROCESS));
    draw_rows(&drawing, draw_marks);
}

static void put_leg(void *context, const lp_run *run) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, run->begin, run->end, run->last.tag);
    lp_reply_wide(drawing->request, NULL, "%" PRIu64, run->last.detail);
    lp_json_end_array(drawing->json);
}

static bool draw_flows(canvas *drawing, lapse_id track) {
    return use_event_index(drawing, LP_FLOW_ROWS) &&
           lp_flow_tile(drawing->event_index, track, &drawing->window, put_leg, drawing);
}

void lp_route_timeline_flows(lp_request *request) {
    canvas drawing = read_query(request, LP_TRACK_KINDS);
    draw_rows(&drawing, draw_flows);
}

static void put_state(void *context, const lp_state *state) {
    static const char *const kinds[LP_STATE_KINDS] = {"suspended", "gap",   "stall",  "attach",
                                                      "exit",      "crash", "missing"};
    canvas *drawing = context;
    BEGIN_ITEM(drawing, state->begin, state->end);
    lp_json_string(drawing->json, NULL, kinds[state->kind]);
    lp_json_uint(drawing->json, NULL, state->amount);
    lp_json_text(drawing->json, NULL, state->text);
    if (state->stack)
        lp_json_uint(drawing->json, NULL, state->stack);
    lp_json_end_array(drawing->json);
}

static bool load_states(lp_request *request, const void *question, void *states) {
    (void)question;
    return lp_states_load(request->trace, request->service->live, states);
}

static void free_states(void *states) {
    lp_states_free(states);
}

static const lp_states *states_of(lp_request *request) {
    static const lp_result_kind kind = {
        {0}, sizeof(lp_states), load_states, .release = free_states};
    return lp_request_result(request, &kind, NULL);
}

static bool draw_states(canvas *drawing, lapse_id track) {
    const lp_states *states = states_of(drawing->request);
    if (states)
        lp_states_tile(states, track, &drawing->window, put_state, drawing);
    return states;
}

void lp_route_timeline_states(lp_request *request) {
    canvas drawing = read_query(request, LP_TRACK_KINDS | LP_KIND(PROCESS) | LP_KIND(PLOT) |
                                             LP_KIND(MEMORY_POOL) | LP_KIND(FRAME_SET));
    draw_rows(&drawing, draw_states);
}

void lp_route_crashes(lp_request *request) {
    lp_json *json = &request->reply;
    lp_page page = lp_required_page(request);
    const lp_states *states = states_of(request);
    uint64_t total = 0;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; states && i < states->count; i++) {
        const lp_state *state = &states->states[i];
        if (state->kind != LP_STATE_CRASH || !lp_page_has(page, total++))
            continue;
        lp_json_begin_object(json, NULL);
        lp_json_int(json, "time", state->begin);
        lp_json_uint(json, "track", state->track);
        lp_json_uint(json, "signal", state->amount);
        lp_json_text(json, "open_zones", state->text);
        lp_json_uint(json, "stack", state->stack);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", total);
}

static void put_frames(void *context, const lp_run *run) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, run->begin, run->end, (int64_t)run->count, run->min_key, run->peak.flags);
    lp_json_end_array(drawing->json);
}

static bool draw_frames(canvas *drawing, lapse_id set) {
    return use_event_index(drawing, LP_FRAME_ROWS) &&
           lp_tile(drawing->event_index, set, &drawing->window, false, put_frames, drawing);
}

void lp_route_timeline_frames(lp_request *request) {
    canvas drawing = read_query(request, LP_KIND(FRAME_SET));
    draw_rows(&drawing, draw_frames);
}

/* Searching for the shortest spelling, as lp_json_real does, would be most of a tile's time. */
static void put_value(lp_json *json, double value) {
    char digits[32] = "null";
    if (isfinite(value))
        (void)snprintf(digits, sizeof digits, "%.17g", value);
    lp_json_raw(json, NULL, digits);
}

static void put_points(void *context, const lp_run *run) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, run->begin, (int64_t)run->count);
    put_value(drawing->json, run->low);
    put_value(drawing->json, run->peak.high);
    put_value(drawing->json, lp_point_value(&run->last));
    if (run->last.text)
        put_text_of(drawing, &run->last);
    lp_json_end_array(drawing->json);
}

static bool draw_series(canvas *drawing, lapse_id id) {
    bool is_plot = lapse_trace_definition(drawing->request->trace, id)->kind == LAPSE_DEFINES_PLOT;
    return use_event_index(drawing, is_plot ? LP_PLOT_ROWS : LP_MEMORY_ROWS) &&
           lp_tile(drawing->event_index, id, &drawing->window, true, put_points, drawing);
}

void lp_route_timeline_series(lp_request *request) {
    canvas drawing = read_query(request, LP_KIND(PLOT) | LP_KIND(MEMORY_POOL));
    draw_rows(&drawing, draw_series);
}

static void put_lock_span(void *context, const lp_lock_span *span) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, span->begin, span->end, (int64_t)span->count, span->lock, span->activity);
    lp_json_end_array(drawing->json);
    lp_named_ids_add(&drawing->named, span->lock);
}

static bool draw_locks(canvas *drawing, lapse_id track) {
    return use_event_index(drawing, LP_LOCK_ROWS) &&
           lp_lock_tile(drawing->event_index, track, &drawing->window, put_lock_span, drawing);
}

void lp_route_timeline_locks(lp_request *request) {
    canvas drawing = read_query(request, LP_TRACK_KINDS);
    draw_rows(&drawing, draw_locks);
    lp_reply_named_ids(request, "locks", &drawing.named, lp_reply_lock);
}

static void put_samples(void *context, const lp_run *run) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, run->begin, (int64_t)run->count, run->peak.tag);
    lp_json_end_array(drawing->json);
}

static bool draw_samples(canvas *drawing, lapse_id track) {
    return use_event_index(drawing, LP_SAMPLE_ROWS) &&
           lp_tile(drawing->event_index, track, &drawing->window, false, put_samples, drawing);
}

void lp_route_timeline_samples(lp_request *request) {
    canvas drawing = read_query(request, LP_TRACK_KINDS);
    draw_rows(&drawing, draw_samples);
}

static void put_schedule_span(void *context, const lp_schedule_span *span) {
    canvas *drawing = context;
    BEGIN_ITEM(drawing, span->begin, span->end, (int64_t)span->count, span->state, span->running_ns,
               span->preempted_ns, (int64_t)span->migrations, (int64_t)span->core - 1,
               span->thread);
    if (span->instead.size)
        lp_json_text(drawing->json, NULL, span->instead);
    lp_json_end_array(drawing->json);
}

static bool draw_schedule(canvas *drawing, lapse_id row) {
    return use_event_index(drawing, LP_SCHEDULE_ROWS) &&
           lp_schedule_tile(drawing->event_index, row, &drawing->window, put_schedule_span,
                            drawing);
}

void lp_route_timeline_running(lp_request *request) {
    canvas drawing = read_query(request, LP_TRACK_KINDS);
    draw_rows(&drawing, draw_schedule);
}

void lp_route_timeline_cores(lp_request *request) {
    canvas drawing = read_query(request, LP_ANY_ID);
    draw_rows(&drawing, draw_schedule);
}

void lp_route_cores(lp_request *request) {
    lp_json *json = &request->reply;
    const lp_event_index *event_index = lp_request_rows(request, LP_SCHEDULE_ROWS);
    size_t count = 0;
    const uint64_t *rows =
        event_index ? lp_event_index_rows(event_index, LP_FIRST_CORE_ROW, LP_LAST_CORE_ROW, &count)
                    : NULL;
    lp_core_name core = {0};
    lp_json_begin_array(json, "cores");
    for (size_t i = 0; i < LP_MIN(count, MAX_CORES); i++) {
        lp_name_core(event_index, (uint32_t)rows[i], &core);
        lp_json_begin_object(json, NULL);
        lp_json_uint(json, "id", rows[i]);
        lp_json_uint(json, "number", core.number);
        lp_json_string(json, "host", core.host);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}
