#include "convert/chrome/js_profile.h"

#include "base/map.h"
#include "convert/json/numbers.h"
#include "format/block.h"
#include "text/text.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    OTHER,
    START_TIME,
    TIME_DELTAS,
    CPU_PROFILE,
    NODES,
    SAMPLES,
    CHILDREN,
    ID,
    PARENT,
    FUNCTION_NAME,
    URL,
    LINE_NUMBER,
    KEY_COUNT
};

enum {
    NODE_DEPTH = 4
};

static const struct {
    const char *name;
    unsigned depth;
} keys[KEY_COUNT] = {[START_TIME] = {"startTime", 1},
                     [TIME_DELTAS] = {"timeDeltas", 1},
                     [CPU_PROFILE] = {"cpuProfile", 1},
                     [NODES] = {"nodes", 2},
                     [SAMPLES] = {"samples", 2},
                     [ID] = {"id", NODE_DEPTH},
                     [PARENT] = {"parent", NODE_DEPTH},
                     [FUNCTION_NAME] = {"functionName", NODE_DEPTH + 1},
                     [CHILDREN] = {"children", NODE_DEPTH},
                     [URL] = {"url", NODE_DEPTH + 1},
                     [LINE_NUMBER] = {"lineNumber", NODE_DEPTH + 1}};

/* A part of `texts`. */
typedef struct kept_text {
    uint32_t at, size;
} kept_text;

typedef struct profile_node {
    int64_t id, parent; /* from 1 */
    int64_t line;       /* from 0 */
    kept_text name, url;
} profile_node;

typedef struct profile_child {
    size_t parent; /* a place among the nodes */
    int64_t id;
} profile_child;

void lp_js_profile_key(lp_js_profile *profile, lapse_text key, unsigned depth) {
    profile->key = OTHER;
    for (int i = OTHER + 1; i < KEY_COUNT; i++)
        if (depth == keys[i].depth && lp_text_compare(key, lp_text_of(keys[i].name)) == 0)
            profile->key = i;
    /* A whole profile has its times beside its nodes. */
    for (int i = START_TIME; i <= TIME_DELTAS; i++)
        if (depth == keys[NODES].depth && lp_text_compare(key, lp_text_of(keys[i].name)) == 0)
            profile->key = i;
    if (depth <= keys[NODES].depth)
        profile->is_in_nodes = profile->key == NODES;
    profile->has_parts |= profile->key != OTHER;
}

void lp_js_profile_open(lp_js_profile *profile, unsigned depth) {
    if (profile->is_in_nodes && depth == NODE_DEPTH)
        lp_put_bytes(&profile->nodes, &(profile_node){.line = -1}, sizeof(profile_node));
}

static kept_text keep(lp_js_profile *profile, lapse_text text) {
    kept_text kept = {(uint32_t)profile->texts.size,
                      (uint32_t)LP_MIN(text.size, LAPSE_MAX_NAME + 1)};
    lp_put_bytes(&profile->texts, text.bytes, kept.size);
    return kept;
}

/* A local file's is made its path, so that its source can be shown. */
static kept_text keep_url(lp_js_profile *profile, lapse_text url) {
    const size_t scheme = strlen("file://");
    if (url.size <= scheme || memcmp(url.bytes, "file:///", scheme + 1) != 0)
        return keep(profile, url);
    char path[LAPSE_MAX_NAME];
    size_t size = 0;
    for (size_t at = scheme; at < url.size && size < sizeof path; at++) {
        uint64_t byte;
        const bool is_escape =
            url.bytes[at] == '%' && at + 2 < url.size &&
            lp_parse_id((lapse_text){(char[]){'0', 'x', url.bytes[at + 1], url.bytes[at + 2]}, 4},
                        &byte);
        path[size++] = (char)(is_escape ? byte : (unsigned char)url.bytes[at]);
        at += is_escape ? 2 : 0;
    }
    return keep(profile, (lapse_text){path, size});
}

static void set_in_node(lp_js_profile *profile, profile_node *last, lapse_text text) {
    if (profile->key == FUNCTION_NAME)
        last->name = keep(profile, text);
    else if (profile->key == URL)
        last->url = keep_url(profile, text);
    else
        lp_parse_whole(text, profile->key == ID       ? &last->id
                             : profile->key == PARENT ? &last->parent
                                                      : &last->line);
}

void lp_js_profile_scalar(lp_js_profile *profile, lapse_text text) {
    int64_t number = 0;
    if (profile->key == START_TIME) {
        profile->start.given = lp_parse_scaled(text, 3, &profile->start.ns);
    } else if (profile->key == TIME_DELTAS || profile->key == SAMPLES) {
        bool is_delta = profile->key == TIME_DELTAS;
        number = lp_parse_scaled(text, is_delta ? 3 : 0, &number) ? number : 0;
        lp_put_bytes(is_delta ? &profile->deltas : &profile->samples, &number, sizeof number);
    } else if (profile->key == CHILDREN && profile->is_in_nodes && profile->nodes.size) {
        const profile_child child = {profile->nodes.size / sizeof(profile_node) - 1,
                                     lp_parse_whole(text, &number) ? number : 0};
        lp_put_bytes(&profile->children, &child, sizeof child);
    } else if (profile->key >= ID && profile->is_in_nodes && profile->nodes.size) {
        set_in_node(profile, (profile_node *)(profile->nodes.bytes + profile->nodes.size) - 1,
                    text);
    }
}

