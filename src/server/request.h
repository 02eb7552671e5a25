/* One call of the API, free of anything about HTTP but the status.
 *
 * Failure is sticky: a reader of a parameter that meets a bad value fails the request and returns
 * something harmless, so a route reads them all and then looks at lp_request_failed once. The first
 * failure is the one reported, and it replaces whatever was written to `reply`. */
#ifndef LAPSE_SERVER_REQUEST_H
#define LAPSE_SERVER_REQUEST_H

#include "query/filter.h"
#include "text/json.h"

typedef enum lp_status {
    LP_STATUS_OK = 200,
    LP_STATUS_BAD_REQUEST = 400,
    LP_STATUS_FORBIDDEN = 403,
    LP_STATUS_NOT_FOUND = 404,
    LP_STATUS_WRONG_METHOD = 405,
    LP_STATUS_CANCELLED = 409,
    LP_STATUS_EXISTS = 412,
    LP_STATUS_TOO_LARGE = 413,
    LP_STATUS_FAILED = 500,
    LP_STATUS_UNAVAILABLE = 503
} lp_status;

#define LP_MAX_PARAMETERS 32
#define LP_MAX_BODY_BYTES (1 << 20)
#define LP_MAX_PAGE_ROWS 1000

typedef struct lp_parameter {
    const char *name, *value;
} lp_parameter;

typedef struct lp_request {
    bool is_post;
    const char *route; /* what follows "/api/" */
    lp_parameter parameters[LP_MAX_PARAMETERS];
    unsigned parameter_count;
    lp_buffer *body;
    int socket;           /* only to notice that the client has gone */
    bool takes_any_width; /* of tiles: the asker bounds their size in its own way */

    struct lp_service *service;
    struct lp_job *job;
    struct lp_reading *reading; /* held while the route runs; null if it needs no trace */
    lapse_trace *trace;         /* that of `reading` */
    struct lp_result_use *results_in_use;
    lp_filter filter;

    lp_json reply; /* routes write the members of its outermost object */
    lp_status status;
    lapse_error error;
} lp_request;

void lp_request_fail(lp_request *request, lp_status status, const char *format, ...)
    LAPSE_PRINTF(3, 4);
void lp_request_fail_cancelled(lp_request *request);
/* Takes what a function of the analysis returned, and passes it on. False fails the request: it was
 * cancelled, or memory ran out. */
bool lp_request_check(lp_request *request, bool succeeded);

static inline bool lp_request_failed(const lp_request *request) {
    return request->status != LP_STATUS_OK;
}

/* Null if it was not given. */
const char *lp_optional_text(const lp_request *request, const char *name);
const char *lp_required_text(lp_request *request, const char *name);

int64_t lp_optional_int(lp_request *request, const char *name, int64_t min, int64_t max,
                        int64_t fallback);
int64_t lp_required_int(lp_request *request, const char *name, int64_t min, int64_t max);
int64_t lp_required_time(lp_request *request, const char *name);
/* False if it was not given. */
bool lp_optional_flag(lp_request *request, const char *name);

/* The index of the value among `choices`, which end in a null. */
int lp_required_choice(lp_request *request, const char *name, const char *const *choices);
int lp_optional_choice(lp_request *request, const char *name, const char *const *choices,
                       int fallback);

/* Sets of lapse_definition_kind. */
#define LP_KIND(kind) (1u << LAPSE_DEFINES_##kind)
#define LP_TRACK_KINDS (LP_KIND(THREAD) | LP_KIND(FIBER) | LP_KIND(LANE))
/* For ids that are not those of definitions: any 32-bit number passes. */
#define LP_ANY_ID 0u

/* The id of a definition of one of these kinds. The optional one may be absent or 0. */
lapse_id lp_required_id(lp_request *request, const char *name, unsigned kinds);
lapse_id lp_optional_id(lp_request *request, const char *name, unsigned kinds);
/* Such ids joined by commas, perhaps none. Returns how many. */
unsigned lp_optional_ids(lp_request *request, const char *name, unsigned kinds, lapse_id *ids,
                         unsigned capacity);

/* The rows [first, end) that `offset` and `limit` ask for. */
typedef struct lp_page {
    uint64_t first, end;
} lp_page;

lp_page lp_required_page(lp_request *request);

static inline bool lp_page_has(lp_page page, uint64_t row) {
    return row >= page.first && row < page.end;
}

/* What `from`, `to` and `track` ask for. */
typedef struct lp_scope {
    int64_t from, to;
    lapse_id track; /* 0 for all */
} lp_scope;

lp_scope lp_optional_scope(lp_request *request);
/* Puts the same into `filter`, where it lasts until the next call or the request's end. */
void lp_request_read_filter(lp_request *request);

#endif
