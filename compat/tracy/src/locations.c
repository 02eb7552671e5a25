/* Sites for the source locations that programs make themselves.
 *
 * A location may be read-only, so it cannot hold an id, and it may be on the heap, where its
 * address and those of its strings come back with other content. The cache therefore trusts no
 * address: it only suggests a site, whose own copies of the strings are then compared. A slot is
 * one word, and needs no lock. */
#include "layer.h"

#define TRACY_CACHE_BITS 14

static lapse_site *tracy_site_cache[1 << TRACY_CACHE_BITS];

static bool tracy_is_same_text(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

lapse_site *lapse_tracy_site_at(const void *location, const char *name, const char *function,
                                const char *file, uint32_t line, uint32_t color) {
    uint64_t hash = ((uintptr_t)location + line) * UINT64_C(0x9e3779b97f4a7c15);
    lapse_site **slot = &tracy_site_cache[hash >> (64 - TRACY_CACHE_BITS)];
    lapse_site *site = LP_ACQUIRE(slot); /* pairs with the release below */
    if (site && site->line == line && site->color == color &&
        tracy_is_same_text(site->name, name ? name : function) &&
        tracy_is_same_text(site->function, function) && tracy_is_same_text(site->file, file))
        return site;
    lapse_site description = {name, function, file, line, color, LAPSE_ON, 0, 0};
    site = lapse_site_define(&description);
    LP_RELEASE(slot, site);
    return site;
}

/* The sizes are of the description's name, function and file. */
static lapse_site *tracy_define_sized(lapse_site description, const size_t sizes[3], char *room) {
    const char **strings[3] = {&description.name, &description.function, &description.file};
    for (int i = 0; i < 3; room += sizes[i++] + 1)
        *strings[i] = tracy_terminate(room, *strings[i], sizes[i]);
    return lapse_site_define(&description);
}

/* Apart, so that the usual case fits the small stack of a fiber. */
LP_OUT_OF_LINE static lapse_site *tracy_define_long(lapse_site description, const size_t sizes[3]) {
    char room[3 * sizeof(tracy_name)];
    return tracy_define_sized(description, sizes, room);
}

uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_size,
                                    const char *function, size_t function_size, const char *name,
                                    size_t name_size, uint32_t color) {
    const size_t sizes[3] = {tracy_text_size(name, name_size, LAPSE_MAX_NAME),
                             tracy_text_size(function, function_size, LAPSE_MAX_NAME),
                             tracy_text_size(file, file_size, LAPSE_MAX_NAME)};
    lapse_site description = {sizes[0] ? name : NULL, function, file, line, color, LAPSE_ON, 0, 0};
    char room[512];
    if (sizes[0] + sizes[1] + sizes[2] + 3 > sizeof room)
        return (uintptr_t)tracy_define_long(description, sizes);
    return (uintptr_t)tracy_define_sized(description, sizes, room);
}

uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file, size_t file_size,
                               const char *function, size_t function_size, uint32_t color) {
    return ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, NULL, 0,
                                      color);
}
