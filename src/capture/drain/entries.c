/* What each entry of a thread means for the trace. */
#include "../outputs/flight.h"
#include "../sampling/sampler.h"
#include "queues.h"

/* A thread is told this often, which is early enough unless it is nearly a whole round of
 * generations ahead of the drain. */
#define LP_BUFFERS_PER_HOLD 8

static void add_held_generations(const lp_track *track, uint64_t *held) {
    for (size_t i = 0; i < track->depth; i++) {
        uint32_t generation = lp_slot_generation(track->stack[i].slot);
        held[generation / 64] |= (uint64_t)1 << generation % 64;
    }
}

void lp_reader_hold_generations(lp_reader *reader) {
    reader->may_repeat_tokens |=
        LP_PEEK(&reader->thread->held_generations[reader->place.generation / 64]) >>
            reader->place.generation % 64 &
        1;
    if (++reader->buffers_left % LP_BUFFERS_PER_HOLD || !reader->track)
        return;
    uint64_t held[LP_GENERATIONS / 64] = {0};
    add_held_generations(reader->own_track, held);
    add_held_generations(reader->track, held);
    for (size_t i = 0; i < LP_GENERATIONS / 64; i++)
        if (LP_PEEK(&reader->thread->held_generations[i]) != held[i])
            LP_POKE(&reader->thread->held_generations[i], held[i]);
}

static void take_begin(lp_reader *reader, const lp_entry *entry, uint32_t slot, int64_t time) {
    if (LP_RARELY(entry->argument == LP_COST_SITE)) {
        reader->cost_zone = LP_TOKEN_RECORDED | slot;
        lp_source_time_cost_zone(reader->source, time);
        return;
    }
    lp_stack_entry *zone =
        lp_track_begin(reader->track, slot, lp_source_site(reader->source, entry->argument), time);
    if (!zone)
        return;
    zone->marks = entry->flags & (LP_MARK_DISCARD - 1);
    zone->limits.threshold_ns = (int64_t)entry->fields[0];
    zone->limits.rename_ns = (int64_t)entry->fields[1];
    zone->limits.budget_ns = (int64_t)entry->fields[2];
    if (zone->marks & LP_ZONE_RENAMED_IF_SLOWER)
        zone->limits.slow_site = lp_source_site(reader->source, (lapse_id)entry->fields[3]);
}

/* A forked child goes on inside zones that began in its parent, and may end them. */
static bool may_be_from_parent(const lp_reader *reader) {
    return reader->source->pool->was_forked && reader->thread->is_main && !reader->track->depth;
}

static lapse_id recall_site(const lp_reader *reader, lapse_token token) {
    lapse_id site = lp_track_recall(reader->track, token);
    return site ? site : lp_reader_recall(reader, token);
}

static void warn_of_stray_end(const lp_reader *reader, lapse_id site) {
    const lp_track *track = reader->track;
    if (site)
        lp_track_warn(track, "ended_twice", "zone %s was ended twice", site, 0);
    else if (track->depth)
        lp_track_warn(track, "ended_twice", "inside zone %s, a zone was ended that was not open",
                      lp_track_open_site(track), 0);
    else
        lp_track_warn(track, "ended_twice", "a zone was ended that was not open", 0, 0);
}

/* False if no track has the zone open; `*site` is then set if one remembers it. */
static bool end_on_any_track(lp_source *source, lapse_token token, int64_t time, lapse_id *site) {
    for (lp_track *track = NULL; (track = lp_source_next_track(source, track));) {
        if (track->owner != (token & LP_TOKEN_OWNER))
            continue;
        lp_stack_entry *zone = lp_track_find(track, token);
        if (zone) {
            lp_track_end_from_outside(track, zone, time);
            return true;
        }
        *site = *site ? *site : lp_track_recall(track, token);
    }
    return false;
}

/* A thread takes a zone for its own if the owners are the same, and there are only 127 of those. */
static void take_end(lp_reader *reader, lapse_token token, int64_t time) {
    if (lp_track_end(reader->track, token, time))
        return;
    if ((token & (LP_TOKEN_RECORDED | LP_TOKEN_SLOT)) == reader->cost_zone) {
        reader->cost_zone = 0;
        return;
    }
    lapse_id site = recall_site(reader, token);
    if ((site || !end_on_any_track(reader->source, token, time, &site)) &&
        !may_be_from_parent(reader))
        warn_of_stray_end(reader, site);
}

