/* The answers behind the findings and the panels. They take at most half of the report, the more
 * important first, and each is cut until it fits its share. */
#include "base/map.h"
#include "report/reporter.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SHARE_OF_TABLE 24
#define MOST_ROWS 1000
#define FEWER_ROWS 200
#define FINEST_TREE_PART 20000
/* A few seconds of reading; and of a trace that has more, how many zones are read. */
#define MOST_SCANNED_ZONES 30000000
#define SCANNED_OF_MORE 10000000
#define SPREAD_IMAGES 32
#define MOST_BARS 8192
/* Fewer than any screen has room for. */
#define FEWEST_BARS 64
#define EXPLAINED_FRAMES 10
/* As viewer/src/kinds/frames/state.ts has it by default. */
#define FRAME_BUDGET_NS (LP_SECOND / 59 + 1)
/* Of the rows of a table, how many get the answers that choosing one asks for. */
#define OPENED_ROWS 8
#define ROWS_WITH_SOURCE 100
#define STACKS_OF_PART 32

typedef struct tabulator {
    lp_reporter *reporter;
    const lp_report_span *scope, *scanned; /* null for the whole trace */
    lp_map stacks;                         /* that the kept answers name */
    lp_buffer rows;                        /* of the last table */
    bool lacks_room;                       /* for something that has no sentence of its own */
} tabulator;

static size_t room_for_table(const lp_reporter *self) {
    size_t reserved = self->whole_room / 2;
    return LP_MIN(self->whole_room / SHARE_OF_TABLE, self->room - LP_MIN(self->room, reserved));
}

/* Within a string the quote would be escaped. */
static void note_stacks(tabulator *self, lapse_text reply) {
    static const char key[] = "stack\":";
    const char *const end = reply.bytes + reply.size;
    for (const char *at = reply.bytes; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
        at += strlen(key);
        uint64_t id = strtoull(at, NULL, 10);
        lp_check_report_memory(self->reporter, !id || lp_map_insert(&self->stacks, id));
    }
}

static bool keep(tabulator *self, lapse_text reply) {
    lp_gather(self->reporter, reply);
    bool fits = lp_keep_gathered(self->reporter, room_for_table(self->reporter));
    if (fits)
        note_stacks(self, reply);
    return fits;
}

static void keep_if_room(tabulator *self, lapse_text reply) {
    self->lacks_room |= !keep(self, reply);
}

/* `words` name its rows; null if that need not be said, or is said of a table like it. Returns the
 * rows that were kept, until the next table. */
static lapse_text keep_table(tabulator *self, const lp_report_span *scope, const char *route,
                             const char *query, size_t most, const char *words) {
    lp_reporter *reporter = self->reporter;
    lapse_text reply;
    for (; (reply = lp_ask(reporter, scope, route, "%s&offset=0&limit=%zu", query, most)).size &&
           !keep(self, reply);
         most /= 4) {
        if (!most) {
            self->lacks_room = true;
            return lp_text_of("");
        }
    }
    size_t total = (size_t)lp_reply_number(reply, "total");
    if (words && !reply.size)
        lp_leave_out(reporter, "There are no %s. %s", words, reporter->refusal.text);
    else if (words && total > most)
        lp_leave_out(reporter, "The table of %s has the first %s of %s.", words,
                     lp_count_label(most).text, lp_count_label(total).text);
    lapse_text rows = lp_reply_member(reply, "rows");
    lp_buffer_clear(&self->rows);
    lp_put_bytes(&self->rows, rows.bytes, rows.size);
    lp_check_report_memory(reporter, !self->rows.failed);
    return lp_buffer_text(&self->rows);
}

static void keep_tree(tabulator *self, const lp_report_span *scope, const char *route,
                      const char *query) {
    static const char *const directions[] = {"top_down", "bottom_up"};
    for (size_t i = 0; i < 2; i++) {
        int parts = FINEST_TREE_PART;
        while (parts && !keep(self, lp_ask(self->reporter, scope, route, "%s&direction=%s&parts=%d",
                                           query, directions[i], parts)))
            parts /= 4;
        self->lacks_room |= !parts;
    }
}

