/* From the records in the kernel's rings to sampler records. The layouts are those of
 * linux/perf_event.h, for the sample_type that perf_events.c asks for. */
#include "../../base/atomic.h"
#include "../../base/bytes.h"
#include "perf.h"

#include <sys/sysmacros.h>

enum {
    LP_PERF_SMALL_RECORD_BYTES = 2048 /* more than a sample has beside its copy of the stack */
};

/* What is left of a record, in words. Reading past its end gives zeros. */
typedef struct lp_perf_words {
    const uint64_t *at, *end;
} lp_perf_words;

static uint64_t next_word(lp_perf_words *words) {
    return words->at < words->end ? *words->at++ : 0;
}

static size_t words_left(const lp_perf_words *words) {
    return (size_t)(words->end - words->at);
}

static void next_pair(lp_perf_words *words, uint32_t *first, uint32_t *second) {
    uint64_t word = next_word(words);
    memcpy(first, &word, sizeof *first);
    memcpy(second, (const char *)&word + sizeof *first, sizeof *second);
}

static bool take_text(const lp_perf_words *words, lp_sampler_record *taken) {
    size_t room = words_left(words) * sizeof(uint64_t);
    taken->bytes = words->at;
    taken->size = strnlen((const char *)words->at, room) + 1;
    return taken->size <= room;
}

/* The kernel's addresses, if there are any, and then the program's. A mark comes before each part.
 */
static void take_call_chain(lp_perf_words *words, lp_sampler_record *taken,
                            const lp_sampler_record_sink *sink) {
    uint64_t count = next_word(words);
    const uint64_t *const end = words->at + LP_MIN(count, words_left(words));
    if (words->at < end && *words->at == (uint64_t)PERF_CONTEXT_KERNEL) {
        lp_sampler_record chain = *taken;
        chain.kind = LP_SAW_KERNEL_CHAIN;
        chain.bytes = ++words->at;
        for (; words->at < end && *words->at < (uint64_t)PERF_CONTEXT_MAX; words->at++)
            chain.size += sizeof(uint64_t);
        sink->take(sink->context, &chain);
        taken->is_in_kernel = true;
    }
    while (words->at < end && *words->at >= (uint64_t)PERF_CONTEXT_MAX)
        words->at++;
    taken->kind = LP_SAW_FRAME_CHAIN;
    taken->bytes = words->at;
    taken->size = LP_MIN((size_t)(end - words->at), (size_t)LP_SAMPLE_DEPTH) * sizeof(uint64_t);
    words->at = end;
}

/* They come in the order of asm/perf_regs.h. */
static void take_registers(lp_perf_words *words, lp_thread_copy *thread) {
#ifdef __x86_64__
    static const uint8_t dwarf_numbers[] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                            8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < sizeof dwarf_numbers; i++)
        thread->registers[dwarf_numbers[i]] = next_word(words);
    thread->pc = thread->registers[16];
    thread->known = 0xffff;
#else
    for (size_t i = 0; i < 32; i++)
        thread->registers[i] = next_word(words);
    thread->pc = next_word(words);
    thread->known = 0xffffffff;
#endif
}

/* The sampler record has the call chain so far. */
static bool take_copied_stack(lp_perf_words *words, lp_copied_stack *stack,
                              lp_sampler_record *taken) {
    if (next_word(words) == PERF_SAMPLE_REGS_ABI_NONE)
        return false;
    stack->thread.chain_length = LP_MAX(taken->size / sizeof(uint64_t), (size_t)1) - 1;
    memcpy(stack->chain, (const uint64_t *)taken->bytes + 1,
           stack->thread.chain_length * sizeof(uint64_t));
    take_registers(words, &stack->thread);
    uint64_t room = next_word(words) / sizeof(uint64_t);
    size_t size = room && room < words_left(words)
                      ? (size_t)LP_MIN(words->at[room], room * sizeof(uint64_t))
                      : 0;
    size = LP_MIN(size, sizeof stack->bytes);
    memcpy(stack->bytes, words->at, size);
    stack->thread.stack_size = size;
    taken->kind = LP_SAW_COPIED_STACK;
    taken->bytes = stack;
    taken->size = offsetof(lp_copied_stack, bytes) + size;
    return true;
}

static bool take_mapping(lp_perf_words *words, lp_sampler_record *taken) {
    taken->kind = LP_SAW_MAPPING;
    next_pair(words, &taken->process, &taken->thread);
    taken->start = next_word(words);
    taken->length = next_word(words);
    taken->number = next_word(words);
    uint32_t major_number, minor_number;
    next_pair(words, &major_number, &minor_number);
    taken->device = makedev(major_number, minor_number);
    taken->inode = next_word(words);
    next_word(words); /* its generation */
    next_word(words); /* the protection and the flags */
    uint32_t announced = lp_linux_announced_thread(taken->start, taken->length);
    if (announced && !taken->inode) {
        taken->kind = LP_SAW_INNER_ID;
        taken->number = announced;
    }
    return take_text(words, taken);
}