static void take_foreign_end(lp_reader *reader, lapse_token token, int64_t time) {
    lapse_id site = 0;
    reader->source->foreign_ends++;
    if (end_on_any_track(reader->source, token, time, &site))
        return;
    if (site)
        warn_of_stray_end(reader, site);
    else if (!may_be_from_parent(reader))
        lp_track_warn(reader->track, "wrong_thread",
                      "a zone was ended after the thread that began it was gone", 0, 0);
}

/* See LP_BUFFERS_PER_HOLD. */
static bool shares_token_with_outer(const lp_track *track, const lp_stack_entry *zone) {
    for (const lp_stack_entry *outer = track->stack; outer < zone; outer++)
        if (outer->slot == zone->slot)
            return true;
    return false;
}

static void take_note(lp_reader *reader, const lp_entry *entry) {
    lp_track *track = reader->track;
    lapse_token token = entry->argument;
    bool is_own = (token & LP_TOKEN_OWNER) == track->owner;
    lp_stack_entry *zone = is_own ? lp_track_find(track, token) : NULL;
    if (track->too_deep.count && lp_track_has_given_up_on(track, token))
        return;
    if (!zone) {
        /* The end that follows a core has a warning of its own. */
        if (entry->type != LP_ENTRY_CORE && !lp_track_has_given_up_on(track, token) &&
            !may_be_from_parent(reader))
            lp_track_warn(
                track, "stray_note",
                "a note or discard for zone %s came after its end, or from another thread",
                is_own ? recall_site(reader, token) : 0, 0);
        return;
    }
    if (LP_RARELY(reader->may_repeat_tokens) && shares_token_with_outer(track, zone)) {
        lp_track_warn(
            track, "stray_note",
            "a note or discard was left out, since zone %s had the token of one around it",
            zone->site, 0);
        return;
    }
    if (entry->type == LP_ENTRY_DISCARD) {
        zone->marks |= LP_MARK_DISCARD;
        return;
    }
    lp_open_notes *notes = lp_open_zone_notes(zone);
    if (!notes)
        return;
    if (entry->type == LP_ENTRY_NAME) {
        lp_notes_set_name(notes, entry->text);
    } else if (entry->type == LP_ENTRY_CORE) {
        notes->cores[entry->flags != 0] = (lapse_core_id)entry->fields[0] + 1;
    } else if (entry->type == LP_ENTRY_TEXT) {
        lp_notes_add_text(notes, entry->text);
    } else if (entry->type == LP_ENTRY_ZONE_STACK) {
        notes->stack = lp_source_stack(reader->source, entry->text);
    } else if (entry->type == LP_ENTRY_COLOR) {
        notes->color = (uint32_t)entry->fields[0] & 0xffffff;
    } else {
        notes->value = (int64_t)entry->fields[0];
        notes->has_value = true;
    }
}

/* Where the drain saw the frame begin, both edges are readings of the same clock as the zones'. */
static void take_frame(lp_reader *reader, const lp_entry *entry, int64_t time) {
    lp_source *source = reader->source;
    lapse_event frame = lp_plain_event(LAPSE_EVENT_FRAME, reader->own_track->id, time);
    frame.subject = lp_source_import(source, entry->argument, LP_RECORD_FRAME_SET);
    if (!frame.subject)
        return;
    lp_import *set = &source->imports[entry->argument];
    frame.number = entry->fields[0];
    if (entry->type == LP_ENTRY_FRAME_BEGIN) {
        set->state.open_frame.number = frame.number + 1;
        set->state.open_frame.time = time;
        return;
    }
    int64_t begin = LP_MAX(time - (int64_t)entry->fields[1], source->start_ns);
    if (set->state.open_frame.number == frame.number + 1)
        begin = set->state.open_frame.time;
    frame.duration = LP_MAX(time - begin, 0);
    frame.flags = entry->flags;
    lp_encoder_event(source->drain->encoder, &frame);
    if (entry->fields[2])
        lp_flight_frame_over_budget(source, &frame);
}

static void list_open_zones(const lp_track *track, lp_buffer *list) {
    for (size_t i = 0; i < track->depth; i++) {
        const char *name = lp_encoder_definition(track->encoder, track->stack[i].site)->name;
        lapse_text line = {name, strlen(name)}, newline = {"\n", 1};
        if (i)
            lp_append_text(list, newline);
        lp_append_text(list, line);
    }
}

