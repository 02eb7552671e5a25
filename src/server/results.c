#include "server/results.h"

#include <stdatomic.h>
#include <stdlib.h>

#define KEPT_OF_EACH_KIND 3
#define LARGE_RESULT_BYTES (4u << 20)

typedef struct lp_result {
    struct lp_result *older;
    const lp_result_kind *kind;
    lp_buffer key;
    atomic_uint holders; /* the list, and the requests that use it */
    max_align_t value[];
} result;

typedef struct lp_result_use {
    result *used;
    struct lp_result_use *next;
} result_use;

static void let_go(result *held) {
    if (--held->holders)
        return;
    if (held->kind->release)
        held->kind->release(held->value);
    lp_buffer_free(&held->key);
    free(held);
}

void lp_results_clear(lp_results *results) {
    for (result *dropped; (dropped = results->newest); let_go(dropped))
        results->newest = dropped->older;
}

static lp_buffer key_of(const lp_request *request, const lp_result_kind *kind, uint64_t version) {
    lp_buffer key = {0};
    lp_put_varint(&key, version);
    for (const char *const *name = kind->parameters; *name; name++) {
        const char *value = lp_optional_text(request, *name);
        lp_put_string(&key, value, value ? strlen(value) + 1 : 0);
    }
    return key;
}

static result *find_and_hold(lp_results *results, const lp_result_kind *kind,
                             const lp_buffer *key) {
    lp_os_lock(&results->mutex);
    result **link = &results->newest, *found;
    while ((found = *link) && (found->kind != kind || lp_text_compare(lp_buffer_text(&found->key),
                                                                      lp_buffer_text(key)) != 0))
        link = &found->older;
    if (found) {
        *link = found->older;
        found->older = results->newest;
        results->newest = found;
        found->holders++;
    }
    lp_os_unlock(&results->mutex);
    return found;
}

static bool is_large(const result *kept) {
    return kept->kind->memory && kept->kind->memory(kept->value) >= LARGE_RESULT_BYTES;
}

/* Makes room for one more of the kind, and adds that if it is not null. */
static void make_room_and_keep(lp_results *results, const lp_result_kind *kind, result *added) {
    result *dropped = NULL;
    unsigned of_kind = 0;
    lp_os_lock(&results->mutex);
    for (result **link = &results->newest, *kept; (kept = *link);) {
        if (kept->kind == kind && (is_large(kept) || (added && ++of_kind >= KEPT_OF_EACH_KIND))) {
            *link = kept->older;
            kept->older = dropped;
            dropped = kept;
        } else {
            link = &kept->older;
        }
    }
    if (added) {
        added->older = results->newest;
        results->newest = added;
    }
    lp_os_unlock(&results->mutex);
    lp_results_clear(&(lp_results){.newest = dropped});
}

/* Takes over the key if it succeeds. */
static result *compute_and_hold(lp_results *results, lp_request *request,
                                const lp_result_kind *kind, lp_buffer *key, const void *question) {
    make_room_and_keep(results, kind, NULL);
    result *made = calloc(1, sizeof *made + kind->size);
    if (!made || !kind->compute(request, question, made->value)) {
        free(made);
        return NULL;
    }
    made->kind = kind;
    made->key = *key;
    *key = (lp_buffer){0};
    atomic_init(&made->holders, 2);
    make_room_and_keep(results, kind, made);
    return made;
}

const void *lp_results_get(lp_results *results, lp_request *request, const lp_result_kind *kind,
                           uint64_t version, const void *question) {
    if (kind->parameters[0] && strcmp(kind->parameters[0], "from") == 0)
        lp_request_read_filter(request);
    if (lp_request_failed(request))
        return NULL;
    lp_buffer key = key_of(request, kind, version);
    result_use *use = key.failed ? NULL : malloc(sizeof *use);
    result *held = use ? find_and_hold(results, kind, &key) : NULL;
    if (use && !held)
        held = compute_and_hold(results, request, kind, &key, question);
    lp_buffer_free(&key);
    if (!held) {
        free(use);
        lp_request_check(request, false);
        return NULL;
    }
    *use = (result_use){held, request->results_in_use};
    request->results_in_use = use;
    return held->value;
}

void lp_results_let_go(lp_request *request) {
    for (result_use *use; (use = request->results_in_use); free(use)) {
        request->results_in_use = use->next;
        let_go(use->used);
    }
}
