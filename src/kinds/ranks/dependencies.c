/* A zone that waits for others, such as a barrier, depends on whoever arrived last.
 *
 * An OpenMP wait is for the threads of its process, and a collective MPI call for the same call on
 * other ranks. A blocking send waits for its peer's next call; receives have flows. An OpenMP
 * worker also waits for the thread that starts each region. */
#include "base/search.h"
#include "common/containers.h"
#include "kinds/gpu/waits.h"
#include "kinds/ranks/peer_waits.h"
#include "kinds/ranks/ranks.h"
#include "kinds/threads/dependency.h"
#include "store/owners.h"
#include "store/store.h"

#include <stdlib.h>

typedef enum role {
    NO_ROLE,
    REGION,
    IN_PROCESS, /* it waits for threads */
    MESSAGE,
    COLLECTIVE,
    ROOTED_OUT, /* all wait for the root */
    ROOTED_IN   /* the root waits for all */
} role;

typedef struct call {
    int64_t begin, end;
    lapse_id thread, process, site;
    int32_t rank, awaited; /* the root or the receiver, or LP_NO_PEER */
    role role;
    size_t previous, next; /* the thread's neighbouring waits, from 1 */
} call;

typedef struct meeting_history {
    bool is_read;
    uint8_t *roles; /* by site */
    call *calls;    /* in order of begin */
    size_t count, capacity;
} meeting_history;

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static role role_of(const lapse_trace *trace, lapse_id id) {
    const lapse_definition *site = lapse_trace_definition(trace, id);
    static const struct {
        const char *prefix;
        role role;
    } calls[] = {{"MPI_Barrier", COLLECTIVE},
                 {"MPI_All", COLLECTIVE},
                 {"MPI_Reduce_scatter", COLLECTIVE},
                 {"MPI_Scan", COLLECTIVE},
                 {"MPI_Exscan", COLLECTIVE},
                 {"MPI_Finalize", COLLECTIVE},
                 {"MPI_Bcast", ROOTED_OUT},
                 {"MPI_Scatter", ROOTED_OUT},
                 {"MPI_Reduce", ROOTED_IN},
                 {"MPI_Gather", ROOTED_IN},
                 {"MPI_", MESSAGE},
                 {"", IN_PROCESS}};
    if (site->kind != LAPSE_DEFINES_SITE || lp_gpu_wait_of(trace, id))
        return NO_ROLE;
    if (!(site->flags & LAPSE_SITE_WAITS))
        return starts_with(site->name, "parallel") ? REGION : NO_ROLE;
    size_t i = 0;
    while (!starts_with(site->name, calls[i].prefix))
        i++;
    return calls[i].role;
}

static bool has_role(const void *roles, lapse_id site) {
    return ((const uint8_t *)roles)[site];
}

static int32_t awaited_by(const lapse_zone *zone, role kind) {
    if (kind != MESSAGE)
        return lp_rank_in_text(zone, "root ");
    lapse_text text = zone->notes ? zone->notes->text : (lapse_text){"", 0};
    const char *line_end = text.size ? memchr(text.bytes, '\n', text.size) : NULL;
    size_t size = line_end ? (size_t)(line_end - text.bytes) : text.size;
    return size > 4 && memcmp(text.bytes + size - 4, " out", 4) == 0
               ? lp_rank_in_text(zone, "peer ")
               : LP_NO_PEER;
}

LP_ORDER(compare_calls, call, LP_RISING(begin), LP_RISING(thread));

static bool link_calls(meeting_history *history) {
    lp_map last_of_thread = LP_EMPTY_MAP;
    uint64_t *last = &(uint64_t){0};
    lp_sort(history->calls, history->count, sizeof(call), compare_calls, NULL);
    for (size_t i = 0; i < history->count; i++) {
        call *one = &history->calls[i];
        if (!(last = lp_map_insert(&last_of_thread, one->thread)))
            break;
        if ((one->previous = *last))
            history->calls[*last - 1].next = one->role == REGION ? 0 : i + 1;
        *last = one->role == REGION ? *last : i + 1;
    }
    lp_map_free(&last_of_thread);
    return last;
}

