/* Definitions, interned by content in the pool.
 *
 * Records are only ever added: one compare-and-swap claims the space and one the id, and a third
 * puts the finished record at the head of its hash chain. Of two threads that add the same content
 * at once, the loser's record is left unused. */
#include "../base/bytes.h"
#include "../base/map.h"
#include "client.h"

#define LP_CUT_MARK "[cut]"

/* New code that starts to record is a cheap moment to look for handlers installed since. */
enum {
    LP_SITES_PER_CRASH_CHECK = 256
};

typedef struct lp_record_key {
    lp_record_kind kind;
    const lapse_site *content;
    const char *strings[3];
    uint16_t sizes[3]; /* as stored */
    uint16_t kept[3];  /* less the mark, if it is cut */
    uint32_t hash;
} lp_record_key;

static uint32_t *record_index(lp_pool *pool) {
    return (uint32_t *)lp_pool_at(pool, LP_INDEX_AT);
}

static uint32_t *hash_head(lp_pool *pool, uint32_t hash) {
    return (uint32_t *)lp_pool_at(pool, LP_HEADS_AT) + hash % LP_HASH_HEADS;
}

static lp_record *record_at(lp_pool *pool, uint32_t offset) {
    return (lp_record *)lp_pool_at(pool, LP_RECORDS_AT + offset);
}

static void make_key(lp_record_key *key, lp_record_kind kind, const lapse_site *content) {
    const char *strings[3] = {content->name ? content->name : content->function, content->function,
                              content->file};
    uint64_t hash = (uint64_t)content->line << 8 | kind;
    key->kind = kind;
    key->content = content;
    for (int i = 0; i < 3; i++) {
        key->strings[i] = strings[i] ? strings[i] : "";
        size_t size = strnlen(key->strings[i], LAPSE_MAX_NAME + 1);
        bool is_cut = size > LAPSE_MAX_NAME;
        key->sizes[i] = (uint16_t)(is_cut ? LAPSE_MAX_NAME : size);
        key->kept[i] = (uint16_t)(is_cut ? LAPSE_MAX_NAME - strlen(LP_CUT_MARK) : size);
        if (size)
            hash = lp_hash_bytes(hash, key->strings[i], key->kept[i]);
    }
    key->hash = (uint32_t)hash;
}

static uint16_t checked_status(const lapse_site *content) {
    return content->status <= LAPSE_FORCE_ON_WITHOUT_CHILDREN ? content->status
                                                              : (uint16_t)LAPSE_ON;
}

static bool record_matches(const lp_record *record, const lp_record_key *key) {
    const lapse_site *a = &record->site, *b = key->content;
    if (record->hash != key->hash || record->kind != (uint32_t)key->kind || a->line != b->line ||
        a->color != b->color || a->status != checked_status(b) || a->flags != b->flags ||
        memcmp(record->sizes, key->sizes, sizeof key->sizes) != 0)
        return false;
    const char *stored = lp_record_name(record);
    for (int i = 0; i < 3; stored += key->sizes[i++] + 1)
        if (memcmp(stored, key->strings[i], key->kept[i]) != 0)
            return false;
    return true;
}

static lp_record *find_in_chain(lp_pool *pool, uint32_t offset, const lp_record_key *key) {
    for (; offset; offset = record_at(pool, offset)->next_in_bucket)
        if (record_matches(record_at(pool, offset), key))
            return record_at(pool, offset);
    return NULL;
}

/* These return 0 if there is no room. */
static uint32_t claim_bytes(lp_pool *pool, uint32_t size) {
    uint32_t used = LP_LOAD(&pool->record_bytes_used);
    while (lp_commit(LP_PART_RECORDS, (size_t)used + size))
        if (LP_REPLACE(&pool->record_bytes_used, &used, used + size))
            return used;
    return 0;
}

static lapse_id claim_id(lp_pool *pool) {
    lapse_id last = LP_LOAD(&pool->last_record);
    while (lp_commit(LP_PART_INDEX, ((size_t)last + 2) * sizeof(uint32_t)) &&
           lp_commit(LP_PART_SITE_STATES, LP_SITE_STATES_AT + (size_t)last + 2))
        if (LP_REPLACE(&pool->last_record, &last, last + 1))
            return last + 1;
    return 0;
}

static uint32_t record_size(const uint16_t sizes[3]) {
    return ((uint32_t)sizeof(lp_record) + sizes[0] + sizes[1] + sizes[2] + 3 + 7) & ~7u;
}

static uint32_t add_record(lp_pool *pool, const lp_record_key *key) {
    uint32_t offset = claim_bytes(pool, record_size(key->sizes));
    lapse_id id = offset ? claim_id(pool) : 0;
    if (!id)
        return 0;
    lp_record *record = record_at(pool, offset);
    char *stored = (char *)(record + 1);
    for (int i = 0; i < 3; stored += key->sizes[i++] + 1) {
        memcpy(stored, key->strings[i], key->kept[i]);
        memcpy(stored + key->kept[i], LP_CUT_MARK, (size_t)(key->sizes[i] - key->kept[i]));
        record->sizes[i] = key->sizes[i];
    }
    record->kind = key->kind;
    record->hash = key->hash;
    record->site.name = lp_record_name(record);
    record->site.function = lp_record_detail(record);
    record->site.file = lp_record_file(record);
    record->site.line = key->content->line;
    record->site.color = key->content->color;
    record->site.status = checked_status(key->content);
    record->site.flags = key->content->flags;
    record->site.id = id;
    LP_EXCHANGE(record_index(pool) + id, offset); /* pairs with the load in lp_pool_record */
    if (key->kind == LP_RECORD_SITE)
        lp_pool_update_site_state(pool, record);
    return offset;
}

