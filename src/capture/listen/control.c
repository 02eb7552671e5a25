#include "control.h"

#include "../outputs/flight.h"
#include "../sampling/sampled.h"
#include "listener.h"

#include <errno.h>

enum {
    LP_SITE_PAGE_BYTES = 128 << 10
};

/* The mean says nothing of a program that has stopped making frames. */
static int64_t recent_frame_ns(lp_pool *pool) {
    int64_t mean = LP_PEEK(&pool->frame_rate.mean_ns);
    lp_record *set = lp_pool_record(pool, LP_PEEK(&pool->frame_rate.set), LP_RECORD_FRAME_SET);
    int64_t began = set ? LP_PEEK(&set->state.frames.began_ns) : 0;
    int64_t open_for = began ? lp_pool_ns(pool) - began : 0;
    return open_for > LP_SECOND ? LP_MAX(mean, open_for) : mean;
}

static uint64_t touched_pool_bytes(const lp_pool *pool) {
    uint64_t words = (uint64_t)LP_PEEK(&pool->chunks_touched) * LP_CHUNK_WORDS +
                     (uint64_t)LP_PEEK(&pool->slots_touched) * LP_SLOT_WORDS;
    return words * sizeof(uint64_t) + LP_PEEK(&pool->record_bytes_used);
}

static lp_record *parameter_named(lp_pool *pool, const char *name) {
    lp_record *parameter;
    for (uint32_t i = 0; (parameter = lp_pool_parameter(pool, i)) != NULL; i++)
        if (strcmp(lp_record_name(parameter), name) == 0)
            break;
    return parameter;
}

/* A forked child has its parent's parameters, so each name counts once. */
static void put_parameters(const lp_drain *drain, lp_buffer *status) {
    size_t count = 0;
    for (const lp_source *source = drain->sources; source; source = source->next) {
        const lp_record *parameter;
        for (uint32_t i = 0; (parameter = lp_pool_parameter(source->pool, i)) != NULL; i++) {
            const lp_source *first = drain->sources;
            while (first != source && !parameter_named(first->pool, lp_record_name(parameter)))
                first = first->next;
            if (first != source || count++ >= LP_MAX_PARAMETERS)
                continue;
            lp_put_c_string(status, lp_record_name(parameter));
            lp_put_varint(status, LP_PEEK(&parameter->state.parameter.type));
            lp_put_signed(status, LP_PEEK(&parameter->state.parameter.value));
        }
    }
}

/* Only a recorder can tell: a drain inside the program stops with it. */
static bool every_process_is_stopped(const lp_drain *drain) {
    bool has_any = false;
    for (const lp_source *source = drain->sources; source; source = source->next) {
        if (source->is_placeholder && has_any)
            break;
        uint32_t process =
            source->is_placeholder ? drain->sampler->child : lp_outer_process_id(source);
        if (!process || process == lp_os_process_id() || !lp_os_process_is_stopped(process))
            return false;
        has_any = true;
    }
    return has_any;
}

void lp_control_describe(lp_drain *drain, uint64_t backlog, lp_buffer *status) {
    const lp_ring *ring = lp_flight_ring(drain);
    uint64_t memory = (ring ? ring->size : 0) + lp_listener_memory(drain);
    unsigned flags =
        (ring ? LP_STATUS_FLIGHT_RECORDER : 0) | (drain->sources ? LP_STATUS_SUSPENDED : 0);
    int64_t frame_ns = 0;
    flags |= lp_sampler_records(drain, LP_SAMPLING_CPU) ? LP_STATUS_CPU_SAMPLES : 0;
    flags |= lp_sampler_records(drain, LP_SAMPLING_SWITCHES) ? LP_STATUS_CONTEXT_SWITCHES : 0;
    flags |= every_process_is_stopped(drain) ? LP_STATUS_STOPPED : 0;
    for (lp_source *source = drain->sources; source; source = source->next) {
        if (source->is_placeholder && source != drain->sources)
            break;
        uint64_t gate = LP_PEEK(&source->pool->gate);
        if (!(gate & LP_GATE_SUSPENDED))
            flags &= ~(unsigned)LP_STATUS_SUSPENDED;
        if (!(gate & LAPSE_DETAIL_GATE_CLOSED))
            flags |= LP_STATUS_RECORDING;
        memory += touched_pool_bytes(source->pool);
        frame_ns = frame_ns ? frame_ns : recent_frame_ns(source->pool);
    }
    lapse_id first = drain->sources && drain->sources->process ? drain->sources->process
                                                               : lp_sampler_first_process(drain);
    const lapse_definition *process = first ? lp_encoder_definition(drain->encoder, first) : NULL;
    lp_put_varint(status, flags);
    lp_put_varint(status, memory);
    lp_put_varint(status, backlog + drain->words_read * sizeof(uint64_t));
    lp_put_varint(status, (uint64_t)frame_ns);
    lp_put_varint(status, drain->sources ? LP_PEEK(&drain->sources->pool->readers) : 0);
    lp_put_varint(status, process ? (uint64_t)process->number : 0);
    lp_put_c_string(status, process ? process->name : "");
    put_parameters(drain, status);
}

void lp_control_set_suspended(lp_drain *drain, bool suspended) {
    for (lp_source *source = drain->sources; source; source = source->next)
        lp_pool_set_suspended(source->pool, suspended, 0);
}

