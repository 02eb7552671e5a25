#include "warnings.h"

#include "../base/cut_text.h"

uint64_t lp_warning_key(const char *kind, const char *text) {
    return lp_hash_string(lp_hash_string(0, kind), text);
}

static lapse_warning *warnings_find(const lp_warning_table *warnings, const char *kind,
                                    const char *text) {
    const uint64_t *place = lp_map_find(&warnings->places, lp_warning_key(kind, text));
    return place && *place ? warnings->items[*place - 1] : NULL;
}

static lapse_warning *warnings_add(lp_warning_table *warnings, const char *kind, const char *text) {
    uint64_t *place = lp_map_insert(&warnings->places, lp_warning_key(kind, text));
    if (!place || !LP_RESERVE(warnings->items, warnings->capacity, warnings->count + 1))
        return NULL;
    size_t kind_size = strlen(kind) + 1, text_size = strlen(text) + 1;
    lapse_warning *warning = (lapse_warning *)lp_malloc(sizeof *warning + kind_size + text_size);
    if (!warning)
        return NULL;
    char *strings = (char *)(warning + 1);
    warning->kind = (const char *)memcpy(strings, kind, kind_size);
    warning->text = (const char *)memcpy(strings + kind_size, text, text_size);
    warning->count = 0;
    warnings->items[warnings->count++] = warning;
    *place = warnings->count;
    return warning;
}

lapse_warning *lp_warnings_entry(lp_warning_table *warnings, const char *kind, const char *text) {
    lapse_warning *warning = warnings_find(warnings, kind, text);
    if (warning)
        return warning;
    uint64_t *texts = lp_map_insert(&warnings->texts_of_kind, lp_hash_string(0, kind));
    if (!texts)
        return NULL;
    if (++*texts > LP_MAX_TEXTS_OF_A_KIND) {
        text = "More warnings of this kind, too many to list one by one.";
        warning = warnings_find(warnings, kind, text);
    }
    return warning ? warning : warnings_add(warnings, kind, text);
}

void lp_warning_table_free(lp_warning_table *warnings) {
    for (size_t i = 0; i < warnings->count; i++)
        lp_free(warnings->items[i]);
    lp_free((void *)warnings->items);
    lp_map_free(&warnings->places);
    lp_map_free(&warnings->texts_of_kind);
    memset(warnings, 0, sizeof *warnings);
}

void lp_put_warning(lp_buffer *records, const lapse_warning *warning) {
    lp_put_varint(records, warning->count);
    lp_put_c_string(records, warning->kind);
    lp_put_c_string(records, warning->text);
}

lapse_warning lp_get_warning(lp_input *records) {
    lapse_warning warning;
    warning.count = lp_get_varint(records);
    warning.kind = lp_get_c_string(records);
    warning.text = lp_get_c_string(records);
    return warning;
}
