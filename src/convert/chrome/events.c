#include "convert/chrome/events.h"

#include "convert/chrome/categories.h"
#include "convert/chrome/pairs.h"
#include "convert/chrome/samples.h"
#include "convert/json/numbers.h"
#include "convert/sampled.h"
#include "text/text.h"

#include <errno.h>
#include <stdlib.h>

/* Complete events with equal times nest by their order in the file, but most programs write a
 * zone when it ends. Which way a thread goes shows in its other events. */
typedef struct thread_habit {
    int64_t last_begin, last_end;
    int64_t children_first; /* less the times that a parent came first */
} thread_habit;

struct lp_chrome_reader {
    lp_importer *importer;
    lp_pairs *pairs;
    lp_samples *samples;
    int64_t order;
    lp_buffer text;
    thread_habit *habits; /* by a thread's place among the threads */
    size_t habit_count, habit_capacity;
    lp_map habit_of_thread, thread_of_tid;
    uint64_t unsupported[128];
};

static bool equals(lapse_text text, const char *chars) {
    return text.size == strlen(chars) && memcmp(text.bytes, chars, text.size) == 0;
}

static uint64_t hash_text(uint64_t seed, lapse_text text) {
    return lp_hash_bytes(seed, text.bytes, text.size);
}

static uint64_t process_key(const lp_chrome_event *event) {
    return lp_hash_number(LAPSE_DEFINES_PROCESS, event->pid.number);
}

static uint64_t thread_key(const lp_chrome_event *event) {
    return lp_hash_number(process_key(event), event->tid.number);
}

static int64_t os_id(lp_chrome_id id) {
    return id.name.size ? 0 : (int64_t)id.number;
}

static lapse_id process_of(lp_chrome_reader *state, const lp_chrome_event *event) {
    uint64_t key = process_key(event);
    lapse_id id = lp_importer_find(state->importer, key);
    if (id)
        return id;
    lapse_definition process = {.kind = LAPSE_DEFINES_PROCESS, .number = os_id(event->pid)};
    return lp_importer_define(state->importer, key, process, event->pid.name);
}

static lapse_id thread_of(lp_chrome_reader *state, const lp_chrome_event *event) {
    uint64_t key = thread_key(event);
    lapse_id id = lp_importer_find(state->importer, key);
    if (id)
        return id;
    bool is_main = os_id(event->tid) > 0 && os_id(event->tid) == os_id(event->pid);
    lapse_definition thread = {.kind = LAPSE_DEFINES_THREAD,
                               .parent = process_of(state, event),
                               .number = os_id(event->tid),
                               .flags = is_main ? LAPSE_THREAD_IS_MAIN : 0};
    id = lp_importer_define(state->importer, key, thread, event->tid.name);
    uint64_t *first_of_tid = lp_map_insert(&state->thread_of_tid, event->tid.number);
    if (!first_of_tid)
        lp_importer_check(state->importer, ENOMEM);
    else if (!*first_of_tid || !event->pid.given)
        *first_of_tid = id;
    return id;
}

static lapse_id thread_in_any_process(void *context, lp_chrome_id tid) {
    lp_chrome_reader *state = context;
    const uint64_t *known = lp_map_find(&state->thread_of_tid, tid.number);
    return known ? (lapse_id)*known : thread_of(state, &(lp_chrome_event){.tid = tid});
}

/* A plot or a frame set of the event's process. */
static lapse_id named_in_process(lp_chrome_reader *state, const lp_chrome_event *event,
                                 lapse_definition definition, lapse_text name) {
    uint64_t key = hash_text(process_key(event) + definition.kind, name);
    lapse_id id = lp_importer_find(state->importer, key);
    if (id)
        return id;
    definition.parent = process_of(state, event);
    return lp_importer_define(state->importer, key, definition, name);
}

static uint64_t name_hash(const lp_chrome_event *event) {
    return event->name.size ? hash_text(LAPSE_DEFINES_SITE, event->name) | 1 : 0;
}

static const char *terminated(char *chars, size_t capacity, lapse_text text) {
    size_t size = LP_MIN(text.size, capacity - 1);
    memcpy(chars, text.bytes, size);
    chars[size] = 0;
    return chars;
}