static bool read_window(meeting_history *history, const lp_dependency_window *window) {
    lapse_trace *trace = window->trace;
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    bool has_waits = false;
    if (!(history->roles = calloc((size_t)last_id + 1, 1)))
        return false;
    for (lapse_id id = 1; id <= last_id; id++)
        has_waits |= (history->roles[id] = role_of(trace, id)) > REGION;
    if (!has_waits)
        return history->is_read = true;
    lp_site_choice choice = {.wants = has_role, .context = history->roles};
    lapse_zone_cursor *zones = lapse_zones_open(trace, 0, window->from, window->to);
    bool going = zones;
    if (zones)
        lp_zones_choose_sites(zones, &choice);
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(zones));) {
        role kind = history->roles[zone->site];
        call *added = kind ? LP_APPEND(history->calls, history->count, history->capacity) : NULL;
        if (added)
            *added = (call){zone->begin,
                            zone->end,
                            lp_owner_of(trace, zone->track),
                            lp_process_of(trace, zone->track),
                            zone->site,
                            lp_rank_of(trace, zone->track),
                            awaited_by(zone, kind),
                            .role = kind};
        going = added || !kind;
    }
    lapse_zones_close(zones);
    return history->is_read = going && link_calls(history);
}

static bool may_release(const call *other, const call *wait) {
    if (other->thread == wait->thread || other->role == REGION)
        return false;
    switch (wait->role) {
    case IN_PROCESS:
        return other->role == IN_PROCESS && other->process == wait->process;
    case MESSAGE:
        return other->role != IN_PROCESS && other->rank == wait->awaited;
    case ROOTED_OUT:
        return other->site == wait->site && other->rank == wait->awaited;
    default:
        return other->site == wait->site && other->process != wait->process;
    }
}

/* A quick thread may reach the next meeting before a slow one has left this. But it cannot leave
 * that before the slow one comes. */
static bool is_next_meeting(const meeting_history *history, const call *other, const call *wait) {
    const call *before = other->previous ? &history->calls[other->previous - 1] : NULL;
    if (!before || before->end <= wait->begin || !may_release(before, wait))
        return false;
    return wait->role == MESSAGE ||
           other->end > (wait->next ? history->calls[wait->next - 1].begin : wait->end);
}

static lp_dependency wait_for_last(const meeting_history *history, const call *wait) {
    if ((wait->role == MESSAGE && wait->awaited == LP_NO_PEER) ||
        (wait->role == ROOTED_IN && wait->awaited != wait->rank))
        return (lp_dependency){0};
    size_t after;
    LP_LOWER_BOUND(after, history->count, history->calls[after].begin <= wait->end);
    for (const call *other = history->calls + after;
         other-- > history->calls && other->begin > wait->begin;)
        if (may_release(other, wait) && !is_next_meeting(history, other, wait))
            return (lp_dependency){wait->begin,   wait->end,
                                   other->begin,  INT64_MIN,
                                   other->thread, .is_inferred = wait->role == MESSAGE};
    return (lp_dependency){0};
}

/* The region's own thread begins its zone at about the same time as the workers, before or after.
 */
static lp_dependency wait_for_region(const lapse_trace *trace, const meeting_history *history,
                                     const call *region) {
    const call *before = region->previous ? &history->calls[region->previous - 1] : NULL;
    int64_t idle_from = before ? before->end : INT64_MIN;
    size_t first;
    LP_LOWER_BOUND(first, history->count, history->calls[first].begin < idle_from);
    const call *starter = NULL;
    for (const call *other = history->calls + first;
         other < history->calls + history->count && other->begin <= region->end; other++)
        if (other->site == region->site && other->process == region->process &&
            (!starter || other->begin <= region->begin) &&
            !lp_is_openmp_worker(lapse_trace_definition(trace, other->thread)))
            starter = other;
    return starter
               ? (lp_dependency){idle_from, region->begin,   LP_MIN(starter->begin, region->begin),
                                 INT64_MIN, starter->thread, .wakes = true}
               : (lp_dependency){0};
}

static bool add_dependencies(void *state, const lp_dependency_window *window, lapse_id track,
                             lp_dependencies *list) {
    meeting_history *history = state;
    bool going = history->is_read || read_window(history, window);
    bool is_worker = lp_is_openmp_worker(lapse_trace_definition(window->trace, track));
    for (size_t i = 0; going && i < history->count; i++) {
        const call *own = &history->calls[i];
        if (own->thread == track && own->role != REGION)
            going = lp_depend(list, wait_for_last(history, own));
        else if (own->thread == track && is_worker)
            going = lp_depend(list, wait_for_region(window->trace, history, own));
    }
    return going;
}

static void release(void *state) {
    meeting_history *history = state;
    free(history->roles);
    free(history->calls);
}

const lp_dependency_source lp_ranks_dependencies = {sizeof(meeting_history), add_dependencies,
                                                    release};