/* Returns false for an event that only the drain may make. */
static bool follow_thread_state(lp_reader *reader, lapse_event *event, lp_buffer *text) {
    event->track = reader->own_track->id;
    switch (event->type) {
    case LAPSE_EVENT_SUSPEND:
    case LAPSE_EVENT_RESUME:
        reader->suspended_at = event->type == LAPSE_EVENT_SUSPEND ? event->time : 0;
        lp_sampler_note_pause(reader->source, LP_PEEK(&reader->thread->os_id),
                              reader->suspended_at != 0, event->time);
        return true;
    case LAPSE_EVENT_EXIT:
        lp_reader_forget_fault(reader);
        reader->own_track->ended_at = event->time;
        return true;
    case LAPSE_EVENT_CRASH:
        list_open_zones(reader->track, text);
        return true;
    default:
        return false;
    }
}

static bool find_subject(lp_reader *reader, lapse_event *event, lapse_id id) {
    lp_record_kind kind = LP_RECORD_SITE;
    bool is_of_condition =
        event->type >= LAPSE_EVENT_CONDITION_WAIT && event->type <= LAPSE_EVENT_CONDITION_NOTIFY;
    if (event->type >= LAPSE_EVENT_SAMPLE && !is_of_condition)
        return false; /* those are the sampler's, so the pool has been written over */
    if (is_of_condition && id)
        kind = LP_RECORD_LOCK;
    else if (event->type == LAPSE_EVENT_VALUE)
        kind = LP_RECORD_PLOT;
    else if (LAPSE_FAMILY_OF(event->type) == LAPSE_FAMILY_MEMORY)
        kind = LP_RECORD_MEMORY_POOL;
    else if (LAPSE_FAMILY_OF(event->type) == LAPSE_FAMILY_LOCKS &&
             event->type != LAPSE_EVENT_LOCK_MARK)
        kind = LP_RECORD_LOCK;
    else if (event->type != LAPSE_EVENT_INSTANT && event->type != LAPSE_EVENT_LOCK_MARK)
        return true;
    event->subject = lp_source_import(reader->source, id, kind);
    if (!event->subject)
        lp_track_warn(reader->track, "unknown_id",
                      "in zone %s, a plot, lock or memory pool had an id that its define function "
                      "did not return",
                      event->zone_site, 0);
    return event->subject != 0;
}

static void take_event(lp_reader *reader, const lp_entry *entry, int64_t time, lapse_id zone_site) {
    lapse_event event = lp_plain_event(lp_entry_event_type(entry), reader->track->id, time);
    lp_buffer text = {NULL, 0, 0, false};
    event.flags = entry->flags;
    event.number = entry->fields[0];
    event.size = entry->fields[1];
    event.text = entry->text;
    if (entry->fields[LP_EVENT_STACK_FIELD])
        event.stack = reader->waiting_stacks[reader->top_waiting_stack-- % LP_WAITING_STACKS];
    event.zone_site = zone_site;
    if (event.text.size > LAPSE_MAX_TEXT)
        lp_append_text(&text, event.text);
    bool is_sound = LAPSE_FAMILY_OF(event.type) == LAPSE_FAMILY_STATE
                        ? follow_thread_state(reader, &event, &text)
                        : find_subject(reader, &event, entry->argument & 0xffffff);
    if (text.bytes) {
        event.text.bytes = (const char *)text.bytes;
        event.text.size = text.size;
    }
    if (LP_RARELY(event.type == LAPSE_EVENT_CRASH))
        lp_reader_take_fault(reader, &event);
    else if (is_sound)
        lp_encoder_event(reader->track->encoder, &event);
    if (text.bytes)
        lp_buffer_free(&text);
}

void lp_take_placed_event(lp_reader *reader, const lp_placed_event *placed) {
    take_event(reader, &placed->entry, placed->time, placed->zone_site);
}

static void take_gap(lp_reader *reader, const lp_entry *entry) {
    lp_loss loss = {entry->fields[0], entry->fields[1], entry->fields[2], entry->ticks};
    lp_source_report_loss(reader->source, reader->own_track->id, &loss);
}

