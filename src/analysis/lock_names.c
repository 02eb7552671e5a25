#include "analysis/lock_names.h"

#include "analysis/scan.h"
#include "text/text.h"

typedef struct declaration {
    struct declaration_key {
        lapse_text file;
        lapse_id process;
        int32_t line;
    } key;
    lapse_id first_kind;
} declaration;

typedef struct last_kind {
    struct lock_key {
        uint64_t declaration, address;
    } key;
    lapse_id kind;
} last_kind;

typedef struct loader {
    lp_lock_names *names;
    bool failed;
} loader;

static bool join_kinds(lp_lock_names *names, lapse_id first_kind, lapse_id kind) {
    const lapse_id both[] = {first_kind, kind};
    for (size_t i = 0; i < 2; i++) {
        uint64_t *value = lp_map_insert(&names->declaration_of_kind, both[i]);
        if (!value)
            return false;
        *value = first_kind;
    }
    return true;
}

static bool find_shared_declarations(const lapse_trace *trace, lp_lock_names *names) {
    lp_records declarations = LP_RECORDS_OF(struct declaration_key, declaration);
    lp_text_pool *files = NULL;
    bool succeeded = true;
    for (lapse_id id = 1; succeeded && id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *kind = lapse_trace_definition(trace, id);
        if (!kind || kind->kind != LAPSE_DEFINES_LOCK)
            continue;
        struct declaration_key key = {lp_text_of(kind->file), kind->parent, kind->line};
        declaration *found =
            lp_text_pool_keep(&files, &key.file) ? lp_records_get(&declarations, &key) : NULL;
        succeeded = found && (!found->first_kind || join_kinds(names, found->first_kind, id));
        if (succeeded && !found->first_kind)
            found->first_kind = id;
    }
    lp_records_free(&declarations);
    lp_text_pool_free(files);
    return succeeded;
}

static bool key_of_event(const lp_lock_names *names, const lapse_event *event,
                         struct lock_key *key) {
    const uint64_t *shared = lp_map_find(&names->declaration_of_kind, event->subject);
    *key = (struct lock_key){shared ? *shared : 0, event->number};
    return shared;
}

static bool note_kind(void *context, const lapse_event *event) {
    loader *self = context;
    struct lock_key key;
    if (!key_of_event(self->names, event, &key))
        return true;
    last_kind *last = lp_records_get(&self->names->last_kinds, &key);
    if (last)
        last->kind = event->subject;
    self->failed = !last;
    return last;
}

lp_lock_names lp_no_lock_names(void) {
    return (lp_lock_names){.last_kinds = LP_RECORDS_OF(struct lock_key, last_kind)};
}

static uint64_t hash_of_first(const lp_lock_names *names, size_t count) {
    uint64_t hash = names->declaration_of_kind.count;
    for (size_t i = 0; i < count; i++)
        hash = lp_hash_number(hash, ((const last_kind *)names->last_kinds.all)[i].kind);
    return hash;
}

bool lp_lock_names_load(lapse_trace *trace, int64_t from, lp_lock_names *names, bool *changed) {
    size_t known = names->last_kinds.count;
    uint64_t before = hash_of_first(names, known);
    loader self = {names, false};
    bool loaded = find_shared_declarations(trace, names) &&
                  (names->declaration_of_kind.count == 0 ||
                   lp_scan_events(trace, LAPSE_FAMILY_LOCKS, from, INT64_MAX, note_kind, &self));
    *changed |= from != INT64_MIN && hash_of_first(names, known) != before;
    return loaded && !self.failed;
}

bool lp_lock_names_copy(lp_lock_names *copy, const lp_lock_names *names) {
    *copy = lp_no_lock_names();
    return lp_map_copy(&copy->declaration_of_kind, &names->declaration_of_kind) &&
           lp_records_copy(&copy->last_kinds, &names->last_kinds);
}

void lp_lock_names_free(lp_lock_names *names) {
    lp_map_free(&names->declaration_of_kind);
    lp_records_free(&names->last_kinds);
}

lp_lock lp_lock_of_event(const lp_lock_names *names, const lapse_event *event) {
    struct lock_key key;
    const last_kind *last =
        key_of_event(names, event, &key) ? lp_records_find(&names->last_kinds, &key) : NULL;
    return (lp_lock){last ? last->kind : event->subject, event->number};
}
