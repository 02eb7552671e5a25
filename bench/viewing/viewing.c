/* Asks a real server what the viewer would.
 *
 *   viewing LAPSE TRACE QUERIES           opens the trace, and zooms so many times
 *   viewing LAPSE TRACE QUERIES panels    then also opens every panel
 *   viewing LAPSE TRACE QUERIES events    the first tile also has plots, memory and locks
 *
 * It prints a line of figures, in seconds and bytes: the time to the first tile and the server's
 * peak memory by then; the 99th percentile of the timeline's queries; the time of all panels and
 * the longest silence of any request; and the peak memory in the end. Each panel's own figures go
 * to standard error. */
#include "../measuring.h"
#include "server.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    PIXELS = 2000,
    ROWS_ON_SCREEN = 48, /* of zones */
    MOST_IDS = 16
};

#define PAGE "offset=0&limit=100"
#define TILE "ids=%s&from=%" PRId64 "&to=%" PRId64 "&resolution=%" PRId64

typedef struct id_list {
    char text[12 * MOST_IDS];
} id_list;

static yajl_val contents;
static int64_t trace_end, busiest_track, busiest_rows = 1;
static id_list tracks, series, frame_sets;
static double panel_seconds, longest_silence;

static double random_fraction(void) {
    static unsigned short seed[3];
    return erand48(seed);
}

static id_list first_ids(yajl_val reply, const char *key) {
    id_list list = {""};
    yajl_val all = member(reply, key);
    for (size_t i = 0, size = 0; i < all->u.array.len && i < MOST_IDS; i++)
        size += (size_t)snprintf(list.text + size, sizeof list.text - size, "%s%" PRId64,
                                 i ? "," : "", number_member(all->u.array.values[i], "id"));
    return list;
}

static void find_busiest_track(void) {
    yajl_val all = member(contents, "tracks");
    int64_t most = 0;
    for (size_t i = 0; i < all->u.array.len; i++) {
        yajl_val track = all->u.array.values[i];
        if (number_member(track, "zones") > most) {
            most = number_member(track, "zones");
            busiest_track = number_member(track, "id");
            busiest_rows = number_member(track, "rows");
        }
    }
}

static answer noted(answer given) {
    longest_silence = fmax(longest_silence, given.longest_silence);
    return given;
}

static answer ask_for_whole(const char *route, const id_list *ids, const char *more) {
    return noted(ask(NULL, "timeline/%s?" TILE "%s", route, ids->text, INT64_C(0), trace_end,
                     trace_end / PIXELS + 1, more));
}

static void draw_first_tile(void) {
    noted(ask(NULL, "trace"));
    trace_end = number_member(last_reply(), "end");
    noted(ask(NULL, "contents"));
    contents = last_reply();
    tracks = first_ids(contents, "tracks");
    series = first_ids(contents, "series");
    frame_sets = first_ids(contents, "frame_sets");
    find_busiest_track();
    char depths[32];
    snprintf(depths, sizeof depths, "&depths=%d", ROWS_ON_SCREEN);
    ask_for_whole("zones", &tracks, depths);
    ask_for_whole("states", &tracks, "");
    if (*frame_sets.text)
        ask_for_whole("frames", &frame_sets, "");
}

/* Every zoom from the whole trace down to a nanosecond a pixel is as likely, and every place. */
static double zoom_about(size_t queries) {
    double *seconds = calloc(queries, sizeof *seconds);
    if (!seconds)
        err(1, "viewing");
    id_list track;
    snprintf(track.text, sizeof track.text, "%" PRId64, busiest_track);
    for (size_t i = 0; i < queries; i++) {
        int64_t pixel = (int64_t)pow((double)trace_end / PIXELS + 1, random_fraction());
        int64_t from = (int64_t)(random_fraction() * fmax((double)(trace_end - pixel * PIXELS), 0));
        int depth = (int)(random_fraction() * fmax((double)(busiest_rows - ROWS_ON_SCREEN), 0));
        seconds[i] = noted(ask(NULL, "timeline/zones?" TILE "&first_depth=%d&depths=%d", track.text,
                               from, from + pixel * PIXELS, pixel, depth, depth + ROWS_ON_SCREEN))
                         .seconds;
    }
    sort_for_median(seconds, queries);
    double percentile = seconds[(queries * 99 + 99) / 100 - 1];
    free(seconds);
    return percentile;
}

static void report(const char *panel, answer given) {
    panel_seconds += noted(given).seconds;
    fprintf(stderr, "%-20s %7.3f s, silent for %.3f s, %4.0f MiB\n", panel, given.seconds,
            given.longest_silence, server_peak_bytes() / (1 << 20));
}

#define OPEN(route, ...) report(route, ask(NULL, route __VA_ARGS__))

/* A member of the last reply's first row, or null if it has none. */
static yajl_val first_row(const char *key) {
    yajl_val rows = member(last_reply(), "rows");
    return rows->u.array.len ? member(rows->u.array.values[0], key) : NULL;
}

