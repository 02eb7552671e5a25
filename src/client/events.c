/* Messages, values, locks, memory and flows: each call is one entry.
 *
 * Threads share no order but time. What lets go of something (a release, a free) is stamped before
 * it happens, and what takes it is stamped after, with a reading that cannot run ahead. */
#include "write.h"

LP_ALWAYS_INLINE bool takes_something(lapse_event_type type) {
    return type == LAPSE_EVENT_LOCK_OBTAIN || type == LAPSE_EVENT_ALLOCATE ||
           type == LAPSE_EVENT_FLOW_STEP || type == LAPSE_EVENT_FLOW_END ||
           type == LAPSE_EVENT_CONDITION_RETURN;
}

static void write_event(lp_thread *thread, lapse_event_type type, lapse_id subject, unsigned flags,
                        uint64_t number, lapse_text text) {
    lp_pool *pool = lp_pool_of(thread);
    lp_entry entry = lp_new_event(
        type, subject, takes_something(type) ? lp_pool_ordered_ticks(pool) : lp_pool_ticks(pool));
    entry.flags = flags;
    entry.text = text;
    lp_add_field(&entry, number);
    lp_write(thread, &entry, LP_AN_EVENT);
}

static const lapse_text no_text = {NULL, 0};

/* Stamps the event first. `thread` is what lp_usual_thread gave. */
LP_ALWAYS_INLINE bool write_event_quickly(lp_thread *thread, lapse_event_type type,
                                          lp_entry *entry) {
    if (!thread)
        return false;
    if (takes_something(type))
        lp_fence_counter();
    entry->ticks = lp_read_counter();
    return lp_write_quickly(thread, entry);
}

LP_OUT_OF_LINE static void record_event_in_any_case(lapse_event_type type, lapse_id subject,
                                                    unsigned flags, uint64_t number) {
    lp_thread *thread = lp_recording_thread(
        LAPSE_FAMILY_OF(type) == LAPSE_FAMILY_MEMORY ? LP_FOR_MEMORY : LP_FOR_EVENT);
    if (thread)
        write_event(thread, type, subject, flags, number, no_text);
}

LP_ALWAYS_INLINE void record_event(lapse_event_type type, lapse_id subject, unsigned flags,
                                   uint64_t number) {
    lp_entry entry = lp_new_event(type, subject, 0);
    entry.flags = flags;
    lp_add_field(&entry, number);
    if (!write_event_quickly(lp_usual_thread(), type, &entry))
        record_event_in_any_case(type, subject, flags, number);
}

LP_OUT_OF_LINE static void record_message_in_any_case(unsigned severity, uint32_t color,
                                                      const char *text, size_t size) {
    lp_thread *thread = lp_recording_thread(LP_FOR_EVENT);
    if (thread)
        write_event(thread, LAPSE_EVENT_MESSAGE, 0, severity, color, lp_text_of(text, size));
}

void lapse_message(lapse_severity severity, uint32_t color, const char *text, size_t size) {
    lp_entry entry = lp_new_event(LAPSE_EVENT_MESSAGE, 0, 0);
    entry.flags = (unsigned)severity <= LAPSE_FATAL ? severity : LAPSE_INFO;
    lp_add_field(&entry, color & 0xffffff);
    lp_thread *thread = lp_usual_thread();
    if (thread)
        entry.text = lp_text_of(text, size);
    if (!write_event_quickly(thread, LAPSE_EVENT_MESSAGE, &entry))
        record_message_in_any_case(entry.flags, color & 0xffffff, text, size);
}

void lapse_messagef(lapse_severity severity, uint32_t color, const char *format, ...) {
    if (!lapse_is_recording())
        return;
    lp_scratch scratch;
    va_list arguments;
    va_start(arguments, format);
    lapse_text text = lp_scratch_format(&scratch, format, arguments);
    va_end(arguments);
    lapse_message(severity, color, text.bytes, text.size);
    lp_scratch_close(&scratch);
}

void lapse_instant(lapse_site *site, const char *name) {
    lp_thread *thread = lp_recording_thread(LP_FOR_EVENT);
    if (thread && site && lp_site_is_admitted(thread, lp_site_id(site)))
        write_event(thread, LAPSE_EVENT_INSTANT, lp_site_id(site), 0, 0,
                    name ? lp_text_of(name, LAPSE_TERMINATED) : no_text);
}

lapse_id lapse_plot_define(const char *name) {
    return lp_define_name(LP_RECORD_PLOT, name);
}

static lp_record *find_plot(lapse_id plot) {
    lp_pool *pool = lp_client_pool();
    return pool ? lp_pool_record(pool, plot, LP_RECORD_PLOT) : NULL;
}

