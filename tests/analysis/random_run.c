#include "analysis/random_run.h"

#include "text/text.h"

#include <stdio.h>
#include <string.h>

#define LENGTH 1500
#define ZONES_OF_A_TRACK 200
#define DEEPEST 7

typedef struct writing {
    random_run *run;
    trace_builder *builder;
    lapse_id track;
    int64_t now;
    size_t last_zone; /* that this track may have */
    bool ends_open;   /* its last zones are not ended */
    bool leaves_open; /* and the file does not end them either */
} writing;

static int64_t tick(writing *self) {
    return self->now += draw_below(self->run, 3) ? draw_below(self->run, 8) : 0;
}

/* Three sites have names, two go by one function, and the last by run-time names. */
static const char *draw_name(random_run *run, size_t site) {
    static const char *const names[] = {"a", "b", "c", "update", "update", "script", "x", "y"};
    return names[site + (site == RUN_SITES - 1 ? (size_t)draw_below(run, 3) : 0)];
}

static void write_zone(writing *self, run_zone *parent, int depth) {
    random_run *run = self->run;
    size_t site = (size_t)draw_below(run, RUN_SITES);
    run_zone *zone = &run->zones[run->zone_count++];
    *zone = (run_zone){.begin = tick(self),
                       .parent = parent,
                       .track = self->track,
                       .site = run->sites[site],
                       .name = draw_name(run, site),
                       .value = (int)draw_below(run, 2),
                       .is_discarded = draw_below(run, 6) == 0};
    if (zone->is_discarded) {
        trace_builder_discard(self->builder, self->track, zone->site, zone->begin,
                              zone->end = tick(self));
        if (parent)
            parent->discarded_ns += zone->end - zone->begin;
        return;
    }
    trace_builder_begin(self->builder, self->track, zone->site, zone->begin);
    while (depth < DEEPEST && run->zone_count < self->last_zone && draw_below(run, 10) < 8 - depth)
        write_zone(self, zone, depth + 1);
    zone->is_unfinished = self->ends_open && run->zone_count == self->last_zone;
    zone->end = zone->is_unfinished ? self->now : tick(self);
    if (zone->is_unfinished && self->leaves_open) {
        /* Nothing is written about it but its begin. */
        *zone = (run_zone){zone->begin,
                           run->end,
                           0,
                           parent,
                           zone->track,
                           zone->site,
                           site == RUN_SITES - 1 ? "script" : zone->name,
                           .is_unfinished = true};
        return;
    }
    lapse_zone_notes notes = {.value = zone->value, .has_value = 1};
    if (strchr("xy", *zone->name))
        notes.name = lp_text_of(zone->name);
    trace_builder_end_with(self->builder, self->track, zone->end,
                           zone->is_unfinished ? LP_STEP_END_UNFINISHED : LP_STEP_END, &notes);
}

static void write_zones(writing self, size_t count) {
    for (self.last_zone = self.run->zone_count + count; self.run->zone_count < self.last_zone;)
        write_zone(&self, NULL, 0);
    assert_true(self.now < self.run->end);
}

static bool is_held(const run_hold *const claims[RUN_THREADS], const run_hold *wanted) {
    for (size_t i = 0; i < RUN_THREADS; i++)
        if (claims[i] && claims[i]->obtain && claims[i]->kind == wanted->kind &&
            claims[i]->address == wanted->address)
            return true;
    return false;
}

/* Every wait gets its lock in the end, but the last holds may never be released. */
static void write_locks(random_run *run, trace_builder *builder) {
    run_hold *claims[RUN_THREADS] = {0};
    size_t waiting = 0;
    for (int64_t now = 1; now < LENGTH || waiting; now += 1 + draw_below(run, 9)) {
        size_t thread = (size_t)draw_below(run, RUN_THREADS);
        run_hold *hold = claims[thread];
        lapse_event_type type;
        if (!hold && now < LENGTH) {
            size_t lock = (size_t)draw_below(run, 3);
            claims[thread] = hold = &run->holds[run->hold_count++];
            *hold = (run_hold){
                now, 0, run->end, run->threads[thread], run->lock_kinds[lock / 2], 1 + lock};
            type = LAPSE_EVENT_LOCK_WAIT;
            waiting++;
        } else if (hold && hold->obtain) {
            hold->release = now;
            claims[thread] = NULL;
            type = LAPSE_EVENT_LOCK_RELEASE;
        } else if (hold && !is_held((const run_hold *const *)claims, hold)) {
            hold->obtain = now;
            type = LAPSE_EVENT_LOCK_OBTAIN;
            waiting--;
        } else {
            continue;
        }
        add_event(builder, type, run->threads[thread], now, hold->kind, hold->address);
    }
}

