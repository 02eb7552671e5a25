/* All of this rests on the order of a cursor: within a track, a zone comes right after its
 * descendants, and before them comes a zone that is no deeper than itself, or nothing. */
#include "kinds/zones/details.h"
#include "common/containers.h"

#include "query/excerpt.h"
#include "query/names.h"
#include "query/progress.h"
#include "store/store.h"

#include <stdlib.h>

#define FIRST_SEARCH_SPAN_NS 100000

static bool visit_chosen(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                         const lp_site_choice *choice,
                         bool (*visit)(void *context, const lapse_zone *zone), void *context) {
    lapse_zone_cursor *cursor = lapse_zones_open(trace, track, from, to);
    if (!cursor)
        return false;
    lp_zones_choose_sites(cursor, choice);
    const lapse_zone *zone;
    while ((zone = lapse_zones_next(cursor)) && visit(context, zone))
        continue;
    lapse_zones_close(cursor);
    return !lp_progress_is_cancelled();
}

/* Visits the zones that lapse_zones_open gives, until `visit` returns false. */
static bool visit_zones(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                        bool (*visit)(void *context, const lapse_zone *zone), void *context) {
    return visit_chosen(trace, track, from, to, NULL, visit, context);
}

static char *move_text(lapse_text *text, char *to) {
    if (text->size)
        memcpy(to, text->bytes, text->size);
    text->bytes = to;
    return to + text->size;
}

bool lp_zone_keep(lapse_zone *kept, const lapse_zone *zone, size_t max_text) {
    *kept = *zone;
    if (!zone->notes)
        return true;
    lapse_zone_notes notes = *zone->notes;
    notes.name = lp_excerpt(notes.name, max_text);
    notes.text = lp_excerpt(notes.text, max_text);
    lapse_zone_notes *copy = malloc(sizeof notes + notes.name.size + notes.text.size);
    kept->notes = copy;
    if (!copy)
        return false;
    *copy = notes;
    move_text(&copy->text, move_text(&copy->name, (char *)(copy + 1)));
    return true;
}

void lp_zone_release(lapse_zone *kept) {
    free((void *)kept->notes);
}

lapse_text lp_zone_name(const lapse_trace *trace, const lapse_zone *zone) {
    return zone->notes && zone->notes->name.size ? zone->notes->name
                                                 : lp_text_of(lp_name_of(trace, zone->site));
}

static lapse_zone without_notes(const lapse_zone *zone) {
    lapse_zone bare = *zone;
    bare.notes = NULL;
    return bare;
}

int lp_zone_compare_begins(const lapse_zone *a, const lapse_zone *b) {
    if (a->begin != b->begin)
        return LP_COMPARE(a->begin, b->begin);
    if (a->track != b->track)
        return LP_COMPARE(a->track, b->track);
    return a->depth != b->depth ? LP_COMPARE(a->depth, b->depth) : LP_COMPARE(a->end, b->end);
}

static void empty_stack(lp_zone_stack *stack) {
    while (stack->count)
        lp_zone_release(&stack->zones[--stack->count]);
}

void lp_zone_stack_free(lp_zone_stack *stack) {
    empty_stack(stack);
    free(stack->zones);
}

typedef struct stack_search {
    lp_zone_stack *stack;
    unsigned depth;
    bool failed;
} stack_search;

static bool add_to_stack(void *context, const lapse_zone *zone) {
    stack_search *search = context;
    lp_zone_stack *stack = search->stack;
    if (zone->depth == search->depth && (!stack->count || zone->begin >= stack->zones->begin))
        empty_stack(stack);
    else if (!stack->count || zone->depth >= stack->zones[stack->count - 1].depth)
        return true;
    lapse_zone *kept = LP_APPEND(stack->zones, stack->count, stack->capacity);
    search->failed =
        !kept || !lp_zone_keep(kept, zone, stack->count == 1 ? SIZE_MAX : LAPSE_MAX_NAME);
    return !search->failed;
}

bool lp_zone_stack_at(lapse_trace *trace, lapse_id track, unsigned depth, int64_t time,
                      lp_zone_stack *stack) {
    *stack = (lp_zone_stack){0};
    stack_search search = {stack, depth, false};
    if (visit_zones(trace, track, time, time, add_to_stack, &search) && !search.failed)
        return true;
    lp_zone_stack_free(stack);
    return false;
}

typedef struct edge_count {
    const lapse_zone *zone;
    int64_t time;
    uint64_t count;
} edge_count;

static bool count_at_edge(void *context, const lapse_zone *zone) {
    edge_count *edge = context;
    if (zone->depth > edge->zone->depth)
        edge->count += zone->end == edge->time;
    else if (lp_zone_compare_begins(zone, edge->zone) == 0)
        return false;
    else
        edge->count = 0;
    return true;
}

