/* Turns a track event into the event of Chrome's format that means the same. One that Chrome wrote
 * may still be in that form, as a legacy event. */
#include "convert/perfetto/reader.h"

#include "convert/chrome/categories.h"
#include "format/block.h"
#include "text/text.h"

#include <errno.h>
#include <inttypes.h>

enum {
    MOST_ARGUMENTS = 256,
    MOST_TEXT = 4 * LAPSE_MAX_TEXT,
    MICROSECOND_NS = 1000
};

/* A part of the reader's text, which may still move. */
typedef struct text_part {
    size_t at, size;
} text_part;

typedef struct translation {
    lp_perfetto_reader *reader;
    lp_sequence *sequence;
    lp_message from, defaults;
    lp_chrome_event to;
    text_part category, location, values[MOST_ARGUMENTS];
    lp_chrome_argument arguments[MOST_ARGUMENTS];
} translation;

static text_part part_since(const lp_buffer *text, size_t at) {
    return (text_part){at, text->size - at};
}

static lapse_text text_of(const lp_buffer *text, text_part part) {
    return (lapse_text){lp_buffer_text(text).bytes + part.at, part.size};
}

static bool is_category(const translation *self, const char *start) {
    return self->to.category.size >= strlen(start) &&
           memcmp(self->to.category.bytes, start, strlen(start)) == 0;
}

static void add_category(lp_buffer *text, lapse_text category) {
    lp_put_chars(text, text->size ? "," : "");
    lp_put_bytes(text, category.bytes, LP_MIN(category.size, LAPSE_MAX_NAME));
}

/* A site's category shows as its function, so a function stands in for a missing category. */
static void gather_place(translation *self) {
    lp_buffer *text = &self->reader->text;
    const lp_message *from = &self->from;
    lp_numbers iids = lp_numbers_in(from, EVENT_CATEGORY_IID, false);
    for (uint64_t iid; text->size < LAPSE_MAX_NAME && lp_next_number(&iids, &iid);)
        add_category(text, lp_interned_text(self->sequence, INTERNED_CATEGORY, iid));
    if (lp_has(from, EVENT_CATEGORY))
        for (lp_input rest = from->whole, category; lp_next_of(&rest, EVENT_CATEGORY, &category);)
            add_category(text, (lapse_text){(const char *)category.at, category.left});

    lp_message place;
    lp_read_message(&place, lp_content_in(from, EVENT_TASK));
    const uint64_t iid = lp_number_in(from, EVENT_LOCATION_IID)
                             ? lp_number_in(from, EVENT_LOCATION_IID)
                             : lp_number_in(&place, TASK_POSTED_FROM_IID);
    lp_read_message(&place, iid ? lp_interned(self->sequence, INTERNED_LOCATION, iid)
                                : lp_content_in(from, EVENT_LOCATION));
    if (!text->size)
        add_category(text, lp_text_in(&place, LOCATION_FUNCTION));
    self->category = part_since(text, 0);
    const lapse_text file = lp_text_in(&place, LOCATION_FILE);
    if (file.size) {
        lp_put_bytes(text, file.bytes, LP_MIN(file.size, LAPSE_MAX_NAME - 16));
        lp_put_format(text, ":%" PRIu64, lp_number_in(&place, LOCATION_LINE) & INT32_MAX);
    }
    self->location = part_since(text, self->category.size);
}

static void gather_texts(translation *self) {
    lp_buffer *text = &self->reader->text;
    text->size = 0;
    gather_place(self);
    size_t count = 0;
    if (lp_has(&self->from, EVENT_ANNOTATION))
        for (lp_input rest = self->from.whole, content;
             count < MOST_ARGUMENTS && text->size < MOST_TEXT &&
             lp_next_of(&rest, EVENT_ANNOTATION, &content);
             count++) {
            const size_t at = text->size;
            lp_chrome_argument *argument = &self->arguments[count];
            argument->key =
                lp_perfetto_put_annotation(text, self->sequence, content, &argument->is_number);
            self->values[count] = part_since(text, at);
        }
    for (size_t i = 0; i < count; i++)
        self->arguments[i].value = text_of(text, self->values[i]);
    self->to.arguments = self->arguments;
    self->to.argument_count = count;
    self->to.category = text_of(text, self->category);
    self->to.location = text_of(text, self->location);
}

/* Threads may each have a counter of one name. */
static void add_point(translation *self, const lp_perfetto_track *track, lapse_event point) {
    const lapse_text name = lp_perfetto_track_name(self->reader, track);
    const lp_chrome_event owner = {.name = name.size ? name : lp_text_of("(unnamed)"),
                                   .pid = lp_numbered_id(track->pid),
                                   .id = {track->tid != 0, (uint64_t)track->tid, {0}}};
    point.time = self->to.time.ns;
    lp_chrome_reader_plot(self->reader->events, &owner, track->format, point);
}

