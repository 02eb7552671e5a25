/* The open trace against another one on the server's machine. */
#include "server/routes/routes.h"
#include "common/containers.h"
#include "common/ranking.h"
#include "compare/command/output.h"
#include "compare/diff.h"
#include "compare/wording.h"
#include "kinds/frames/frames.h"
#include "kinds/switches/intervals.h"
#include "os/tools/files.h"
#include "query/names.h"
#include "query/search.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define MAX_CANDIDATES 100

static bool open_base(lp_request *request, const char *path, lapse_trace **trace) {
    lapse_error error;
    *trace = lapse_trace_open(path, 0, &error);
    if (!*trace && request->job->cancelled)
        lp_request_fail_cancelled(request);
    else if (!*trace)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s", error.text);
    return *trace;
}

/* A number that changes when the file does. */
static uint64_t version_of(lp_request *request, const char *path) {
    lp_os_status status = lp_os_status_of(LP_HERE, path);
    if (status.kind == LP_PATH_NOTHING) {
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "%s: %s", path, strerror(errno));
        return 0;
    }
    if (status.kind == LP_PATH_DEVICE)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s: not a file or a folder", path);
    const uint64_t facts[] = {status.inode, status.size, (uint64_t)status.modified_ns};
    return lp_hash_bytes(0, facts, sizeof facts);
}

typedef struct diff_question {
    lp_scope scope;
    const char *base;
    uint64_t version;
    lapse_id set; /* with `frame`, or 0 */
    uint64_t frame;
} diff_question;

static bool limit_to_frame(lp_request *request, lapse_trace *trace, const diff_question *asked,
                           lp_filter *filter) {
    lp_frame_sets sets;
    if (!lp_frame_sets_load(trace, &sets))
        return false;
    const lp_frame_set *set =
        lp_frame_sets_find(trace, &sets, lp_name_of(request->trace, asked->set), &LP_FILTER_ALL);
    lp_frame frame = {0};
    bool searched = !set || lp_frames_numbered(trace, set->id, asked->frame, asked->frame, &frame);
    free(sets.sets);
    if (searched && !frame.track)
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "%s has no frame %" PRIu64 ".", asked->base,
                        asked->frame);
    filter->from = frame.begin;
    filter->to = frame.end;
    return searched && frame.track;
}

/* Ids differ between traces, so threads match by name. From malloc; null if memory runs out. */
static bool *tracks_named_like(lp_request *request, lapse_id track, const lapse_trace *base) {
    lapse_id last_id = lapse_trace_get_info(base)->last_id;
    bool *tracks = calloc((size_t)last_id + 1, sizeof *tracks);
    lp_buffer wanted = {0}, name = {0};
    lp_put_track_name(&wanted, request->trace, track);
    for (lapse_id id = 1; tracks && id <= last_id; id++) {
        if (!lp_is_track(lapse_trace_definition(base, id)))
            continue;
        lp_buffer_clear(&name);
        lp_put_track_name(&name, base, id);
        tracks[id] = lp_text_compare(lp_buffer_text(&name), lp_buffer_text(&wanted)) == 0;
    }
    lp_buffer_free(&wanted);
    lp_buffer_free(&name);
    return tracks;
}

LP_RESULT_KIND(base_trace, lapse_trace *, char, open_base(request, question, result),
               lapse_trace_close(*result), {"base"});

static bool compare_traces(lapse_trace *const traces[2], const lp_filter filters[2],
                           lp_diff *diff) {
    lp_measurement runs[2] = {{0}, {0}};
    lp_measuring how = {.uses_switches =
                            lp_trace_has_switches(traces[0]) && lp_trace_has_switches(traces[1])};
    bool compared = true;
    for (size_t i = 0; compared && i < 2; i++) {
        how.filter = filters[i];
        compared = lp_measure(traces[i], &how, &runs[i]);
    }
    compared = compared && lp_diff_compute(&(lp_diff_request){{&runs[0], &runs[1]},
                                                              .before = 1,
                                                              .count = 2,
                                                              .threshold = LP_USUAL_THRESHOLD,
                                                              .risk = LP_USUAL_RISK},
                                           diff);
    lp_measurement_free(&runs[0]);
    lp_measurement_free(&runs[1]);
    return compared;
}

static bool compare_with_base(lp_request *request, const diff_question *asked, lp_diff *diff) {
    lapse_trace *const *base = lp_results_get(&request->service->other_traces, request, &base_trace,
                                              asked->version, asked->base);
    if (!base)
        return false;
    lapse_trace *const traces[] = {*base, request->trace};
    lapse_id track = asked->scope.track;
    lp_filter filters[2];
    for (size_t i = 0; i < 2; i++)
        filters[i] =
            (lp_filter){asked->scope.from, asked->scope.to,
                        .tracks = track ? tracks_named_like(request, track, traces[i]) : NULL};
    bool computed = (!track || (filters[0].tracks && filters[1].tracks)) &&
                    (!asked->set || limit_to_frame(request, *base, asked, &filters[0])) &&
                    compare_traces(traces, filters, diff);
    free((void *)filters[0].tracks);
    free((void *)filters[1].tracks);
    return computed;
}

static size_t diff_memory(const void *diff) {
    return ((const lp_diff *)diff)->count * sizeof(lp_diff_row);
}

