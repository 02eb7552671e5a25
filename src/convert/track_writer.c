#include "convert/track_writer.h"

#include "base/map.h"
#include "text/text.h"

#include <stdlib.h>

/* What all tracks together may hold before each is made to write a short block. */
enum {
    MAX_HELD_BYTES = 16 << 20
};

typedef struct track {
    lapse_id id;
    uint32_t depth;
    int64_t last_time;
    lp_open_zones open;
    lp_buffer steps, times, notes; /* arrays of uint32_t, int64_t and lp_step_notes */
    lp_buffer texts;               /* each note's name and text, in order */
} track;

struct lp_track_writer {
    lp_encoder *encoder;
    lp_records tracks;
    track *latest;
    size_t held_bytes;
    int64_t discarded_ns; /* of the zone that ends next */
    bool failed;
};

lp_track_writer *lp_track_writer_create(lp_encoder *encoder) {
    lp_track_writer *writer = malloc(sizeof *writer);
    if (writer)
        *writer = (lp_track_writer){encoder, .tracks = LP_RECORDS_OF(lapse_id, track)};
    return writer;
}

static uint32_t step_count(const track *of) {
    return (uint32_t)(of->steps.size / sizeof(uint32_t));
}

static void write_block(lp_track_writer *writer, track *of) {
    writer->failed |= of->steps.failed || of->times.failed || of->notes.failed || of->texts.failed;
    if (!of->steps.size || writer->failed)
        return;
    lp_step_notes *notes = (lp_step_notes *)of->notes.bytes;
    lp_steps steps = {.track = of->id,
                      .steps = (const uint32_t *)of->steps.bytes,
                      .times = (const int64_t *)of->times.bytes,
                      .count = step_count(of),
                      .notes = notes,
                      .note_count = (uint32_t)(of->notes.size / sizeof *notes)};
    const char *text = lp_buffer_text(&of->texts).bytes;
    for (size_t i = 0; i < steps.note_count; i++) {
        notes[i].notes.name.bytes = text;
        text += notes[i].notes.name.size;
        notes[i].notes.text.bytes = text;
        text += notes[i].notes.text.size;
    }
    lp_encoder_zones(writer->encoder, &steps, &of->open, NULL, NULL);
    of->steps.size = of->times.size = of->notes.size = of->texts.size = 0;
}

static void write_and_release_all(lp_track_writer *writer) {
    for (size_t i = 0; i < writer->tracks.count; i++) {
        track *each = (track *)writer->tracks.all + i;
        write_block(writer, each);
        lp_buffer_free(&each->steps);
        lp_buffer_free(&each->times);
        lp_buffer_free(&each->notes);
        lp_buffer_free(&each->texts);
        if (!each->open.depth) {
            free(each->open.zones);
            each->open = (lp_open_zones){0};
        }
    }
    writer->held_bytes = 0;
}

static track *find_track(lp_track_writer *writer, lapse_id id) {
    if (writer->failed)
        return NULL;
    if (writer->latest && writer->latest->id == id)
        return writer->latest;
    size_t known = writer->tracks.count;
    writer->latest = lp_records_get(&writer->tracks, &id);
    writer->failed = !writer->latest;
    if (writer->latest && writer->tracks.count > known)
        writer->latest->last_time = INT64_MIN;
    return writer->latest;
}

static size_t held_by(const track *of) {
    return of->steps.capacity + of->times.capacity + of->notes.capacity + of->texts.capacity;
}

static void add_step(lp_track_writer *writer, track *to, uint32_t step, int64_t time,
                     const lapse_zone_notes *notes) {
    static const lapse_zone_notes no_notes;
    size_t held_before = held_by(to);
    if (notes || writer->discarded_ns) {
        lp_step_notes all = {step_count(to), notes ? *notes : no_notes, writer->discarded_ns};
        lp_put_bytes(&to->notes, &all, sizeof all);
        lp_put_bytes(&to->texts, all.notes.name.bytes, all.notes.name.size);
        lp_put_bytes(&to->texts, all.notes.text.bytes, all.notes.text.size);
        writer->discarded_ns = 0;
    }
    to->last_time = LP_MAX(to->last_time, time);
    lp_put_bytes(&to->steps, &step, sizeof step);
    lp_put_bytes(&to->times, &to->last_time, sizeof time);
    writer->held_bytes += held_by(to) - held_before;

    if (step_count(to) == LP_MAX_STEPS || to->texts.size >= LP_MAX_NOTE_BYTES)
        write_block(writer, to);
    if (writer->held_bytes > MAX_HELD_BYTES)
        write_and_release_all(writer);
}

void lp_track_writer_begin(lp_track_writer *writer, lapse_id track_id, lapse_id site,
                           int64_t time) {
    track *to = find_track(writer, track_id);
    if (!to)
        return;
    if (time < to->last_time && !to->depth &&
        lp_encoder_definition(writer->encoder, track_id)->kind == LAPSE_DEFINES_LANE) {
        write_block(writer, to);
        to->last_time = time;
    }
    to->depth++;
    add_step(writer, to, site, time, NULL);
}

void lp_track_writer_discarded(lp_track_writer *writer, int64_t ns) {
    writer->discarded_ns = ns;
}

void lp_track_writer_end(lp_track_writer *writer, lapse_id track_id, int64_t time, unsigned flags,
                         const lapse_zone_notes *notes) {
    track *to = find_track(writer, track_id);
    if (!to)
        return;
    uint32_t step = flags & LAPSE_ZONE_UNFINISHED ? LP_STEP_END_UNFINISHED
                    : flags & LAPSE_ZONE_REPAIRED ? LP_STEP_END_REPAIRED
                                                  : LP_STEP_END;
    to->depth--;
    add_step(writer, to, step, time, notes);
}

bool lp_track_writer_close(lp_track_writer *writer) {
    if (!writer)
        return false;
    write_and_release_all(writer);
    for (size_t i = 0; i < writer->tracks.count; i++)
        free(((track *)writer->tracks.all)[i].open.zones);
    bool succeeded = !writer->failed;
    lp_records_free(&writer->tracks);
    free(writer);
    return succeeded;
}
