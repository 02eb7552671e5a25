/* Calls from the program to the drain, which take the same way wherever that runs.
 *
 * The pool has room for one request, and keeps the latest answers by their numbers. A caller holds
 * nothing while it waits, so a signal handler may make a request of its own or jump away. */
#include "client.h"

#include <errno.h>
#include <stdio.h>

static uint32_t mailbox_lock;

/* False while the last one is not answered. */
static bool post_request(lp_drain_request *request, lp_request_kind kind, const char *text,
                         uint64_t number, uint32_t *asked) {
    lp_os_interruptions saved;
    lp_lock(&mailbox_lock, &saved);
    *asked = LP_LOAD(&request->asked);
    bool is_free = LP_LOAD(&request->answered) == *asked;
    if (is_free) {
        request->kind = kind;
        request->number = number;
        if (kind == LP_REQUEST_SWITCHES)
            memcpy(request->text, text, sizeof(lp_switch_batch));
        else
            snprintf(request->text, sizeof request->text, "%s", text);
        LP_EXCHANGE(&request->asked, ++*asked); /* pairs with the load in lp_source_has_request */
    }
    lp_unlock(&mailbox_lock, &saved);
    return is_free;
}

static bool await_answer(lp_drain_request *request, uint32_t asked) {
    lp_patience patience = {0, 0};
    /* Pairs with the exchange in lp_answer_request, which publishes the answer. */
    while (LP_LOAD(&request->answered) == asked - 1)
        if (!lp_wait_for_drain(&request->answered, asked - 1, &patience))
            return LP_LOAD(&request->answered) != asked - 1;
    return true;
}

int lp_ask_drain(lp_request_kind kind, const char *text, uint64_t *number) {
    lp_client_start_up();
    lp_pool *pool = lp_client_pool();
    if (lp_first_copy())
        return lp_first_copy()->ask_drain(kind, text, number);
    if (!pool)
        return ENOMEM;
    lp_start_drain(pool);
    lp_drain_request *request = &pool->request;
    uint32_t asked;
    while (!post_request(request, kind, text, *number, &asked))
        if (!await_answer(request, asked))
            return EPIPE;
    lp_pool_wake_drain(pool);
    if (!await_answer(request, asked))
        return EPIPE;
    lp_answer *answer = &pool->answers[asked % LP_KEPT_ANSWERS];
    *number = LP_LOAD(&answer->number);
    int error = LP_LOAD(&answer->error);
    return LP_LOAD(&request->asked) - asked < LP_KEPT_ANSWERS ? error : EINTR;
}
