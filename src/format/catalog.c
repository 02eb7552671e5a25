#include "catalog.h"

#include "../base/cut_text.h"

/* Points the strings of `definition` at copies that lie one after the other in `strings`. */
static void catalog_point_at(lapse_definition *definition, lp_input strings) {
    definition->name = lp_get_c_string(&strings);
    definition->detail = lp_get_c_string(&strings);
    definition->file = lp_get_c_string(&strings);
}

static void catalog_put_strings(lp_buffer *buffer, const lapse_definition *definition) {
    lp_put_c_string(buffer, definition->name);
    lp_put_c_string(buffer, definition->detail);
    lp_put_c_string(buffer, definition->file);
}

/* Brings the strings into the form in which they are kept, in catalog->strings for now. */
static bool catalog_stage(lp_catalog *catalog, lapse_definition *definition) {
    lp_buffer_clear(&catalog->strings);
    catalog_put_strings(&catalog->strings, definition);
    catalog_point_at(definition, lp_input_of(catalog->strings.bytes, catalog->strings.size));
    return !catalog->strings.failed;
}

static bool catalog_keep_staged(const lp_catalog *catalog, lapse_definition *definition) {
    void *strings = lp_malloc(catalog->strings.size);
    if (!strings)
        return false;
    memcpy(strings, catalog->strings.bytes, catalog->strings.size);
    catalog_point_at(definition, lp_input_of(strings, catalog->strings.size));
    definition->name = (const char *)strings;
    return true;
}

static bool catalog_same_content(const lapse_definition *a, const lapse_definition *b) {
    return a->kind == b->kind && a->parent == b->parent && a->flags == b->flags &&
           a->line == b->line && a->color == b->color && a->number == b->number &&
           strcmp(a->name, b->name) == 0 && strcmp(a->detail, b->detail) == 0 &&
           strcmp(a->file, b->file) == 0;
}

/* Where the staged definition's id is, or belongs if that is 0. Null if memory runs out. */
static uint64_t *catalog_content_slot(lp_catalog *catalog, const lapse_definition *staged) {
    uint64_t hash = lp_hash_number((uint64_t)staged->number, staged->flags);
    hash = lp_hash_number(hash, (uint64_t)staged->color << 32 | (uint32_t)staged->line);
    hash = lp_hash_bytes(hash, catalog->strings.bytes, catalog->strings.size);
    for (;; hash++) {
        uint64_t *slot = lp_map_insert(&catalog->by_content, hash);
        if (!slot || !*slot || catalog_same_content(&catalog->definitions[*slot - 1], staged))
            return slot;
    }
}

lapse_id lp_catalog_add(lp_catalog *catalog, const lapse_definition *definition) {
    lapse_definition copy = *definition;
    if (catalog->last_id == INT32_MAX || !catalog_stage(catalog, &copy))
        return 0;
    uint64_t *slot = NULL;
    if (lp_is_known_by_content(copy.kind)) {
        copy.parent = 0;
        slot = catalog_content_slot(catalog, &copy);
        if (!slot || *slot)
            return slot ? (lapse_id)*slot : 0;
    }
    if (!LP_RESERVE(catalog->definitions, catalog->capacity, (size_t)catalog->last_id + 1) ||
        !catalog_keep_staged(catalog, &copy))
        return 0;
    copy.id = ++catalog->last_id;
    catalog->definitions[copy.id - 1] = copy;
    if (slot)
        *slot = copy.id;
    return copy.id;
}

bool lp_catalog_replace(lp_catalog *catalog, const lapse_definition *definition) {
    lapse_definition copy = *definition;
    const lapse_definition *old = lp_catalog_get(catalog, copy.id);
    if (!old || lp_is_known_by_content(old->kind))
        return false;
    copy.kind = old->kind;
    if (!catalog_stage(catalog, &copy) || catalog_same_content(old, &copy) ||
        !catalog_keep_staged(catalog, &copy))
        return false;
    lp_free((void *)old->name);
    catalog->definitions[copy.id - 1] = copy;
    return true;
}

void lp_catalog_free(lp_catalog *catalog) {
    for (lapse_id i = 0; i < catalog->last_id; i++)
        lp_free((void *)catalog->definitions[i].name);
    lp_free(catalog->definitions);
    lp_map_free(&catalog->by_content);
    lp_buffer_free(&catalog->strings);
    memset(catalog, 0, sizeof *catalog);
}

void lp_put_definition(lp_buffer *records, const lapse_definition *definition) {
    lp_put_varint(records, definition->id);
    lp_put_varint(records, (uint64_t)definition->kind);
    lp_put_varint(records, definition->parent);
    lp_put_varint(records, definition->flags);
    lp_put_signed(records, definition->line);
    lp_put_varint(records, definition->color);
    lp_put_signed(records, definition->number);
    catalog_put_strings(records, definition);
}

lapse_definition lp_get_definition(lp_input *records) {
    lapse_definition definition;
    definition.id = lp_get_u32(records);
    uint64_t kind = lp_get_varint(records);
    bool known = kind >= LAPSE_DEFINES_PROCESS && kind <= LAPSE_DEFINES_CODE;
    definition.kind = known ? (lapse_definition_kind)kind : LAPSE_DEFINES_PROCESS;
    definition.parent = lp_get_u32(records);
    definition.flags = lp_get_u32(records);
    definition.line = (int32_t)lp_get_signed(records);
    definition.color = lp_get_u32(records);
    definition.number = lp_get_signed(records);
    definition.name = lp_get_c_string(records);
    definition.detail = lp_get_c_string(records);
    definition.file = lp_get_c_string(records);
    if (!known || records->failed)
        definition.id = 0;
    return definition;
}
