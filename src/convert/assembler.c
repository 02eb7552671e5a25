#include "convert/assembler.h"

#include "convert/nester.h"
#include "convert/sorter.h"
#include "store/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A record's key is its track, its time and then the negated end of a zone, or one of these.
 * Its body is a head, and for all but plain zones also details, a name and a text. */
#define BEFORE_ZONES INT64_MIN
#define AFTER_ZONES INT64_MAX

typedef struct head {
    lapse_id subject;
    uint16_t event_type; /* 0 for a zone */
    uint16_t flags;
} head;

typedef struct details {
    uint64_t number;
    uint64_t family_or_duration;
    int64_t parent_order_or_size;
    uint32_t name_size, text_size;
} details;

/* In place of a name, for an event that has either. */
typedef struct stack_and_core {
    lapse_stack_id stack;
    lapse_core_id core;
} stack_and_core;

enum {
    ZONE_REPAIRED = 1,
    ZONE_HAS_VALUE = 2,
    ZONE_KNOWS_PLACE = 4,
    RECORDS_PER_REPORT = 1 << 16
};

struct lp_assembler {
    lp_encoder *encoder;
    lp_sorter *by_length;
    lp_sorter *by_order; /* zones of no length that know their place */
    int64_t first_time, last_time;
    lapse_id frame_thread, frame_set;
};

lp_assembler *lp_assembler_create(lp_encoder *encoder, size_t sort_memory) {
    lp_assembler *assembler = malloc(sizeof *assembler);
    if (!assembler)
        return NULL;
    *assembler =
        (lp_assembler){.encoder = encoder,
                       .by_length = lp_sorter_create(LP_SORTER_MIN_MEMORY + sort_memory / 4 * 3),
                       .by_order = lp_sorter_create(LP_SORTER_MIN_MEMORY + sort_memory / 4),
                       .first_time = LP_MAX_TIME,
                       .last_time = -LP_MAX_TIME};
    if (assembler->by_length && assembler->by_order)
        return assembler;
    lp_assembler_destroy(assembler);
    return NULL;
}

void lp_assembler_destroy(lp_assembler *assembler) {
    if (!assembler)
        return;
    lp_sorter_destroy(assembler->by_length);
    lp_sorter_destroy(assembler->by_order);
    free(assembler);
}

void lp_copy_name_and_text(void *to, lapse_text name, lapse_text text) {
    if (name.size)
        memcpy(to, name.bytes, lp_kept_size(name));
    if (text.size)
        memcpy((char *)to + lp_kept_size(name), text.bytes, lp_kept_size(text));
}

void lp_assembler_reach(lp_assembler *assembler, int64_t time) {
    if (time > assembler->last_time)
        assembler->last_time = time;
}

static void cover(lp_assembler *assembler, int64_t begin, int64_t end) {
    if (begin < assembler->first_time)
        assembler->first_time = begin;
    lp_assembler_reach(assembler, end == LP_NEVER ? begin : end);
}

static void add_detailed(lp_sorter *sorter, lp_sort_record record, head first, details rest,
                         lapse_text name, lapse_text text) {
    rest.name_size = lp_kept_size(name);
    rest.text_size = lp_kept_size(text);
    record.size = (uint32_t)(sizeof first + sizeof rest) + rest.name_size + rest.text_size;
    head *body = lp_sorter_add(sorter, &record);
    if (!body)
        return;
    *body = first;
    details *copy = (details *)(body + 1);
    *copy = rest;
    lp_copy_name_and_text(copy + 1, name, text);
}

void lp_assembler_zone(lp_assembler *assembler, const lp_imported_zone *zone) {
    const lapse_zone_notes *notes = &zone->notes;
    bool by_order = zone->knows_place && zone->begin == zone->end;
    cover(assembler, zone->begin, zone->end);
    lp_sort_record record = {zone->begin, -zone->end, zone->order, zone->track, sizeof(head)};
    head first = {zone->site, 0,
                  (zone->repaired ? ZONE_REPAIRED : 0) | (notes->has_value ? ZONE_HAS_VALUE : 0) |
                      (zone->knows_place ? ZONE_KNOWS_PLACE : 0)};
    if (by_order || zone->family || notes->has_value || notes->name.size || notes->text.size) {
        details rest = {(uint64_t)notes->value, zone->family, zone->parent_order, 0, 0};
        add_detailed(by_order ? assembler->by_order : assembler->by_length, record, first, rest,
                     notes->name, notes->text);
        return;
    }
    head *body = lp_sorter_add(assembler->by_length, &record);
    if (body)
        *body = first;
}

void lp_assembler_event(lp_assembler *assembler, const lapse_event *event) {
    const stack_and_core where = {event->stack, event->core};
    cover(assembler, event->time - event->duration, event->time);
    add_detailed(assembler->by_length,
                 (lp_sort_record){event->time, AFTER_ZONES, 0, event->track, 0},
                 (head){event->subject, (uint16_t)event->type, (uint16_t)event->flags},
                 (details){event->number, (uint64_t)event->duration, (int64_t)event->size, 0, 0},
                 (lapse_text){(const char *)&where, where.stack || where.core ? sizeof where : 0},
                 event->text);
}