static void put_live_site(lp_pool *pool, lapse_id id, lp_buffer *reply) {
    const lp_record *site = lp_pool_record(pool, id, LP_RECORD_SITE);
    if (!site || id == LP_OVERFLOW_SITE)
        return;
    unsigned site_state = LP_LOAD(&pool->site_states[id]);
    lp_put_c_string(reply, lp_record_name(site));
    lp_put_c_string(reply, lp_record_file(site));
    lp_put_varint(reply, site->site.line);
    lp_put_varint(reply, lp_status_in(site_state));
    lp_put_signed(reply, LP_PEEK(&site->state.site.threshold_ns));
    lp_put_signed(reply, LP_PEEK(&site->state.site.source_threshold_ns));
}

/* A page at a time, so that a million sites hold up neither the drain nor the stream. A cursor is
 * the number of a source and the last id done; the one returned is 0 at the end. */
static uint64_t put_site_page(const lp_drain *drain, uint64_t cursor, lp_buffer *page) {
    uint64_t number = 0;
    for (const lp_source *source = drain->sources; source; source = source->next, number++) {
        if (number < cursor >> 32)
            continue;
        uint32_t last = LP_MIN(LP_LOAD(&source->pool->last_record), LP_MAX_RECORDS - 1u);
        for (lapse_id id = number == cursor >> 32 ? (lapse_id)cursor : 0; id < last;) {
            put_live_site(source->pool, ++id, page);
            if (page->size >= LP_SITE_PAGE_BYTES)
                return number << 32 | id;
        }
    }
    return 0;
}

static lp_control_outcome list_sites(const lp_drain *drain, uint64_t cursor, lp_buffer *result) {
    lp_buffer page = {NULL, 0, 0, false};
    lp_put_varint(result, put_site_page(drain, cursor, &page));
    lp_put_bytes(result, page.bytes, page.size);
    lp_control_outcome outcome = page.failed ? LP_CONTROL_FULL : LP_CONTROL_DONE;
    lp_buffer_free(&page);
    return outcome;
}

static lp_control_outcome set_rule_everywhere(const lp_drain *drain, const char *pattern,
                                              lp_rule_kind kind, int64_t value) {
    for (const lp_source *source = drain->sources; source; source = source->next) {
        int error = lp_pool_set_rule(source->pool, pattern, kind, value);
        if (error)
            return error == ENOSPC ? LP_CONTROL_FULL : LP_CONTROL_INVALID;
    }
    return LP_CONTROL_DONE;
}

static lp_control_outcome set_parameter_everywhere(const lp_drain *drain, const char *name,
                                                   int64_t value) {
    lp_control_outcome outcome = LP_CONTROL_NOT_FOUND;
    for (const lp_source *source = drain->sources; source; source = source->next) {
        lp_record *parameter = parameter_named(source->pool, name);
        if (!parameter)
            continue;
        bool is_bool = LP_PEEK(&parameter->state.parameter.type) == LAPSE_PARAMETER_BOOL;
        LP_EXCHANGE(&parameter->state.parameter.value, is_bool ? (int64_t)(value != 0) : value);
        /* Pairs with the load in the client's run_callbacks_of, which then reads the value. */
        LP_ADD(&parameter->state.parameter.times_set, 1);
        LP_ADD(&source->pool->parameter_wake_ups, 1);
        lp_os_wake(&source->pool->parameter_wake_ups);
        outcome = LP_CONTROL_DONE;
    }
    return outcome;
}

static lp_control_outcome change_sampling(lp_drain *drain, lp_sampling_part part, int64_t value,
                                          lp_buffer *result) {
    int error = lp_sampler_change(drain, part, value);
    if (error != ENOTSUP)
        return error ? LP_CONTROL_INVALID : LP_CONTROL_DONE;
    lp_put_c_string(result, lp_sampler_method(drain, part));
    return LP_CONTROL_UNAVAILABLE;
}

static lp_control_outcome carry_out(lp_drain *drain, lp_input request, lp_buffer *result) {
    uint64_t kind = lp_get_varint(&request);
    int64_t value = lp_get_signed(&request);
    const char *text = lp_get_c_string(&request);
    int64_t deadline = request.left ? lp_get_signed(&request) : INT64_MAX;
    if (request.failed)
        return LP_CONTROL_INVALID;
    /* It lay in the socket while the program was stopped, and whoever asked may have given up. */
    if (lp_os_unix_ns() > deadline)
        return LP_CONTROL_TOO_LATE;
    switch (kind) {
    case LP_CONTROL_SUSPEND:
        lp_control_set_suspended(drain, value != 0);
        return LP_CONTROL_DONE;
    case LP_CONTROL_SITES:
        return list_sites(drain, (uint64_t)value, result);
    case LP_CONTROL_STATUS:
        return set_rule_everywhere(drain, text, LP_RULE_STATUS, value);
    case LP_CONTROL_THRESHOLD:
        return set_rule_everywhere(drain, text, LP_RULE_THRESHOLD, LP_MAX(value, -1));
    case LP_CONTROL_PARAMETER:
        return set_parameter_everywhere(drain, text, value);
    case LP_CONTROL_CPU_SAMPLES:
        return change_sampling(drain, LP_SAMPLING_CPU, value, result);
    case LP_CONTROL_CONTEXT_SWITCHES:
        return change_sampling(drain, LP_SAMPLING_SWITCHES, value, result);
    case LP_CONTROL_SAMPLE_RATE:
        return change_sampling(drain, LP_SAMPLING_RATE, value, result);
    default:
        return LP_CONTROL_UNKNOWN;
    }
}

void lp_control_serve(lp_drain *drain, lp_input request, lp_buffer *reply) {
    size_t outcome_at = reply->size;
    lp_put_varint(reply, LP_CONTROL_DONE);
    lp_control_outcome outcome = carry_out(drain, request, reply);
    if (!reply->failed)
        reply->bytes[outcome_at] = (uint8_t)outcome;
}
