/* The counts in the file only bound loops, and nothing is allocated by them. */
#include "convert/prof/import.h"

#include "convert/prof/layout.h"
#include "convert/prof/switch_log.h"
#include "text/text.h"
#include "text/values.h"

#include <errno.h>
#include <stdlib.h>

enum {
    RECORDS_PER_REPORT = 1 << 14,
    MAX_DESCRIPTOR_BYTES = 64 << 20,
    NO_TYPE = 255
};

typedef struct descriptor {
    uint32_t name_at, file_at; /* in `strings` */
    int32_t line;
    uint32_t color;
    uint8_t type;
} descriptor;

typedef struct reader {
    lp_importer *importer;
    bool ended; /* the file had less than was asked for */

    uint32_t version, descriptor_count, thread_count, bookmark_count;
    uint64_t ticks_per_second;
    lapse_id process;
    bool has_main_thread;

    descriptor *descriptors;
    size_t known_descriptors, descriptor_capacity;
    lp_buffer strings;

    int64_t record_count;
    uint64_t bad_count;
    int64_t first_time, last_time; /* of the records */
    uint64_t switch_count;
    int64_t first_logged, last_logged;
    lp_map threads; /* by their ids in the file */
    size_t size;
    uint8_t body[UINT16_MAX + 1]; /* with a NUL after it */
} reader;

bool lp_looks_like_prof(lapse_text head) {
    return head.size >= 4 && memcmp(head.bytes, LP_PROF_SIGNATURE, 4) == 0;
}

static bool can_read(const reader *state) {
    return !state->ended && !state->importer->failed;
}

static uint64_t number_at(const uint8_t *bytes, size_t width) {
    uint64_t value = 0;
    while (width-- > 0)
        value = value << 8 | bytes[width];
    return value;
}

static uint64_t read_number(reader *state, size_t width) {
    uint8_t bytes[8];
    state->ended |= lp_input_file_read(state->importer->source, bytes, width) < width;
    return state->ended ? 0 : number_at(bytes, width);
}

static bool read_body(reader *state) {
    state->size = read_number(state, 2);
    state->ended |=
        lp_input_file_read(state->importer->source, state->body, state->size) < state->size;
    state->body[state->size] = 0;
    if (++state->record_count % RECORDS_PER_REPORT == 0)
        lp_importer_carry_on(state->importer);
    return can_read(state);
}

static const char *string_at(const reader *state, size_t offset) {
    return (const char *)state->body + LP_MIN(offset, state->size);
}

/* False if the time is beyond reason. */
static bool to_ns(const reader *state, uint64_t ticks, int64_t *ns) {
    __extension__ unsigned __int128 exact = ticks;
    if (state->ticks_per_second)
        exact = exact * 1000000000 / state->ticks_per_second;
    *ns = (int64_t)exact;
    return exact <= LP_MAX_TIME;
}

static size_t id_width(const reader *state) {
    return state->version >= LP_PROF_VERSION(1, 3, 0) ? 8 : 4;
}

static void read_header(reader *state) {
    lp_importer *importer = state->importer;
    read_number(state, 4);
    uint32_t version = state->version = (uint32_t)read_number(state, 4);
    if (!state->ended &&
        (version < LP_PROF_VERSION(0, 1, 0) || version >= LP_PROF_VERSION(2, 2, 0)))
        lp_importer_fail(importer,
                         "it is from easy_profiler %u.%u.%u; versions up to 2.1 are known",
                         version >> 24, version >> 16 & 255, version & 0xffff);
    uint64_t pid = version > LP_PROF_VERSION(1, 0, 0) ? read_number(state, id_width(state)) : 0;
    state->ticks_per_second = read_number(state, 8);
    read_number(state, 8); /* the begin and end of the capture */
    read_number(state, 8);
    bool is_version_2 = version >= LP_PROF_VERSION(2, 0, 0);
    read_number(state, 8); /* totals of records and bytes, in an order that varies */
    read_number(state, 4);
    if (is_version_2)
        read_number(state, 8);
    state->descriptor_count = (uint32_t)read_number(state, 4);
    if (!is_version_2)
        read_number(state, 8);
    if (version >= LP_PROF_VERSION(2, 1, 0)) {
        state->thread_count = (uint32_t)read_number(state, 4);
        state->bookmark_count = (uint32_t)read_number(state, 4) & 0xffff;
    }
    if (state->ended)
        lp_importer_fail(importer, "it is an easy_profiler file that ends inside its header");
    if (state->ticks_per_second > INT64_MAX)
        lp_importer_fail(importer, "its header is damaged: the clock rate is negative");
    lapse_definition process = {.kind = LAPSE_DEFINES_PROCESS, .number = (int64_t)pid};
    state->process = lp_importer_define(importer, LAPSE_DEFINES_PROCESS, process, lp_text_of(""));
}

