/* The parameters and bodies of the viewer's API, and the headers that admit a request. The HTTP
 * around them is libmicrohttpd's to parse. */
#include "requests.h"

#include "convert/support.h"
#include "profiles/profiled.h"
#include "server/admission.h"
#include "server/api.h"

enum {
    SERVICES = 2
};

/* Between them, their traces have everything. */
static lp_service *service_number(size_t number) {
    static lp_service *services[SERVICES];
    if (!services[0]) {
        char *folder = realpath(".", NULL);
        REQUIRE(folder && setenv("XDG_STATE_HOME", folder, 1) == 0);
        free(folder);
        lapse_trace_close(build_random("other.lapse", 1, 400));
        services[0] = fuzz_serve(build_everything());
        write_profiled_trace("profiled.lapse");
        services[1] = fuzz_serve(open_trace("profiled.lapse"));
    }
    return services[number];
}

static void check_headers(lapse_text input) {
    static const lp_token token = {"0123456789abcdef0123456789abcdef"};
    char *lines = strndup(input.bytes, input.size), *rest = lines;
    const char *host = strsep(&rest, "\n"), *origin = strsep(&rest, "\n");
    if (lp_host_is_loopback(host) && lp_origin_is_own(origin, host) &&
        lp_token_matches(&token, lp_bearer_of(rest)))
        REQUIRE(strstr(rest, token.text));
    free(lines);
}

static void answer(lapse_text input) {
    check_headers(input);
    for (size_t i = 0; i < SERVICES; i++)
        REQUIRE(fuzz_ask(service_number(i), input) != LP_STATUS_FAILED);
}

static void add_examples(lp_service *service) {
    lp_buffer request = {0};
    for (size_t i = 0; fuzz_example_request(service->quick->trace, i, 2, &request); i++) {
        if (fuzz_ask(service, lp_buffer_text(&request)) == LP_STATUS_BAD_REQUEST)
            fuzz_fail(lp_buffer_chars(&request), __FILE__, __LINE__);
        fuzz_add_seed(lp_buffer_text(&request));
    }
    lp_buffer_free(&request);
}

static void make_seeds(void) {
    static const char *const others[] = {
        "localhost:80\nhttp://localhost:80\nBearer 0123456789abcdef0123456789abcdef",
        "GET compare?base=other.lapse&offset=0&limit=9&search=z&from=5&to=500",
        "GET samples/source?location=1&level=0",
        "GET source?id=9",
        "GET memo?name=bookmarks",
        "POST memo?name=settings\n{}",
        "GET progress?of=2",
        "POST cancel?of=2",
        "GET live/sites?offset=0&limit=1",
        "POST live/site?name=a&status=off&threshold_ns=5",
        "POST live/parameter?name=a&value=1",
    };
    for (size_t i = 0; i < SERVICES; i++)
        add_examples(service_number(i));
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        fuzz_add_seed(lp_text_of(others[i]));
    LP_FOR_EACH_API (api) {
        for (const lp_route *route = api->routes; route && route->name; route++) {
            char line[64];
            (void)snprintf(line, sizeof line, "%s %s", route->is_post ? "POST" : "GET",
                           route->name);
            fuzz_add_seed(lp_text_of(line));
        }
    }
}

/* Whole numbers at the edges of their ranges are too far from any others for changes of bytes. */
static size_t mutate(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed) {
    static const char *const edges[] = {"0",
                                        "1",
                                        "-1",
                                        "1000",
                                        "16384",
                                        "2147483647",
                                        "4294967295",
                                        "4611686018427387903",
                                        "-4611686018427387903",
                                        "4611686018427387000",
                                        "2305843009213693952",
                                        "9223372036854775807",
                                        "-9223372036854775808"};
    const char *edge = edges[random_below(&seed, sizeof edges / sizeof *edges)];
    size_t from = size ? random_below(&seed, (unsigned)size) : 0, length = strlen(edge);
    while (from < size && bytes[from++] != '=')
        continue;
    size_t to = from;
    while (to < size && bytes[to] != '&' && bytes[to] != '\n')
        to++;
    if (from == size || size + length > capacity || random_below(&seed, 2))
        return LLVMFuzzerMutate(bytes, size, capacity);
    memmove(bytes + from + length, bytes + to, size - to);
    memcpy(bytes + from, edge, length);
    return from + length + size - to;
}

const fuzz_target fuzz_http = {
    .name = "http",
    .run = answer,
    .make_seeds = make_seeds,
    .words = "&from=0 &to=9 &track=4 &self=1 &key= &search= &path=9,10 &group_by=parent thread "
             "name value child number next previous OR AND IN(1,2) NULL >= <= 1e300",
    .mutate = mutate};