static bool take_switch(const struct perf_event_header *header, lp_perf_words *words,
                        lp_sampler_record *taken) {
    bool is_out = header->misc & PERF_RECORD_MISC_SWITCH_OUT;
    taken->kind = is_out ? LP_SAW_SWITCH_OUT : LP_SAW_SWITCH_IN;
    taken->was_preempted = header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    next_pair(words, &taken->other_process, &taken->other_thread);
    /* A thread that has all but ended is number -1. */
    taken->has_other =
        header->type == PERF_RECORD_SWITCH_CPU_WIDE && taken->other_thread != UINT32_MAX;
    return true;
}

/* The tracepoint fires on the waker's core. Its raw data follow their size, a 32-bit number. */
static bool take_wake_up(const lp_wake_up_tracepoint *fields, const lp_perf_words *words,
                         lp_sampler_record *taken) {
    const unsigned in_interrupt = 0x08 | 0x10; /* hard or soft */
    const uint8_t *raw = (const uint8_t *)words->at + sizeof(uint32_t);
    if (LP_MAX(fields->thread_offset, fields->flags_offset) + 2 * sizeof(uint32_t) >
        words_left(words) * sizeof(uint64_t))
        return false;
    taken->kind = LP_SAW_WAKE_UP;
    if (!(raw[fields->flags_offset] & in_interrupt) && taken->thread != UINT32_MAX) {
        taken->other_process = taken->process;
        taken->other_thread = taken->thread;
    }
    taken->process = 0;
    memcpy(&taken->thread, raw + fields->thread_offset, sizeof taken->thread);
    return true;
}

static bool take_place_of_fault(lp_perf_words *words, lp_sampler_record *taken) {
    if (next_word(words) == PERF_SAMPLE_REGS_ABI_NONE)
        return false;
    taken->length = next_word(words);
    taken->start = next_word(words);
    return true;
}

static bool take_count(lp_os_perf *perf, lp_perf_stream stream, lp_perf_words *words,
                       lp_sampler_record *taken, const lp_sampler_record_sink *sink) {
    taken->is_count = true;
    taken->counter = perf->plan.counter;
    taken->number = 1;
    if (stream == LP_PERF_FAULTS) {
        taken->kind = LP_SAW_FAULT;
        taken->address = next_word(words);
        take_place_of_fault(words, taken);
        return true;
    }
    const bool is_of_faults = lp_counter_is_of_faults(taken->counter);
    uint64_t period = is_of_faults ? 0 : next_word(words);
    taken->scaled = lp_perf_scaled_part(perf, period);
    taken->number = perf->last_period = period + taken->scaled;
    take_call_chain(words, taken, sink);
    if (!perf->plan.unwinds)
        return !is_of_faults || take_place_of_fault(words, taken);
    if (!take_copied_stack(words, &perf->stack, taken))
        return !is_of_faults;
    taken->start = perf->stack.thread.pc;
    taken->length = perf->stack.thread.registers[LP_PERF_STACK_POINTER];
    return true;
}

/* False if there is nothing to report. */
static bool take_body(lp_os_perf *perf, const struct perf_event_header *header,
                      lp_perf_words *words, lp_sampler_record *taken,
                      const lp_sampler_record_sink *sink) {
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        taken->number = (uint64_t)perf->plan.period_ns;
        take_call_chain(words, taken, sink);
        return !perf->plan.unwinds || take_copied_stack(words, &perf->stack, taken) ||
               taken->is_in_kernel;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return take_switch(header, words, taken);
    case PERF_RECORD_MMAP2:
        return take_mapping(words, taken);
    case PERF_RECORD_COMM:
        taken->kind = header->misc & PERF_RECORD_MISC_COMM_EXEC ? LP_SAW_PROGRAM : LP_SAW_NAME;
        next_pair(words, &taken->process, &taken->thread);
        return take_text(words, taken);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        taken->kind = header->type == PERF_RECORD_FORK ? LP_SAW_BIRTH : LP_SAW_DEATH;
        next_pair(words, &taken->process, &taken->other_process);
        next_pair(words, &taken->thread, &taken->other_thread);
        return true;
    case PERF_RECORD_THROTTLE:
        taken->kind = LP_SAW_THROTTLING;
        taken->number = 1;
        return true;
    default:
        return false;
    }
}

void lp_perf_report_loss(lp_os_perf *perf, lp_perf_stream stream, uint64_t count, int64_t time,
                         const lp_sampler_record_sink *sink) {
    lp_sampler_record loss = lp_new_sampler_record(
        stream == LP_PERF_THREADS ? LP_SAW_LOST_SAMPLES : LP_SAW_LOST_SWITCHES, 0, 0, time);
    loss.number = count;
    perf->losses_reported[stream] += count;
    if (perf->plan.is_for_counter) {
        loss.kind = LP_SAW_LOST_COUNTS;
        loss.counter = perf->plan.counter;
        /* Of faults, the samples only show stacks. */
        if (stream == LP_PERF_THREADS)
            loss.number *= lp_counter_is_of_faults(loss.counter) ? 0 : perf->last_period;
    }
    if (loss.number)
        sink->take(sink->context, &loss);
}