static uint32_t keep_string(reader *state, size_t offset) {
    uint32_t at = (uint32_t)state->strings.size;
    lp_put_bytes(&state->strings, string_at(state, offset), strlen(string_at(state, offset)) + 1);
    return at;
}

static void read_descriptors(reader *state) {
    while (state->known_descriptors < state->descriptor_count && read_body(state)) {
        descriptor added = {.type = NO_TYPE};
        if (state->size >= LP_PROF_DESCRIPTOR_BYTES) {
            uint32_t color = lp_read_u32(state->body + 8);
            added.line = (int32_t)lp_read_u32(state->body + 4);
            added.color = color & 0xffffff;
            added.type = state->body[12];
            added.name_at = keep_string(state, LP_PROF_DESCRIPTOR_BYTES);
            added.file_at =
                keep_string(state, LP_PROF_DESCRIPTOR_BYTES + number_at(state->body + 14, 2));
        }
        size_t count = state->known_descriptors + 1;
        if (state->strings.size + count * sizeof added > MAX_DESCRIPTOR_BYTES)
            lp_importer_fail(state->importer, "its descriptors take more than 64 MiB");
        else if (state->strings.failed ||
                 !LP_RESERVE(state->descriptors, state->descriptor_capacity, count))
            lp_importer_check(state->importer, ENOMEM);
        else
            state->descriptors[state->known_descriptors++] = added;
    }
    if (state->ended)
        lp_importer_fail(state->importer, "it is an easy_profiler file that ends before its first "
                                          "thread");
}

static const char *kept_string(const reader *state, uint32_t at) {
    return (const char *)state->strings.bytes + at;
}

/* easy_profiler counts blocks by their run-time names, so each gets a site. */
static lapse_id site_of(reader *state, const descriptor *described, lapse_text *run_time_name) {
    const char *name = string_at(state, LP_PROF_BLOCK_BYTES);
    uint64_t key = lp_hash_string(lp_hash_number(LAPSE_DEFINES_SITE, described->name_at), name);
    lapse_id id = lp_importer_find(state->importer, key);
    if (id)
        return id;
    lapse_definition site = {.file = kept_string(state, described->file_at),
                             .line = described->line,
                             .color = described->color};
    return lp_importer_define_site(
        state->importer, key, site,
        lp_text_of(*name ? name : kept_string(state, described->name_at)), run_time_name);
}

static lapse_id plot_of(reader *state, const descriptor *described) {
    const char *name = kept_string(state, described->name_at);
    uint64_t key = lp_hash_string(LAPSE_DEFINES_PLOT, name);
    lapse_id id = lp_importer_find(state->importer, key);
    lapse_definition plot = {
        .kind = LAPSE_DEFINES_PLOT, .parent = state->process, .color = described->color};
    return id ? id : lp_importer_define(state->importer, key, plot, lp_text_of(name));
}

/* The types have the same numbers in both formats. */
static bool read_value(reader *state, lapse_event *event) {
    if (state->size < LP_PROF_VALUE_BYTES)
        return false;
    lapse_text data = {string_at(state, LP_PROF_VALUE_BYTES), number_at(state->body + 22, 2)};
    unsigned type = state->body[24];
    if (type > LAPSE_STRING || data.size > state->size - LP_PROF_VALUE_BYTES)
        return false;
    event->type = LAPSE_EVENT_VALUE;
    event->flags = type;
    if (type == LAPSE_STRING) {
        data.size -= data.size && !data.bytes[data.size - 1];
        event->text = data;
    } else if (state->body[25]) {
        event->flags |= LAPSE_VALUE_IS_ARRAY;
        event->text = (lapse_text){data.bytes, data.size - data.size % lp_value_width(type)};
    } else if (data.size >= lp_value_width(type)) {
        event->number = lp_value_widen(type, data.bytes);
    } else {
        return false;
    }
    return true;
}

/* False if they are beyond reason. */
static bool read_times(reader *state, int64_t *begin, int64_t *end) {
    if (!to_ns(state, lp_read_u64(state->body), begin) ||
        !to_ns(state, lp_read_u64(state->body + 8), end))
        return false;
    state->first_time = LP_MIN(state->first_time, *begin);
    state->last_time = LP_MAX(state->last_time, LP_MAX(*begin, *end));
    return true;
}

