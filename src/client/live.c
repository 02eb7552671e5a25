/* The calls of lapse/live.h that concern listening. The listener itself is part of the drain. */
#include "client.h"

#include <errno.h>
#include <stdio.h>

int lapse_listen(const char *address, unsigned flags) {
    const unsigned known =
        LAPSE_LISTEN_ON_DEMAND | LAPSE_LISTEN_RESUMES | LAPSE_LISTEN_WAIT_AT_EXIT;
    char host[LP_HOST_SIZE], text[2 * LP_HOST_SIZE + LP_TOKEN_SIZE];
    lp_os_address parsed;
    if (!address || flags & ~known || !lp_parse_listening_address(address, host, &parsed))
        return EINVAL;
    const char *token = lp_os_environment(LP_TOKEN_VARIABLE);
    snprintf(text, sizeof text, "%s\n%s", address, token ? token : "");
    /* A recorder has taken everything already, and must not be kept waiting. */
    uint64_t asked = lp_client_pool() && lp_is_under_recorder()
                         ? flags & ~(LAPSE_LISTEN_WAIT_AT_EXIT | LAPSE_LISTEN_RESUMES)
                         : flags;
    return lp_ask_drain(LP_REQUEST_LISTEN, text, &asked);
}

void lapse_stop_listening(void) {
    uint64_t unused = 0;
    if (lp_client_pool() && lp_has_drain())
        lp_ask_drain(LP_REQUEST_STOP_LISTENING, "", &unused);
}

int lapse_is_listening(void) {
    lp_pool *pool = lp_client_pool();
    return pool && LP_LOAD(&pool->is_listening);
}

int lapse_is_connected(void) {
    lp_pool *pool = lp_client_pool();
    return pool && !LP_LOAD(&pool->drain_has_left) &&
           (LP_LOAD(&pool->readers) || lp_is_under_recorder());
}

uint64_t lapse_connection_count(void) {
    lp_pool *pool = lp_client_pool();
    return pool ? LP_LOAD(&pool->attaches) + lp_is_under_recorder() : 0;
}
