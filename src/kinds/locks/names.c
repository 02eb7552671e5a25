#include "kinds/locks/names.h"

#include "query/scan.h"
#include "text/text.h"

#define MOST_IDLE_LOCKS 131072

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
    int64_t first_time;
    lapse_id kind;
    bool is_busy;
} last_kind;

typedef struct name_loader {
    lp_lock_names *names;
    bool failed;
} name_loader;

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

static void forget_idle_locks(lp_lock_names *names) {
    for (size_t i = names->recent.count; i-- > 0;) {
        last_kind *lock = (last_kind *)names->recent.all + i;
        if (!lock->is_busy)
            lp_records_remove(&names->recent, lock);
    }
    names->kept_recent = names->recent.count;
}

static bool note_kind(void *context, const lapse_event *event) {
    name_loader *self = context;
    lp_lock_names *names = self->names;
    struct lock_key key;
    if (!key_of_event(names, event, &key))
        return true;
    if (names->recent.count >= 2 * names->kept_recent + MOST_IDLE_LOCKS)
        forget_idle_locks(names);
    last_kind *last = lp_records_find(&names->renamed, &key);
    if (!last && (last = lp_records_get(&names->recent, &key))) {
        if (!last->kind) {
            last->first_time = event->time;
        } else if (last->kind != event->subject) {
            last_kind earlier = *last;
            lp_records_remove(&names->recent, last);
            if ((last = lp_records_get(&names->renamed, &key)))
                *last = earlier;
        }
    }
    self->failed = !last;
    if (!last)
        return false;
    last->kind = event->subject;
    last->is_busy = event->type == LAPSE_EVENT_LOCK_WAIT || event->type == LAPSE_EVENT_LOCK_OBTAIN;
    return true;
}

lp_lock_names lp_no_lock_names(void) {
    lp_records none = LP_RECORDS_OF(struct lock_key, last_kind);
    return (lp_lock_names){.recent = none, .renamed = none};
}

/* Of the locks that were in use before a time. */
static uint64_t hash_of_names_before(const lp_lock_names *names, int64_t time) {
    uint64_t hash = names->declaration_of_kind.count;
    const last_kind *renamed = names->renamed.all;
    for (size_t i = 0; i < names->renamed.count; i++)
        if (renamed[i].first_time < time)
            hash = lp_hash_number(hash, renamed[i].kind);
    return hash;
}

bool lp_lock_names_load(lapse_trace *trace, int64_t from, lp_lock_names *names, bool *changed) {
    uint64_t before = hash_of_names_before(names, from);
    name_loader self = {names, false};
    bool loaded = find_shared_declarations(trace, names) &&
                  (names->declaration_of_kind.count == 0 ||
                   lp_scan_events(trace, LAPSE_FAMILY_LOCKS, from, INT64_MAX, note_kind, &self));
    *changed |= from != INT64_MIN && hash_of_names_before(names, from) != before;
    return loaded && !self.failed;
}

bool lp_lock_names_copy(lp_lock_names *copy, const lp_lock_names *names) {
    *copy = lp_no_lock_names();
    copy->kept_recent = names->kept_recent;
    return lp_records_copy(&copy->declaration_of_kind, &names->declaration_of_kind) &&
           lp_records_copy(&copy->recent, &names->recent) &&
           lp_records_copy(&copy->renamed, &names->renamed);
}

void lp_lock_names_free(lp_lock_names *names) {
    lp_map_free(&names->declaration_of_kind);
    lp_records_free(&names->recent);
    lp_records_free(&names->renamed);
}

lp_lock lp_lock_of_event(const lp_lock_names *names, const lapse_event *event) {
    struct lock_key key;
    const last_kind *last =
        key_of_event(names, event, &key) ? lp_records_find(&names->renamed, &key) : NULL;
    return (lp_lock){last ? last->kind : event->subject, event->number};
}
