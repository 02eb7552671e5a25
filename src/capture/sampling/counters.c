/* Counters: each has perf events of its own beside the sampler's, so that one that the machine
 * lacks takes nothing else with it.
 *
 * The processor's counters are sampled, with a stack and a count for each sample. Faults come in
 * bursts, which samples would smear over whatever runs next, and too fast to copy a stack for each.
 * So every fault is reported with its instruction and stack pointer alone, and some with their
 * stacks too. The others wait for the next of those, and take the stack that was last seen at their
 * place. */
#include "sampled.h"

#include <errno.h>
#include <stdio.h>

enum {
    LP_MOST_FAULT_PLACES = 1 << 14
};

static bool is_counted(uint32_t set, unsigned counter) {
    return (set >> counter & 1) != 0;
}

static void append_to_method(lp_sampler *sampler, const char *separator, const char *text) {
    size_t size = strlen(sampler->counters_method);
    snprintf(sampler->counters_method + size, sizeof sampler->counters_method - size, "%s%s",
             size ? separator : "", text);
}

void lp_open_counters(lp_sampler *sampler, const lp_sampling_plan *plan) {
    for (unsigned i = 0; i < LP_COUNTERS; i++) {
        lp_sampling_plan own = *plan;
        own.is_for_counter = true;
        own.counter = (lapse_counter)i;
        own.has_switches = false;
        sampler->counter_errors[i] = 0;
        if (is_counted(plan->counters, i))
            sampler->counter_errors[i] = lp_os_perf_create(&sampler->counters[i], &own);
    }
}

/* A child that is forked meanwhile must not find it half freed. */
static void close_counter(lp_sampler *sampler, unsigned counter,
                          const lp_sampler_record_sink *sink) {
    lp_os_perf *perf = LP_EXCHANGE(&sampler->counters[counter], NULL);
    if (perf)
        lp_os_perf_close(perf, sink);
}

void lp_watch_counters(lp_sampler *sampler, uint32_t process, bool from_next_program) {
    for (unsigned i = 0; i < LP_COUNTERS; i++) {
        int error = sampler->counters[i]
                        ? lp_os_perf_watch(sampler->counters[i], process, from_next_program)
                        : 0;
        if (!error || error == ESRCH)
            continue;
        sampler->counter_errors[i] = error;
        close_counter(sampler, i, NULL);
    }
}

bool lp_read_counters(lp_sampler *sampler, const lp_sampler_record_sink *sink) {
    bool is_busy = false;
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        if (sampler->counters[i] && lp_os_perf_read(sampler->counters[i], sink))
            is_busy = true;
    return is_busy;
}

void lp_close_counters(lp_sampler *sampler, const lp_sampler_record_sink *sink) {
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        close_counter(sampler, i, sink);
}

void lp_abandon_counters(lp_sampler *sampler) {
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        if (sampler->counters[i])
            lp_os_perf_abandon(sampler->counters[i]);
}

/* Names all that are missing for the same reason, and takes them out of the set. */
static void warn_of_missing_counters(lp_sampler *sampler, uint32_t *missing, int error) {
    char line[2 * LP_METHOD_TEXT_SIZE] = "", why[160];
    size_t size = 0;
    for (unsigned i = 0; i < LP_COUNTERS; i++) {
        if (!is_counted(*missing, i) || sampler->counter_errors[i] != error)
            continue;
        size += (size_t)snprintf(line + size, sizeof line - size, "%s%s",
                                 size ? ", " : "not counted: ", lp_counter_name(i));
        *missing &= ~(1u << i);
    }
    if (error == ENOENT || error == EOPNOTSUPP || error == EINVAL || error == ENODEV)
        snprintf(why, sizeof why, "this processor or virtual machine does not offer that");
    else
        lp_os_explain_perf_failure(error, why, sizeof why);
    snprintf(line + size, sizeof line - size, ", because %s", why);
    append_to_method(sampler, "; ", line);
    if (sampler->has_warned_of_counters && !sampler->borrowers)
        return;
    if (!sampler->borrowers)
        lp_os_say("%s", line);
    lp_encoder_warn(sampler->drain->encoder, "counters_missing", line, 1);
}

void lp_describe_counters(lp_sampler *sampler, uint32_t wanted, int perf_error) {
    uint32_t missing = 0;
    if (wanted)
        sampler->counters_method[0] = '\0';
    for (unsigned i = 0; i < LP_COUNTERS; i++) {
        if (sampler->counters[i])
            append_to_method(sampler, ", ", lp_counter_name(i));
        else if (is_counted(wanted, i))
            missing |= 1u << i;
        if (perf_error)
            sampler->counter_errors[i] = perf_error;
    }
    bool lacks_any = missing != 0;
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        if (is_counted(missing, i))
            warn_of_missing_counters(sampler, &missing, sampler->counter_errors[i]);
    sampler->has_warned_of_counters |= lacks_any;
}

