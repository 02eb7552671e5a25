/* The calls that ask something of a session's program: each writes a request and reads the reply,
 * in the same way for a command and for an address. */
#include "common/containers.h"
#include "session_core.h"

#include <errno.h>
#include <stdlib.h>

static int explain_call(lp_session *session, int failure, lapse_error *error) {
    lp_session_status status = lp_session_get_status(session);
    if (failure == ENOTCONN)
        return lp_session_error(error, failure, "not connected%s%s", status.detail[0] ? ": " : "",
                                status.detail);
    if (failure == ETIMEDOUT)
        return lp_session_error(
            error, failure,
            "the program does not answer, and will not do this later; is it stopped?");
    return lp_session_error(error, failure, "%s", strerror(failure));
}

static int explain_outcome(uint64_t outcome, const char *text, lp_input *reply,
                           lapse_error *error) {
    switch (outcome) {
    case LP_CONTROL_UNAVAILABLE:
        return lp_session_error(error, ENOTSUP, "%s are %.300s", text, lp_get_c_string(reply));
    case LP_CONTROL_DONE:
        return 0;
    case LP_CONTROL_INVALID:
        return lp_session_error(error, EINVAL,
                                "'%.300s' is no pattern: it may have up to %d bytes, and may not "
                                "end in a single \\",
                                text, LP_PATTERN_SIZE - 1);
    case LP_CONTROL_FULL:
        return lp_session_error(error, ENOSPC, "the program already has %d different patterns",
                                LP_MAX_RULES);
    case LP_CONTROL_NOT_FOUND:
        return lp_session_error(error, ENOENT, "the program has no parameter named '%.300s'", text);
    default:
        return lp_session_error(error, ENOSYS, "the program's Lapse does not know this request");
    }
}

/* The whole reply replaces what `kept` holds, unless that is null. */
static int ask_program(lp_session *session, lp_control_kind kind, int64_t value, const char *text,
                       lp_buffer *kept, lapse_error *error) {
    lp_session_call call = {0};
    lp_put_varint(&call.request, kind);
    lp_put_signed(&call.request, value);
    lp_put_c_string(&call.request, text);
    int failure = call.request.failed ? ENOMEM : lp_session_make_call(session, &call);
    lp_input reply = lp_input_of(call.reply.bytes, call.reply.size);
    uint64_t outcome = lp_get_varint(&reply);
    if (!failure && call.reply.failed)
        failure = ENOMEM;
    failure =
        failure ? explain_call(session, failure, error)
                : explain_outcome(reply.failed ? LP_CONTROL_UNKNOWN : outcome, text, &reply, error);
    lp_buffer_free(&call.request);
    lp_buffer_free(kept ? kept : &call.reply);
    if (kept)
        *kept = call.reply;
    return failure;
}

int lp_session_set_suspended(lp_session *session, bool suspended, lapse_error *error) {
    return ask_program(session, LP_CONTROL_SUSPEND, suspended, "", NULL, error);
}

int lp_session_set_cpu_samples(lp_session *session, bool on, lapse_error *error) {
    return ask_program(session, LP_CONTROL_CPU_SAMPLES, on, "samples", NULL, error);
}

int lp_session_set_context_switches(lp_session *session, bool on, lapse_error *error) {
    return ask_program(session, LP_CONTROL_CONTEXT_SWITCHES, on, "context switches", NULL, error);
}

int lp_session_set_sample_rate(lp_session *session, uint32_t rate, lapse_error *error) {
    if (rate < 1 || rate > LP_MAX_SAMPLE_RATE)
        return lp_session_error(error, EINVAL, "the rate must be " LP_SAMPLE_RATE_FORMS);
    return ask_program(session, LP_CONTROL_SAMPLE_RATE, rate, "", NULL, error);
}

int lp_session_set_parameter(lp_session *session, const char *name, int64_t value,
                             lapse_error *error) {
    return ask_program(session, LP_CONTROL_PARAMETER, value, name, NULL, error);
}

/* A name that is too long for a pattern, as those of templates are, is matched by its start. */
static void make_pattern_of_name(const char *name, char pattern[LP_PATTERN_SIZE]) {
    size_t size = 0;
    for (; *name && size + 4 <= LP_PATTERN_SIZE; name++) {
        if (strchr("*?\\", *name))
            pattern[size++] = '\\';
        pattern[size++] = *name;
    }
    if (*name)
        pattern[size++] = '*';
    pattern[size] = '\0';
}

static int set_rule(lp_session *session, lp_control_kind kind, const char *text,
                    lp_site_match match, int64_t value, lapse_error *error) {
    char pattern[LP_PATTERN_SIZE];
    if (match == LP_EXACT_NAME)
        make_pattern_of_name(text, pattern);
    return ask_program(session, kind, value, match == LP_EXACT_NAME ? pattern : text, NULL, error);
}

int lp_session_set_status(lp_session *session, const char *pattern, lp_site_match match,
                          lapse_status status, lapse_error *error) {
    return set_rule(session, LP_CONTROL_STATUS, pattern, match, status, error);
}

int lp_session_set_threshold(lp_session *session, const char *pattern, lp_site_match match,
                             int64_t threshold_ns, lapse_error *error) {
    return set_rule(session, LP_CONTROL_THRESHOLD, pattern, match, threshold_ns, error);
}