/* Halves the span, keeping the busier half, until its zones are few enough. */
static void choose_what_to_scan(tabulator *self) {
    lp_reporter *reporter = self->reporter;
    lp_report_span *span = &reporter->scanned;
    int64_t zones = lp_count_reported_zones(reporter, *span);
    const int64_t all = zones;
    if (reporter->wishes->scans_all || all <= MOST_SCANNED_ZONES)
        return;
    self->scanned = span;
    while (zones > SCANNED_OF_MORE && span->to - span->from > 1) {
        int64_t middle = span->from + (span->to - span->from) / 2;
        int64_t earlier = lp_count_reported_zones(reporter, (lp_report_span){span->from, middle});
        *(earlier > zones - earlier ? &span->to : &span->from) = middle;
        zones = LP_MAX(earlier, zones - earlier);
    }
    lp_leave_out(reporter,
                 "The call tree, the flame graph of zones and the imbalance are of %s to %s only, "
                 "which has %s of the %s zones. --scan-all reads them all.",
                 lp_time_label(span->from).text, lp_time_label(span->to).text,
                 lp_count_label((uint64_t)zones).text, lp_count_label((uint64_t)all).text);
}

static void keep_warnings(tabulator *self) {
    if (!keep(self, lp_ask(self->reporter, NULL, "warnings", "%s", "")))
        lp_leave_out(self->reporter,
                     "The trace has warnings that are too long for it; lapse info lists them.");
    keep_table(self, NULL, "crashes", "", FEWER_ROWS, "crashes");
}

/* Frames */

static lapse_text frame_at(lp_reporter *self, int64_t set, int64_t time) {
    lapse_text reply =
        lp_ask(self, NULL, "frame", "set=%" PRId64 "&pick=time&value=%" PRId64, set, time);
    return lp_reply_member(reply, "frame");
}

/* For each length of run that the frame bar may ask for, as far down as there is room. */
static void keep_bars(tabulator *self, int64_t set) {
    lp_reporter *reporter = self->reporter;
    int64_t first = lp_reply_number(frame_at(reporter, set, reporter->span.from), "number");
    int64_t last = lp_reply_number(frame_at(reporter, set, reporter->span.to), "number"), group = 1;
    while ((last - first) / group > FEWEST_BARS)
        group *= 2;
    for (; group; group /= 2) {
        int64_t bars = last / group - first / group + 1;
        if (bars > MOST_BARS ||
            !keep(self, lp_ask(reporter, NULL, "frames/bars",
                               "set=%" PRId64 "&group=%" PRId64 "&first=%" PRId64 "&bars=%" PRId64,
                               set, group, first / group * group, bars)))
            break;
    }
    if (group)
        lp_leave_out(reporter, "Of %s frames, the frame chart has the worst of every %s.",
                     lp_count_label((uint64_t)(last - first + 1)).text,
                     lp_count_label((uint64_t)group * 2).text);
}

static bool wants_images_of(const lp_reporter *self, int64_t set) {
    LP_FOR_EACH_PART (each, lp_reply_member(lp_buffer_text(&self->contents), "sets_with_images"))
        if (lp_reply_number(each.value, "id") == set)
            return true;
    return false;
}

static void keep_image(tabulator *self, int64_t set, int64_t number, int64_t begin) {
    if (wants_images_of(self->reporter, set))
        keep_if_room(self, lp_ask(self->reporter, NULL, "frames/image",
                                  "set=%" PRId64 "&number=%" PRId64 "&begin=%" PRId64, set, number,
                                  begin));
}

static void keep_film(tabulator *self, int64_t set) {
    const lp_report_span span = self->reporter->span;
    int64_t last = -1;
    for (int i = 0; i < SPREAD_IMAGES; i++) {
        lapse_text frame =
            frame_at(self->reporter, set, span.from + (span.to - span.from) / SPREAD_IMAGES * i);
        int64_t number = lp_reply_number(frame, "number");
        if (number != last)
            keep_image(self, set, number, lp_reply_number(frame, "begin"));
        last = number;
    }
}

