#include "requests.h"

#include "format/block.h"
#include "query/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <yajl/yajl_parse.h>

#define TILE "from=0&to=$e&resolution=$r&ids="
#define PAGE "offset=0&limit=50"
#define RANGE "from=$q&to=$h"
#define ZONE "track=$T&depth=1&at=$h"

/* $e is the end of the trace, $h a half and $q a quarter of that, and $r a resolution. A capital
 * stands for the id of a definition. */
static const char *const examples[] = {
    "GET trace",
    "GET contents",
    "GET warnings?job=1",
    "GET timeline/zones?" TILE "$T,$T&depths=9",
    "GET timeline/zones?" RANGE "&resolution=$r&ids=$N",
    "GET timeline/marks?" TILE "$T",
    "GET timeline/flows?" TILE "$T",
    "GET timeline/states?" TILE "$T,$C",
    "GET timeline/frames?" TILE "$F",
    "GET timeline/series?" TILE "$P,$M",
    "GET timeline/locks?" TILE "$T",
    "GET frame?set=$F&pick=time&value=$h",
    "GET frames/bars?set=$F&first=0&group=2&bars=10",
    "GET frames/statistics?set=$F&from=0&to=$e&budget_ns=$r&limit=5",
    "GET frames/explain?set=$F&number=1",
    "GET zone?" ZONE,
    "GET zone/children?track=$T&depth=0&at=$q",
    "GET zone/step?" ZONE "&step=next",
    "GET zone/step?" ZONE "&step=previous",
    "GET site?id=$S",
    "GET sites?" PAGE "&search=o",
    "GET statistics?" PAGE "&sort=self_ns&descending=1",
    "GET statistics?" PAGE "&sort=p99_ns&search=u&" RANGE,
    "GET statistics?" PAGE "&sort=name&track=$T",
    "GET tree?direction=top_down&parts=1000",
    "GET tree?direction=bottom_up&parts=100&path=$S&" RANGE,
    "GET find/histogram?site=$S&bins=20&log=1&self=1&min_ns=1&max_ns=$e",
    "GET find/histogram?site=$S&bins=7",
    "GET find/groups?site=$S&group_by=text&" PAGE,
    "GET find/zones?site=$S&sort=duration&descending=1&" PAGE,
    "GET find/zones?site=$S&group_by=value&key=1&" PAGE,
    "GET counts?track=$T&" RANGE,
    "GET timeline/samples?" TILE "$T",
    "GET timeline/running?" TILE "$T",
    "GET timeline/cores?" TILE "1,2",
    "GET cores",
    "GET zone/running?" ZONE,
    "GET stack?id=3",
    "GET samples/spots?of=functions&sort=total_ns&search=s&" PAGE,
    "GET samples/spots?of=lines&sort=name&inside=$S&" PAGE "&" RANGE,
    "GET samples/tree?direction=bottom_up&parts=100&path=1",
    "GET samples/tree?direction=top_down&parts=100&track=$T",
    "GET messages?" PAGE "&search=e&min_severity=1",
    "GET locks?" PAGE,
    "GET locks/waits?lock=$L&" RANGE,
    "GET locks/moment?track=$T&lock=$L&at=$h",
    "GET memory",
    "GET memory/sites?pool=$M&" PAGE "&" RANGE,
    "GET memory/sites?pool=$M&by=function&sort=peak&" PAGE,
    "GET memory/sites?pool=$M&by=frame&set=$F&sort=calls&" PAGE,
    "GET memory/tree?pool=$M&direction=bottom_up&parts=100&sort=short-lived",
    "POST sql?limit=100\nSELECT * FROM zones WHERE name IN ('inner', 'job', 'z1')",
    "POST sql?limit=100&" RANGE "\nSELECT name, count(*) FROM zones WHERE start_ns >= :from AND "
    "end_ns < :to AND thread_id = $T AND depth < 3 GROUP BY 1"};

