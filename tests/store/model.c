#include "model.h"

#include "format/event_block.h"

#define DEEPEST 12

static const char words[] =
    "Zones \"quoted\", \xc3\xa9t\xc3\xa9, a NUL \0 and \xff not UTF-8; then "
    "\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac\xe2\x82\xac "
    "enough more of it to be too long for a picture.";

typedef struct recording {
    model truth;
    model_plan plan;
    random_source random;
    trace_builder *builder;
    lapse_id first_site, plot;
    int64_t times[MODEL_TRACKS];
    size_t innermost[MODEL_TRACKS]; /* as model_zone.parent */
} recording;

static uint64_t draw(recording *run, uint64_t limit) {
    return random_below(&run->random, limit);
}

static lapse_id draw_site(recording *run) {
    return run->first_site + (lapse_id)draw(run, draw(run, 2) ? run->plan.sites : 3);
}

static lapse_text draw_text(recording *run) {
    return (lapse_text){words + draw(run, 8), draw(run, 2) ? draw(run, sizeof words - 8) : 0};
}

/* Moves a track's clock on, and returns it as the recording has it. */
static int64_t tick(recording *run, unsigned track) {
    run->times[track] += (int64_t)(draw(run, 300) ? draw(run, 4) * draw(run, 30)
                                                  : random_magnitude(&run->random, 18));
    run->truth.end = LP_MAX(run->truth.end, run->times[track]);
    return run->plan.start_time + run->times[track];
}

static model_zone *zone_at(recording *run, size_t place) {
    return place ? &run->truth.zones[place - 1] : NULL;
}

static void begin_zone(recording *run, unsigned track) {
    const model_zone *parent = zone_at(run, run->innermost[track]);
    if (!parent && track == MODEL_TRACKS - 1 && draw(run, 8) == 0)
        run->times[track] -= (int64_t)draw(run, (uint64_t)run->times[track] / 4 + 1);
    lapse_id site = draw_site(run);
    trace_builder_begin(run->builder, run->truth.tracks[track], site, tick(run, track));
    run->truth.zones[run->truth.zone_count++] =
        (model_zone){.zone = {.begin = run->times[track],
                              .site = site,
                              .parent_site = parent ? parent->zone.site : 0,
                              .track = run->truth.tracks[track],
                              .depth = parent ? parent->zone.depth + 1 : 0},
                     .parent = run->innermost[track]};
    run->innermost[track] = run->truth.zone_count;
}

static model_zone *note_ending(recording *run, unsigned track, int64_t time, uint16_t flags) {
    model_zone *zone = zone_at(run, run->innermost[track]);
    zone->zone.end = time;
    zone->zone.flags = flags;
    run->truth.endings[run->truth.ending_count++] = run->innermost[track] - 1;
    run->innermost[track] = zone->parent;
    return zone;
}

static void end_zone(recording *run, unsigned track) {
    int64_t time = tick(run, track);
    uint64_t way = draw(run, 40);
    uint16_t flags = way == 0 ? LAPSE_ZONE_UNFINISHED : way == 1 ? LAPSE_ZONE_REPAIRED : 0;
    uint32_t step = way == 0   ? LP_STEP_END_UNFINISHED
                    : way == 1 ? LP_STEP_END_REPAIRED
                               : LP_STEP_END;
    model_zone *zone = note_ending(run, track, run->times[track], flags);
    zone->has_notes = draw(run, 10) == 0;
    if (zone->has_notes) {
        zone->notes.name = draw_text(run);
        zone->notes.text = draw_text(run);
        zone->notes.has_value = (uint32_t)draw(run, 2);
        zone->notes.value = zone->notes.has_value ? (int64_t)random_magnitude(&run->random, 64) : 0;
        zone->notes.color = draw(run, 2) ? (uint32_t)draw(run, 1 << 24) : 0;
        zone->notes.color |= zone->discarded_ns > 0; /* beside those, empty notes are none */
    }
    trace_builder_end_with(run->builder, run->truth.tracks[track], time, step,
                           zone->has_notes ? &zone->notes : NULL);
}

static void discard_zone(recording *run, unsigned track) {
    lapse_id id = run->truth.tracks[track], site = draw_site(run);
    int64_t begin = tick(run, track), end = tick(run, track);
    if (draw(run, 3) == 0) {
        trace_builder_begin(run->builder, id, site, begin);
        trace_builder_end_with(run->builder, id, end, LP_STEP_RETRACT, NULL);
    }
    trace_builder_discard(run->builder, id, site, begin, end);
    run->truth.discards[run->truth.discard_count++] = (model_discard){site, end - begin};
    if (run->innermost[track])
        zone_at(run, run->innermost[track])->discarded_ns += end - begin;
}

