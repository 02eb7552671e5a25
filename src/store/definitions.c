#include "store/definitions.h"

#include "format/event_block.h"
#include "format/families.h"
#include "store/demangle.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t name_key(const lapse_definition *site) {
    return lp_hash_string(0, *site->name ? site->name : site->detail);
}

static bool count_definition(lapse_trace *trace, const lapse_definition *definition) {
    trace->info.processes += definition->kind == LAPSE_DEFINES_PROCESS;
    if (definition->kind != LAPSE_DEFINES_SITE)
        return true;
    uint64_t *count = lp_map_insert(&trace->sites_by_name, name_key(definition));
    return count && ++*count;
}

bool lp_store_name_is_shared(const lapse_trace *trace, lapse_id site) {
    const lapse_definition *definition = lp_catalog_get(&trace->catalog, site);
    const uint64_t *count = definition && definition->kind == LAPSE_DEFINES_SITE
                                ? lp_map_find(&trace->sites_by_name, name_key(definition))
                                : NULL;
    return count && *count > 1;
}

static lapse_id add_definition(lapse_trace *trace, lp_trace_file *file,
                               const lapse_definition *definition) {
    lapse_id known = trace->catalog.last_id, id = lp_catalog_add(&trace->catalog, definition);
    if (id && (id <= known || count_definition(trace, lp_catalog_get(&trace->catalog, id))) &&
        lp_id_map_set(&file->ids, definition->id, id))
        return id;
    trace->out_of_memory = true;
    return 0;
}

static lapse_id add_placeholder(lapse_trace *trace, lp_trace_file *file, lapse_id id,
                                lapse_definition_kind kind, lapse_id parent) {
    const char *word = kind == LAPSE_DEFINES_PROCESS  ? "process"
                       : kind == LAPSE_DEFINES_THREAD ? "thread"
                                                      : lp_family_about(kind)->subject_word;
    char name[48];
    snprintf(name, sizeof name, "(lost %s %u)", word, id);
    /* The lost sites of two files are different sites, so their content has to differ. */
    lapse_definition placeholder = {.id = id,
                                    .kind = kind,
                                    .parent = parent,
                                    .name = name,
                                    .number = lp_is_known_by_content(kind) ? file->number : 0};
    return add_definition(trace, file, &placeholder);
}

lapse_id lp_require_definition(lapse_trace *trace, lp_trace_file *file, lapse_id id,
                               lapse_definition_kind kind) {
    lapse_id known = lp_map_id(&file->ids, id);
    if (known || id == 0)
        return known;
    /* Placeholders belong to a process of their own, under an id that no writer gives out. */
    lapse_id parent = 0;
    if (kind != LAPSE_DEFINES_PROCESS && !lp_is_known_by_content(kind)) {
        parent = lp_map_id(&file->ids, UINT32_MAX);
        lapse_definition process = {
            .id = UINT32_MAX, .kind = LAPSE_DEFINES_PROCESS, .name = "(lost process)"};
        if (!parent)
            parent = add_definition(trace, file, &process);
        else if (lp_catalog_get(&trace->catalog, parent)->kind != LAPSE_DEFINES_PROCESS)
            parent = 0;
    }
    known = lp_map_id(&file->ids, id);
    return known ? known : add_placeholder(trace, file, id, kind, parent);
}

static lapse_id map_parent(lapse_trace *trace, lp_trace_file *file,
                           const lapse_definition *definition) {
    if (definition->kind == LAPSE_DEFINES_PROCESS || lp_is_known_by_content(definition->kind) ||
        definition->parent == definition->id)
        return 0;
    bool is_lane = definition->kind == LAPSE_DEFINES_LANE;
    const lapse_definition *parent =
        lp_catalog_get(&trace->catalog, lp_require_definition(trace, file, definition->parent,
                                                              is_lane ? LAPSE_DEFINES_THREAD
                                                                      : LAPSE_DEFINES_PROCESS));
    if (!parent)
        return 0;
    bool is_thread = parent->kind == LAPSE_DEFINES_THREAD || parent->kind == LAPSE_DEFINES_FIBER;
    return parent->kind == LAPSE_DEFINES_PROCESS || (is_lane && is_thread) ? parent->id : 0;
}

