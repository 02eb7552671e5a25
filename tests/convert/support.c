#include "support.h"

#include "export/perfetto_packets.h"
#include "query/sql/query.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <zlib.h>

void before_all_tests(void) {
    assert_false(mkdir("temporary", 0700) || setenv("TMPDIR", "temporary", 1));
}

void write_json(const char *path, const char *json) {
    char *copy = strdup(json);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file(path, copy);
    free(copy);
}

const char *refusal_of(const char *path) {
    static lapse_error error;
    assert_null(lapse_trace_open(path, 0, &error));
    return error.text;
}

static void put_cell(lp_buffer *out, lp_cell value) {
    if (value.type == LP_CELL_INTEGER)
        lp_put_format(out, "%" PRId64, value.integer);
    else if (value.type == LP_CELL_REAL)
        lp_put_format(out, "%g", value.real);
    else if (value.type == LP_CELL_TEXT)
        lp_put_bytes(out, value.text.bytes, value.text.size);
    else
        lp_put_chars(out, "-");
}

const char *rows(lapse_trace *trace, const char *sql) {
    static lp_buffer answers[2];
    static unsigned turn;
    lp_buffer *answer = &answers[turn++ % 2];
    lp_buffer_clear(answer);
    lapse_error error;
    lp_query *query = lp_query_open(trace, sql, NULL, NULL, &error);
    lp_query_status status = query ? lp_query_next(query, &error) : LP_QUERY_FAILED;
    for (size_t row = 0; status == LP_QUERY_ROW; status = lp_query_next(query, &error), row++) {
        for (int column = 0; column < lp_query_column_count(query); column++) {
            lp_put_chars(answer, column ? "|" : row ? "; " : "");
            put_cell(answer, lp_query_column(query, column));
        }
    }
    lp_query_close(query);
    if (status != LP_QUERY_DONE)
        lp_put_format(answer, "error: %s", error.text);
    return lp_buffer_chars(answer);
}

void assert_same_rows(lapse_trace *a, lapse_trace *b, const char *sql) {
    const char *first = rows(a, sql), *second = rows(b, sql);
    size_t same = 0;
    while (first[same] && first[same] == second[same])
        same++;
    size_t from = same < 60 ? 0 : same - 60;
    if (!*first || strstr(first, "error: ") || first[same] != second[same])
        fail_msg("%s\n%.200s\n%.200s", sql, first + from, second + from);
}

unsigned random_below(uint64_t *state, unsigned limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*state >> 33) % limit;
}

lp_buffer deflated_packets(lapse_text packets) {
    uLongf size = compressBound(packets.size);
    lp_buffer trace = {0};
    const size_t packet = lp_open_field(&trace, TRACE_PACKET),
                 bundle = lp_open_field(&trace, PACKET_DEFLATED);
    assert_int_equal(
        compress(lp_buffer_room(&trace, size), &size, (const Bytef *)packets.bytes, packets.size),
        Z_OK);
    trace.size += size;
    lp_close_field(&trace, bundle);
    lp_close_field(&trace, packet);
    return trace;
}