static void keep_frame(tabulator *self, int64_t set, lapse_text frame, int64_t median_ns,
                       bool is_detailed) {
    lp_reporter *reporter = self->reporter;
    int64_t number = lp_reply_number(frame, "number"), begin = lp_reply_number(frame, "begin"),
            end = lp_reply_number(frame, "end"), margin = LP_MIN((end - begin) / 8, median_ns / 2);
    keep_if_room(self, lp_ask(reporter, NULL, "frames/explain", "set=%" PRId64 "&number=%" PRId64,
                              set, number));
    keep_if_room(self, lp_ask(reporter, NULL, "self_times",
                              "from=%" PRId64 "&to=%" PRId64 "&limit=10", begin, end));
    if (lp_reply_number(lp_buffer_text(&reporter->trace), "samples"))
        keep_if_room(self, lp_ask(reporter, NULL, "samples/spots",
                                  "from=%" PRId64 "&to=%" PRId64
                                  "&of=functions&sort=self_ns&descending=1&offset=0&limit=10",
                                  begin, end));
    keep_image(self, set, number, begin);
    if (is_detailed && reporter->frame_count < LP_DETAILED_FRAMES)
        reporter->frames[reporter->frame_count++] = (lp_detailed_frame){
            number,
            {LP_MAX(begin - margin, reporter->span.from), LP_MIN(end + margin, reporter->span.to)},
            0};
}

static void keep_frame_set(tabulator *self, int64_t set, bool is_main) {
    lp_reporter *reporter = self->reporter;
    lapse_text reply =
        lp_ask(reporter, self->scope, "frames/statistics",
               "set=%" PRId64 "&budget_ns=%" PRId64 "&limit=100", set, FRAME_BUDGET_NS);
    keep_if_room(self, reply);
    /* The questions that follow would end the reply's life. */
    lp_buffer kept = reporter->reply;
    reporter->reply = (lp_buffer){0};
    int left = is_main ? EXPLAINED_FRAMES : 1;
    LP_FOR_EACH_PART (frame, lp_reply_member(reply, "worst"))
        if (left-- > 0)
            keep_frame(self, set, frame.value, lp_reply_number(reply, "p50_ns"), is_main);
    lp_buffer_free(&kept);
    keep_bars(self, set);
}

/* The one that the viewer shows first: the main set, or else the busiest. */
static int64_t main_frame_set(lapse_text sets) {
    int64_t busiest = 0, most = 0;
    LP_FOR_EACH_PART (set, sets) {
        if (lp_text_is(lp_reply_member(set.value, "name"), "\"\""))
            return lp_reply_number(set.value, "id");
        if (lp_reply_number(set.value, "count") > most) {
            most = lp_reply_number(set.value, "count");
            busiest = lp_reply_number(set.value, "id");
        }
    }
    return busiest;
}

static void keep_frames(tabulator *self) {
    lapse_text sets = lp_reply_member(lp_buffer_text(&self->reporter->contents), "frame_sets");
    int64_t first = main_frame_set(sets);
    if (first)
        keep_frame_set(self, first, true);
    LP_FOR_EACH_PART (set, sets)
        if (lp_reply_number(set.value, "id") != first)
            keep_frame_set(self, lp_reply_number(set.value, "id"), false);
}

/* The other kinds */

#define SLOWEST_FIRST "sort=self_ns&descending=1"

static bool has_sum(lapse_text rows, const char *key) {
    LP_FOR_EACH_PART (row, rows)
        if (lp_reply_number(row.value, key))
            return true;
    return false;
}

static bool tracks_have(const tabulator *self, const char *key) {
    return has_sum(lp_reply_member(lp_buffer_text(&self->reporter->contents), "tracks"), key);
}

static void keep_comparison(tabulator *self) {
    lp_reporter *reporter = self->reporter;
    if (!lp_ask(reporter, self->scope, "compare", "offset=0&limit=0").size)
        lp_fail_report(reporter, LP_STATUS_BAD_REQUEST, "%s", reporter->refusal.text);
    keep_table(self, self->scope, "compare", "", MOST_ROWS, "changes");
}