static void take_automatic_site(lapse_trace *trace, lp_trace_file *file, lapse_definition site) {
    char *name = lp_demangle(site.name), *function = lp_demangle(site.detail);
    site.name = name ? name : site.name;
    site.detail = function ? function : site.detail;
    add_definition(trace, file, &site);
    file->metadata_bytes += (name ? strlen(name) : 0) + (function ? strlen(function) : 0);
    free(name);
    free(function);
}

/* Its name holds a symbol, which words may come before, or an offset after. */
static void take_named_by_symbol(lapse_trace *trace, lp_trace_file *file, lapse_definition named) {
    const char *space = strrchr(named.name, ' '), *start = space ? space + 1 : named.name;
    const size_t size = strcspn(start, "+");
    char *symbol = strndup(start, size), *plain = symbol ? lp_demangle(symbol) : NULL, *name;
    if (!plain ||
        asprintf(&name, "%.*s%s%s", (int)(start - named.name), named.name, plain, start + size) < 0)
        name = NULL;
    named.name = name ? name : named.name;
    add_definition(trace, file, &named);
    file->metadata_bytes += name ? strlen(name) : 0;
    free(name);
    free(plain);
    free(symbol);
}

void lp_take_definition(lapse_trace *trace, lp_trace_file *file, lapse_definition definition) {
    definition.parent = map_parent(trace, file, &definition);
    const lapse_definition *old =
        lp_catalog_get(&trace->catalog, lp_map_id(&file->ids, definition.id));
    const lp_family_format *family = lp_family_about(definition.kind);
    if (old) {
        definition.id = old->id;
        if (old->kind != definition.kind)
            definition.parent = old->parent;
        lp_catalog_replace(&trace->catalog, &definition);
    } else if (definition.kind == LAPSE_DEFINES_SITE &&
               (definition.flags & LAPSE_SITE_IS_AUTOMATIC)) {
        take_automatic_site(trace, file, definition);
    } else if (family && (definition.flags & family->named_by_symbol)) {
        take_named_by_symbol(trace, file, definition);
    } else {
        if (definition.kind == LAPSE_DEFINES_PROPERTY)
            lp_clock_note_property(&file->clock, &definition);
        add_definition(trace, file, &definition);
    }
}

static lapse_definition_kind kind_of_subject(lapse_event_type type) {
    const lp_family_format *family = lp_family_numbered(LAPSE_FAMILY_OF(type));
    return type == family->type_about_site ? LAPSE_DEFINES_SITE : family->subject;
}

void lp_require_definitions_of(lp_workspace *work, lp_trace_file *file, const uint8_t *block) {
    lapse_trace *trace = work->trace;
    if (lp_block_read_header(block).type == LP_TYPE_EVENTS) {
        lp_event_unpacker events = {0};
        lp_event_unpacker_start(&events, &work->unpacker.sections, block);
        for (lapse_event event; lp_event_unpacker_next(&events, &event);) {
            lp_require_definition(trace, file, event.subject, kind_of_subject(event.type));
            lp_require_definition(trace, file, event.zone_site, LAPSE_DEFINES_SITE);
        }
        lp_event_unpacker_free(&events);
        return;
    }
    lp_zone_block *zones = &work->zones;
    if (!lp_unpack_discards(&work->unpacker, block, zones) ||
        !lp_unpack_sites(&work->unpacker, block, zones))
        return;
    for (size_t code = LP_FIRST_SITE_CODE; code < zones->code_count; code++)
        lp_require_definition(trace, file, zones->sites[code], LAPSE_DEFINES_SITE);
    for (size_t i = 0; i < zones->discard_count; i++) {
        lp_require_definition(trace, file, zones->discards[i].site, LAPSE_DEFINES_SITE);
        lp_require_definition(trace, file, zones->discards[i].parent_site, LAPSE_DEFINES_SITE);
    }
}