/* Before 1.3 it has the layout of a block, with the other thread for the descriptor. */
static bool read_switch(reader *state, lapse_id thread) {
    size_t name_at = id_width(state) == 8 ? LP_PROF_SWITCH_BYTES : LP_PROF_BLOCK_BYTES;
    lapse_event out = {.type = LAPSE_EVENT_SWITCH_OUT, .track = thread};
    lapse_event in = {.type = LAPSE_EVENT_SWITCH_IN, .track = thread};
    if (state->size < name_at || lp_read_u64(state->body + 8) < lp_read_u64(state->body) ||
        !read_times(state, &out.time, &in.time))
        return false;
    out.number = number_at(state->body + 16, id_width(state));
    out.text = lp_text_of(string_at(state, name_at));
    out.flags = out.number || out.text.size ? LAPSE_SWITCH_HAS_NEXT : 0;
    lp_assembler_event(state->importer->assembler, &out);
    lp_assembler_event(state->importer->assembler, &in);
    state->switch_count++;
    return true;
}

/* False if the record makes no sense. */
static bool read_record(reader *state, lapse_id thread) {
    int64_t begin, end;
    if (state->size < LP_PROF_BLOCK_BYTES ||
        lp_read_u32(state->body + 16) >= state->known_descriptors ||
        !read_times(state, &begin, &end))
        return false;
    const descriptor *described = &state->descriptors[lp_read_u32(state->body + 16)];
    if (described->type == LP_PROF_BLOCK && end >= begin) {
        lp_imported_zone zone = {
            .track = thread, .begin = begin, .end = end, .order = -state->record_count};
        zone.site = site_of(state, described, &zone.notes.name);
        lp_assembler_zone(state->importer->assembler, &zone);
        return true;
    }
    lapse_event event = {.type = LAPSE_EVENT_INSTANT, .time = begin, .track = thread};
    if (described->type == LP_PROF_EVENT)
        event.subject = site_of(state, described, &event.text);
    else if (described->type == LP_PROF_VALUE && read_value(state, &event))
        event.subject = plot_of(state, described);
    else
        return false;
    lp_assembler_event(state->importer->assembler, &event);
    return true;
}

static lapse_id define_thread(reader *state, uint64_t id, const char *name) {
    lp_importer *importer = state->importer;
    bool is_main = !state->has_main_thread && strcmp(name, LP_PROF_MAIN_THREAD) == 0;
    lapse_definition definition = {.kind = LAPSE_DEFINES_THREAD,
                                   .parent = state->process,
                                   .number = (int64_t)id,
                                   .flags = is_main ? LAPSE_THREAD_IS_MAIN : 0};
    lapse_id thread =
        lp_importer_define(importer, LAPSE_DEFINES_THREAD, definition, lp_text_of(name));
    if (is_main) {
        lapse_definition set = {.kind = LAPSE_DEFINES_FRAME_SET, .parent = state->process};
        lp_assembler_make_frames(
            importer->assembler, thread,
            lp_importer_define(importer, LAPSE_DEFINES_FRAME_SET, set, lp_text_of("")));
        state->has_main_thread = true;
    }
    return thread;
}

static void read_thread(reader *state, uint64_t id) {
    if (!read_body(state))
        return;
    lapse_id thread = define_thread(state, id, string_at(state, 0));
    uint64_t *known = lp_map_insert(&state->threads, id);
    if (known)
        *known = thread;
    for (uint64_t left = read_number(state, 4); left > 0 && read_body(state); left--)
        state->bad_count += !state->importer->switch_log && !read_switch(state, thread);
    for (uint64_t left = read_number(state, 4); left > 0 && read_body(state); left--)
        state->bad_count += !read_record(state, thread);
}

/* Before 2.1, threads run to the end of the file. */
static void read_uncounted_threads(reader *state) {
    while (can_read(state)) {
        uint64_t offset = lp_input_file_offset(state->importer->source);
        uint64_t id = read_number(state, id_width(state));
        if (lp_input_file_offset(state->importer->source) == offset) {
            state->ended = lp_input_file_is_cut(state->importer->source);
            return;
        }
        read_thread(state, id);
    }
}

static bool read_signature(reader *state) {
    bool found = read_number(state, 4) == lp_read_u32((const uint8_t *)LP_PROF_SIGNATURE);
    if (!found && !state->ended) {
        lp_importer_warn(state->importer, "damaged", 1,
                         "The file lacks its closing signature, so part of it may be misread.");
        state->importer->incomplete = true;
    }
    return found;
}