/* What ends strictly within the zone is inside it. At its two edges neighbours may end too. */
bool lp_zone_count_descendants(lapse_trace *trace, const lapse_zone *zone, uint64_t *count) {
    edge_count first = {zone, zone->begin, 0}, last = {zone, zone->end, 0};
    if (!visit_zones(trace, zone->track, first.time, first.time, count_at_edge, &first) ||
        (last.time != first.time &&
         !visit_zones(trace, zone->track, last.time, last.time, count_at_edge, &last)))
        return false;
    *count = first.count + last.count;
    if (zone->end - zone->begin >= 2)
        *count += lp_store_count_ended(trace, zone->track, zone->begin + 1, zone->end - 1);
    return true;
}

typedef struct child_search {
    const lapse_zone *parent;
    lp_records groups;
    bool failed;
} child_search;

static bool add_child(void *context, const lapse_zone *zone) {
    child_search *search = context;
    if (zone->depth <= search->parent->depth) {
        if (lp_zone_compare_begins(zone, search->parent) == 0)
            return false;
        lp_records_free(&search->groups);
    } else if (zone->depth == search->parent->depth + 1) {
        lp_child_group *group = lp_records_get(&search->groups, &zone->site);
        search->failed = !group;
        if (!group)
            return false;
        int64_t duration = zone->end - zone->begin;
        if (!group->count++ || duration > group->longest.end - group->longest.begin)
            group->longest = without_notes(zone);
        group->total_ns = lp_wrapping_add(group->total_ns, duration);
    }
    return true;
}

LP_ORDER(compare_groups, lp_child_group, LP_FALLING(total_ns), LP_RISING(site));

bool lp_zone_children(lapse_trace *trace, const lapse_zone *zone, lp_child_groups *children) {
    child_search search = {zone, LP_RECORDS_OF(lapse_id, lp_child_group), false};
    if (!visit_zones(trace, zone->track, zone->begin, zone->end, add_child, &search) ||
        search.failed) {
        lp_records_free(&search.groups);
        return false;
    }
    children->groups = lp_records_take(&search.groups, &children->count);
    lp_sort(children->groups, children->count, sizeof(lp_child_group), compare_groups, NULL);
    return true;
}

typedef struct step_search {
    const lapse_zone *origin;
    lapse_zone *found;
    int direction;    /* 1 or -1 */
    int64_t from, to; /* the begins that are being looked at */
    bool by_name;     /* the site has none, so its zones are of a kind only if theirs agree */
} step_search;

static bool find_first_child(void *context, const lapse_zone *zone) {
    step_search *search = context;
    if (zone->depth <= search->origin->depth) {
        if (lp_zone_compare_begins(zone, search->origin) == 0)
            return false;
        search->found->track = 0;
    } else if (zone->depth == search->origin->depth + 1 && !search->found->track) {
        *search->found = without_notes(zone);
    }
    /* Until time has passed the parent's begin, what was found may be a neighbour's child. */
    return !search->found->track || zone->end == search->origin->begin;
}

static lapse_text name_in_notes(const lapse_zone *zone) {
    return zone->notes ? zone->notes->name : lp_text_of("");
}

static bool find_nearest_of_site(void *context, const lapse_zone *zone) {
    step_search *search = context;
    if (zone->site == search->origin->site && zone->begin >= search->from &&
        zone->begin <= search->to &&
        (!search->by_name ||
         lp_text_compare(name_in_notes(zone), name_in_notes(search->origin)) == 0) &&
        lp_zone_compare_begins(zone, search->origin) == search->direction &&
        (!search->found->track || lp_zone_compare_begins(search->found, zone) == search->direction))
        *search->found = without_notes(zone);
    return true;
}

bool lp_zone_take_step(lapse_trace *trace, const lapse_zone *zone, lp_zone_step step,
                       lapse_zone *found) {
    *found = (lapse_zone){0};
    step_search search = {zone, found, step == LP_TO_PREVIOUS_OF_SITE ? -1 : 1,
                          .by_name = lp_site_is_nameless(trace, zone->site)};
    if (step == LP_TO_FIRST_CHILD)
        return visit_zones(trace, zone->track, zone->begin, zone->end, find_first_child, &search);

    /* Ever wider stretches, so that the cost follows the distance to the answer. */
    lp_site_choice choice = lp_choice_of_site(&zone->site);
    int64_t end = lapse_trace_get_info(trace)->end, edge = zone->begin;
    for (int64_t span = FIRST_SEARCH_SPAN_NS;; span = span < INT64_MAX / 4 ? span * 4 : span) {
        if (search.direction > 0) {
            search.from = edge;
            search.to = edge = span < end - edge ? edge + span : INT64_MAX;
        } else {
            search.to = edge;
            search.from = edge = span < edge ? edge - span : INT64_MIN;
        }
        if (!visit_chosen(trace, 0, search.from, search.to, &choice, find_nearest_of_site, &search))
            return false;
        if (found->track || edge == INT64_MAX || edge == INT64_MIN)
            return true;
    }
}