/* Takes ":41" or ":41:7" off the end of a location. 0 if it has no line. */
static int32_t take_line(lapse_text *location) {
    int64_t line = 0;
    for (int taken = 0; taken < 2; taken++) {
        const char *colon = memrchr(location->bytes, ':', location->size);
        size_t before = colon ? (size_t)(colon - location->bytes) : 0;
        int64_t number;
        if (!colon ||
            !lp_parse_whole((lapse_text){colon + 1, location->size - before - 1}, &number) ||
            number < 0 || number > INT32_MAX)
            break;
        line = number;
        location->size = before;
    }
    return (int32_t)line;
}

static lapse_id site_of(lp_chrome_reader *state, const lp_chrome_event *event,
                        lapse_text *run_time_name) {
    lapse_text location = event->location;
    uint64_t key = hash_text(name_hash(event), event->category);
    key = location.size ? hash_text(key, location) : key;
    lapse_id id = lp_importer_find(state->importer, key);
    if (id)
        return id;
    char category[256], file[LAPSE_MAX_NAME + 1];
    lapse_definition site = {.detail = terminated(category, sizeof category, event->category)};
    if (location.size) {
        site.line = take_line(&location);
        site.file = terminated(file, sizeof file, location);
    }
    return lp_importer_define_site(state->importer, key, site,
                                   event->name.size ? event->name : lp_text_of("(unnamed)"),
                                   run_time_name);
}

static void put_argument(lp_buffer *out, const lp_chrome_argument *argument) {
    if (!equals(argument->key, "text") && !equals(argument->key, "detail")) {
        lp_put_bytes(out, argument->key.bytes, argument->key.size);
        lp_put_chars(out, ": ");
    }
    lp_put_bytes(out, argument->value.bytes, argument->value.size);
}

static lapse_zone_notes notes_of(lp_chrome_reader *state, const lp_chrome_event *event) {
    lapse_zone_notes notes = {0};
    state->text.size = 0;
    for (size_t i = 0; i < event->argument_count; i++) {
        const lp_chrome_argument *argument = &event->arguments[i];
        int64_t value;
        if (argument->is_number && equals(argument->key, "value") &&
            lp_parse_whole(argument->value, &value)) {
            notes.value = value;
            notes.has_value = true;
            continue;
        }
        if (state->text.size)
            lp_put_chars(&state->text, "\n");
        put_argument(&state->text, argument);
    }
    notes.text = lp_buffer_text(&state->text);
    return notes;
}

static const lp_chrome_argument *argument_named(const lp_chrome_event *event, const char *key) {
    for (size_t i = 0; i < event->argument_count; i++)
        if (equals(event->arguments[i].key, key))
            return &event->arguments[i];
    return NULL;
}

static int64_t whole_argument(const lp_chrome_event *event, const char *key, int64_t min,
                              int64_t max, int64_t fallback) {
    const lp_chrome_argument *argument = argument_named(event, key);
    int64_t value;
    return argument && lp_parse_whole(argument->value, &value) && value >= min && value <= max
               ? value
               : fallback;
}

static void add_event(lp_chrome_reader *state, const lp_chrome_event *source, lapse_event event) {
    event.time = source->time.ns;
    if (!state->importer->failed)
        lp_assembler_event(state->importer->assembler, &event);
}

/* Async events and flows pair by this, and by their names. */
static uint64_t family_of(const lp_chrome_event *event) {
    uint64_t seed = event->id_is_local ? process_key(event) : 0;
    if (!event->id_is_whole_key)
        seed = hash_text(seed, event->category);
    if (event->id_scope.size)
        seed = hash_text(seed, event->id_scope);
    return lp_hash_number(seed, event->id.number) | (uint64_t)1 << 62;
}

static void add_flow(lp_chrome_reader *state, const lp_chrome_event *source, lp_loose_flow flow) {
    flow.track = thread_of(state, source);
    flow.time = source->time.ns;
    if (!state->importer->failed)
        lp_assembler_flow(state->importer->assembler, &flow);
}

static void read_bound_flow(lp_chrome_reader *state, const lp_chrome_event *event, lapse_id site) {
    if (!event->bind_id.given || !(event->flow_in || event->flow_out))
        return;
    lapse_event_type type = !event->flow_in    ? LAPSE_EVENT_FLOW_BEGIN
                            : !event->flow_out ? LAPSE_EVENT_FLOW_END
                                               : LAPSE_EVENT_FLOW_STEP;
    add_flow(state, event,
             (lp_loose_flow){.type = type, .id = event->bind_id.number, .site = site});
}

