/* Taking call stacks.
 *
 * A frame is written as its module and its offset there, so the drain needs to know nothing of
 * what was loaded where and when. A module is defined at the first stack that passes through it.
 * The exported functions are kept out of line, or their caller would be another. */
#include "stacks.h"

#include "../base/bytes.h"
#include "../os/stacks.h"

enum {
    LP_KNOWN_MODULES = 4096,
    LP_MODULE_PROBES = 8
};

/* Each is a module's hash, with the id of its record in place of the low bits. */
static uint64_t known_modules[LP_KNOWN_MODULES];

/* 0 if there is no room. Its path would be too much for a small stack. */
static lapse_id define_own_module(uintptr_t address) {
    lp_os_mapping room;
    if (lp_os_map(&room, sizeof(lp_os_module), false))
        return 0;
    lp_os_module *module = (lp_os_module *)room.base;
    lp_record *record = NULL;
    if (lp_os_describe_own_module(address, module)) {
        lapse_site content = {"",
                              module->build_id,
                              module->path,
                              (uint32_t)module->bias,
                              (uint32_t)(module->bias >> 32),
                              0,
                              0,
                              0};
        record = lp_define(LP_RECORD_MODULE, &content);
    }
    if (record)
        LP_POKE(&record->state.modified_ns, module->modified_ns);
    lp_os_unmap(&room);
    return record ? record->site.id : 0;
}

static lapse_id id_of_module(const lp_os_frame *frame) {
    uint64_t hash = frame->module / LP_MAX_RECORDS, *place = NULL;
    for (unsigned probe = 0; probe < LP_MODULE_PROBES; probe++) {
        place = &known_modules[(hash + probe) % LP_KNOWN_MODULES];
        uint64_t known = LP_ACQUIRE(place); /* pairs with the release below */
        if (known / LP_MAX_RECORDS == hash)
            return (lapse_id)(known % LP_MAX_RECORDS);
        if (!known)
            break;
    }
    lapse_id id = define_own_module(frame->address);
    LP_RELEASE(place, hash * LP_MAX_RECORDS + id); /* shows other threads the record */
    return id;
}

typedef struct lp_taken_stack {
    unsigned count, depth; /* the latter as it was asked for */
    uint64_t module;       /* that of the last frame */
    lapse_id module_id;
    uint64_t frames[LAPSE_MAX_STACK_DEPTH];
} lp_taken_stack;

static bool take_stack_frame(void *context, const lp_os_frame *frame) {
    lp_taken_stack *stack = (lp_taken_stack *)context;
    if (frame->module != stack->module) {
        stack->module = frame->module;
        stack->module_id = frame->module ? id_of_module(frame) : 0;
    }
    if (stack->count == LAPSE_MAX_STACK_DEPTH) {
        stack->frames[stack->count - 1] = lp_pack_frame(0, 0, LP_CUT_ADDRESS);
        return false;
    }
    stack->frames[stack->count++] = lp_pack_frame(stack->module_id, frame->bias, frame->address);
    return stack->count < stack->depth;
}

static void start_stack(lp_taken_stack *stack, unsigned depth) {
    stack->count = 0;
    stack->depth = depth;
    stack->module = 0;
    stack->module_id = 0;
}

static bool write_stack(lp_thread *thread, const lp_taken_stack *stack, lp_entry_type type,
                        lapse_token zone, lp_weight weight) {
    lp_entry entry = lp_new_entry(type, zone, 0);
    entry.text.bytes = (const char *)stack->frames;
    entry.text.size = stack->count * sizeof *stack->frames;
    return lp_write(thread, &entry, weight) != 0;
}

static void add_stack_mark(lp_entry *event) {
    event->field_count = LP_EVENT_STACK_FIELD;
    lp_add_field(event, 1);
}

void lp_write_with_stack(lp_thread *thread, lp_entry *event, unsigned depth, const void *from) {
    lp_taken_stack stack;
    start_stack(&stack, depth);
    lp_os_walk_stack(from, take_stack_frame, &stack);
    add_stack_mark(event);
    if (write_stack(thread, &stack, LP_ENTRY_EVENT_STACK, 0, LP_AN_EVENT))
        lp_write(thread, event, LP_AN_EVENT);
}

void lp_write_crash_stack(lp_thread *thread, lp_entry *crash, const void *interrupted) {
    lp_os_mapping room; /* a program's own stack for signals may be very small */
    if (!interrupted || lp_os_map(&room, sizeof(lp_taken_stack), false))
        return;
    lp_taken_stack *stack = (lp_taken_stack *)room.base;
    start_stack(stack, UINT32_MAX);
    lp_os_walk_interrupted(interrupted, take_stack_frame, stack);
    if (write_stack(thread, stack, LP_ENTRY_EVENT_STACK, 0, LP_ESSENTIAL))
        add_stack_mark(crash);
    lp_os_unmap(&room);
}