static void reply_side(lp_request *request, const char *key, const lp_diff_row *row, lapse_id site,
                       const char *columns) {
    if (!site) {
        lp_json_null(&request->reply, key);
        return;
    }
    lp_json_begin_object(&request->reply, key);
    lp_reply_columns(request, lp_diff_columns, row, columns);
    lp_json_end_object(&request->reply);
}

#define SIDE(of) \
    "count=" of "_count total_ns=" of "_total_ns mean_ns=" of "_mean_ns p50_ns=" of "_p50_ns"

static void reply_sentence(void *json, lp_sentence_kind kind, const char *text) {
    (void)kind;
    lp_json_string(json, NULL, text);
}

LP_RESULT_KIND(comparison, lp_diff, diff_question, compare_with_base(request, question, result),
               lp_diff_free(result), {LP_SCOPE, "base", "set", "frame"}, .memory = diff_memory);

static void route_compare(lp_request *request) {
    lp_json *json = &request->reply;
    diff_question asked = {.scope = lp_optional_scope(request)};
    asked.base = lp_required_text(request, "base");
    asked.set = lp_optional_id(request, "set", LP_KIND(FRAME_SET));
    asked.frame = asked.set ? (uint64_t)lp_required_int(request, "frame", 0, INT64_MAX) : 0;
    lp_page page = lp_required_page(request);
    asked.version = version_of(request, asked.base);
    const char *search = lp_optional_text(request, "search");
    const lp_diff *diff =
        lp_results_get(&request->reading->results, request, &comparison, asked.version, &asked);
    uint64_t total = 0;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; diff && i < diff->count; i++) {
        const lp_diff_row *row = &diff->rows[i];
        if (!lp_search_finds(search, row->found.label) || !lp_page_has(page, total++))
            continue;
        lp_json_begin_object(json, NULL);
        lp_reply_columns(request, lp_diff_columns, row,
                         "name change change_low change_high verdict aspect is_cause follows_from");
        lp_json_text(json, "label", row->found.label);
        lp_json_uint(json, "site", row->after.site);
        lp_json_bool(json, "by_name",
                     row->after.site && lp_site_is_nameless(request->trace, row->after.site));
        reply_side(request, "base", row, row->before.site, SIDE("before"));
        reply_side(request, "current", row, row->after.site, SIDE("after"));
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", total);
    lp_json_uint(json, "matched", diff ? diff->matched : 0);
    lp_json_begin_array(json, "summary");
    if (diff)
        lp_request_check(request, lp_describe_diff(diff, reply_sentence, json));
    lp_json_end_array(json);
}

typedef struct base_candidate {
    int64_t modified_ns;
    char name[LP_NAME_SIZE];
} base_candidate;

LP_ORDER(compare_candidates, base_candidate, LP_FALLING(modified_ns), strcmp(a->name, b->name));

/* Not .json: most files with that ending are no traces. */
static bool is_named_like_a_trace(const char *name) {
    const char *ending = strrchr(name, '.');
    return ending && (strcmp(ending, ".lapse") == 0 || strcmp(ending, ".prof") == 0);
}

typedef struct candidate_search {
    int folder;
    const char *own_name;
    lp_ranking *ranking;
} candidate_search;

static void consider_candidate(void *context, const char *name) {
    const candidate_search *search = context;
    if (!is_named_like_a_trace(name) || strcmp(name, search->own_name) == 0)
        return;
    lp_os_status status = lp_os_status_of(search->folder, name);
    base_candidate found = {.modified_ns = status.modified_ns};
    (void)snprintf(found.name, sizeof found.name, "%s", name);
    if (status.kind != LP_PATH_NOTHING)
        lp_ranking_add(search->ranking, &found);
}

static void rank_candidates(const char *folder, const char *own_name, lp_ranking *ranking) {
    candidate_search search = {lp_os_open(LP_HERE, *folder ? folder : "."), own_name, ranking};
    lp_os_list_in_order(search.folder, consider_candidate, &search);
    lp_os_close(search.folder);
    lp_ranking_finish(ranking);
}

static void route_compare_candidates(lp_request *request) {
    lp_buffer own = {0}, path = {0};
    lp_put_chars(&own, request->service->options.path);
    while (own.size > 1 && own.bytes[own.size - 1] == '/')
        own.size--;
    const char *own_path = lp_buffer_chars(&own), *own_name = lp_base_name(own_path);
    size_t folder_size = (size_t)(own_name - own_path);
    lp_put_bytes(&path, own_path, folder_size);

    lp_ranking ranking = {.limit = MAX_CANDIDATES,
                          .element_size = sizeof(base_candidate),
                          .compare = compare_candidates};
    rank_candidates(lp_buffer_chars(&path), own_name, &ranking);
    lp_json_begin_array(&request->reply, "paths");
    for (size_t i = 0; i < ranking.count && !path.failed; i++) {
        path.size = folder_size;
        lp_put_chars(&path, ((const base_candidate *)ranking.elements)[i].name);
        lp_json_text(&request->reply, NULL, lp_buffer_text(&path));
    }
    lp_json_end_array(&request->reply);
    lp_ranking_free(&ranking);
    lp_buffer_free(&path);
    lp_buffer_free(&own);
}

static const lp_route routes[] = {LP_GET("compare", route_compare, SCAN),
                                  LP_GET("compare/candidates", route_compare_candidates, NO_TRACE),
                                  {0}};

const lp_api lp_compare_api = {.routes = routes};
