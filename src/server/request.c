#include "server/request.h"

#include "format/block.h"
#include "query/progress.h"
#include "store/budget.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void lp_request_fail(lp_request *request, lp_status status, const char *format, ...) {
    if (lp_request_failed(request))
        return;
    request->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(request->error.text, sizeof request->error.text, format, arguments);
    va_end(arguments);
}

void lp_request_fail_cancelled(lp_request *request) {
    lp_request_fail(request, LP_STATUS_CANCELLED, "The request was cancelled.");
}

bool lp_request_check(lp_request *request, bool succeeded) {
    if (!succeeded && lp_progress_is_cancelled())
        lp_request_fail_cancelled(request);
    else if (!succeeded && lp_budget_refusal())
        lp_request_fail(request, LP_STATUS_TOO_LARGE, "Refused: %s.", lp_budget_refusal());
    else if (!succeeded)
        lp_request_fail(request, LP_STATUS_FAILED, "The server ran out of memory.");
    return succeeded;
}

const char *lp_optional_text(const lp_request *request, const char *name) {
    for (unsigned i = 0; i < request->parameter_count; i++)
        if (strcmp(request->parameters[i].name, name) == 0)
            return request->parameters[i].value;
    return NULL;
}

const char *lp_required_text(lp_request *request, const char *name) {
    const char *text = lp_optional_text(request, name);
    if (!text)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "The parameter '%s' is missing.", name);
    return text ? text : "";
}

/* Returns where the number ends, or null if there is none. */
static const char *parse_integer(const char *text, int64_t *value) {
    const char *digits = text + (*text == '-');
    if (*digits < '0' || *digits > '9')
        return NULL;
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno ? NULL : end;
}

int64_t lp_optional_int(lp_request *request, const char *name, int64_t min, int64_t max,
                        int64_t fallback) {
    const char *text = lp_optional_text(request, name);
    if (!text)
        return fallback;
    int64_t value;
    const char *end = parse_integer(text, &value);
    if (end && !*end && value >= min && value <= max)
        return value;
    lp_request_fail(request, LP_STATUS_BAD_REQUEST,
                    "The parameter '%s' must be a whole number from %" PRId64 " to %" PRId64
                    ", not '%.40s'.",
                    name, min, max, text);
    return fallback;
}

int64_t lp_required_int(lp_request *request, const char *name, int64_t min, int64_t max) {
    lp_required_text(request, name);
    return lp_optional_int(request, name, min, max, min);
}

int64_t lp_required_time(lp_request *request, const char *name) {
    return lp_required_int(request, name, -LP_MAX_TIME, LP_MAX_TIME);
}

bool lp_optional_flag(lp_request *request, const char *name) {
    return lp_optional_int(request, name, 0, 1, 0);
}

int lp_optional_choice(lp_request *request, const char *name, const char *const *choices,
                       int fallback) {
    const char *text = lp_optional_text(request, name);
    if (!text)
        return fallback;
    for (int i = 0; choices[i]; i++)
        if (strcmp(choices[i], text) == 0)
            return i;
    lp_buffer accepted = {0};
    for (int i = 0; choices[i]; i++)
        lp_put_format(&accepted, "%s%s", i ? ", " : "", choices[i]);
    lp_request_fail(request, LP_STATUS_BAD_REQUEST,
                    "The parameter '%s' must be one of %s, not '%.40s'.", name,
                    lp_buffer_chars(&accepted), text);
    lp_buffer_free(&accepted);
    return fallback;
}

int lp_required_choice(lp_request *request, const char *name, const char *const *choices) {
    lp_required_text(request, name);
    return lp_optional_choice(request, name, choices, 0);
}

static lapse_id checked_id(lp_request *request, const char *name, unsigned kinds, int64_t id) {
    if (kinds == LP_ANY_ID && id >= 0 && id <= UINT32_MAX)
        return (lapse_id)id;
    const lapse_definition *definition =
        id > 0 && id <= UINT32_MAX ? lapse_trace_definition(request->trace, (lapse_id)id) : NULL;
    if (definition && (unsigned)definition->kind < 32 && (kinds >> definition->kind & 1))
        return (lapse_id)id;
    lp_request_fail(request, LP_STATUS_NOT_FOUND,
                    "The trace has nothing with the id %" PRId64 " that '%s' could name.", id,
                    name);
    return 0;
}

lapse_id lp_required_id(lp_request *request, const char *name, unsigned kinds) {
    return checked_id(request, name, kinds, lp_required_int(request, name, 0, UINT32_MAX));
}

lapse_id lp_optional_id(lp_request *request, const char *name, unsigned kinds) {
    int64_t id = lp_optional_int(request, name, 0, UINT32_MAX, 0);
    return id ? checked_id(request, name, kinds, id) : 0;
}

unsigned lp_optional_ids(lp_request *request, const char *name, unsigned kinds, lapse_id *ids,
                         unsigned capacity) {
    const char *text = lp_optional_text(request, name);
    if (!text || !*text)
        return 0;
    for (unsigned count = 0; count < capacity; text++) {
        int64_t id;
        text = parse_integer(text, &id);
        if (!text || (*text && *text != ','))
            break;
        ids[count++] = checked_id(request, name, kinds, id);
        if (!*text)
            return count;
    }
    lp_request_fail(request, LP_STATUS_BAD_REQUEST,
                    "The parameter '%s' must be at most %u ids, joined by commas.", name, capacity);
    return 0;
}

lp_page lp_required_page(lp_request *request) {
    uint64_t first = (uint64_t)lp_required_int(request, "offset", 0, INT64_MAX / 2);
    return (lp_page){first,
                     first + (uint64_t)lp_required_int(request, "limit", 0, LP_MAX_PAGE_ROWS)};
}

lp_scope lp_optional_scope(lp_request *request) {
    lp_scope scope;
    scope.from = lp_optional_int(request, "from", -LP_MAX_TIME, LP_MAX_TIME, INT64_MIN);
    scope.to =
        lp_optional_int(request, "to", LP_MAX(scope.from, -LP_MAX_TIME), LP_MAX_TIME, INT64_MAX);
    scope.track = lp_optional_id(request, "track", LP_TRACK_KINDS);
    return scope;
}

void lp_request_read_filter(lp_request *request) {
    lp_scope scope = lp_optional_scope(request);
    size_t ids = (size_t)lapse_trace_get_info(request->trace)->last_id + 1;
    bool *tracks = scope.track ? calloc(ids, sizeof *tracks) : NULL;
    if (tracks)
        tracks[scope.track] = true;
    free((void *)request->filter.tracks);
    request->filter = (lp_filter){.from = scope.from, .to = scope.to, .tracks = tracks};
    lp_request_check(request, !scope.track || tracks);
}