/* Counts */

/* With a stack pointer of 0, the instruction's whoever called it. */
static uint64_t fault_place(uint64_t instruction, uint64_t stack_pointer) {
    return instruction ^ stack_pointer * 0x9e3779b97f4a7c15u;
}

static lapse_stack_id stack_of_fault(lp_sampler *sampler, const lp_waiting_count *fault) {
    const lp_map *known = &fault->process->fault_stacks;
    const uint64_t *stack =
        lp_map_find(known, fault_place(fault->instruction, fault->stack_pointer));
    stack = stack ? stack : lp_map_find(known, fault_place(fault->instruction, 0));
    lp_code_map *code = fault->process->code;
    if (stack || !code)
        return stack ? (lapse_stack_id)*stack : 0;
    const lapse_location_id locations[] = {
        lp_code_map_locate(code, fault->time, fault->instruction),
        lp_code_map_locate(code, fault->time, LP_CUT_ADDRESS)};
    return lp_encoder_stack(sampler->drain->encoder, locations, 2);
}

static void write_count(lp_sampler *sampler, const lp_waiting_count *count) {
    lapse_event event = lp_plain_event(LAPSE_EVENT_COUNT, count->track, count->time);
    event.flags = count->counter;
    event.number = count->number;
    event.size = count->scaled;
    event.stack = count->instruction ? stack_of_fault(sampler, count) : count->stack;
    lp_encoder_event(sampler->drain->encoder, &event);
}

void lp_settle_counts(lp_sampler *sampler, lapse_id track) {
    size_t kept = 0;
    for (size_t i = 0; i < sampler->waiting_count; i++) {
        if (track && sampler->waiting[i].track != track)
            sampler->waiting[kept++] = sampler->waiting[i];
        else
            write_count(sampler, &sampler->waiting[i]);
    }
    sampler->waiting_count = kept;
}

void lp_forget_fault_stacks(lp_sampler *sampler, lp_sampled_process *process) {
    lp_settle_counts(sampler, 0);
    lp_map_free(&process->fault_stacks);
}

static void learn_fault_stack(lp_sampled_process *process, const lp_sampler_record *sample,
                              lapse_stack_id stack) {
    if (process->fault_stacks.count >= LP_MOST_FAULT_PLACES)
        lp_map_free(&process->fault_stacks);
    const uint64_t places[] = {fault_place(sample->start, sample->length),
                               fault_place(sample->start, 0)};
    for (size_t i = 0; i < 2; i++) {
        uint64_t *known = lp_map_insert(&process->fault_stacks, places[i]);
        if (known)
            *known = stack;
    }
}

/* A thread's events must stay in order, so its samples of other counters wait too. */
void lp_take_count(lp_sampler *sampler, lp_sampled_process *process, lapse_id track,
                   const lp_sampler_record *record, lapse_stack_id stack) {
    bool is_fault = record->kind == LP_SAW_FAULT;
    if (is_fault && record->address - process->pool_address < process->pool_size)
        return;
    lp_waiting_count count = {
        process,        track,          record->counter, record->time,
        record->number, record->scaled, stack,           is_fault ? record->start : 0,
        record->length};
    if (!is_fault && lp_counter_is_of_faults(record->counter)) {
        learn_fault_stack(process, record, stack);
        lp_settle_counts(sampler, count.track);
    } else if (LP_RESERVE(sampler->waiting, sampler->waiting_capacity,
                          sampler->waiting_count + 1)) {
        sampler->waiting[sampler->waiting_count++] = count;
    } else {
        write_count(sampler, &count);
    }
}

void lp_take_lost_counts(lp_sampler *sampler, const lp_sampler_record *loss) {
    char text[128];
    lapse_event event = lp_plain_event(LAPSE_EVENT_COUNTS_LOST, sampler->first_process, loss->time);
    event.flags = loss->counter;
    event.number = loss->number;
    lp_encoder_event(sampler->drain->encoder, &event);
    snprintf(text, sizeof text, "%s were dropped because they were not read in time",
             lp_counter_name(loss->counter));
    lp_encoder_warn(sampler->drain->encoder, "counts_lost", text, loss->number);
}

void lp_take_idle_counter(lp_sampler *sampler, const lp_sampler_record *idle) {
    char text[128];
    snprintf(text, sizeof text, "not counted: %s, because the processor never had a counter free",
             lp_counter_name(idle->counter));
    lp_encoder_warn(sampler->drain->encoder, "counters_missing", text, 1);
}
