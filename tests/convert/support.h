/* What the tests of converting and of SQL share. A program's tests have one folder, with
 * TMPDIR at "temporary" inside it. */
#ifndef LAPSE_TESTS_CONVERT_SUPPORT_H
#define LAPSE_TESTS_CONVERT_SUPPORT_H

#include "support/commands.h"
#include "support/files.h"
#include "support/trace_builder.h"
#include "text/text.h"

/* Writes JSON that was typed with ' for ". */
void write_json(const char *path, const char *json);

/* A command that makes a Perfetto trace of protobuf's text format. */
#define ENCODE_PERFETTO "protoc --encode Trace -I '" HERE "' perfetto.proto"
/* A Perfetto trace of one packet, which holds these compressed. */
lp_buffer deflated_packets(lapse_text packets);

/* Fails the test if there is a trace. */
const char *refusal_of(const char *path);

/* The answer to a query, as "a|b; c|d" with - for NULL. Valid until the second call after. */
const char *rows(lapse_trace *trace, const char *sql);
#define assert_rows(trace, sql, expected) assert_string_equal(rows(trace, sql), expected)
void assert_same_rows(lapse_trace *a, lapse_trace *b, const char *sql);

/* A script's stdout and stderr together. */
#define shell(status, script) run_script(status, "exec 2>&1; %s", script)

/* A seeded generator. */
unsigned random_below(uint64_t *state, unsigned limit);

/* Writes "everything.lapse", a trace of 1000 ns with every kind of definition, note and event. */
lapse_trace *build_everything(void);
/* Random zones, with notes and equal times, on threads t0 to t2; and messages among them. */
lapse_trace *build_random(const char *path, uint64_t seed, unsigned steps);

#endif
