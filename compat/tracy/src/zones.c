/* The zones of the C ABI. A context's id is the zone's token, and a handle is a site's address. */
#include "layer.h"

TracyCZoneCtx ___tracy_emit_zone_begin(const struct ___tracy_source_location_data *location,
                                       int32_t active) {
    bool records = active && location && lapse_is_recording();
    return lapse_tracy_context(records ? lapse_begin(tracy_site_of(location)) : 0);
}

TRACY_TAKES_STACK TracyCZoneCtx ___tracy_emit_zone_begin_callstack(
    const struct ___tracy_source_location_data *location, int32_t depth, int32_t active) {
    bool records = active && location && lapse_is_recording();
    return lapse_tracy_context(
        records ? lapse_begin_with_stack(tracy_site_of(location), tracy_depth(depth), LAPSE_CALLER)
                : 0);
}

TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t handle, int32_t active) {
    return lapse_tracy_context(active && handle ? lapse_begin((lapse_site *)(uintptr_t)handle) : 0);
}

TRACY_TAKES_STACK TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t handle,
                                                                         int32_t depth,
                                                                         int32_t active) {
    lapse_site *site = active ? (lapse_site *)(uintptr_t)handle : NULL;
    return lapse_tracy_context(site ? lapse_begin_with_stack(site, tracy_depth(depth), LAPSE_CALLER)
                                    : 0);
}

void ___tracy_emit_zone_end(TracyCZoneCtx zone) {
    lapse_end(zone.id);
}

void ___tracy_emit_zone_text(TracyCZoneCtx zone, const char *text, size_t size) {
    if (zone.id && text)
        lapse_zone_text(zone.id, text, tracy_text_size(text, size, LAPSE_MAX_TEXT));
}

void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *name, size_t size) {
    if (zone.id && name)
        lapse_zone_name(zone.id, name, tracy_text_size(name, size, LAPSE_MAX_TEXT));
}

void ___tracy_emit_zone_text_fmt(TracyCZoneCtx zone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lapse_zone_vtextf(zone.id, format, arguments);
    va_end(arguments);
}

void ___tracy_emit_zone_name_fmt(TracyCZoneCtx zone, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lapse_zone_vnamef(zone.id, format, arguments);
    va_end(arguments);
}

void ___tracy_emit_zone_color(TracyCZoneCtx zone, uint32_t color) {
    lapse_zone_color(zone.id, color);
}

static char *tracy_prepend_number(char *end, uint64_t number, unsigned base) {
    do
        *--end = "0123456789abcdef"[number % base];
    while (number /= base);
    return end;
}

/* A zone has one value, but Tracy keeps every one, as a line of the text. printf would cost
 * several times as much as the rest of the zone. */
void ___tracy_emit_zone_value(TracyCZoneCtx zone, uint64_t value) {
    if (!zone.id)
        return;
    char line[sizeof "18446744073709551615 [0xffffffffffffffff]"], *end = line + sizeof line;
    end[-1] = ']';
    char *start = tracy_prepend_number(end - 1, value, 16) - 4;
    memcpy(start, " [0x", 4);
    start = tracy_prepend_number(start, value, 10);
    lapse_zone_text(zone.id, start, (size_t)(end - start));
    lapse_zone_value(zone.id, (int64_t)value);
}
