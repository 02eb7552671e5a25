#include "kinds/ranks/ranks.h"

#include "common/containers.h"
#include "query/names.h"
#include "store/store.h"

#include <stdlib.h>

int32_t lp_rank_of(const lapse_trace *trace, lapse_id id) {
    const lapse_definition *process = lapse_trace_definition(trace, lp_process_of(trace, id));
    return process && (process->flags & LAPSE_PROCESS_HAS_RANK) ? process->line : -1;
}

LP_ORDER(compare_ranks, lp_rank, LP_RISING(number), LP_RISING(process));

/* Marks them in `places` meanwhile. */
static bool list_processes(const lapse_trace *trace, const bool *tracks, lp_ranks *list) {
    size_t capacity = 0;
    const lapse_definition *track;
    for (lapse_id id = 1; (track = lapse_trace_definition(trace, id)); id++) {
        lapse_id process = lp_is_track(track) ? lp_process_of(trace, id) : 0;
        if (!process || list->places[process] || (tracks && !tracks[id]))
            continue;
        lp_rank *rank = LP_APPEND(list->ranks, list->count, capacity);
        if (!rank)
            return false;
        *rank = (lp_rank){
            .process = process, .number = lp_rank_of(trace, process), .clock_error_ns = -1};
        list->places[process] = 1;
    }
    lp_sort(list->ranks, list->count, sizeof *list->ranks, compare_ranks, NULL);
    return true;
}

static void join_processes_of_a_rank(lp_ranks *list) {
    bool has_ranks = list->count && list->ranks[list->count - 1].number >= 0;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        lp_rank rank = list->ranks[i];
        bool is_new = !has_ranks ||
                      (rank.number >= 0 && (!kept || list->ranks[kept - 1].number != rank.number));
        if (is_new)
            list->ranks[kept++] = rank;
        list->places[rank.process] = (uint32_t)kept;
    }
    list->count = kept;
}

/* Until all are known, the offset is that of Unix time from the rank's clock. */
static void take_property(lp_rank *rank, lp_clock_reading *first,
                          const lapse_definition *property) {
    lp_clock_reading reading;
    if (!rank->host && strcmp(property->name, "host") == 0) {
        rank->host = property->id;
    } else if (!rank->is_dated && strcmp(property->name, LP_CLOCK_ZERO_PROPERTY) == 0) {
        rank->is_dated = true;
        rank->clock_offset_ns = strtoll(property->detail, NULL, 10);
    } else if (lp_parse_clock_reading(property, &reading)) {
        if (rank->clock_error_ns < 0)
            *first = reading;
        if (reading.unix_ns > first->unix_ns)
            rank->clock_drift =
                (double)(reading.time - first->time) / (double)(reading.unix_ns - first->unix_ns) -
                1;
        rank->is_dated = true;
        rank->clock_offset_ns = first->unix_ns - first->time;
        rank->clock_error_ns = LP_MAX(rank->clock_error_ns, reading.error_ns);
    }
}

static bool sum_up(const lapse_trace *trace, lp_ranks *list) {
    lp_map hosts = {0};
    bool succeeded = true;
    for (size_t i = list->count; i-- > 0;) {
        lp_rank *rank = &list->ranks[i];
        rank->is_dated = rank->is_dated && list->ranks[0].is_dated;
        rank->clock_offset_ns =
            lp_wrapping_subtract(list->ranks[0].clock_offset_ns, rank->clock_offset_ns);
        list->clock_error_ns = rank->clock_error_ns < 0 || list->clock_error_ns < 0
                                   ? -1
                                   : LP_MAX(list->clock_error_ns, rank->clock_error_ns);
        const lapse_definition *host = lapse_trace_definition(trace, rank->host);
        if (host && !lp_map_insert(&hosts, lp_hash_string(0, host->detail)))
            succeeded = false;
    }
    if (list->count == 0)
        list->clock_error_ns = -1;
    list->hosts = hosts.count;
    lp_map_free(&hosts);
    return succeeded;
}

bool lp_ranks_list(const lapse_trace *trace, const bool *tracks, lp_ranks *ranks) {
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    *ranks = (lp_ranks){.places = calloc((size_t)last_id + 1, sizeof *ranks->places)};
    bool succeeded = ranks->places && list_processes(trace, tracks, ranks);
    lp_clock_reading *firsts = succeeded ? calloc(ranks->count + 1, sizeof *firsts) : NULL;
    if (firsts)
        join_processes_of_a_rank(ranks);
    for (lapse_id id = 1; firsts && id <= last_id; id++) {
        const lapse_definition *definition = lapse_trace_definition(trace, id);
        uint32_t place = ranks->places[id] = ranks->places[lp_process_of(trace, id)];
        if (place && definition->kind == LAPSE_DEFINES_PROPERTY)
            take_property(&ranks->ranks[place - 1], &firsts[place - 1], definition);
    }
    succeeded = firsts && sum_up(trace, ranks);
    free(firsts);
    if (!succeeded)
        lp_ranks_free(ranks);
    return succeeded;
}

void lp_ranks_free(lp_ranks *ranks) {
    free(ranks->ranks);
    free(ranks->places);
    *ranks = (lp_ranks){0};
}

bool lp_is_openmp_worker(const lapse_definition *thread) {
    static const char prefix[] = "OpenMP ";
    return thread && thread->kind == LAPSE_DEFINES_THREAD &&
           strncmp(thread->name, prefix, sizeof prefix - 1) == 0;
}