typedef union any_row {
    lp_live_site site;
    lp_live_parameter parameter;
} any_row;

/* The rows, and behind them a copy of the bytes that their strings point into. */
static void *read_rows(const lp_buffer *bytes, size_t row_size,
                       void (*read_row)(lp_input *input, void *row), size_t *count) {
    any_row unused;
    *count = 0;
    if (!bytes->bytes)
        return NULL;
    for (lp_input input = lp_input_of(bytes->bytes, bytes->size); input.left;) {
        read_row(&input, &unused);
        *count += !input.failed;
    }
    char *rows = *count ? malloc(*count * row_size + bytes->size) : NULL;
    if (!rows)
        return NULL;
    lp_input input =
        lp_input_of(memcpy(rows + *count * row_size, bytes->bytes, bytes->size), bytes->size);
    for (size_t i = 0; i < *count; i++)
        read_row(&input, rows + i * row_size);
    return rows;
}

static void read_parameter(lp_input *input, void *row) {
    lp_live_parameter *parameter = row;
    parameter->name = lp_get_c_string(input);
    uint64_t type = lp_get_varint(input);
    parameter->type =
        type <= LAPSE_PARAMETER_TRIGGER ? (lapse_parameter_type)type : LAPSE_PARAMETER_INTEGER;
    parameter->value = lp_get_signed(input);
}

const char *lp_parameter_type_name(lapse_parameter_type type) {
    static const char *const names[] = {"integer", "bool", "trigger"};
    return names[type];
}

lp_live_parameter *lp_session_parameters(lp_session *session, size_t *count) {
    lp_os_lock(&session->lock);
    lp_live_parameter *rows = read_rows(&session->parameters, sizeof *rows, read_parameter, count);
    lp_os_unlock(&session->lock);
    *count = rows ? *count : 0;
    return rows;
}

static void read_site(lp_input *input, void *row) {
    lp_live_site *site = row;
    site->name = lp_get_c_string(input);
    site->file = lp_get_c_string(input);
    site->line = lp_get_u32(input);
    site->status = (lapse_status)lp_get_at_most(input, LAPSE_FORCE_ON_WITHOUT_CHILDREN);
    int64_t threshold_ns = lp_get_signed(input);
    site->threshold_ns = LP_MAX(threshold_ns, LAPSE_NO_THRESHOLD);
    threshold_ns = lp_get_signed(input);
    site->source_threshold_ns = LP_MAX(threshold_ns, 0);
}

LP_ORDER(compare_sites, lp_live_site, strcmp(a->name, b->name), strcmp(a->file, b->file),
         LP_RISING(line));

static int fetch_site_pages(lp_session *session, lp_buffer *all, lapse_error *error) {
    const size_t most_bytes = LP_RECORD_BYTES;
    lp_buffer page = {0};
    int failure;
    uint64_t cursor = 0, before;
    do {
        failure = ask_program(session, LP_CONTROL_SITES, (int64_t)cursor, "", &page, error);
        lp_input rows = lp_input_of(page.bytes, page.size);
        lp_get_varint(&rows); /* the outcome */
        before = cursor;
        cursor = lp_get_varint(&rows);
        lp_put_bytes(all, rows.at, rows.left);
    } while (!failure && cursor > before && page.size > 2 * LP_MAX_VARINT &&
             all->size < most_bytes);
    lp_buffer_free(&page);
    return failure;
}

int lp_session_sites(lp_session *session, lp_live_site **sites, size_t *count, lapse_error *error) {
    lp_buffer all = {0};
    size_t found = 0;
    int failure = fetch_site_pages(session, &all, error);
    lp_live_site *rows = failure ? NULL : read_rows(&all, sizeof *rows, read_site, &found);
    if (!failure && (all.failed || (found && !rows)))
        failure = explain_call(session, ENOMEM, error);
    lp_buffer_free(&all);
    if (failure)
        free(rows);
    *sites = failure ? NULL : rows;
    *count = 0;
    if (!*sites)
        return failure;
    /* Each process lists the sites that they share. */
    lp_sort(rows, found, sizeof *rows, compare_sites, NULL);
    for (size_t i = 0; i < found; i++)
        if (!*count || compare_sites(&rows[*count - 1], &rows[i], NULL) != 0)
            rows[(*count)++] = rows[i];
    return 0;
}

int lp_session_snapshot(lp_session *session, const lp_os_file *file, lapse_error *error) {
    if (!session->recorder && lp_session_get_status(session).state == LP_SESSION_CONNECTED)
        return lp_session_fetch_snapshot(session, file, error);
    lp_os_file own = *file;
    lp_session_call call = {.snapshot = &own};
    int failure = session->recorder ? lp_session_make_call(session, &call) : ENOTCONN;
    if (!failure)
        return 0;
    lp_abandon_file(&own);
    if (failure == ENOTCONN)
        return explain_call(session, failure, error);
    if (failure == ENODATA)
        return lp_session_error(error, failure,
                                "the program has no flight recorder; start it with --flight 64M");
    return lp_session_error(error, failure, "cannot write %s: %s", own.path, strerror(failure));
}