static void write_memory(random_run *run, trace_builder *builder) {
    lapse_id pool = trace_builder_define(builder, LAPSE_DEFINES_MEMORY_POOL, "");
    run_allocation *live[12] = {0};
    for (int64_t now = 1; now < LENGTH; now += 1 + draw_below(run, 20)) {
        size_t slot = (size_t)draw_below(run, sizeof live / sizeof *live);
        lapse_event event = {.type = live[slot] ? LAPSE_EVENT_FREE : LAPSE_EVENT_ALLOCATE,
                             .track = run->threads[draw_below(run, RUN_THREADS)],
                             .subject = pool,
                             .time = now,
                             .number = 1 + slot};
        if (live[slot]) {
            live[slot]->freed = now;
            live[slot] = NULL;
        } else {
            live[slot] = &run->allocations[run->allocation_count++];
            *live[slot] = (run_allocation){now, INT64_MAX, 1 + draw_below(run, 100), event.track};
            event.size = (uint64_t)live[slot]->size;
        }
        trace_builder_event(builder, &event);
    }
}

static void write_frames(random_run *run, trace_builder *builder) {
    lapse_id owner = trace_builder_process(builder, "frames", 2);
    lapse_id thread = trace_builder_thread(builder, "render");
    run->frame_set = trace_builder_define(builder, LAPSE_DEFINES_FRAME_SET, "");
    for (int64_t begin = 0, end; begin < run->end; begin = end) {
        end = begin < LENGTH ? begin + 3 + draw_below(run, 60) : run->end;
        int64_t mishap = begin ? draw_below(run, 12) : -1;
        lapse_event event = {.track = mishap == 1 ? owner : thread, .time = begin + 1};
        if (mishap == 0 || mishap == 1) {
            add_event(builder, LAPSE_EVENT_SUSPEND, event.track, begin + 1, 0, 0);
            add_event(builder, LAPSE_EVENT_RESUME, event.track, end, 0, 0);
        } else if (mishap == 2) {
            event.type = LAPSE_EVENT_GAP;
            event.duration = 1;
            trace_builder_event(builder, &event);
        }
        ADD_EVENT(builder, FRAME, thread, end, .subject = run->frame_set, .duration = end - begin,
                  .number = run->frame_count, .flags = begin ? 0 : LAPSE_FRAME_IS_STARTUP);
        run->frames[run->frame_count++] = (run_frame){begin, end,
                                                      mishap < 0    ? "startup"
                                                      : mishap < 2  ? "suspended"
                                                      : mishap == 2 ? "gap"
                                                                    : "null"};
    }
}

static lapse_id define_next(trace_builder *builder, lapse_id id, lapse_definition definition) {
    char name[16];
    if (definition.kind != LAPSE_DEFINES_SITE) {
        (void)snprintf(name, sizeof name, "%s%u", definition.name, id);
        definition.name = name;
    }
    definition.file = "run.c";
    definition.line = (int32_t)id;
    assert_int_equal(lp_encoder_define(trace_builder_encoder(builder), &definition), id);
    return id;
}

void write_random_run(random_run *run, uint64_t seed) {
    memset(run, 0, sizeof *run);
    run->random = seed;
    run->end = 2 * LENGTH;
    trace_builder *builder = trace_builder_create("t");
    trace_builder_set_block_steps(builder, 2u << draw_below(run, 9));
    lapse_id owner = trace_builder_process(builder, "work", 1), id = owner;
    for (size_t i = 0; i < RUN_THREADS; i++)
        run->threads[i] = define_next(
            builder, ++id,
            (lapse_definition){.kind = LAPSE_DEFINES_THREAD, .parent = owner, .name = "t"});
    for (size_t i = 0; i < 2; i++)
        run->lock_kinds[i] = define_next(
            builder, ++id,
            (lapse_definition){.kind = LAPSE_DEFINES_LOCK, .parent = owner, .name = "l"});
    for (size_t i = 0; i < RUN_SITES; i++)
        run->sites[i] =
            define_next(builder, ++id,
                        (lapse_definition){.kind = LAPSE_DEFINES_SITE,
                                           .name = i < 3 ? draw_name(run, i) : "",
                                           .detail = i == RUN_SITES - 1 ? "script" : "update"});
    for (size_t i = 0; i < RUN_THREADS; i++)
        write_zones(
            (writing){run, builder, run->threads[i], .ends_open = i > 0, .leaves_open = i == 2},
            ZONES_OF_A_TRACK);
    /* A lane may go back in time. */
    lapse_id lane = trace_builder_define(builder, LAPSE_DEFINES_LANE, "");
    for (int64_t begin = 1000; begin >= 0; begin -= 500)
        write_zones((writing){run, builder, lane, .now = begin}, ZONES_OF_A_TRACK / 5);
    write_locks(run, builder);
    write_memory(run, builder);
    write_frames(run, builder);
    trace_builder_close(builder, true);
}