static void read_counted_threads(reader *state) {
    for (uint32_t i = 0; i < state->thread_count && can_read(state); i++)
        read_thread(state, read_number(state, 8));
    if (!read_signature(state) || !state->bookmark_count)
        return;
    for (uint32_t i = 0; i < state->bookmark_count && read_body(state); i++) {
        uint64_t position = lp_read_u64(state->body);
        if (state->size < LP_PROF_BOOKMARK_BYTES || position > LP_MAX_TIME) {
            state->bad_count++;
            continue;
        }
        lapse_event message = {.type = LAPSE_EVENT_MESSAGE,
                               .time = (int64_t)position,
                               .track = state->process,
                               .flags = LAPSE_INFO,
                               .number = lp_read_u32(state->body + 8) & 0xffffff,
                               .text = lp_text_of(string_at(state, LP_PROF_BOOKMARK_BYTES))};
        lp_assembler_event(state->importer->assembler, &message);
    }
    read_signature(state);
}

/* The log has the whole machine, and may begin and end anywhere. */
static void take_logged_switch(void *context, const lapse_detail_switch *logged) {
    reader *state = context;
    int64_t time;
    if (!to_ns(state, logged->ticks, &time))
        return;
    state->first_logged = LP_MIN(state->first_logged, time);
    state->last_logged = LP_MAX(state->last_logged, time);
    for (int is_out = 1; is_out >= 0 && time >= state->first_time && time <= state->last_time;
         is_out--) {
        const uint64_t *thread =
            lp_map_find(&state->threads, is_out ? logged->previous_thread : logged->next_thread);
        if (!thread)
            continue;
        lapse_event event = lapse_detail_switch_event(logged, is_out, (lapse_id)*thread, time);
        lp_assembler_event(state->importer->assembler, &event);
        state->switch_count++;
    }
}

static void read_switch_log(reader *state) {
    lp_importer *importer = state->importer;
    lp_switch_log log = {.take = take_logged_switch, .context = state};
    if (!state->ticks_per_second)
        lp_importer_fail(importer, "it was saved without its clock rate, so the ticks of a context "
                                   "switch log cannot be placed in it");
    state->first_logged = INT64_MAX;
    for (size_t size;
         !importer->failed &&
         (size = lp_input_file_read(importer->switch_log, state->body, sizeof state->body));)
        lp_switch_log_read(&log, state->body, size);
    lp_switch_log_end(&log);
    if (lp_input_file_failure(importer->switch_log))
        lp_importer_fail(importer, "cannot read the context switch log: %s",
                         lp_input_file_failure(importer->switch_log));
    if (!log.switches)
        lp_importer_fail(importer,
                         "the context switch log has no switches; it should be ASCII or UTF-8, "
                         "with lines of TICKS PREVIOUS_THREAD NEXT_THREAD NEXT_NAME NEXT_PROCESS");
    lp_importer_warn(importer, LP_BAD_SWITCH_LINES_KIND, log.bad_lines, LP_BAD_SWITCH_LINES_TEXT,
                     (unsigned long long)log.first_bad_line);
    lp_importer_warn(importer, "switches_missing", !state->switch_count,
                     "The context switch log has nothing on these threads in this time. Is it from "
                     "another run?");
}

static void mark_switches(const reader *state) {
    lapse_event begin = {.type = LAPSE_EVENT_SWITCHES_BEGIN,
                         .time = LP_MAX(state->first_time, state->first_logged),
                         .track = state->process};
    lapse_event end = {
        .type = LAPSE_EVENT_SWITCHES_END, .time = state->last_logged + 1, .track = state->process};
    lp_assembler_event(state->importer->assembler, &begin);
    if (state->importer->switch_log && state->last_logged < state->last_time)
        lp_assembler_event(state->importer->assembler, &end);
}

void lp_prof_import(lp_importer *importer) {
    reader *state = calloc(1, sizeof *state);
    if (!state) {
        lp_importer_check(importer, ENOMEM);
        return;
    }
    state->importer = importer;
    state->first_time = INT64_MAX;
    read_header(state);
    read_descriptors(state);
    if (state->version >= LP_PROF_VERSION(2, 1, 0))
        read_counted_threads(state);
    else
        read_uncounted_threads(state);
    lp_importer_carry_on(importer);
    if (state->ended)
        lp_importer_cut_short(importer, "its records");
    if (importer->switch_log)
        read_switch_log(state);
    if (state->switch_count)
        mark_switches(state);
    lp_importer_warn(importer, "bad_event", state->bad_count,
                     "Records with an impossible time, size or descriptor were left out.");
    lp_map_free(&state->threads);
    lp_buffer_free(&state->strings);
    free(state->descriptors);
    free(state);
}