static void read_mark(lp_chrome_reader *state, const lp_chrome_event *event, bool is_end,
                      bool is_async) {
    lp_zone_edge mark = {.is_end = is_end,
                         .name_hash = name_hash(event),
                         .time = event->time.ns,
                         .order = state->order,
                         .notes = notes_of(state, event)};
    if (is_async) {
        mark.family = family_of(event);
        mark.thread_key = thread_key(event);
        mark.track = is_end ? 0 : process_of(state, event);
        mark.frame_flags =
            equals(event->category, LP_CATEGORY_STARTUP_FRAME) ? LAPSE_FRAME_IS_STARTUP : 0;
        mark.is_frame = mark.frame_flags || equals(event->category, LP_CATEGORY_FRAME);
    } else {
        mark.track = thread_of(state, event);
    }
    if (!is_end && mark.is_frame)
        mark.subject =
            named_in_process(state, event, (lapse_definition){.kind = LAPSE_DEFINES_FRAME_SET},
                             equals(event->name, LP_MAIN_FRAMES) ? lp_text_of("") : event->name);
    else if (!is_end)
        mark.subject = site_of(state, event, &mark.notes.name);
    if (!is_async)
        read_bound_flow(state, event, mark.subject);
    lp_pairs_add(state->pairs, &mark);
}

static bool writes_children_first(lp_chrome_reader *state, const lp_imported_zone *zone) {
    uint64_t *position = lp_map_insert(&state->habit_of_thread, zone->track);
    if (!position || !LP_RESERVE(state->habits, state->habit_capacity, state->habit_count + 1)) {
        lp_importer_check(state->importer, ENOMEM);
        return false;
    }
    if (!*position) {
        state->habits[state->habit_count++] = (thread_habit){zone->begin, zone->end, 0};
        *position = state->habit_count;
    }
    thread_habit *habit = &state->habits[*position - 1];
    habit->children_first += zone->begin < habit->last_begin && zone->end >= habit->last_end;
    habit->children_first -= zone->begin > habit->last_begin && zone->end < habit->last_end;
    habit->last_begin = zone->begin;
    habit->last_end = zone->end;
    return habit->children_first > 0;
}

static void read_complete(lp_chrome_reader *state, const lp_chrome_event *event) {
    lp_chrome_time duration = event->duration.given ? event->duration : event->thread_duration;
    lp_imported_zone zone = {.track = thread_of(state, event),
                             .begin = event->time.ns,
                             .end = duration.given && duration.ns >= 0
                                        ? LP_MIN(event->time.ns + duration.ns, LP_MAX_TIME)
                                        : LP_NEVER,
                             .notes = notes_of(state, event)};
    zone.site = site_of(state, event, &zone.notes.name);
    /* As in speedscope, it lies inside a begin and an end with the same times. */
    zone.order =
        INT64_MAX / 2 + (writes_children_first(state, &zone) ? -state->order : state->order);
    lp_assembler_zone(state->importer->assembler, &zone);
    read_bound_flow(state, event, zone.site);
}

static void read_instant(lp_chrome_reader *state, const lp_chrome_event *event) {
    bool of_process = event->instant_scope == 'g' || event->instant_scope == 'p';
    lapse_event instant = {.track =
                               of_process ? process_of(state, event) : thread_of(state, event)};
    if (equals(event->category, LP_CATEGORY_MESSAGE)) {
        instant.type = LAPSE_EVENT_MESSAGE;
        instant.text = event->name;
        instant.flags =
            (uint32_t)whole_argument(event, "severity", LAPSE_TRACE, LAPSE_FATAL, LAPSE_INFO);
        instant.number = (uint64_t)whole_argument(event, "color", 0, 0xffffff, 0);
        add_event(state, event, instant);
        return;
    }
    instant.type = LAPSE_EVENT_INSTANT;
    instant.subject = site_of(state, event, &instant.text);
    if (event->argument_count) {
        state->text.size = 0;
        lp_put_bytes(&state->text, event->name.bytes, event->name.size);
        for (size_t i = 0; i < event->argument_count; i++) {
            lp_put_chars(&state->text, i ? ", " : " (");
            put_argument(&state->text, &event->arguments[i]);
        }
        lp_put_chars(&state->text, ")");
        instant.text = lp_buffer_text(&state->text);
    }
    add_event(state, event, instant);
}