/* A value is an integer, or the bits of a real number. */
static void add_value(translation *self, uint64_t uuid, uint64_t value, bool is_real) {
    lp_perfetto_reader *reader = self->reader;
    const lp_perfetto_track *track = lp_perfetto_find_track(reader, uuid);
    reader->without_track += !track || !track->is_counter;
    /* Those are the processor time and the instructions of each slice. */
    if (!track || !track->is_counter || track->is_built_in)
        return;
    const int64_t multiplier = track->multiplier ? track->multiplier : 1;
    value = is_real ? lp_bits_of_double(lp_double_of_bits(value) * (double)multiplier)
                    : value * (uint64_t)multiplier;
    if (track->is_incremental) {
        const size_t before = reader->totals.count;
        uint64_t *total =
            lp_map_insert(&reader->totals, lp_hash_number(lp_hash_number(uuid, self->sequence->id),
                                                          self->sequence->generation));
        lp_importer_check(reader->importer, total ? 0 : ENOMEM);
        lp_perfetto_keep(reader, (reader->totals.count - before) * 2 * sizeof(lp_map_entry));
        if (total)
            value = *total =
                is_real ? lp_bits_of_double(lp_double_of_bits(*total) + lp_double_of_bits(value))
                        : *total + value;
    }
    add_point(self, track,
              (lapse_event){.flags = is_real ? LAPSE_DOUBLE : LAPSE_INT64, .number = value});
}

static lapse_text name_of(const translation *self) {
    return lp_has(&self->from, EVENT_NAME)
               ? lp_text_in(&self->from, EVENT_NAME)
               : lp_interned_text(self->sequence, INTERNED_NAME,
                                  lp_number_in(&self->from, EVENT_NAME_IID));
}

static void add_state(translation *self, uint64_t uuid) {
    const lp_perfetto_track *track = lp_perfetto_find_track(self->reader, uuid);
    self->reader->without_track += !track;
    if (track)
        add_point(self, track, (lapse_event){.flags = LAPSE_STRING, .text = name_of(self)});
}

static void add_extra_values(translation *self, unsigned tracks_field, unsigned values_field,
                             bool is_real) {
    lp_numbers tracks =
                   lp_numbers_in(lp_has(&self->from, tracks_field) ? &self->from : &self->defaults,
                                 tracks_field, false),
               values = lp_numbers_in(&self->from, values_field, is_real);
    for (uint64_t uuid, value; lp_next_number(&values, &value) && lp_next_number(&tracks, &uuid);)
        add_value(self, uuid, value, is_real);
}

static lp_chrome_time time_of_microseconds(uint64_t us) {
    return (lp_chrome_time){us <= LP_MAX_TIME / MICROSECOND_NS, (int64_t)(us * MICROSECOND_NS)};
}

static void take_legacy_fields(translation *self) {
    lp_chrome_event *to = &self->to;
    lp_message legacy;
    lp_read_message(&legacy, lp_content_in(&self->from, EVENT_LEGACY));
    const uint64_t phase = lp_number_in(&legacy, LEGACY_PHASE),
                   direction = lp_number_in(&legacy, LEGACY_FLOW_DIRECTION),
                   scope = lp_number_in(&legacy, LEGACY_INSTANT_SCOPE);
    if (!to->phase)
        to->phase = (char)(phase > ' ' && phase <= '~' ? phase : '?');
    if (!to->name.size)
        to->name =
            lp_interned_text(self->sequence, INTERNED_NAME, lp_number_in(&legacy, LEGACY_NAME_IID));
    if (lp_has(&legacy, LEGACY_DURATION_US))
        to->duration = time_of_microseconds(lp_number_in(&legacy, LEGACY_DURATION_US));
    static const unsigned id_fields[] = {LEGACY_ID, LEGACY_LOCAL_ID, LEGACY_GLOBAL_ID};
    for (size_t i = 0; i < sizeof id_fields / sizeof *id_fields; i++)
        if (lp_has(&legacy, id_fields[i]) && !to->id.given) {
            to->id = lp_numbered_id((int64_t)lp_number_in(&legacy, id_fields[i]));
            to->id_is_local = id_fields[i] == LEGACY_LOCAL_ID;
            to->id_scope = lp_text_in(&legacy, LEGACY_ID_SCOPE);
        }
    to->bind_id =
        (lp_chrome_id){lp_has(&legacy, LEGACY_BIND_ID), lp_number_in(&legacy, LEGACY_BIND_ID), {0}};
    to->flow_in = direction & FLOW_IN;
    to->flow_out = direction & FLOW_OUT;
    to->binds_to_enclosing = lp_number_in(&legacy, LEGACY_BINDS_TO_ENCLOSING);
    if (scope == SCOPE_GLOBAL || scope == SCOPE_PROCESS)
        to->instant_scope = 'p';
    if (lp_has(&legacy, LEGACY_PID))
        to->pid = lp_numbered_id((int64_t)lp_number_in(&legacy, LEGACY_PID));
    if (lp_has(&legacy, LEGACY_TID))
        to->tid = lp_numbered_id((int64_t)lp_number_in(&legacy, LEGACY_TID));
}

