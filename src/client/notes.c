/* What a program says about an open zone. Like the end, a note looks only at the token: a zone that
 * began while recording is recorded whole. */
#include "write.h"

/* A note has no time of its own, and reading none makes it cheap. */
LP_ALWAYS_INLINE lp_entry new_note(lp_entry_type type, lapse_token zone, uint64_t value,
                                   const char *text, size_t size) {
    lp_entry entry = lp_new_entry(type, zone, 0);
    if (type == LP_ENTRY_NAME || type == LP_ENTRY_TEXT)
        entry.text = lp_text_of(text, size);
    else
        lp_add_field(&entry, value);
    return entry;
}

LP_OUT_OF_LINE static void write_note_in_any_case(lp_entry_type type, lapse_token zone,
                                                  uint64_t value, const char *text, size_t size) {
    lp_thread *thread = lp_writing_thread();
    if (!thread)
        return;
    lp_entry entry = new_note(type, zone, value, text, size);
    lp_write(thread, &entry, LP_AN_EVENT);
}

LP_ALWAYS_INLINE void write_note(lp_entry_type type, lapse_token zone, uint64_t value,
                                 const char *text, size_t size) {
    if (!(zone & LP_TOKEN_RECORDED))
        return;
    lp_entry entry = new_note(type, zone, value, text, size);
    lp_thread *thread = lp_usual_thread();
    if (!thread || !lp_write_quickly(thread, &entry))
        write_note_in_any_case(type, zone, value, text, size);
}

LAPSE_PRINTF(3, 0)
static void write_formatted(lp_entry_type type, lapse_token zone, const char *format,
                            va_list arguments) {
    if (!(zone & LP_TOKEN_RECORDED))
        return;
    lp_scratch scratch;
    lapse_text text = lp_scratch_format(&scratch, format, arguments);
    write_note(type, zone, 0, text.bytes, text.size);
    lp_scratch_close(&scratch);
}

void lapse_zone_name(lapse_token zone, const char *name, size_t size) {
    write_note(LP_ENTRY_NAME, zone, 0, name, size);
}
void lapse_zone_text(lapse_token zone, const char *text, size_t size) {
    write_note(LP_ENTRY_TEXT, zone, 0, text, size);
}
void lapse_zone_value(lapse_token zone, int64_t value) {
    write_note(LP_ENTRY_VALUE, zone, (uint64_t)value, NULL, 0);
}
void lapse_zone_color(lapse_token zone, uint32_t color) {
    write_note(LP_ENTRY_COLOR, zone, color, NULL, 0);
}
void lapse_discard(lapse_token zone) {
    write_note(LP_ENTRY_DISCARD, zone, 0, NULL, 0);
}

void lapse_zone_vnamef(lapse_token zone, const char *format, va_list arguments) {
    write_formatted(LP_ENTRY_NAME, zone, format, arguments);
}
void lapse_zone_vtextf(lapse_token zone, const char *format, va_list arguments) {
    write_formatted(LP_ENTRY_TEXT, zone, format, arguments);
}

void lapse_zone_namef(lapse_token zone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_formatted(LP_ENTRY_NAME, zone, format, arguments);
    va_end(arguments);
}

void lapse_zone_textf(lapse_token zone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_formatted(LP_ENTRY_TEXT, zone, format, arguments);
    va_end(arguments);
}