static void keep_zones(tabulator *self) {
    keep_if_room(self, lp_ask(self->reporter, self->scope, "self_times", "limit=10"));
    keep_table(self, self->scope, "statistics", SLOWEST_FIRST, MOST_ROWS, "sites by self time");
}

static void keep_samples(tabulator *self) {
    static const char *const queries[] = {"of=lines&" SLOWEST_FIRST, "of=files&" SLOWEST_FIRST,
                                          "of=modules&" SLOWEST_FIRST, "of=threads&" SLOWEST_FIRST};
    static const char *const words[] = {"sampled lines", "sampled files", "sampled modules",
                                        "sampled threads"};
    keep_table(self, self->scope, "samples/spots", "of=functions&" SLOWEST_FIRST, MOST_ROWS,
               "sampled functions by self time");
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        keep_table(self, self->scope, "samples/spots", queries[i], FEWER_ROWS, words[i]);
    keep_tree(self, self->scope, "samples/tree", "");
}

static void keep_locks(tabulator *self) {
    int left = OPENED_ROWS;
    LP_FOR_EACH_PART (row, keep_table(self, self->scope, "locks", "", FEWER_ROWS, "kinds of lock"))
        if (left-- > 0)
            keep_if_room(self, lp_ask(self->reporter, self->scope, "locks/waits", "lock=%" PRId64,
                                      lp_reply_number(lp_reply_member(row.value, "lock"), "id")));
}

/* What the Memory panel starts with for the pool, by each measure, and its leaks by stack. */
static void keep_pool(tabulator *self, lapse_text pool, bool with_trees) {
    static const char *const measures[] = {"leaked", "peak", "calls", "short-lived", "allocated"};
    char query[128];
    int64_t id = lp_reply_number(pool, "pool");
    bool has_stacks = lp_reply_number(pool, "automatic");
    for (size_t i = 0; i < sizeof measures / sizeof *measures; i++) {
        int size = snprintf(query, sizeof query, "pool=%" PRId64 "&sort=%s", id, measures[i]);
        if (has_stacks && with_trees && i < 2)
            keep_tree(self, self->scope, "memory/tree", query);
        (void)snprintf(query + size, sizeof query - (size_t)size, "%s",
                       has_stacks ? "&by=function" : "");
        keep_table(self, self->scope, "memory/sites", query, FEWER_ROWS / 2,
                   i ? NULL : "places that allocate");
    }
    (void)snprintf(query, sizeof query, "pool=%" PRId64 "&sort=leaked&by_stack=1", id);
    keep_table(self, self->scope, "memory/sites", query, FEWER_ROWS / 4, NULL);
}

static void keep_memory(tabulator *self) {
    lp_reporter *reporter = self->reporter;
    lapse_text reply = lp_ask(reporter, self->scope, "memory", "%s", "");
    if (!lp_reply_length(lp_reply_member(reply, "rows")))
        return;
    keep_if_room(self, reply);
    lp_buffer kept = reporter->reply;
    reporter->reply = (lp_buffer){0};
    int place = 0;
    LP_FOR_EACH_PART (pool, lp_reply_member(reply, "rows"))
        if (place++ < OPENED_ROWS)
            keep_pool(self, pool.value, place == 1);
    lp_buffer_free(&kept);
}

static void keep_imbalance(tabulator *self) {
    lapse_text trace = lp_buffer_text(&self->reporter->trace);
    if (lp_reply_number(trace, "threads") < 2)
        return;
    keep_table(self, self->scanned, "imbalance", "across=threads", FEWER_ROWS,
               "zones that several threads ran");
    if (lp_reply_number(trace, "processes") < 2)
        return;
    int left = OPENED_ROWS;
    LP_FOR_EACH_PART (row, keep_table(self, self->scanned, "imbalance", "across=ranks", FEWER_ROWS,
                                      "zones that several ranks ran")) {
        lapse_text site = lp_reply_member(row.value, "site");
        if (!lp_reply_number(site, "by_name") && left-- > 0)
            keep_if_room(self, lp_ask(self->reporter, self->scanned, "imbalance/zone",
                                      "site=%" PRId64, lp_reply_number(site, "id")));
    }
    keep_if_room(self, lp_ask(self->reporter, self->scanned, "imbalance/peers", "%s", ""));
}