static bool is_metadata(const lp_record *record) {
    return record->kind == LP_RECORD_ABOUT || record->kind == LP_RECORD_WARNING;
}

static void add_metadata(lp_pool *pool, lp_record *record) {
    record->next_metadata = LP_LOAD(&pool->first_metadata);
    while (!LP_REPLACE(&pool->first_metadata, &record->next_metadata, record->site.id))
        continue;
}

static lp_record *define_in(lp_pool *pool, lp_record_kind kind, const lapse_site *content) {
    lp_record_key key;
    make_key(&key, kind, content);
    uint32_t *head = hash_head(pool, key.hash);
    uint32_t first = LP_LOAD(head), added = 0;
    do {
        lp_record *found = find_in_chain(pool, first, &key);
        if (found)
            return found;
        added = added ? added : add_record(pool, &key);
        if (!added)
            return NULL;
        record_at(pool, added)->next_in_bucket = first;
    } while (!LP_REPLACE(head, &first, added));
    if (is_metadata(record_at(pool, added)))
        add_metadata(pool, record_at(pool, added));
    return record_at(pool, added);
}

lp_record *lp_define(lp_record_kind kind, const lapse_site *content) {
    lp_pool *pool = lp_client_pool();
    return pool ? define_in(pool, kind, content) : NULL;
}

lapse_id lp_define_name(lp_record_kind kind, const char *name) {
    lapse_site content = {name, NULL, NULL, 0, 0, 0, 0, 0};
    lp_record *record = lp_define(kind, &content);
    return record ? record->site.id : 0;
}

void lp_define_built_ins(lp_pool *pool) {
    static const lapse_site overflow = {"(too many sites)", NULL, NULL, 0, 0, 0, 0, 0};
    static const lapse_site unnamed = {NULL, NULL, NULL, 0, 0, 0, 0, 0};
    pool->record_bytes_used = sizeof(uint64_t); /* offset 0 means none */
    define_in(pool, LP_RECORD_SITE, &overflow);
    define_in(pool, LP_RECORD_FRAME_SET, &unnamed);
    define_in(pool, LP_RECORD_MEMORY_POOL, &unnamed);
}

/* The parent went on adding to the pool while it was copied, the index before the records. So only
 * the records that are in the index are whole, and their chains are made anew. */
static void link_copied_records(lp_pool *pool) {
    const size_t bytes = lp_committed(LP_PART_RECORDS);
    const size_t ids = LP_MIN(lp_committed(LP_PART_INDEX) / sizeof(uint32_t),
                              lp_committed(LP_PART_SITE_STATES) - LP_SITE_STATES_AT);
    pool->last_record = (lapse_id)LP_MIN((size_t)pool->last_record, ids - 1);
    pool->record_bytes_used = (uint32_t)LP_MIN((size_t)pool->record_bytes_used, bytes);
    pool->first_metadata = 0;
    memset(hash_head(pool, 0), 0, LP_HASH_HEADS * sizeof(uint32_t));
    for (lapse_id id = 1; id < ids; id++) {
        uint32_t offset = record_index(pool)[id];
        lp_record *record = record_at(pool, offset);
        if (!offset)
            continue;
        if (id > pool->last_record || offset + sizeof *record > pool->record_bytes_used ||
            offset + record_size(record->sizes) > pool->record_bytes_used) {
            record_index(pool)[id] = 0;
            continue;
        }
        record->next_in_bucket = *hash_head(pool, record->hash);
        *hash_head(pool, record->hash) = offset;
        if (record->kind == LP_RECORD_SITE)
            lp_pool_update_site_state(pool, record);
        if (is_metadata(record))
            add_metadata(pool, record);
    }
    /* What lies further was the parent's, and new records expect zeros. */
    memset(record_at(pool, pool->record_bytes_used), 0, bytes - pool->record_bytes_used);
}

void lp_inherit_definitions(lp_pool *pool, bool were_copied) {
    if (were_copied)
        link_copied_records(pool);
    for (lapse_id id = pool->first_metadata; id;) {
        lp_record *record = record_at(pool, record_index(pool)[id]);
        if (record->kind == LP_RECORD_WARNING)
            record->state.warning.count = record->state.warning.reported = 0;
        id = record->next_metadata;
    }
}

lapse_site *lapse_site_define(const lapse_site *description) {
    static lapse_site overflow = {NULL, NULL, NULL, 0, 0, 0, 0, LP_OVERFLOW_SITE};
    lp_record *record = description ? lp_define(LP_RECORD_SITE, description) : NULL;
    return record ? &record->site : &overflow;
}

lapse_id lp_define_site_now(lapse_site *site) {
    lapse_id id = lapse_site_define(site)->id;
    if (id < LP_SITES_PER_CRASH_CHECK || id % LP_SITES_PER_CRASH_CHECK == 0)
        lp_cover_new_crash_handlers();
    LP_RELEASE(&site->id, id); /* pairs with lp_site_id and lapse_detail_may_begin */
    return id;
}
