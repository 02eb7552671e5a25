/* What occurs within a scope. */
#include "query/presence.h"
#include "server/routes/routes.h"

#include <stdlib.h>

static bool find_presence(lp_request *request, const void *scope, void *presence) {
    const lp_filter *filter = lp_scope_filter(request, scope);
    return filter && lp_presence_find(request->trace, filter, presence);
}

static void free_presence(void *presence) {
    free(((lp_presence *)presence)->sites);
}

static const lp_presence *presence_in(lp_request *request, const lp_scope *scope) {
    static const lp_result_kind kind = {
        {"from", "to", "track"}, sizeof(lp_presence), find_presence, .release = free_presence};
    return lp_request_result(request, &kind, scope);
}

const bool *lp_request_sites_in_scope(lp_request *request) {
    lp_scope scope = lp_optional_scope(request);
    bool limits =
        scope.track || lp_optional_text(request, "from") || lp_optional_text(request, "to");
    const lp_presence *presence = limits ? presence_in(request, &scope) : NULL;
    return presence ? presence->sites : NULL;
}

void lp_route_counts(lp_request *request) {
    lp_json *json = &request->reply;
    lp_scope scope = lp_optional_scope(request);
    const lp_presence *presence = presence_in(request, &scope);
    if (!presence)
        return;
    lp_json_uint(json, "zones", presence->zones);
    lp_json_uint(json, "unfinished_zones", presence->unfinished_zones);
    lp_json_uint(json, "lost_zones", presence->lost_zones);
    lp_json_uint(json, "lost_events", presence->lost_events);
    lp_json_uint(json, "frames", presence->frames);
    lp_json_uint(json, "messages", presence->messages);
    lp_json_uint(json, "samples", presence->samples);
}
