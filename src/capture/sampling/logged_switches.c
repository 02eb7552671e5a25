/* Context switches from easy_profiler's log, which its compatibility layer has read at a dump. The
 * log has the whole machine, and each core's lines may come in batches. */
#include "../../format/switch_log.h"
#include "sampler.h"

#include <errno.h>
#include <stdio.h>

typedef struct lp_placed_switch {
    int64_t time;
    size_t line;
    lp_logged_switch logged;
} lp_placed_switch;

typedef struct lp_log_reading {
    const lp_source *source;
    int64_t since;
    lp_map tracks; /* by the threads' ids in the system */
    lp_placed_switch *switches;
    size_t count, capacity;
} lp_log_reading;

static lapse_id logged_track(const lp_log_reading *reading, uint32_t thread) {
    const uint64_t *track = lp_map_find(&reading->tracks, thread);
    return track ? (lapse_id)*track : 0;
}

static void place_logged_switch(void *context, const lp_logged_switch *logged) {
    lp_log_reading *reading = (lp_log_reading *)context;
    const lp_source *source = reading->source;
    const uint64_t start = source->pool->start_ticks;
    if (logged->ticks <= start || logged->ticks > source->horizon ||
        (!logged_track(reading, logged->previous_thread) &&
         !logged_track(reading, logged->next_thread)))
        return;
    double share = (double)(logged->ticks - start) / (double)(source->horizon - start);
    lp_placed_switch placed = {source->start_ns +
                                   (int64_t)(share * (double)(source->now - source->start_ns)),
                               reading->count, *logged};
    if (placed.time >= reading->since &&
        LP_RESERVE(reading->switches, reading->capacity, reading->count + 1))
        reading->switches[reading->count++] = placed;
}

static int compare_placed_switches(const void *first, const void *second, void *unused) {
    (void)unused;
    const lp_placed_switch *a = (const lp_placed_switch *)first,
                           *b = (const lp_placed_switch *)second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return LP_COMPARE(a->line, b->line);
}

static void write_logged_switches(const lp_log_reading *reading) {
    const lp_source *source = reading->source;
    lp_encoder *encoder = source->drain->encoder;
    lp_sort(reading->switches, reading->count, sizeof *reading->switches, compare_placed_switches,
            NULL);
    lapse_event event = lp_plain_event(LAPSE_EVENT_SWITCHES_BEGIN, source->process, reading->since);
    lp_encoder_event(encoder, &event);
    for (size_t i = 0; i < 2 * reading->count; i++) {
        const lp_placed_switch *placed = &reading->switches[i / 2];
        bool is_out = i % 2 == 0;
        lapse_id track = logged_track(reading, is_out ? placed->logged.previous_thread
                                                      : placed->logged.next_thread);
        event = lp_logged_switch_event(&placed->logged, is_out, track, placed->time);
        lp_encoder_event(encoder, &event);
    }
    event = lp_plain_event(LAPSE_EVENT_SWITCHES_END, source->process, source->now);
    lp_encoder_event(encoder, &event);
}

static void list_tracks(lp_log_reading *reading) {
    const lp_source *source = reading->source;
    const lp_encoder *encoder = source->drain->encoder;
    for (const lapse_definition *known = lp_encoder_definition_after(encoder, 0); known;
         known = lp_encoder_definition_after(encoder, known->id)) {
        bool is_own = known->kind == LAPSE_DEFINES_THREAD && known->parent == source->process;
        uint64_t *track = is_own ? lp_map_insert(&reading->tracks, (uint64_t)known->number) : NULL;
        if (track)
            *track = known->id;
    }
}

static void read_piece_of_log(void *context, const char *bytes, size_t size) {
    lp_switch_log *log = (lp_switch_log *)context;
    lp_switch_log_read(log, bytes, size);
    LP_ADD(&((lp_log_reading *)log->context)->source->pool->heartbeat, 1);
}

int lp_source_read_switch_log(lp_source *source, const char *path, int64_t since) {
    if (lp_sampler_records(source->drain, LP_SAMPLING_SWITCHES))
        return 0;
    if (source->pool->clock != LP_CLOCK_COUNTER)
        return ENOTSUP;
    lp_log_reading reading = {source, since, LP_EMPTY_MAP, NULL, 0, 0};
    lp_switch_log log = {place_logged_switch, &reading, 0, 0, 0, 0, 0, 0, ""};
    char text[512];
    list_tracks(&reading);
    int error = lp_os_read_trusted_file(path, read_piece_of_log, &log);
    lp_switch_log_end(&log);
    if (!error && !reading.count)
        error = ENODATA;
    if (reading.count)
        write_logged_switches(&reading);
    snprintf(text, sizeof text, LP_BAD_SWITCH_LINES_TEXT, (unsigned long long)log.first_bad_line);
    lp_encoder_warn(source->drain->encoder, LP_BAD_SWITCH_LINES_KIND, text, log.bad_lines);
    lp_map_free(&reading.tracks);
    lp_free(reading.switches);
    return error;
}
