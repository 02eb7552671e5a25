/* Stacks, and where the samples fell. */
#include "kinds/samples/routes.h"

#include "kinds/samples/flame_chart.h"
#include "kinds/samples/instructions.h"
#include "kinds/zones/routes/replies.h"
#include "query/names.h"
#include "query/search.h"
#include "server/routes/live.h"
#include "server/routes/tiles.h"

#include <ctype.h>
#include <stdlib.h>

#define PROFILE_PARAMETERS LP_SCOPE, "inside", "inlined"

static const char *module_name(const lapse_trace *trace, const lapse_function *function) {
    const lapse_definition *module = lapse_trace_definition(trace, function->module);
    return module ? lp_base_name(module->file) : "";
}

/* A `Call`. */
static void reply_call_members(lp_request *request, const char *name, lp_call_place place,
                               lp_source_line source) {
    lp_json *json = &request->reply;
    const lapse_symbol *symbol = lp_symbol_at(request->trace, place);
    const lapse_function *function = lp_function_of(request->trace, symbol ? symbol->function : 0);
    lp_json_string(json, "name", name);
    lp_json_string(json, "module", module_name(request->trace, function));
    lp_json_string(json, "file", source.file);
    lp_json_int(json, "line", source.line);
    lp_json_bool(json, "inlined", symbol && symbol->inlined_into);
    lp_json_uint(json, "location", place.location);
    lp_json_uint(json, "level", place.level);
}

static void route_stack(lp_request *request) {
    const lapse_trace *trace = request->trace;
    lapse_stack_id stack = (lapse_stack_id)lp_required_int(request, "id", 1, UINT32_MAX);
    if (!lapse_trace_stack(trace, stack))
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "The trace has no such stack.");
    lp_json_begin_array(&request->reply, "calls");
    for (lp_call call = lp_innermost_call(trace, stack); call.symbol;
         call = lp_outer_call(trace, call)) {
        lp_json_begin_object(&request->reply, NULL);
        lp_offset_name room;
        reply_call_members(request, lp_call_name(trace, call.place, &room), call.place,
                           (lp_source_line){call.symbol->file, call.symbol->line});
        lp_json_end_object(&request->reply);
    }
    lp_json_end_array(&request->reply);
}

static lp_zone_kinds asked_zones(lp_request *request) {
    return (lp_zone_kinds){.site = lp_optional_id(request, "inside", LP_KIND(SITE))};
}

typedef struct profile_question {
    lp_zone_kinds inside;
    bool shows_inlined;
} profile_question;

static bool make_profile(lp_request *request, const profile_question *question,
                         lp_profile *profile) {
    bool is_made = lp_profile_compute(request->trace, &request->filter, question->inside, profile);
    profile->shows_inlined = question->shows_inlined;
    return is_made;
}

LP_RESULT_KIND(sample_profile, lp_profile, profile_question,
               make_profile(request, question, result), free(result->stacks), {PROFILE_PARAMETERS});

static const lp_profile *asked_profile(lp_request *request) {
    profile_question question = {.inside = asked_zones(request)};
    question.shows_inlined = lp_optional_flag(request, "inlined");
    return lp_request_result(request, &sample_profile, &question);
}

typedef struct spot_question {
    const lp_profile *profile;
    lp_spot_kind kind;
    lp_spot_order order;
} spot_question;

static bool find_spots(lp_request *request, const spot_question *question, lp_hot_spots *spots) {
    if (question->kind == LP_THREADS)
        return lp_thread_spots(request->trace, &request->filter, asked_zones(request),
                               question->order, spots);
    return lp_profile_spots(request->trace, question->profile, question->kind, question->order,
                            spots);
}

LP_RESULT_KIND(hot_spots, lp_hot_spots, spot_question, find_spots(request, question, result),
               free(result->spots), {PROFILE_PARAMETERS, "of", "sort"});
LP_RESULT_KIND(hot_lines, lp_hot_spots, spot_question, find_spots(request, question, result),
               free(result->spots), {PROFILE_PARAMETERS});

static void reply_spot(lp_request *request, const char *name, const lp_hot_spot *spot,
                       lp_source_line source) {
    lp_json *json = &request->reply;
    lp_json_begin_object(json, NULL);
    reply_call_members(request, name, spot->place, source);
    lp_json_int(json, "self_ns", spot->self.ns);
    lp_json_uint(json, "self_samples", spot->self.samples);
    lp_json_int(json, "total_ns", spot->total.ns);
    lp_json_uint(json, "total_samples", spot->total.samples);
    lp_json_end_object(json);
}