/* Its priorities are Android's, which start one higher than Lapse's severities. */
static void take_log_line(translation *self) {
    static const char *const severities[] = {"2", "0", "0", "1", "2", "3", "4", "5"};
    lp_message log;
    lp_read_message(&log, lp_content_in(&self->from, EVENT_LOG));
    const lp_chrome_argument severity = {
        lp_text_of("severity"), lp_text_of(severities[lp_number_in(&log, LOG_PRIORITY) % 8]), true};
    lp_chrome_event line = self->to;
    line.phase = 'i';
    line.category = lp_text_of(LP_CATEGORY_MESSAGE);
    line.name =
        lp_interned_text(self->sequence, INTERNED_LOG_BODY, lp_number_in(&log, LOG_BODY_IID));
    line.arguments = &severity;
    line.argument_count = 1;
    lp_chrome_reader_take(self->reader->events, &line);
}

/* Fills in the process and the thread. Returns whether it goes on a lane instead. */
static bool find_place(translation *self, uint64_t uuid, uint64_t type) {
    lp_chrome_event *to = &self->to;
    const lp_sequence *sequence = self->sequence;
    lp_perfetto_track *track = lp_perfetto_find_track(self->reader, uuid);
    /* Lapse's own export has such rows for frames, locks and the like. */
    if (track && type == TYPE_BEGIN && is_category(self, LP_CATEGORY_PREFIX))
        track->has_own_row = false;
    to->pid = lp_numbered_id(track ? track->pid : sequence->pid);
    to->tid = lp_numbered_id(track ? track->tid : sequence->tid);
    if (track && track->has_own_row)
        to->tid = (lp_chrome_id){true, lp_hash_number(0, uuid),
                                 lp_perfetto_track_name(self->reader, track)};
    return track ? !track->is_thread && !track->has_own_row : uuid || !sequence->tid;
}

static void take_slice_or_instant(translation *self, uint64_t uuid, uint64_t type) {
    lp_chrome_event *to = &self->to;
    const lp_message *from = &self->from;
    gather_texts(self);
    to->name = name_of(self);
    const bool is_on_lane = find_place(self, uuid, type);
    to->phase = (char)(type == TYPE_BEGIN     ? (is_on_lane ? 'b' : 'B')
                       : type == TYPE_END     ? (is_on_lane ? 'e' : 'E')
                       : type == TYPE_INSTANT ? 'i'
                                              : 0);
    to->instant_scope = is_on_lane && !to->tid.number ? 'p' : 't';
    if (to->phase) {
        to->id = lp_numbered_id((int64_t)uuid);
        to->id_is_whole_key = true;
    }
    if (lp_has(from, EVENT_LEGACY) || !to->phase)
        take_legacy_fields(self);
    /* An end closes the innermost slice, whatever it is called. */
    to->name.size = type == TYPE_END ? 0 : lp_kept_size(to->name);

    if (to->tid.number)
        lp_perfetto_take_flows(self->reader, from, to);
    if (lp_has(from, EVENT_LOG))
        take_log_line(self);
    if (type != TYPE_INSTANT || !(lp_has(from, EVENT_LOG) || is_category(self, LP_CATEGORY_FLOW)))
        lp_chrome_reader_take(self->reader->events, to);
}

void lp_perfetto_take_event(lp_perfetto_reader *reader, lp_sequence *sequence, lp_input content,
                            lp_chrome_time time) {
    translation self; /* too large to be zeroed for each event */
    self.reader = reader;
    self.sequence = sequence;
    const lp_message *from = &self.from;
    if (!lp_read_message(&self.from, content)) {
        reader->malformed++;
        return;
    }
    if (lp_has(from, EVENT_DELTA_US) || lp_has(from, EVENT_ABSOLUTE_US)) {
        sequence->time_us += lp_number_in(from, EVENT_DELTA_US);
        const uint64_t us = lp_has(from, EVENT_DELTA_US) ? sequence->time_us
                                                         : lp_number_in(from, EVENT_ABSOLUTE_US);
        time = lp_perfetto_time(reader, sequence, MONOTONIC_CLOCK, us * MICROSECOND_NS);
    }
    if (!time.given) {
        reader->without_time++;
        return;
    }
    self.to = (lp_chrome_event){.time = time};
    lp_read_message(&self.defaults, lp_defaults_of(sequence));
    lp_read_message(&self.defaults, lp_content_in(&self.defaults, DEFAULTS_EVENT));
    const uint64_t type = lp_number_in(from, EVENT_TYPE),
                   uuid =
                       lp_number_in(lp_has(from, EVENT_TRACK) ? from : &self.defaults, EVENT_TRACK);
    add_extra_values(&self, EVENT_EXTRA_INTEGER_TRACK, EVENT_EXTRA_INTEGER, false);
    add_extra_values(&self, EVENT_EXTRA_REAL_TRACK, EVENT_EXTRA_REAL, true);
    const bool is_real = lp_has(from, EVENT_REAL);
    if (type == TYPE_COUNTER)
        add_value(&self, uuid, lp_number_in(from, is_real ? EVENT_REAL : EVENT_INTEGER), is_real);
    else if (type == TYPE_STATE)
        add_state(&self, uuid);
    else
        take_slice_or_instant(&self, uuid, type);
}