bool lp_is_js_profile(const lp_chrome_event *event) {
    return (event->phase == 'I' && lp_text_compare(event->name, lp_text_of("CpuProfile")) == 0) ||
           (event->phase == LP_CHROME_SAMPLE &&
            (lp_text_compare(event->name, lp_text_of("Profile")) == 0 ||
             lp_text_compare(event->name, lp_text_of("ProfileChunk")) == 0));
}

void lp_js_profile_clear(lp_js_profile *profile) {
    profile->key = OTHER;
    profile->is_in_nodes = profile->has_parts = profile->start.given = false;
    profile->nodes.size = profile->children.size = profile->texts.size = profile->samples.size =
        profile->deltas.size = 0;
}

static lp_chrome_event *add_event(lp_chrome_batch *batch, char phase, uint64_t id) {
    lp_chrome_event *added = &batch->events[batch->event_count++];
    *added = (lp_chrome_event){.phase = phase, .id = {true, id, {0}}, .category = {"", 0}};
    return added;
}

static lapse_text add_text(lp_chrome_batch *batch, const lp_js_profile *profile, kept_text kept) {
    char *copy = memcpy(batch->text + batch->text_size,
                        lp_buffer_text(&profile->texts).bytes + kept.at, kept.size);
    batch->text_size += kept.size;
    return (lapse_text){copy, kept.size};
}

static lp_chrome_id frame_id(uint64_t profile_id, int64_t node_id) {
    return (lp_chrome_id){node_id != 0, lp_hash_number(profile_id, (uint64_t)node_id), {0}};
}

static void add_frame(lp_chrome_batch *batch, const lp_js_profile *profile, uint64_t profile_id,
                      const profile_node *from) {
    lp_chrome_event *frame =
        add_event(batch, LP_CHROME_PROFILE_NODE, frame_id(profile_id, from->id).number);
    frame->stack_frame = frame_id(profile_id, from->parent);
    frame->name =
        from->name.size ? add_text(batch, profile, from->name) : lp_text_of("(anonymous)");
    frame->location = add_text(batch, profile, from->url);
    if (from->url.size && from->line >= 0 && from->line < INT32_MAX) {
        const size_t room = 16;
        size_t size =
            (size_t)snprintf(batch->text + batch->text_size, room, ":%" PRId64, from->line + 1);
        frame->location.size += size;
        batch->text_size += size;
    }
}

bool lp_js_profile_pass_on(const lp_js_profile *profile, const lp_chrome_event *event,
                           lp_relay *relay) {
    if (profile->nodes.failed || profile->children.failed || profile->texts.failed ||
        profile->samples.failed || profile->deltas.failed)
        return false;
    uint64_t id = lp_hash_number(lp_hash_number(0, event->pid.number), event->id.number);
    if (profile->start.given) {
        lp_chrome_id pid = {event->pid.given, event->pid.number, {0}};
        lp_chrome_id tid = {event->tid.given, event->tid.number, {0}};
        lp_chrome_event *start = add_event(lp_relay_batch(relay), LP_CHROME_PROFILE_START, id);
        start->pid = pid;
        start->tid = tid;
        start->time = (lp_chrome_time){true, lp_clamp_time(profile->start.ns)};
    }
    for (size_t i = 0; i < profile->nodes.size / sizeof(profile_node); i++)
        add_frame(lp_relay_batch(relay), profile, id,
                  (const profile_node *)profile->nodes.bytes + i);
    for (size_t i = 0; i < profile->children.size / sizeof(profile_child); i++) {
        const profile_child *child = (const profile_child *)profile->children.bytes + i;
        add_event(lp_relay_batch(relay), LP_CHROME_PROFILE_CHILD, frame_id(id, child->id).number)
            ->stack_frame =
            frame_id(id, ((const profile_node *)profile->nodes.bytes)[child->parent].id);
    }
    for (size_t i = 0; i < LP_MIN(profile->samples.size, profile->deltas.size) / sizeof(int64_t);
         i++) {
        lp_chrome_event *sample = add_event(lp_relay_batch(relay), LP_CHROME_PROFILE_SAMPLE, id);
        sample->stack_frame = frame_id(id, ((const int64_t *)profile->samples.bytes)[i]);
        sample->time =
            (lp_chrome_time){true, lp_clamp_time(((const int64_t *)profile->deltas.bytes)[i])};
    }
    return true;
}

void lp_js_profile_free(lp_js_profile *profile) {
    lp_buffer_free(&profile->nodes);
    lp_buffer_free(&profile->children);
    lp_buffer_free(&profile->texts);
    lp_buffer_free(&profile->samples);
    lp_buffer_free(&profile->deltas);
}