static void route_sample_spots(lp_request *request) {
    static const char *const orders[] = {"self_ns", "total_ns", "name", NULL};
    lp_json *json = &request->reply;
    spot_question question = {.kind = lp_required_choice(request, "of", lp_spot_kinds)};
    question.order = lp_required_choice(request, "sort", orders);
    bool is_reversed =
        lp_optional_flag(request, "descending") == (question.order == LP_SPOTS_BY_NAME);
    const char *search = lp_optional_text(request, "search");
    lp_page page = lp_required_page(request);
    question.profile = asked_profile(request);
    const lp_hot_spots *hot = lp_request_result(request, &hot_spots, &question);
    if (!hot)
        return;
    uint64_t total = 0;
    lp_buffer room = {0};
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; i < hot->count; i++) {
        const lp_hot_spot *spot = &hot->spots[is_reversed ? hot->count - 1 - i : i];
        const lapse_function *function = lp_function_of(request->trace, spot->function);
        lp_source_line source = lp_spot_source(request->trace, spot, question.kind);
        const char *name = lp_spot_name(request->trace, spot, question.kind, &room);
        if ((lp_search_finds(search, lp_text_of(name)) ||
             lp_search_finds(search, lp_text_of(source.file)) ||
             lp_search_finds(search, lp_text_of(module_name(request->trace, function)))) &&
            lp_page_has(page, total++))
            reply_spot(request, name, spot, source);
    }
    lp_buffer_free(&room);
    lp_json_end_array(json);
    lp_json_uint(json, "total", total);
    lp_json_uint(json, "samples", question.profile->all.samples);
    lp_json_int(json, "sampled_ns", question.profile->all.ns);
    lp_json_uint(json, "cut_samples", question.profile->cut.samples);
    lp_json_int(json, "cut_ns", question.profile->cut.ns);
}

/* In the shape of a `Site`, so that one flame graph draws both. */
static void reply_function(lp_request *request, const char *key, lapse_function_id id) {
    lp_json *json = &request->reply;
    const lapse_function *function = lp_function_of(request->trace, id);
    lp_json_begin_object(json, key);
    lp_json_uint(json, "id", id);
    lp_json_string(json, "name", function->name);
    lp_json_string(json, "function", function->name);
    lp_json_string(json, "file",
                   *function->file ? function->file : module_name(request->trace, function));
    lp_json_int(json, "line", *function->file ? function->line : 0);
    lp_json_uint(json, "color", 0);
    lp_json_end_object(json);
}

void lp_reply_profile_tree(lp_request *request, const lp_result_kind *kind,
                           const lp_profile *profile) {
    bool bottom_up = lp_required_bottom_up(request);
    const lp_tree *tree = lp_request_result(request, kind, profile);
    if (tree)
        lp_reply_tree_members(request, tree, bottom_up, LP_ANY_ID, reply_function);
}

LP_PROFILE_TREE_KIND(sample_tree, PROFILE_PARAMETERS);

static void route_sample_tree(lp_request *request) {
    lp_reply_profile_tree(request, &sample_tree, asked_profile(request));
}

static void reply_line_costs(lp_request *request, const lp_hot_spots *lines,
                             const lapse_symbol *around) {
    lp_json *json = &request->reply;
    lp_json_begin_array(json, "costs");
    for (size_t i = 0; i < lines->count; i++) {
        const lp_hot_spot *spot = &lines->spots[i];
        lp_source_line source = lp_spot_source(request->trace, spot, LP_LINES);
        if (llabs((long long)source.line - around->line) > LP_SOURCE_REACH || source.line <= 0 ||
            strcmp(source.file, around->file) != 0)
            continue;
        lp_json_begin_array(json, NULL);
        lp_json_int(json, NULL, source.line);
        lp_json_int(json, NULL, spot->self.ns);
        lp_json_int(json, NULL, spot->total.ns);
        lp_json_end_array(json);
    }
    lp_json_end_array(json);
}

static lp_call_place required_place(lp_request *request) {
    lp_call_place place = {
        .location = (lapse_location_id)lp_required_int(request, "location", 0, UINT32_MAX)};
    place.level = (uint32_t)lp_required_int(request, "level", 0, LAPSE_MAX_INLINE_DEPTH);
    return place;
}

static void route_sample_source(lp_request *request) {
    const lapse_symbol *symbol = lp_symbol_at(request->trace, required_place(request));
    lp_reply_source_members(request, symbol ? symbol->file : "", symbol ? symbol->line : 0);
    spot_question question = {asked_profile(request), LP_LINES, LP_SPOTS_BY_SELF};
    const lp_hot_spots *lines = lp_request_result(request, &hot_lines, &question);
    if (!symbol || !lines)
        return;
    lp_json_int(&request->reply, "line", symbol->line);
    lp_json_int(&request->reply, "sampled_ns", question.profile->all.ns);
    reply_line_costs(request, lines, symbol);
}

