/* The timeline's tiles: an overview, then the worst frames down to the nanosecond, and then all the
 * rest as finely as there is room for.
 *
 * Nobody knows how large a tile is before it is drawn. So each route goes down a span level by
 * level, until the next does not fit. A reply is then at most a few times too large, and the work
 * is in proportion to the size of the report, not of the trace. The viewer draws from any level
 * that is fine enough, so one that is not much larger than the last takes its place. */
#include "base/map.h"
#include "report/reporter.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>

#define COARSEST_PIXELS 256
#define OVERVIEW_PIXELS 2048
#define MOST_GROWTH_TO_REPLACE 4
/* A coarse level has the better labels, so one that costs little stays all the same. */
#define SHARE_OF_CHEAP_LEVEL 256
#define MOST_ZONES_FOR_BYTE 2
#define BYTES_FOR_PIXEL 256
#define IDS_OF_REQUEST 16
#define MOST_DEPTHS 256

/* A route has a row for each member of its lists that counts something under `key`. */
typedef struct tile_route {
    const char *name;
    lp_item_times times;
    const char *key;
    const char *lists[4]; /* in the contents, or "cores" */
} tile_route;

/* The zones come last, since they would leave the others no room. */
static const tile_route routes[] = {
    {"timeline/states", {0, 1}, "id", {"processes", "tracks", "series", "frame_sets"}},
    {"timeline/frames", {0, 1}, "id", {"frame_sets"}},
    {"timeline/marks", {0, 0}, "marks", {"tracks"}},
    {"timeline/series", {0, 0}, "id", {"series"}},
    {"timeline/samples", {0, 0}, "samples", {"tracks"}},
    {"timeline/flows", {0, 1}, "id", {"tracks"}},
    {"timeline/locks", {0, 1}, "lock_events", {"tracks"}},
    {"timeline/running", {0, 1}, "switches", {"tracks"}},
    {"timeline/cores", {0, 1}, "id", {"cores"}},
    {"timeline/calls", {1, 2}, "samples", {"tracks"}},
    {"timeline/zones", {1, 2}, "rows", {"tracks"}}};

enum {
    ROUTES = sizeof routes / sizeof *routes,
    CALLS = ROUTES - 2,
    ZONES = ROUTES - 1
};

/* How far the routes have come down one span. */
typedef struct descent {
    lp_report_span span;
    struct route_descent {
        int64_t resolution; /* of its finest level so far, or 0 */
        size_t part;        /* that level's */
        size_t text_size;
        bool is_growing; /* that level was clearly larger than the one before */
        uint64_t hash;   /* of its replies */
    } routes[ROUTES];
} descent;

/* Each time becomes its distance from the one before, which packs to less than half. */
static void put_items(lp_json *json, lapse_text items, lp_item_times times) {
    int64_t last = 0;
    lp_json_begin_array(json, "items");
    LP_FOR_EACH_PART (item, items) {
        unsigned column = 0;
        lp_json_begin_array(json, NULL);
        LP_FOR_EACH_PART (field, item.value) {
            if (column == times.begin || column == times.end) {
                int64_t time = strtoll(field.value.bytes, NULL, 10);
                lp_json_int(json, NULL, lp_wrapping_subtract(time, last));
                last = time;
            } else {
                lp_copy_reply_part(json, &field);
            }
            column++;
        }
        lp_json_end_array(json);
    }
    lp_json_end_array(json);
}

static void put_tiles(lp_json *json, lapse_text reply, lp_item_times times) {
    lp_json_begin_object(json, NULL);
    LP_FOR_EACH_PART (member, reply) {
        if (!lp_text_is(member.key, "rows")) {
            lp_copy_reply_part(json, &member);
            continue;
        }
        lp_json_begin_array(json, "rows");
        LP_FOR_EACH_PART (row, member.value) {
            lp_json_begin_object(json, NULL);
            lp_json_int(json, "id", lp_reply_number(row.value, "id"));
            put_items(json, lp_reply_member(row.value, "items"), times);
            lp_json_end_object(json);
        }
        lp_json_end_array(json);
    }
    lp_json_end_object(json);
}

/* Regular zones pack to almost nothing, but they must still be read, and held by a browser. So the
 * text of a level is bounded too. */
static size_t most_text(const lp_reporter *self) {
    return 2 * self->whole_room;
}