static lapse_definition_kind kind_of(char letter) {
    static const struct {
        char letter;
        lapse_definition_kind kind;
    } kinds[] = {{'C', LAPSE_DEFINES_PROCESS},   {'T', LAPSE_DEFINES_THREAD},
                 {'N', LAPSE_DEFINES_LANE},      {'S', LAPSE_DEFINES_SITE},
                 {'F', LAPSE_DEFINES_FRAME_SET}, {'P', LAPSE_DEFINES_PLOT},
                 {'L', LAPSE_DEFINES_LOCK},      {'M', LAPSE_DEFINES_MEMORY_POOL}};
    size_t i = 0;
    while (kinds[i].letter != letter)
        i++;
    return kinds[i].kind;
}

static int64_t value_of(const lapse_trace *trace, char letter, unsigned choice) {
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    int64_t end = LP_MIN(info->end, LP_MAX_TIME);
    if (letter >= 'a')
        return letter == 'e'   ? end
               : letter == 'h' ? end / 2
               : letter == 'q' ? end / 4
                               : end / 50 + 1;
    for (lapse_id i = 0; i < info->last_id; i++) {
        lapse_id id = 1 + (i + choice) % info->last_id;
        if (lapse_trace_definition(trace, id)->kind == kind_of(letter))
            return id;
    }
    return 0;
}

bool fuzz_example_request(const lapse_trace *trace, size_t index, unsigned choice,
                          lp_buffer *request) {
    const size_t count = sizeof examples / sizeof *examples;
    lp_buffer_clear(request);
    if (index >= count) {
        const lp_table *table = lp_table_at(index - count);
        if (table)
            lp_put_format(request, "POST sql?limit=100\nSELECT * FROM %s", table->name);
        return table;
    }
    for (const char *at = examples[index]; *at; at++) {
        if (*at == '$')
            lp_put_format(request, "%" PRId64, value_of(trace, *++at, choice));
        else
            lp_put_bytes(request, at, 1);
    }
    return true;
}

lp_service *fuzz_serve(lapse_trace *trace) {
    lp_service *service =
        lp_service_create(trace, &(lp_service_options){.path = "served.lapse", .base_path = ""});
    REQUIRE(service);
    return service;
}

/* A statement may rightly run for ever. With its client gone, it is soon cancelled. */
static int hung_up_socket(void) {
    static int pair[2] = {-1, -1};
    if (pair[0] < 0)
        REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && shutdown(pair[1], SHUT_WR) == 0);
    return pair[0];
}

static void require_json(lp_buffer *reply) {
    yajl_handle yajl = yajl_alloc(NULL, NULL, NULL);
    REQUIRE(yajl_parse(yajl, reply->bytes, reply->size) == yajl_status_ok &&
            yajl_complete_parse(yajl) == yajl_status_ok);
    yajl_free(yajl);
}

/* False for a request that names a file outside the working folder. */
static bool take_parameters(lp_request *request, char *query) {
    while (query && request->parameter_count < LP_MAX_PARAMETERS) {
        char *value = strsep(&query, "&");
        const char *name = strsep(&value, "=");
        if (value && strcmp(name, "base") == 0 && (strchr(value, '/') || *value == '.'))
            return false;
        request->parameters[request->parameter_count++] = (lp_parameter){name, value ? value : ""};
    }
    return true;
}

lp_status fuzz_ask(lp_service *service, lapse_text text) {
    const char *line_end = memchr(text.bytes, '\n', text.size);
    size_t line_size = line_end ? (size_t)(line_end - text.bytes) : text.size;
    char *line = strndup(text.bytes, line_size), *rest = line;
    lp_buffer body = {0};
    if (line_end)
        lp_put_bytes(&body, line_end + 1, text.size - line_size - 1);
    lp_request request = {.body = &body, .status = LP_STATUS_OK};
    request.is_post = strcmp(strsep(&rest, " "), "POST") == 0;
    request.route = rest ? strsep(&rest, "?") : "";
    request.socket = body.size ? hung_up_socket() : -1;
    if (take_parameters(&request, rest))
        lp_service_answer(service, &request);
    else
        lp_request_fail(&request, LP_STATUS_FORBIDDEN, "Not asked.");
    if (lp_request_failed(&request))
        REQUIRE(*request.error.text);
    else
        require_json(&request.reply.out);
    lp_buffer_free(&request.reply.out);
    lp_buffer_free(&body);
    free(line);
    return request.status;
}