void lp_assembler_flow(lp_assembler *assembler, const lp_loose_flow *flow) {
    cover(assembler, flow->time, flow->time);
    add_detailed(assembler->by_length,
                 (lp_sort_record){flow->time, flow->is_in_next_zone ? BEFORE_ZONES : AFTER_ZONES, 0,
                                  flow->track, 0},
                 (head){flow->site, (uint16_t)flow->type, 0}, (details){.number = flow->id},
                 (lapse_text){0}, (lapse_text){0});
}

void lp_assembler_make_frames(lp_assembler *assembler, lapse_id thread, lapse_id set) {
    assembler->frame_thread = thread;
    assembler->frame_set = set;
}

bool lp_assembler_has_any(const lp_assembler *assembler) {
    return assembler->first_time <= assembler->last_time;
}

int lp_assembler_error(const lp_assembler *assembler) {
    int error = lp_sorter_error(assembler->by_length);
    return error ? error : lp_sorter_error(assembler->by_order);
}

static void place(const lp_assembler *assembler, lp_nester *nester, const lp_sort_record *record) {
    static const details none;
    const head *first = lp_record_body(record);
    const details *rest = record->size > sizeof *first ? (const details *)(first + 1) : &none;
    lapse_text name = {(const char *)(rest + 1), rest->name_size};
    lapse_text text = {name.bytes + name.size, rest->text_size};
    int64_t start = assembler->first_time;
    if (first->event_type && LAPSE_FAMILY_OF(first->event_type) == LAPSE_FAMILY_FLOWS) {
        lp_nester_flow(nester, &(lp_loose_flow){.type = (lapse_event_type)first->event_type,
                                                .track = record->group,
                                                .site = first->subject,
                                                .time = lp_clamp_time(record->major - start),
                                                .id = rest->number,
                                                .is_in_next_zone = record->minor == BEFORE_ZONES});
        return;
    }
    if (first->event_type) {
        stack_and_core where = {0};
        memcpy(&where, name.bytes, name.size);
        lp_nester_event(nester, (lapse_event){.time = lp_clamp_time(record->major - start),
                                              .duration = (int64_t)rest->family_or_duration,
                                              .number = rest->number,
                                              .size = (uint64_t)rest->parent_order_or_size,
                                              .text = text,
                                              .type = (lapse_event_type)first->event_type,
                                              .flags = first->flags,
                                              .track = record->group,
                                              .subject = first->subject,
                                              .stack = where.stack,
                                              .core = where.core});
        return;
    }
    lp_imported_zone zone = {
        .track = record->group,
        .site = first->subject,
        .begin = lp_clamp_time(record->major - start),
        .end = -record->minor == LP_NEVER ? LP_NEVER : lp_clamp_time(-record->minor - start),
        .order = record->order,
        .family = rest->family_or_duration,
        .knows_place = first->flags & ZONE_KNOWS_PLACE,
        .parent_order = rest->parent_order_or_size,
        .repaired = first->flags & ZONE_REPAIRED,
        .notes = {.name = name,
                  .text = text,
                  .value = (int64_t)rest->number,
                  .has_value = (first->flags & ZONE_HAS_VALUE) != 0}};
    lp_nester_zone(nester, &zone);
}

static bool goes_first(const lp_sort_record *by_order, const lp_sort_record *by_length) {
    if (by_order->group != by_length->group)
        return by_order->group < by_length->group;
    if (by_order->major != by_length->major)
        return by_order->major < by_length->major;
    const head *other = lp_record_body(by_length);
    if (other->event_type)
        return by_length->minor == AFTER_ZONES;
    return other->flags & ZONE_KNOWS_PLACE && by_order->order < by_length->order;
}

int lp_assembler_finish(lp_assembler *assembler) {
    lp_nester *nester = lp_nester_create(
        assembler->encoder, lp_clamp_time(assembler->last_time - assembler->first_time),
        assembler->frame_thread, assembler->frame_set);
    if (!nester)
        return ENOMEM;
    const lp_sort_record *by_length = lp_sorter_next(assembler->by_length);
    const lp_sort_record *by_order = lp_sorter_next(assembler->by_order);
    bool wanted = true;
    for (uint64_t count = 1; wanted && (by_length || by_order); count++) {
        if (by_order && (!by_length || goes_first(by_order, by_length))) {
            place(assembler, nester, by_order);
            by_order = lp_sorter_next(assembler->by_order);
        } else {
            place(assembler, nester, by_length);
            by_length = lp_sorter_next(assembler->by_length);
        }
        if (count % RECORDS_PER_REPORT == 0)
            wanted = lp_store_report_progress(lp_sorter_progress(assembler->by_length));
    }
    if (!lp_nester_close(nester))
        return ENOMEM;
    return wanted ? lp_assembler_error(assembler) : ECANCELED;
}