static void take_stall(lp_reader *reader, const lp_entry *entry, int64_t time) {
    lapse_event stall = lp_plain_event(LAPSE_EVENT_STALL, reader->own_track->id, time);
    stall.duration = LP_MAX(time - lp_source_time(reader->source, entry->fields[0]), 0);
    lp_encoder_event(reader->track->encoder, &stall);
}

static void enter_fiber(lp_reader *reader, lapse_id fiber) {
    lp_track *track = lp_source_fiber(reader->source, fiber);
    reader->track = track ? track : reader->own_track;
}

/* Its limits follow the fields of its own. */
static lp_loose_zone loose_zone(lp_source *source, const lp_entry *entry, size_t own_fields) {
    lp_loose_zone zone = {lp_source_site(source, entry->argument), entry->text,
                          entry->flags & (LP_ZONE_IF_SLOWER | LP_ZONE_HAS_BUDGET),
                          (int64_t)entry->fields[own_fields],
                          (int64_t)entry->fields[own_fields + 1]};
    return zone;
}

static void take_zone_at(lp_reader *reader, const lp_entry *entry, int64_t time) {
    lp_loose_zone zone = loose_zone(reader->source, entry, 2);
    lp_place_zone(reader->track, &zone, (int64_t)entry->fields[0], (int64_t)entry->fields[1], time);
}

static void take_span_begin(lp_source *source, const lp_entry *entry, int64_t time) {
    lp_loose_zone zone = loose_zone(source, entry, 1);
    lp_begin_span(source, entry->fields[0], &zone, time);
}

static void take_gpu_submission(lp_reader *reader, const lp_entry *entry, int64_t time) {
    lp_loose_zone zone = loose_zone(reader->source, entry, 2);
    lp_queues_take_submission(reader, entry, &zone, time);
}

void lp_take_entry(lp_reader *reader, const lp_entry *entry, uint32_t slot) {
    lp_source *source = reader->source;
    int64_t time = lp_ticks_to_ns(&source->line, entry->ticks);
    switch (entry->type) {
    case LP_ENTRY_BEGIN:
        take_begin(reader, entry, slot, time);
        break;
    case LP_ENTRY_END:
        take_end(reader, entry->argument, time);
        break;
    case LP_ENTRY_FOREIGN_END:
        take_foreign_end(reader, entry->argument, time);
        break;
    case LP_ENTRY_CORE:
    case LP_ENTRY_NAME:
    case LP_ENTRY_TEXT:
    case LP_ENTRY_VALUE:
    case LP_ENTRY_COLOR:
    case LP_ENTRY_DISCARD:
    case LP_ENTRY_ZONE_STACK:
        take_note(reader, entry);
        break;
    case LP_ENTRY_EVENT_STACK:
        reader->waiting_stacks[++reader->top_waiting_stack % LP_WAITING_STACKS] =
            lp_source_stack(source, entry->text);
        break;
    case LP_ENTRY_ZONE_AT:
        take_zone_at(reader, entry, time);
        break;
    case LP_ENTRY_FRAME_BEGIN:
    case LP_ENTRY_FRAME_END:
        take_frame(reader, entry, time);
        break;
    case LP_ENTRY_GAP:
        take_gap(reader, entry);
        break;
    case LP_ENTRY_STALL:
        take_stall(reader, entry, time);
        break;
    case LP_ENTRY_EVENT:
        take_event(reader, entry, LP_MAX(time, reader->track->time),
                   lp_track_open_site(reader->track));
        break;
    case LP_ENTRY_ENTER_FIBER:
    case LP_ENTRY_LEAVE_FIBER:
        enter_fiber(reader, entry->argument);
        break;
    case LP_ENTRY_SPAN_BEGIN:
        take_span_begin(source, entry, time);
        break;
    case LP_ENTRY_SPAN_END:
        if (!lp_end_span(source, entry->fields[0], time))
            lp_track_warn(reader->track, "ended_twice",
                          "in zone %s, a span was ended that was not open",
                          lp_track_open_site(reader->track), 0);
        break;
    case LP_ENTRY_IMAGE_PART:
        lp_reader_take_image_part(reader, entry, time);
        break;
    case LP_ENTRY_GPU_SUBMIT:
        take_gpu_submission(reader, entry, time);
        break;
    case LP_ENTRY_GPU_NEWS:
        lp_queues_take_news(source, entry, time);
        break;
    default:
        break;
    }
}