LP_OUT_OF_LINE lapse_token lapse_begin_with_stack(lapse_site *site, unsigned depth,
                                                  const void *from) {
    lp_thread *thread = depth && site ? lp_recording_thread(LP_FOR_ZONE) : NULL;
    if (!thread || !lp_site_is_admitted(thread, lp_site_id(site)))
        return depth && !thread ? 0 : (lapse_begin)(site);
    lp_taken_stack stack;
    start_stack(&stack, depth);
    lp_os_walk_stack(from ? from : LAPSE_CALLER, take_stack_frame, &stack);
    lapse_token zone = lapse_begin(site);
    if (zone & LP_TOKEN_RECORDED)
        write_stack(thread, &stack, LP_ENTRY_ZONE_STACK, zone, LP_AN_EVENT);
    return zone;
}

LP_OUT_OF_LINE void(lapse_zone_stack)(lapse_token zone, unsigned depth, const void *from) {
    lp_thread *thread = depth && (zone & LP_TOKEN_RECORDED) ? lp_writing_thread() : NULL;
    if (!thread)
        return;
    lp_taken_stack stack;
    start_stack(&stack, depth);
    lp_os_walk_stack(from ? from : LAPSE_CALLER, take_stack_frame, &stack);
    write_stack(thread, &stack, LP_ENTRY_ZONE_STACK, zone, LP_AN_EVENT);
}

lapse_id lapse_script_call_define(const char *function, const char *file, uint32_t function_line,
                                  uint32_t line) {
    const lapse_site content = {function, NULL, file, line, function_line, 0, 0, 0};
    const lp_record *record = lp_define(LP_RECORD_SCRIPT_CALL, &content);
    return record ? record->site.id : 0;
}

void lapse_zone_script_stack(lapse_token zone, const lapse_id *calls, unsigned count) {
    lp_thread *thread = count && (zone & LP_TOKEN_RECORDED) ? lp_writing_thread() : NULL;
    if (!thread)
        return;
    lp_taken_stack stack;
    for (stack.count = 0; stack.count < LP_MIN(count, LAPSE_MAX_STACK_DEPTH); stack.count++)
        stack.frames[stack.count] = lp_pack_script_frame(calls[stack.count]);
    if (count > LAPSE_MAX_STACK_DEPTH)
        stack.frames[stack.count - 1] = lp_pack_frame(0, 0, LP_CUT_ADDRESS);
    write_stack(thread, &stack, LP_ENTRY_ZONE_STACK, zone, LP_AN_EVENT);
}

LP_OUT_OF_LINE void(lapse_message_with_stack)(lapse_severity severity, uint32_t color,
                                              const char *text, size_t size, unsigned depth,
                                              const void *from) {
    lp_thread *thread = depth ? lp_recording_thread(LP_FOR_EVENT) : NULL;
    if (!depth)
        lapse_message(severity, color, text, size);
    if (!thread)
        return;
    lp_entry entry = lp_new_event(LAPSE_EVENT_MESSAGE, 0, lp_pool_ticks(lp_pool_of(thread)));
    entry.flags = (unsigned)severity <= LAPSE_FATAL ? severity : LAPSE_INFO;
    entry.text = lp_text_of(text, size);
    lp_add_field(&entry, color & 0xffffff);
    lp_write_with_stack(thread, &entry, depth, from ? from : LAPSE_CALLER);
}

static void record_memory_with_stack(lapse_event_type type, lapse_id pool, const void *address,
                                     size_t size, unsigned depth, const void *from) {
    lp_thread *thread = lp_recording_thread(LP_FOR_MEMORY);
    if (!thread)
        return;
    lp_entry entry = lp_new_event(type, pool ? pool : (lapse_id)LP_DEFAULT_MEMORY_POOL,
                                  lp_pool_ordered_ticks(lp_pool_of(thread)));
    lp_add_field(&entry, (uintptr_t)address);
    lp_add_field(&entry, size);
    lp_write_with_stack(thread, &entry, depth, from);
}

LP_OUT_OF_LINE void(lapse_alloc_with_stack)(lapse_id pool, const void *address, size_t size,
                                            unsigned depth, const void *from) {
    if (depth && lp_is_address_in(pool, address))
        record_memory_with_stack(LAPSE_EVENT_ALLOCATE, pool, address, size, depth,
                                 from ? from : LAPSE_CALLER);
    else
        lapse_alloc(pool, address, size);
}

LP_OUT_OF_LINE void(lapse_free_with_stack)(lapse_id pool, const void *address, unsigned depth,
                                           const void *from) {
    if (depth && lp_is_address_in(pool, address))
        record_memory_with_stack(LAPSE_EVENT_FREE, pool, address, 0, depth,
                                 from ? from : LAPSE_CALLER);
    else
        lapse_free(pool, address);
}

LP_OUT_OF_LINE void(lapse_free_all_with_stack)(lapse_id pool, unsigned depth, const void *from) {
    if (depth)
        record_memory_with_stack(LAPSE_EVENT_FREE_ALL, pool, NULL, 0, depth,
                                 from ? from : LAPSE_CALLER);
    else
        lapse_free_all(pool);
}