static void open_rows_of_events(void) {
    static const char *const of_tracks[] = {"marks", "locks", "flows", "samples", "running"};
    for (size_t i = 0; i < sizeof of_tracks / sizeof *of_tracks; i++)
        report(of_tracks[i], ask_for_whole(of_tracks[i], &tracks, ""));
    if (*series.text)
        report("series", ask_for_whole("series", &series, ""));
    OPEN("cores", "");
    id_list cores = first_ids(last_reply(), "cores");
    if (*cores.text)
        report("timeline/cores", ask_for_whole("cores", &cores, ""));
}

static void open_panels_of_zones(const char *trace) {
    OPEN("statistics", "?sort=count&descending=1&" PAGE);
    yajl_val most_frequent = first_row("site");
    if (!most_frequent)
        errx(1, "%s has no zones", trace);
    int64_t site = number_member(most_frequent, "id");
    OPEN("statistics", "?sort=self_ns&from=%" PRId64 "&to=%" PRId64 "&" PAGE, trace_end / 3,
         trace_end / 2);
    OPEN("sites", "?search=a&" PAGE);
    OPEN("tree", "?direction=top_down&parts=%d", PIXELS);
    OPEN("tree", "?direction=bottom_up&parts=%d", PIXELS);
    OPEN("find/histogram", "?site=%" PRId64 "&bins=100&log=1", site);
    OPEN("find/groups", "?site=%" PRId64 "&group_by=text&" PAGE, site);
    OPEN("find/zones", "?site=%" PRId64 "&sort=duration&descending=1&" PAGE, site);
    yajl_val longest = member(last_reply(), "rows")->u.array.values[0];
    char place[128];
    snprintf(place, sizeof place, "track=%" PRId64 "&depth=%" PRId64 "&at=%" PRId64,
             number_member(longest, "track"), number_member(longest, "depth"),
             (number_member(longest, "begin") + number_member(longest, "end")) / 2);
    OPEN("zone", "?%s", place);
    OPEN("zone/children", "?%s", place);
    OPEN("zone/step", "?%s&step=next", place);
    OPEN("zone/running", "?%s", place);
    OPEN("samples/spots", "?inside=%" PRId64 "&of=lines&sort=total_ns&" PAGE, site);
    OPEN("compare", "?base=%s&" PAGE, trace);
    OPEN("imbalance", "?across=threads&" PAGE);
    report("sql", ask("SELECT count(*), max(duration_ns) FROM zones WHERE start_ns < :to / 10",
                      "sql?limit=100"));
}

static void open_panels_of_events(void) {
    OPEN("warnings", "");
    OPEN("counts", "?from=%" PRId64, trace_end / 3);
    OPEN("messages", "?" PAGE);
    if (*frame_sets.text) {
        yajl_val set = member(contents, "frame_sets")->u.array.values[0];
        int64_t id = number_member(set, "id"), last = number_member(set, "last");
        OPEN("frames/bars", "?set=%" PRId64 "&first=0&group=1&bars=500", id);
        OPEN("frames/statistics", "?set=%" PRId64 "&budget_ns=16000000&limit=20", id);
        OPEN("frames/explain", "?set=%" PRId64 "&number=%" PRId64, id, last);
    }
    OPEN("locks", "?" PAGE);
    yajl_val lock = first_row("lock");
    if (lock)
        OPEN("locks/waits", "?lock=%" PRId64, number_member(lock, "id"));
    OPEN("memory", "");
    yajl_val pool = first_row("pool");
    if (pool)
        OPEN("memory/sites", "?pool=%lld&" PAGE, YAJL_GET_INTEGER(pool));
}

static void open_panels_of_samples(void) {
    OPEN("samples/tree", "?direction=top_down&parts=%d", PIXELS);
    OPEN("samples/tree", "?direction=bottom_up&parts=%d", PIXELS);
    OPEN("samples/spots", "?of=functions&sort=self_ns&descending=1&" PAGE);
    OPEN("samples/spots", "?of=lines&sort=self_ns&search=shapes.c&" PAGE);
    yajl_val location = first_row("location"), file = first_row("file");
    if (location && access(file->u.string, R_OK) == 0)
        OPEN("samples/source", "?location=%lld&level=0", YAJL_GET_INTEGER(location));
}

int main(int count, char **arguments) {
    size_t queries = count >= 4 ? strtoul(arguments[3], NULL, 10) : 0;
    if (queries == 0)
        errx(2, "this is run by lapse_bench");
    int64_t start = now_ns();
    start_server(arguments[1], arguments[2]);
    draw_first_tile();
    bool has_events = count > 4 && strcmp(arguments[4], "events") == 0;
    if (has_events)
        ask_for_whole("locks", &tracks, "");
    if (has_events && *series.text)
        ask_for_whole("series", &series, "");
    printf("%f ", (double)(now_ns() - start) / 1e9);
    printf("%.0f ", server_peak_bytes());
    printf("%f ", zoom_about(queries));
    if (count > 4 && !has_events) {
        open_rows_of_events();
        open_panels_of_zones(arguments[2]);
        open_panels_of_events();
        open_panels_of_samples();
    }
    printf("%f %f %.0f\n", panel_seconds, longest_silence, server_peak_bytes());
    stop_server();
    return 0;
}