static void keep_counters(tabulator *self) {
    keep_table(self, self->scope, "counters", "of=functions", FEWER_ROWS, "functions with counts");
    keep_table(self, self->scope, "counters", "of=zones", FEWER_ROWS, "zones with counts");
}

static void keep_stacks(tabulator *self) {
    size_t position = 0, count = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&self->stacks, &position));) {
        lp_gather(self->reporter, lp_ask(self->reporter, NULL, "stack", "id=%" PRIu64, entry->key));
        if (++count % STACKS_OF_PART == 0 || count == self->stacks.count)
            self->lacks_room |= !lp_keep_gathered(self->reporter, room_for_table(self->reporter));
    }
}

/* One that cannot be found is passed over. */
static void keep_sources(tabulator *self) {
    lp_reporter *reporter = self->reporter;
    static const char *const routes[] = {"samples/spots", "statistics"};
    for (size_t i = 0; i < 2; i++) {
        lapse_text reply =
            lp_ask(reporter, self->scope, routes[i],
                   "of=functions&" SLOWEST_FIRST "&offset=0&limit=%d", ROWS_WITH_SOURCE);
        lp_buffer kept = reporter->reply;
        reporter->reply = (lp_buffer){0};
        LP_FOR_EACH_PART (row, lp_reply_member(reply, "rows")) {
            if (i)
                keep_if_room(self,
                             lp_ask(reporter, NULL, "source", "id=%" PRId64,
                                    lp_reply_number(lp_reply_member(row.value, "site"), "id")));
            else
                keep_if_room(self, lp_ask(reporter, self->scope, "samples/source",
                                          "location=%" PRId64 "&level=%" PRId64,
                                          lp_reply_number(row.value, "location"),
                                          lp_reply_number(row.value, "level")));
        }
        lp_buffer_free(&kept);
    }
}

void lp_keep_tables(lp_reporter *reporter) {
    tabulator self = {reporter, .scope = reporter->is_whole ? NULL : &reporter->span};
    self.scanned = self.scope;
    lapse_text trace = lp_buffer_text(&reporter->trace);
    bool has_zones = lp_reply_number(trace, "zones") || lp_reply_number(trace, "unfinished_zones");
    keep_warnings(&self);
    if (reporter->wishes->base)
        keep_comparison(&self);
    keep_zones(&self);
    keep_frames(&self);
    if (has_zones) {
        choose_what_to_scan(&self);
        keep_tree(&self, self.scanned, "tree", "");
        keep_imbalance(&self);
    }
    if (lp_reply_number(trace, "samples"))
        keep_samples(&self);
    if (tracks_have(&self, "lock_events"))
        keep_locks(&self);
    keep_memory(&self);
    if (lp_reply_number(trace, "has_switches")) {
        keep_table(&self, self.scope, "waits", "", FEWER_ROWS, "kinds of wait");
        keep_tree(&self, self.scope, "waits/tree", "");
    }
    if (lp_reply_number(trace, "counter_samples"))
        keep_counters(&self);
    if (lp_reply_number(trace, "messages"))
        keep_table(&self, self.scope, "messages", "", MOST_ROWS, "messages");
    keep_stacks(&self);
    LP_FOR_EACH_PART (set, lp_reply_member(lp_buffer_text(&reporter->contents), "sets_with_images"))
        keep_film(&self, lp_reply_number(set.value, "id"));
    if (reporter->wishes->with_sources)
        keep_sources(&self);
    if (self.lacks_room)
        lp_leave_out(
            reporter,
            "Some tables, stacks, images or source text found no room. --max-size makes more.");
    lp_map_free(&self.stacks);
    lp_buffer_free(&self.rows);
}