static bool cost_instructions(lp_request *request, const lp_profile *profile,
                              lp_instructions *instructions) {
    const lapse_location *location = lapse_trace_location(
        request->trace, (lapse_location_id)lp_required_int(request, "location", 0, UINT32_MAX));
    lapse_error error;
    if (lp_cost_instructions(request->trace, profile,
                             location ? lp_real_symbol(location)->function : 0,
                             request->service->options.source_map, instructions, &error))
        return true;
    lp_request_fail(request, LP_STATUS_NOT_FOUND, "%c%s.", toupper(*error.text), error.text + 1);
    lp_instructions_free(instructions);
    return false;
}

LP_RESULT_KIND(costed_instructions, lp_instructions, lp_profile,
               cost_instructions(request, question, result), lp_instructions_free(result),
               {PROFILE_PARAMETERS, "location"});

static void route_sample_instructions(lp_request *request) {
    lp_json *json = &request->reply;
    lp_page page = lp_required_page(request);
    const lp_profile *profile = asked_profile(request);
    const lp_instructions *list = lp_request_result(request, &costed_instructions, profile);
    if (!list)
        return;
    size_t hottest = 0;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; i < list->count; i++) {
        hottest = list->all[i].self.ns > list->all[hottest].self.ns ? i : hottest;
        if (!lp_page_has(page, i))
            continue;
        lp_json_begin_object(json, NULL);
        lp_reply_columns(request, lp_instruction_columns, &list->all[i],
                         "address instruction file line source inlined_function self_ns total_ns");
        lp_json_bool(json, "starts_line", list->all[i].starts_line);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", list->count);
    lp_json_uint(json, "hottest", hottest);
    lp_json_int(json, "sampled_ns", profile->all.ns);
}

static void put_samples(void *context, const lp_run *run) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, run->begin, (int64_t)run->count, run->peak.tag);
    lp_json_end_array(tiles->json);
}

static bool draw_samples(lp_tiles *tiles, lapse_id track) {
    return lp_tile(tiles->event_index, track, &tiles->window, false, put_samples, tiles);
}

static void route_timeline_samples(lp_request *request) {
    lp_reply_tiles(request, LP_TRACK_KINDS, LAPSE_FAMILY_SAMPLES, draw_samples, NULL);
}

typedef struct call_rows {
    lp_depths depths;
    int64_t levels[LP_MAX_TILE_ROWS];
    size_t count;
} call_rows;

static void put_call(void *context, const lp_sampled_call *call) {
    lp_tiles *tiles = context;
    LP_BEGIN_ITEM(tiles, call->depth, call->begin, call->end, (int64_t)call->samples,
                  call->function, call->first_stack, call->goes_on);
    lp_json_end_array(tiles->json);
    lp_named_ids_add(&tiles->named, call->function);
}

static bool draw_calls(lp_tiles *tiles, lapse_id track) {
    call_rows *rows = tiles->context;
    unsigned levels = 0;
    bool is_drawn = lp_draw_flame_chart(
        tiles->request->trace, tiles->event_index, track,
        &(lp_flame_chart){tiles->window, rows->depths, put_call, tiles}, &levels);
    rows->levels[rows->count++] = levels;
    return is_drawn;
}

static void route_timeline_calls(lp_request *request) {
    call_rows rows = {.depths = lp_optional_depths(request)};
    lp_named_ids functions =
        lp_reply_tiles(request, LP_TRACK_KINDS, LAPSE_FAMILY_SAMPLES, draw_calls, &rows);
    lp_reply_named_ids(request, "functions", &functions, reply_function);
    lp_json_begin_array(&request->reply, "levels");
    lp_json_ints(&request->reply, rows.levels, rows.count);
    lp_json_end_array(&request->reply);
}

static int set_sampling(lp_request *request, lp_session *session, lapse_error *error) {
    bool on = lp_required_int(request, "on", 0, 1);
    return lp_request_failed(request) ? 0 : lp_session_set_cpu_samples(session, on, error);
}

static void route_live_sampling(lp_request *request) {
    lp_command_session(request, set_sampling);
}

static const lp_route routes[] = {LP_GET("timeline/samples", route_timeline_samples, ROWS),
                                  LP_GET("timeline/calls", route_timeline_calls, ROWS),
                                  LP_GET("stack", route_stack, QUICK),
                                  LP_GET("samples/spots", route_sample_spots, SCAN),
                                  LP_GET("samples/tree", route_sample_tree, SCAN),
                                  LP_GET("samples/source", route_sample_source, SCAN),
                                  LP_GET("samples/instructions", route_sample_instructions, SCAN),
                                  LP_POST("live/sampling", route_live_sampling, NO_TRACE),
                                  {0}};

const lp_api lp_samples_api = {.routes = routes,
                               .track_count = {"samples", LAPSE_EVENT_SAMPLE, LAPSE_EVENT_SAMPLE}};
