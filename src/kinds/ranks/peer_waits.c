#include "kinds/ranks/peer_waits.h"

#include "common/containers.h"
#include "kinds/ranks/ranks.h"
#include "query/arithmetic.h"
#include "query/scan.h"

#include <stdlib.h>

static bool is_mpi_wait(const lapse_definition *site) {
    return site->kind == LAPSE_DEFINES_SITE && (site->flags & LAPSE_SITE_WAITS) &&
           strncmp(site->name, "MPI_", 4) == 0 && strncmp(site->name, "MPI_Init", 8) != 0 &&
           strcmp(site->name, "MPI_Finalize") != 0;
}

int32_t lp_rank_in_text(const lapse_zone *zone, const char *prefix) {
    lapse_text text = zone->notes ? zone->notes->text : (lapse_text){"", 0};
    size_t at = strlen(prefix);
    if (text.size <= at || memcmp(text.bytes, prefix, at) != 0)
        return LP_NO_PEER;
    int64_t peer = LP_NO_PEER;
    for (; at < text.size && text.bytes[at] >= '0' && text.bytes[at] <= '9' && peer <= INT32_MAX;
         at++)
        peer = LP_MAX(peer, 0) * 10 + (text.bytes[at] - '0');
    return peer <= INT32_MAX ? (int32_t)peer : LP_NO_PEER;
}

static void add_wait(lp_peer_wait *into, const lp_peer_wait *wait) {
    if (!into->count || lp_length(wait->longest.begin, wait->longest.end) >
                            lp_length(into->longest.begin, into->longest.end))
        into->longest = wait->longest;
    into->count += wait->count;
    lp_accumulate(&into->total_ns, wait->total_ns);
}

/* What a pass makes of the waits. `merge` adds one of its own records to others. */
typedef struct wait_pass {
    bool (*take)(lp_records *records, int32_t rank, const lp_zone_run *run,
                 const lp_ended_zone *wait);
    bool (*merge)(lp_records *records, const void *record);
} wait_pass;

typedef struct wait_worker {
    const lapse_trace *trace;
    const wait_pass *kind;
    const bool *sites;
    lp_records records;
} wait_worker;

static bool visit_run(void *state, const lp_zone_run *run) {
    wait_worker *self = state;
    int32_t rank = lp_rank_of(self->trace, run->track);
    for (const lp_ended_zone *ended = run->first; ended < run->end; ended++)
        if (self->sites[run->block->sites[ended->code]] && ended->begin >= run->from &&
            !(ended->flags & LAPSE_ZONE_UNFINISHED) &&
            !self->kind->take(&self->records, rank, run, ended))
            return false;
    return true;
}

static bool wants_site(const void *sites, lapse_id site) {
    return ((const bool *)sites)[site];
}

/* `records` starts empty, and is the caller's to free whatever happens. */
static bool gather(lapse_trace *trace, const lp_filter *filter, const wait_pass *kind,
                   lp_records *records) {
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    bool *sites = calloc((size_t)last_id + 1, sizeof *sites), has_sites = false;
    for (lapse_id id = 1; sites && id <= last_id; id++) {
        sites[id] =
            is_mpi_wait(lapse_trace_definition(trace, id)) && lp_filter_has_name(filter, trace, id);
        has_sites |= sites[id];
    }
    wait_worker workers[LP_MAX_WORKERS];
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        workers[i] = (wait_worker){trace, kind, sites, *records};
    lp_scan scan = {.filter = filter,
                    .choice = &(lp_site_choice){.wants = wants_site, .context = sites},
                    .visit = visit_run,
                    .states = workers,
                    .state_size = sizeof *workers};
    bool succeeded = sites && (!has_sites || lp_scan_zones(trace, &scan));
    *records = workers[0].records;
    for (wait_worker *other = workers + 1; other < workers + LP_MAX_WORKERS; other++) {
        const char *all = other->records.all;
        for (size_t i = 0; succeeded && i < other->records.count; i++)
            succeeded = kind->merge(records, all + i * records->record_size);
        lp_records_free(&other->records);
    }
    free(sites);
    return succeeded;
}

static bool add_to_pair(lp_records *pairs, const void *wait) {
    lp_peer_wait *pair = lp_records_get(pairs, wait);
    if (pair) {
        pair->waiters = 1;
        add_wait(pair, wait);
    }
    return pair != NULL;
}

static bool take_for_pair(lp_records *pairs, int32_t rank, const lp_zone_run *run,
                          const lp_ended_zone *ended) {
    lp_peer_wait wait = {.rank = rank, .count = 1, .total_ns = lp_length(ended->begin, ended->end)};
    lp_zone_of_run(run, ended, &wait.longest);
    wait.peer = lp_rank_in_text(&wait.longest, "peer ");
    wait.longest.notes = NULL;
    return add_to_pair(pairs, &wait);
}

LP_ORDER(compare_waits, lp_peer_wait, LP_FALLING(total_ns), LP_RISING(peer), LP_RISING(rank));

static lp_peer_wait *take_sorted(lp_records *records, size_t *count) {
    lp_peer_wait *waits = lp_records_take(records, count);
    lp_sort(waits, *count, sizeof *waits, compare_waits, NULL);
    return waits;
}

bool lp_peer_waits_compute(lapse_trace *trace, const lp_filter *filter, lp_peer_waits *waits) {
    lp_records pairs = LP_RECORDS_OF(int32_t[2], lp_peer_wait);
    lp_records totals = LP_RECORDS_OF(int32_t, lp_peer_wait);
    bool succeeded = gather(trace, filter, &(wait_pass){take_for_pair, add_to_pair}, &pairs);
    waits->pairs = take_sorted(&pairs, &waits->pair_count);
    for (size_t i = 0; succeeded && i < waits->pair_count; i++) {
        lp_peer_wait *total = lp_records_get(&totals, &waits->pairs[i]);
        if (total && !total->waiters++)
            total->rank = waits->pairs[i].rank;
        if (total)
            add_wait(total, &waits->pairs[i]);
        succeeded = total != NULL;
    }
    waits->totals = take_sorted(&totals, &waits->total_count);
    if (!succeeded)
        lp_peer_waits_free(waits);
    return succeeded;
}

void lp_peer_waits_free(lp_peer_waits *waits) {
    free(waits->pairs);
    free(waits->totals);
    *waits = (lp_peer_waits){0};
}

static bool add_inside(lp_records *records, const void *record) {
    lp_waiting_inside *sum = lp_records_get(records, record);
    if (sum)
        lp_accumulate(&sum->ns, ((const lp_waiting_inside *)record)->ns);
    return sum != NULL;
}

static bool take_for_ancestors(lp_records *records, int32_t rank, const lp_zone_run *run,
                               const lp_ended_zone *wait) {
    lp_waiting_inside inside = {.rank = rank, .ns = lp_length(wait->begin, wait->end)};
    uint16_t ancestor = wait->place.parent;
    for (unsigned depth = wait->place.depth; depth > 0; depth--) {
        inside.site = run->block->sites[run->block->ancestors[ancestor].code];
        if (!add_inside(records, &inside))
            return false;
        ancestor = run->block->ancestors[ancestor].parent;
    }
    return true;
}

bool lp_waiting_inside_compute(lapse_trace *trace, const lp_filter *filter, lp_records *records) {
    lp_filter all_calls = *filter;
    all_calls.names.count = 0;
    *records = LP_RECORDS_OF(int32_t[2], lp_waiting_inside);
    bool succeeded =
        gather(trace, &all_calls, &(wait_pass){take_for_ancestors, add_inside}, records);
    if (!succeeded)
        lp_records_free(records);
    return succeeded;
}
