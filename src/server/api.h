/* A part of the HTTP API. Each kind has one, at the end of its routes.c, and so has each subject of
 * server/routes/. The viewer's sources have the types of the parameters and the replies. */
#ifndef LAPSE_SERVER_API_H
#define LAPSE_SERVER_API_H

#include "server/request.h"

/* What a route needs of the trace; see service.h. */
typedef enum lp_route_need {
    LP_NEEDS_NO_TRACE,
    LP_NEEDS_QUICK,
    LP_NEEDS_QUICK_AND_FRESH, /* what has arrived is taken in first */
    LP_NEEDS_ROWS,            /* quick once an event index has been made, which can be cancelled */
    LP_NEEDS_SCAN,
    LP_NEEDS_OWN_TRACE /* it opens one for itself, and can be cancelled */
} lp_route_need;

typedef struct lp_route {
    const char *name; /* what follows "/api/"; null ends a list */
    void (*answer)(lp_request *request);
    lp_route_need need;
    bool is_post;
} lp_route;

/* clang-format off */
#define LP_GET(name, answer, need) {name, answer, LP_NEEDS_##need, false}
#define LP_POST(name, answer, need) {name, answer, LP_NEEDS_##need, true}
/* clang-format on */

/* Any member may be left out. */
typedef struct lp_api {
    const lp_route *routes;

    /* These add members to the replies of the routes "trace" and "contents". */
    void (*add_to_trace)(lp_request *request);
    void (*add_to_contents)(lp_request *request);
    /* Each track of the contents says under `key` how many events of these types it has. */
    struct {
        const char *key;
        lapse_event_type first, last;
    } track_count;
    /* The contents have an array under `key`, to which each such definition may add an object. */
    struct {
        const char *key;
        lapse_definition_kind defines;
        void (*write)(lp_request *request, const lapse_definition *definition);
    } listed;
    /* Each such definition has a row of values in the family's event index, drawn as a line. */
    struct {
        lapse_definition_kind defines;
        lapse_event_family family;
        void (*add_style)(lp_json *json, const lapse_definition *series);
    } series;
} lp_api;

/* Ends in a null. kinds/apis.c makes it. */
extern const lp_api *const lp_apis[];

#define LP_FOR_EACH_API(api) \
    for (const lp_api *const *api##_at = lp_apis, *api; (api = *api##_at); api##_at++)

#endif