static void warn_about_plot(lapse_id id, const char *format) {
    const lp_record *plot = find_plot(id);
    lp_warn_about("value_misuse", format, plot ? lp_record_name(plot) : "(unknown)");
}

void lapse_plot_configure(lapse_id plot, lapse_plot_format format, unsigned flags, uint32_t color) {
    lp_record *record = find_plot(plot);
    uint64_t look =
        (uint64_t)(flags & 0xff) << 40 | (uint64_t)(format & 0xff) << 32 | (color & 0xffffff);
    if (record && LP_EXCHANGE(&record->state.plot_look, look) != look)
        lp_pool_note_change(lp_client_pool(), plot);
}

void lapse_plot(lapse_id plot, double value) {
    record_event(LAPSE_EVENT_VALUE, plot, LAPSE_DOUBLE, lp_bits_of_double(value));
}

static size_t size_of_value(lapse_value_type type) {
    static const uint8_t sizes[LAPSE_STRING] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

static uint64_t widen_value(lapse_value_type type, const void *value) {
    uint64_t bits = 0;
    float single;
    memcpy(&bits, value, size_of_value(type));
    switch (type) {
    case LAPSE_BOOL:
        return bits != 0;
    case LAPSE_INT8:
        return (uint64_t)(int64_t)(int8_t)bits;
    case LAPSE_INT16:
        return (uint64_t)(int64_t)(int16_t)bits;
    case LAPSE_INT32:
        return (uint64_t)(int64_t)(int32_t)bits;
    case LAPSE_FLOAT:
        memcpy(&single, value, sizeof single);
        return lp_bits_of_double(single);
    default:
        return bits;
    }
}

static lp_thread *thread_for_value(lapse_id plot, lapse_value_type type, bool is_missing) {
    lp_thread *thread = lp_recording_thread(LP_FOR_EVENT);
    if (!thread || ((unsigned)type <= LAPSE_STRING && !is_missing))
        return thread;
    warn_about_plot(plot, "a value of '%s' was null or of no known type, and was left out");
    return NULL;
}

void lapse_value(lapse_id plot, lapse_value_type type, const void *value) {
    lp_thread *thread = thread_for_value(plot, type, !value && type != LAPSE_STRING);
    if (thread && type == LAPSE_STRING)
        write_event(thread, LAPSE_EVENT_VALUE, plot, type, 0,
                    lp_text_of((const char *)value, LAPSE_TERMINATED));
    else if (thread && value)
        write_event(thread, LAPSE_EVENT_VALUE, plot, type, widen_value(type, value), no_text);
}

/* Returns how many fit. */
static size_t write_strings(lp_thread *thread, lapse_id plot, const char *const *strings,
                            size_t count) {
    size_t wanted = 0, taken = 0;
    for (size_t i = 0; i < count && wanted < LAPSE_MAX_TEXT; i++)
        wanted += lp_text_of(strings[i], LAPSE_TERMINATED).size + 1;
    lp_scratch scratch;
    lp_scratch_open(&scratch, wanted < LAPSE_MAX_TEXT ? wanted : LAPSE_MAX_TEXT);
    lapse_text joined = {scratch.bytes, 0};
    for (; taken < count; taken++) {
        lapse_text string = lp_text_of(strings[taken], LAPSE_TERMINATED);
        if (string.size >= scratch.capacity - joined.size)
            break;
        memcpy(scratch.bytes + joined.size, string.bytes, string.size + 1);
        joined.size += string.size + 1;
    }
    write_event(thread, LAPSE_EVENT_VALUE, plot, LAPSE_STRING | LAPSE_VALUE_IS_ARRAY, 0, joined);
    lp_scratch_close(&scratch);
    return taken;
}

void lapse_array(lapse_id plot, lapse_value_type type, const void *values, size_t count) {
    lp_thread *thread = thread_for_value(plot, type, !values && count);
    if (!thread)
        return;
    size_t taken = count;
    if (type == LAPSE_STRING) {
        taken = write_strings(thread, plot, (const char *const *)values, values ? count : 0);
    } else {
        if (taken > LAPSE_MAX_TEXT / size_of_value(type))
            taken = LAPSE_MAX_TEXT / size_of_value(type);
        lapse_text bytes = {(const char *)values, taken * size_of_value(type)};
        write_event(thread, LAPSE_EVENT_VALUE, plot, type | LAPSE_VALUE_IS_ARRAY, 0, bytes);
    }
    if (taken < count)
        warn_about_plot(plot, "an array of '%s' was over 64 KiB, and its end was left out");
}

lapse_id lapse_lock_define(const char *name, const char *file, uint32_t line) {
    lapse_site content = {name, NULL, file, line, 0, 0, 0, 0};
    lp_record *record = lp_define(LP_RECORD_LOCK, &content);
    return record ? record->site.id : 0;
}

/* liblapse-locks.so must not report the same wait again. */
LP_ALWAYS_INLINE void record_edge_of_wait(lapse_event_type type, lapse_id kind, unsigned flags,
                                          const void *address) {
    record_event(type, kind, flags, (uintptr_t)address);
    lapse_detail_thread *hot = lapse_detail_self;
    if (!(lp_gates(hot) & LP_GATE_NO_SLOT))
        ((lp_thread *)hot)->is_in_reported_wait =
            type == LAPSE_EVENT_LOCK_WAIT || type == LAPSE_EVENT_CONDITION_WAIT;
}

void lapse_lock_wait(lapse_id kind, const void *lock, unsigned mode) {
    record_edge_of_wait(LAPSE_EVENT_LOCK_WAIT, kind, mode, lock);
}
void lapse_lock_obtain(lapse_id kind, const void *lock, unsigned mode) {
    record_edge_of_wait(LAPSE_EVENT_LOCK_OBTAIN, kind, mode, lock);
}
void lapse_lock_give_up(lapse_id kind, const void *lock, unsigned mode) {
    record_edge_of_wait(LAPSE_EVENT_LOCK_GIVE_UP, kind, mode, lock);
}
void lapse_lock_release(lapse_id kind, const void *lock, unsigned mode) {
    record_event(LAPSE_EVENT_LOCK_RELEASE, kind, mode, (uintptr_t)lock);
}

void lapse_lock_mark(lapse_site *site, const void *lock) {
    if (site && lapse_is_recording())
        record_event(LAPSE_EVENT_LOCK_MARK, lp_site_id(site), 0, (uintptr_t)lock);
}

void lapse_condition_wait(lapse_id kind, const void *condition) {
    record_edge_of_wait(LAPSE_EVENT_CONDITION_WAIT, kind, 0, condition);
}
void lapse_condition_return(lapse_id kind, const void *condition, unsigned flags) {
    record_edge_of_wait(LAPSE_EVENT_CONDITION_RETURN, kind, flags, condition);
}
void lapse_condition_notify(lapse_id kind, const void *condition, unsigned flags) {
    record_event(LAPSE_EVENT_CONDITION_NOTIFY, kind, flags, (uintptr_t)condition);
}

lapse_id lapse_memory_pool_define(const char *name) {
    return lp_define_name(LP_RECORD_MEMORY_POOL, name);
}

static lapse_id or_default_pool(lapse_id pool) {
    return pool ? pool : (lapse_id)LP_DEFAULT_MEMORY_POOL;
}

LP_ALWAYS_INLINE lp_entry new_allocation(lapse_id pool, const void *address, size_t size) {
    lp_entry entry = lp_new_event(LAPSE_EVENT_ALLOCATE, or_default_pool(pool), 0);
    lp_add_field(&entry, (uintptr_t)address);
    lp_add_field(&entry, size);
    return entry;
}

LP_OUT_OF_LINE static void record_allocation_in_any_case(lapse_id pool, const void *address,
                                                         size_t size) {
    lp_thread *thread = lp_recording_thread(LP_FOR_MEMORY);
    if (!thread)
        return;
    lp_entry entry = new_allocation(pool, address, size);
    entry.ticks = lp_pool_ordered_ticks(lp_pool_of(thread));
    lp_write(thread, &entry, LP_AN_EVENT);
}

void lapse_alloc(lapse_id pool, const void *address, size_t size) {
    lp_entry entry = new_allocation(pool, address, size);
    if (lp_is_address_in(pool, address) &&
        !write_event_quickly(lp_usual_thread(), LAPSE_EVENT_ALLOCATE, &entry))
        record_allocation_in_any_case(pool, address, size);
}

void lapse_free(lapse_id pool, const void *address) {
    if (lp_is_address_in(pool, address))
        record_event(LAPSE_EVENT_FREE, or_default_pool(pool), 0, (uintptr_t)address);
}

void lapse_free_all(lapse_id pool) {
    record_event(LAPSE_EVENT_FREE_ALL, or_default_pool(pool), 0, 0);
}

void lapse_flow_begin(uint64_t flow) {
    record_event(LAPSE_EVENT_FLOW_BEGIN, 0, 0, flow);
}
void lapse_flow_step(uint64_t flow) {
    record_event(LAPSE_EVENT_FLOW_STEP, 0, 0, flow);
}
void lapse_flow_end(uint64_t flow) {
    record_event(LAPSE_EVENT_FLOW_END, 0, 0, flow);
}