static lapse_text series_name(lp_chrome_reader *state, const lp_chrome_event *event,
                              lapse_text key) {
    lp_buffer *name = &state->text;
    name->size = 0;
    lp_put_bytes(name, event->name.bytes, LP_MIN(event->name.size, LAPSE_MAX_NAME + 1));
    if (event->id.name.size)
        lp_put_format(name, "[%.*s]", (int)event->id.name.size, event->id.name.bytes);
    else if (event->id.given)
        lp_put_format(name, "[%llu]", (unsigned long long)event->id.number);
    if (key.size && !equals(key, "value") && lp_text_compare(key, event->name) != 0) {
        lp_put_chars(name, name->size ? "." : "");
        lp_put_bytes(name, key.bytes, key.size);
    }
    return lp_buffer_text(name);
}

static void add_point(lp_chrome_reader *state, const lp_chrome_event *event, lapse_text key,
                      lapse_plot_format format, lapse_event point) {
    const lapse_definition plot = {
        .kind = LAPSE_DEFINES_PLOT, .flags = LAPSE_PLOT_STEP, .number = format};
    point.type = LAPSE_EVENT_VALUE;
    point.track = process_of(state, event);
    point.subject = named_in_process(state, event, plot, series_name(state, event, key));
    if (!state->importer->failed)
        lp_assembler_event(state->importer->assembler, &point);
}

void lp_chrome_reader_plot(lp_chrome_reader *state, const lp_chrome_event *event,
                           lapse_plot_format format, lapse_event point) {
    add_point(state, event, lp_text_of(""), format, point);
}

static void read_counter(lp_chrome_reader *state, const lp_chrome_event *event) {
    for (size_t i = 0; i < event->argument_count; i++) {
        const lp_chrome_argument *series = &event->arguments[i];
        lapse_event point = {.time = event->time.ns};
        int64_t whole;
        double real;
        if (lp_parse_whole(series->value, &whole)) {
            point.flags = LAPSE_INT64;
            point.number = (uint64_t)whole;
        } else if (lp_parse_real(series->value, &real)) {
            point.flags = LAPSE_DOUBLE;
            point.number = lp_bits_of_double(real);
        } else {
            point.flags = LAPSE_STRING;
            point.text = series->value;
        }
        add_point(state, event, series->key, LAPSE_PLOT_NUMBER, point);
    }
}

static void read_flow(lp_chrome_reader *state, const lp_chrome_event *event,
                      lapse_event_type type) {
    uint64_t id = equals(event->category, LP_CATEGORY_FLOW)
                      ? event->id.number
                      : hash_text(family_of(event), event->name) | (uint64_t)1 << 62;
    add_flow(state, event,
             (lp_loose_flow){.type = type,
                             .id = id,
                             .is_in_next_zone =
                                 type == LAPSE_EVENT_FLOW_END && !event->binds_to_enclosing});
}

static void read_metadata(lp_chrome_reader *state, const lp_chrome_event *event) {
    lp_importer *importer = state->importer;
    const lp_chrome_argument *name = argument_named(event, "name");
    const lp_chrome_argument *labels = argument_named(event, "labels");
    if (name && equals(event->name, "process_name")) {
        lp_importer_rename(importer, process_of(state, event), name->value);
    } else if (name && equals(event->name, "thread_name")) {
        lp_importer_rename(importer, thread_of(state, event), name->value);
    } else if (equals(event->name, "thread_sort_index")) {
        lapse_id id = thread_of(state, event);
        if (!id)
            return;
        lapse_definition thread = *lp_encoder_definition(importer->encoder, id);
        thread.line = (int32_t)whole_argument(event, "sort_index", INT32_MIN, INT32_MAX, 0);
        lp_encoder_redefine(importer->encoder, &thread);
    } else if (labels && equals(event->name, "process_labels")) {
        state->text.size = 0;
        lp_put_bytes(&state->text, labels->value.bytes, labels->value.size);
        named_in_process(state, event,
                         (lapse_definition){.kind = LAPSE_DEFINES_PROPERTY,
                                            .detail = lp_buffer_chars(&state->text)},
                         lp_text_of("about"));
    }
}