static void add_event(recording *run, unsigned track) {
    uint32_t type;
    do
        type = (uint32_t)draw(run, 0x80);
    while (!lp_event_type_is_known(type));
    lapse_event event = {.type = (lapse_event_type)type, .track = run->truth.tracks[track]};
    event.time = tick(run, track);
    event.duration = draw(run, 2) ? (int64_t)random_magnitude(&run->random, 64) : 0;
    event.number = random_magnitude(&run->random, 64);
    event.number <<= draw(run, 2) * 48;
    event.size = draw(run, 2) ? random_magnitude(&run->random, 64) : 0;
    event.text = draw_text(run);
    event.flags = (uint32_t)draw(run, 3);
    if (LAPSE_FAMILY_OF(type) == LAPSE_FAMILY_MEMORY) /* the dense form has no duration or text */
        event.flags &= ~LAPSE_MEMORY_IS_AUTOMATIC;
    event.subject = draw(run, 2) ? run->plot : draw_site(run);
    event.zone_site = draw(run, 2) ? draw_site(run) : 0;
    trace_builder_event(run->builder, &event);
    event.time = run->times[track];
    run->truth.events[run->truth.event_count++] = event;
}

static void act(recording *run) {
    unsigned track = draw(run, 2) ? 0 : (unsigned)draw(run, MODEL_TRACKS);
    bool is_lane = track == MODEL_TRACKS - 1;
    const model_zone *zone = zone_at(run, run->innermost[track]);
    uint64_t choice = draw(run, 100);
    if (choice < 8 && !is_lane)
        add_event(run, track);
    else if (choice < 10 && !is_lane)
        discard_zone(run, track);
    else if (zone && (choice < 58 || zone->zone.depth == DEEPEST))
        end_zone(run, track);
    else
        begin_zone(run, track);
    if (draw(run, 40 * (uint64_t)run->plan.block_steps) == 0)
        trace_builder_flush(run->builder);
}

/* Straight from what model.h says of the two fields. */
static void add_up_children(recording *run) {
    for (size_t i = 0; i < run->truth.zone_count; i++) {
        const model_zone *zone = &run->truth.zones[i];
        int64_t ns = zone->zone.end - zone->zone.begin;
        if (zone->parent)
            zone_at(run, zone->parent)->zone.child_ns += ns;
        if (zone->zone.flags & LAPSE_ZONE_UNFINISHED)
            continue;
        for (model_zone *up = zone_at(run, zone->parent); up; up = zone_at(run, up->parent)) {
            if (up->zone.site != zone->zone.site)
                continue;
            up->zone.recursive_ns += ns;
            if (!(up->zone.flags & LAPSE_ZONE_UNFINISHED))
                break;
        }
    }
}

model write_model(const char *path, model_plan plan) {
    recording run = {.plan = plan, .random.seed = plan.seed};
    model *truth = &run.truth;
    truth->zones = calloc(plan.actions, sizeof *truth->zones);
    truth->endings = calloc(plan.actions, sizeof *truth->endings);
    truth->discards = calloc(plan.actions, sizeof *truth->discards);
    truth->events = calloc(plan.actions, sizeof *truth->events);

    run.builder = trace_builder_create_as(path, &(lp_file_identity){.start_time = plan.start_time});
    trace_builder_set_block_steps(run.builder, plan.block_steps);
    lp_writer_set_intervals(trace_builder_writer(run.builder), plan.actions / 20, 1);
    for (unsigned i = 0; i < MODEL_TRACKS - 1; i++)
        truth->tracks[i] = trace_builder_thread(run.builder, i ? "worker" : "main");
    truth->tracks[MODEL_TRACKS - 1] = trace_builder_define(run.builder, LAPSE_DEFINES_LANE, "lane");
    run.plot = trace_builder_define(run.builder, LAPSE_DEFINES_PLOT, "plot");
    run.first_site = run.plot + 1;
    for (unsigned i = 0; i < plan.sites; i++) {
        char name[32];
        snprintf(name, sizeof name, "site %u", i);
        truth->last_id = trace_builder_site(run.builder, name);
    }
    for (unsigned i = 0; i < plan.actions; i++)
        act(&run);
    trace_builder_close(run.builder, true);

    for (unsigned track = 0; track < MODEL_TRACKS; track++)
        while (run.innermost[track])
            note_ending(&run, track, truth->end, LAPSE_ZONE_UNFINISHED);
    add_up_children(&run);
    return *truth;
}

void free_model(model *truth) {
    free(truth->zones);
    free(truth->endings);
    free(truth->discards);
    free(truth->events);
}