static bool is_from_trusted_event(lp_os_perf *perf, uint32_t ring, uint32_t thread, uint64_t id) {
    if (perf->watched_threads.count == 1 || (perf->watches_whole_cores && ring >= perf->core_count))
        return true;
    uint64_t *trusted = lp_map_insert(&perf->trusted_events, (uint64_t)ring << 32 | thread);
    if (trusted && !*trusted)
        *trusted = id;
    return !trusted || *trusted == id;
}

/* A sample starts with its event, thread and time, and any other record ends with them. */
static void take_record(lp_os_perf *perf, uint32_t ring, const uint64_t *record,
                        const lp_sampler_record_sink *sink) {
    struct perf_event_header header;
    memcpy(&header, record, sizeof header);
    lp_perf_words words = {record + 1, record + header.size / sizeof(uint64_t)};
    if (words_left(&words) < 3)
        return;
    bool is_sample = header.type == PERF_RECORD_SAMPLE;
    lp_perf_words origin = {is_sample ? words.at + 1 : words.end - 3, words.end};
    uint64_t id = is_sample ? words.at[0] : words.end[-1];
    words.at += is_sample ? 3 : 0;
    words.end -= is_sample ? 0 : 3;
    lp_sampler_record taken = lp_new_sampler_record(LP_SAW_SAMPLE, 0, 0, 0);
    next_pair(&origin, &taken.process, &taken.thread);
    taken.time = (int64_t)next_word(&origin);
    taken.core = ring % perf->core_count;
    if (header.type == PERF_RECORD_LOST) {
        next_word(&words); /* the event */
        lp_perf_report_loss(perf, (lp_perf_stream)(ring / perf->core_count), next_word(&words),
                            taken.time, sink);
    } else if (is_sample && perf->plan.is_for_counter) {
        if (is_from_trusted_event(perf, ring, taken.thread, id) &&
            take_count(perf, (lp_perf_stream)(ring / perf->core_count), &words, &taken, sink))
            sink->take(sink->context, &taken);
    } else if (is_sample && ring >= perf->core_count) {
        if (take_wake_up(&perf->wake_ups, &words, &taken))
            sink->take(sink->context, &taken);
    } else if (is_from_trusted_event(perf, ring, taken.thread, id) &&
               take_body(perf, &header, &words, &taken, sink)) {
        sink->take(sink->context, &taken);
    }
}

static bool read_ring(lp_os_perf *perf, uint32_t index, const lp_sampler_record_sink *sink) {
    const lp_perf_ring *ring = &perf->rings[index];
    const char *data = (const char *)ring->page + (ring->mapped_size - ring->data_size);
    /* Pairs with the barrier that the kernel puts between a record and data_head. */
    const uint64_t head = LP_ACQUIRE(&ring->page->data_head), first = ring->page->data_tail;
    struct perf_event_header header;
    for (uint64_t tail = first; tail < head; tail += header.size) {
        size_t at = (size_t)tail % ring->data_size;
        memcpy(&header, data + at, sizeof header);
        if (header.size < sizeof header)
            break;
        const uint64_t *record = (const uint64_t *)(const void *)(data + at);
        size_t before_end = ring->data_size - at;
        if (before_end < header.size) {
            memcpy(perf->record, record, before_end);
            memcpy((char *)perf->record + before_end, data, header.size - before_end);
            record = perf->record;
        }
        take_record(perf, index, record, sink);
    }
    /* Samples come at a steady rate, unlike switches. */
    bool has_copies = index < perf->core_count && perf->plan.period_ns && perf->plan.unwinds;
    size_t largest = LP_PERF_SMALL_RECORD_BYTES + (has_copies ? lp_os_perf_copy_size(perf) : 0);
    if (!perf->plan.is_for_counter &&
        LP_PEEK(&ring->page->data_head) - first + largest > ring->data_size) {
        lp_sampler_record full =
            lp_new_sampler_record(LP_SAW_FULL_RING, 0, 0, lp_os_monotonic_ns());
        sink->take(sink->context, &full);
    }
    /* Pairs with the kernel's reading of data_tail, after which it writes over the records. */
    if (head != first)
        LP_RELEASE(&ring->page->data_tail, head);
    bool may_overflow = index < perf->core_count && perf->plan.is_for_counter &&
                        lp_counter_is_of_faults(perf->plan.counter);
    return !may_overflow && head - first > ring->data_size / (has_copies ? 5 : 32);
}

bool lp_os_perf_read(lp_os_perf *perf, const lp_sampler_record_sink *sink) {
    int64_t now = lp_os_monotonic_ns();
    if (now - perf->trusted_since_ns > LP_SECOND) {
        lp_map_free(&perf->trusted_events);
        perf->trusted_since_ns = now;
    }
    lp_perf_update_scale(perf, now);
    bool is_busy = false;
    for (uint32_t i = 0; i < perf->core_count * LP_PERF_STREAMS; i++)
        if (perf->rings[i].page && read_ring(perf, i, sink))
            is_busy = true;
    return is_busy;
}
