/* The functions that answer the routes, and the pieces of replies that they share. */
#ifndef LAPSE_SERVER_ROUTES_ROUTES_H
#define LAPSE_SERVER_ROUTES_ROUTES_H

#include "base/map.h"
#include "index/durations.h"
#include "kinds/zones/tree.h"
#include "query/facts.h"
#include "server/service.h"

#define LP_GET(name, function, need) void lp_route_##function(lp_request *request);
#define LP_POST LP_GET
#include "server/routes/routes.def"

/* Null if the request has failed, before or now. */
const lp_facts *lp_request_facts(lp_request *request);

/* By id, whether a site has zones in the request's scope. Null if there is no scope, or the request
 * has failed. */
const bool *lp_request_sites_in_scope(lp_request *request);
/* Null if the request has failed, as it does if the trace is not live. */
lp_live *lp_required_live(lp_request *request);
/* Returns 0, or an errno value with a sentence in `error`. It may fail the request instead. */
typedef int lp_session_command(lp_request *request, lp_session *session, lapse_error *error);
/* Calls it with the session held. */
void lp_command_session(lp_request *request, lp_session_command *give);

/* Reads `direction`. */
bool lp_required_bottom_up(lp_request *request);

/* A `Site`, or null for the id 0. */
void lp_reply_site(lp_request *request, const char *key, lapse_id site);
/* The same under another name, unless that is empty. With a name, the id 0 is a `Site` too. */
void lp_reply_site_as(lp_request *request, const char *key, lapse_id site, lapse_text name);
/* A `LockKind`. */
void lp_reply_lock(lp_request *request, const char *key, lapse_id lock);
/* A `Wide`. */
void lp_reply_wide(lp_request *request, const char *key, const char *format, ...)
    LAPSE_PRINTF(3, 4);
/* A `ZonePlace`, or null for the track 0. */
void lp_reply_place(lp_request *request, const char *key, const lapse_zone *zone);

/* These write into an object that is open. */
void lp_reply_site_members(lp_request *request, lapse_id site, lapse_text name);
void lp_reply_zone_members(lp_request *request, const lapse_zone *zone);
void lp_reply_place_members(lp_request *request, const lapse_zone *zone);
/* A `SourceText`: this many lines on each side of one. The file must be one that the trace names.
 */
#define LP_SOURCE_REACH 200
void lp_reply_source_members(lp_request *request, const char *file, int32_t line);
/* A `Tree`: the part that `path` and `parts` ask for. `kinds` is what the ids in it are. */
void lp_reply_tree_members(lp_request *request, const lp_tree *tree, bool bottom_up, unsigned kinds,
                           void (*reply_id)(lp_request *request, const char *key, lapse_id id));
/* `path` and `live` of the summary. */
void lp_reply_origin_members(lp_request *request);
/* The extremes, the mean, the deviation and three percentiles. */
void lp_reply_duration_members(lp_json *json, const lp_durations *durations);

/* Writes a page's total and opens its rows. Returns the page cut to the total. */
lp_page lp_reply_begin_page(lp_request *request, lp_page page, uint64_t total);

/* Ids that a reply names, to be listed once each at its end. A zeroed struct is empty. */
typedef struct lp_named_ids {
    lp_map ids;
    lapse_id last; /* added, and often the next one too */
    bool failed;
} lp_named_ids;

void lp_named_ids_add(lp_named_ids *named, lapse_id id);
/* Writes them as an array, and frees the set. */
void lp_reply_named_ids(lp_request *request, const char *key, lp_named_ids *named,
                        void (*reply)(lp_request *request, const char *key, lapse_id id));

#endif
