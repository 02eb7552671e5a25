/* Keeps the latest results of each kind of analysis, since the viewer asks for them again and
 * again: page after page, sorted another way, or narrowed by a search.
 *
 * A result is known by its kind and by the values of the parameters that the kind names. It never
 * changes, so any number of requests may use it at once, each until it ends. */
#ifndef LAPSE_SERVER_RESULTS_H
#define LAPSE_SERVER_RESULTS_H

#include "os/tools/threads.h"
#include "server/request.h"

/* If a kind's parameters start with these, the request's `filter` is read from them. */
#define LP_SCOPE "from", "to", "track"

typedef struct lp_result_kind {
    const char *parameters[16]; /* those that the result depends on; a null ends them */
    size_t size;
    /* Fills in the result. If it returns false, there is nothing to free. */
    bool (*compute)(lp_request *request, const void *question, void *result);
    void (*release)(void *result); /* may be null */
    /* Roughly, in bytes. One that is large goes before the next of its kind is made. May be null.
     */
    size_t (*memory)(const void *result);
} lp_result_kind;

/* Defines a kind from two expressions in `result`. The first, which computes it, also has
 * `request` and `question`. Then come its parameters in braces, and perhaps `.memory`. */
#define LP_RESULT_KIND(name, type, question_type, computing, releasing, ...)                      \
    static bool compute_##name(lp_request *request, const void *any_question, void *any_result) { \
        const question_type *question = any_question;                                             \
        type *result = any_result;                                                                \
        (void)request, (void)question;                                                            \
        return computing;                                                                         \
    }                                                                                             \
    static void release_##name(void *any_result) {                                                \
        type *result = any_result;                                                                \
        releasing;                                                                                \
    }                                                                                             \
    static const lp_result_kind name = {.size = sizeof(type),                                     \
                                        .compute = compute_##name,                                \
                                        .release = release_##name,                                \
                                        .parameters = __VA_ARGS__}

typedef struct lp_results {
    lp_os_mutex mutex;
    struct lp_result *newest;
} lp_results;

/* No request may be using any. */
void lp_results_clear(lp_results *results);

/* `version` tells results apart where the parameters do not. Null if the request has failed,
 * before or now. */
const void *lp_results_get(lp_results *results, lp_request *request, const lp_result_kind *kind,
                           uint64_t version, const void *question);
/* Ends the request's use of all that it got. */
void lp_results_let_go(lp_request *request);

#endif