static void ask_for_rows(lp_reporter *self, const tile_route *route, lp_report_span span,
                         int64_t resolution, lp_buffer *ids, lp_json *replies) {
    lapse_text reply = lp_ask(self, &span, route->name, "ids=%s&resolution=%" PRId64 "&depths=%d",
                              lp_buffer_chars(ids), resolution, MOST_DEPTHS);
    replies->out.failed |= !reply.size || ids->failed;
    put_tiles(replies, reply, route->times);
    lp_buffer_clear(ids);
}

/* The buffer has failed if the server refuses, or it would be longer than `most`. */
static lp_buffer ask_for_level(lp_reporter *self, const tile_route *route, lp_report_span span,
                               int64_t resolution, size_t most) {
    lp_json replies = {0};
    lp_buffer ids = {0};
    size_t count = 0;
    lp_json_begin_array(&replies, NULL);
    for (size_t i = 0; i < sizeof route->lists / sizeof *route->lists && route->lists[i]; i++) {
        const lp_buffer *holder = strcmp(route->lists[i], "cores") ? &self->contents : &self->cores;
        LP_FOR_EACH_PART (row, lp_reply_member(lp_buffer_text(holder), route->lists[i])) {
            if (replies.out.failed || !lp_reply_number(row.value, route->key))
                continue;
            lp_put_format(&ids, "%s%" PRId64, ids.size ? "," : "",
                          lp_reply_number(row.value, "id"));
            if (++count % IDS_OF_REQUEST == 0)
                ask_for_rows(self, route, span, resolution, &ids, &replies);
            replies.out.failed |= replies.out.size > most;
        }
    }
    if (ids.size)
        ask_for_rows(self, route, span, resolution, &ids, &replies);
    lp_json_end_array(&replies);
    replies.out.failed |= replies.out.size > most;
    lp_buffer_free(&ids);
    return replies.out;
}

/* Of a level, beside the next finer one. Calls that are too fine fall apart, and lose their names.
 */
static bool is_worth_keeping(const lp_reporter *self, size_t route, lp_report_span span,
                             size_t size, size_t finer_size) {
    bool is_overview = span.from == self->span.from && span.to == self->span.to;
    return finer_size > (route == CALLS ? size / 4 * 5 : size * MOST_GROWTH_TO_REPLACE) ||
           (is_overview && size < self->whole_room / SHARE_OF_CHEAP_LEVEL);
}

/* False if the level would leave less than `reserved` of the room. */
static bool go_down(lp_reporter *self, size_t route, lp_report_span span, int64_t resolution,
                    size_t reserved, struct route_descent *at) {
    size_t last_size = at->resolution ? lp_size_of_part(self->parts[at->part].packed.size) : 0;
    size_t room = self->room - LP_MIN(self->room, reserved);
    lp_buffer replies = ask_for_level(self, &routes[route], span, resolution, most_text(self));
    uint64_t hash = replies.failed ? 0 : lp_hash_bytes(0, replies.bytes, replies.size);
    bool is_same = !replies.failed && at->resolution && hash == at->hash;
    lp_kept_part part = {.route = routes[route].name,
                         .times = routes[route].times,
                         .span = span,
                         .resolution = resolution};
    bool fits = !replies.failed &&
                (is_same || lp_pack_part(self, lp_buffer_text(&replies), room + last_size, &part));
    size_t text_size = replies.size;
    lp_buffer_free(&replies);
    if (!fits)
        return false;
    if (is_same) {
        at->resolution = self->parts[at->part].resolution = resolution;
        at->is_growing = false;
        return true;
    }
    size_t size = lp_size_of_part(part.packed.size);
    bool is_growing = text_size > at->text_size / 2 * 3;
    if (last_size && (size > room || !is_worth_keeping(self, route, span, last_size, size)))
        lp_drop_part(self, at->part);
    *at = (struct route_descent){resolution, self->part_count, text_size, is_growing, hash};
    lp_add_part(self, &part);
    return self->status == LP_STATUS_OK;
}

/* A power of two, as the viewer's are. */
static int64_t resolution_for(lp_report_span span, int64_t pixels) {
    return (int64_t)1 << lp_highest_bit((uint64_t)LP_MAX((span.to - span.from) / pixels, 1));
}

