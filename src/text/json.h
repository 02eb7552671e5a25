/* Writes JSON into a buffer, placing the commas. A zeroed struct is ready.
 *
 * Every value takes a key, which is null in an array or at the top. To stream, send `out`
 * somewhere and clear it between any two calls. */
#ifndef LAPSE_TEXT_JSON_H
#define LAPSE_TEXT_JSON_H

#include "text/text.h"

typedef struct lp_json {
    lp_buffer out;
    unsigned line_depth; /* members at most this deep start a new line; 0 for one line */
    unsigned depth;
    bool needs_comma;
} lp_json;

void lp_json_begin_object(lp_json *json, const char *key);
void lp_json_end_object(lp_json *json);
void lp_json_begin_array(lp_json *json, const char *key);
void lp_json_end_array(lp_json *json);
/* Puts the member that must follow at the start of a line, whatever `line_depth` says. */
void lp_json_break_line(lp_json *json);

void lp_json_text(lp_json *json, const char *key, lapse_text text);
void lp_json_string(lp_json *json, const char *key, const char *text);
void lp_json_int(lp_json *json, const char *key, int64_t value);
void lp_json_uint(lp_json *json, const char *key, uint64_t value);
/* `value`, which is not negative, divided by 1000, exactly. */
void lp_json_thousandths(lp_json *json, const char *key, int64_t value);
/* One or more elements of an array, on one line. */
void lp_json_ints(lp_json *json, const int64_t *values, size_t count);
/* Null if it is not finite. */
void lp_json_real(lp_json *json, const char *key, double value);
void lp_json_bool(lp_json *json, const char *key, bool value);
void lp_json_null(lp_json *json, const char *key);
/* A value that is JSON already. */
void lp_json_raw(lp_json *json, const char *key, const char *value);

#endif