static void read_timed(lp_chrome_reader *state, const lp_chrome_event *event) {
    switch (event->phase) {
    case 'X':
        read_complete(state, event);
        break;
    case 'B':
    case 'E':
        read_mark(state, event, event->phase == 'E', false);
        break;
    case 'b':
    case 'S':
        read_mark(state, event, false, true);
        break;
    case 'e':
    case 'F':
        read_mark(state, event, true, true);
        break;
    case 'i':
    case 'I':
    case 'R':
    case 'n':
    case 'T':
    case 'p':
        read_instant(state, event);
        break;
    case 'C':
        read_counter(state, event);
        break;
    case 's':
        read_flow(state, event, LAPSE_EVENT_FLOW_BEGIN);
        break;
    case 't':
        read_flow(state, event, LAPSE_EVENT_FLOW_STEP);
        break;
    case 'f':
        read_flow(state, event, LAPSE_EVENT_FLOW_END);
        break;
    case LP_CHROME_PROFILE_START:
        lp_samples_start_profile(state->samples, thread_of(state, event), event);
        break;
    case LP_CHROME_PROFILE_SAMPLE:
        lp_samples_add_to_profile(state->samples, event);
        break;
    default:
        if (event->phase == LP_CHROME_SAMPLE && event->stack_frame.given)
            lp_samples_add(state->samples, event->pid.given ? thread_of(state, event) : 0, event);
        else
            state->unsupported[(int)event->phase]++;
    }
}

/* The root is no function, and nor is the time in which nothing ran. */
static void read_profile_node(lp_chrome_reader *state, const lp_chrome_event *node) {
    lapse_text file = node->location;
    const int32_t line = file.size ? take_line(&file) : 0;
    const bool is_idle = !file.size && equals(node->name, "(idle)"),
               is_root = !file.size && equals(node->name, "(root)");
    lp_samples_add_node(state->samples, node->id.number,
                        is_idle || is_root
                            ? 0
                            : lp_import_location(state->importer, 0, node->name, file, line, line));
}

void lp_chrome_reader_take(lp_chrome_reader *state, const lp_chrome_event *event) {
    state->order++;
    if (event->phase == 'M')
        read_metadata(state, event);
    else if (event->phase == LP_CHROME_STACK_FRAME)
        lp_samples_add_frame(state->samples, event->id.number,
                             site_of(state, event, &(lapse_text){0}));
    else if (event->phase == LP_CHROME_PROFILE_NODE)
        read_profile_node(state, event);
    else if (event->phase != LP_CHROME_PROFILE_CHILD)
        read_timed(state, event);
    if (event->stack_frame.given &&
        (event->phase == LP_CHROME_STACK_FRAME || event->phase == LP_CHROME_PROFILE_NODE ||
         event->phase == LP_CHROME_PROFILE_CHILD))
        lp_samples_set_parent(state->samples, event->id.number, event->stack_frame.number);
}

lapse_id lp_chrome_reader_thread(lp_chrome_reader *state, const lp_chrome_event *event) {
    return thread_of(state, event);
}

void lp_chrome_reader_name_if_unnamed(lp_chrome_reader *state, const lp_chrome_event *event,
                                      bool is_process, lapse_text name) {
    const lapse_id id =
        lp_importer_find(state->importer, is_process ? process_key(event) : thread_key(event));
    if (id && !*lp_encoder_definition(state->importer->encoder, id)->name)
        lp_importer_rename(state->importer, id, name);
}

lp_chrome_reader *lp_chrome_reader_create(lp_importer *importer) {
    lp_chrome_reader *state = calloc(1, sizeof *state);
    if (!state)
        return NULL;
    state->importer = importer;
    state->pairs = lp_pairs_create(importer);
    state->samples = lp_samples_create(importer);
    if (state->pairs && state->samples)
        return state;
    lp_importer_check(importer, ENOMEM);
    lp_chrome_reader_finish(state);
    return NULL;
}

void lp_chrome_reader_finish(lp_chrome_reader *state) {
    if (!state)
        return;
    lp_importer_check(state->importer, state->text.failed ? ENOMEM : 0);
    lp_pairs_finish(state->pairs);
    lp_samples_finish(state->samples, thread_in_any_process, state);
    for (int phase = 0; phase < 128; phase++)
        lp_importer_warn(state->importer, "unsupported_event", state->unsupported[phase],
                         "Events of phase \"%c\" have no counterpart and were left out.", phase);
    lp_buffer_free(&state->text);
    lp_map_free(&state->habit_of_thread);
    lp_map_free(&state->thread_of_tid);
    free(state->habits);
    free(state);
}