/* Near the end of the room the steps are short, so that the one that fails has cost little. */
static int64_t next_resolution(const lp_reporter *self, const descent *levels, size_t route,
                               int64_t finer_by, size_t reserved) {
    const struct route_descent *at = &levels->routes[route];
    if (!at->resolution)
        return resolution_for(levels->span, COARSEST_PIXELS);
    size_t size = lp_size_of_part(self->parts[at->part].packed.size);
    while (at->is_growing && finer_by > 2 &&
           (size * (size_t)(finer_by - 1) + reserved > self->room ||
            at->text_size * (size_t)finer_by > most_text(self)))
        finer_by /= 2;
    return LP_MAX(at->resolution / finer_by, 1);
}

/* Zones that come in bursts merge into few items, and yet a fine level has to read them all. */
static int64_t finest_for(lp_reporter *self, lp_report_span span) {
    return (size_t)lp_count_reported_zones(self, span) > MOST_ZONES_FOR_BYTE * self->whole_room
               ? resolution_for(span, (int64_t)self->whole_room / BYTES_FOR_PIXEL)
               : 1;
}

static void descend(lp_reporter *self, descent *levels, int64_t finer_by, int64_t finest,
                    size_t reserved) {
    bool is_stuck[ROUTES] = {0};
    for (bool goes_on = true; goes_on && self->status == LP_STATUS_OK;) {
        goes_on = false;
        for (size_t i = 0; i < ROUTES && self->status == LP_STATUS_OK; i++) {
            int64_t last = levels->routes[i].resolution;
            if (is_stuck[i] || (last && last <= finest))
                continue;
            int64_t next = next_resolution(self, levels, i, finer_by, reserved);
            is_stuck[i] = !go_down(self, i, levels->span, next, reserved, &levels->routes[i]);
            /* Even a rough row is better than none. */
            while (is_stuck[i] && !last && next < levels->span.to - levels->span.from &&
                   self->status == LP_STATUS_OK) {
                next *= 4;
                if (go_down(self, i, levels->span, next, reserved, &levels->routes[i]))
                    break;
            }
            goes_on = true;
        }
        /* However few the calls are, they are drawn around the zones, and so cost what those do. */
        is_stuck[CALLS] |= is_stuck[ZONES];
    }
}

/* That of its coarsest route, or 0 if one has none. */
static int64_t resolution_of(const descent *levels, const descent *around) {
    int64_t coarsest = 1;
    for (size_t i = 0; i < ROUTES; i++) {
        int64_t own = levels->routes[i].resolution, other = around->routes[i].resolution;
        if (!own && !other)
            return 0;
        coarsest = LP_MAX(coarsest, own && other ? LP_MIN(own, other) : own + other);
    }
    return coarsest;
}

static void note_omitted_detail(lp_reporter *self) {
    bool is_deep = false;
    LP_FOR_EACH_PART (track, lp_reply_member(lp_buffer_text(&self->contents), "tracks"))
        is_deep |= lp_reply_number(track.value, "rows") > MOST_DEPTHS;
    if (is_deep)
        lp_leave_out(self, "The timeline lacks the zones that are over %d deep.", MOST_DEPTHS);
    if (!self->resolution)
        lp_leave_out(self, "Some kinds of row are missing from the timeline, for lack of room.");
    else if (self->resolution > 1)
        lp_leave_out(
            self, "%s merges what is shorter than %s. A report of a shorter range has more detail.",
            self->frame_count ? "Away from the worst frames, the timeline" : "The timeline",
            lp_duration_label(self->resolution).text);
    for (size_t i = 0; i < self->frame_count; i++)
        if (self->frames[i].resolution > 1)
            lp_leave_out(self, "In frame %s it merges what is shorter than %s.",
                         lp_count_label((uint64_t)self->frames[i].number).text,
                         lp_duration_label(self->frames[i].resolution).text);
}

void lp_keep_timeline(lp_reporter *self) {
    descent whole = {.span = self->span}, frames[LP_DETAILED_FRAMES] = {0};
    descend(self, &whole, 2, resolution_for(self->span, OVERVIEW_PIXELS),
            self->frame_count ? self->room / 3 * 2 : 0);
    /* A worse frame may take more, but never all. */
    for (size_t i = 0; i < self->frame_count; i++) {
        frames[i].span = self->frames[i].span;
        descend(self, &frames[i], 8, finest_for(self, frames[i].span), self->room / 4);
    }
    descend(self, &whole, 4, finest_for(self, self->span), 0);
    self->resolution = resolution_of(&whole, &whole);
    for (size_t i = 0; i < self->frame_count; i++)
        self->frames[i].resolution = resolution_of(&frames[i], &whole);
    note_omitted_detail(self);
}
