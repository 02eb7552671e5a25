/* Asks the real lapse program, and turns its JSON into a line that a test can compare. Tests run in
 * a scratch folder, and by custom write their trace to "t". */
#ifndef LAPSE_TESTS_ANALYSIS_ANSWERS_H
#define LAPSE_TESTS_ANALYSIS_ANSWERS_H

#include "support/process.h"
#include "support/test.h"
#include "support/trace_builder.h"

#define US 1000LL
#define MS 1000000LL

/* Runs `lapse ARGUMENTS --format json`, which must succeed and print valid JSON. */
void ask(const char *arguments);
void ask_expecting(int status, const char *arguments);

/* From the last answer, the values of `keys`, which are apart by spaces, in the object at `path`;
 * or in each object of the array there, with "; " between them. A path is like "worst.0.zones". */
const char *answer(const char *path, const char *keys);
#define assert_answer(path, keys, expected) assert_string_equal(answer(path, keys), expected)

/* What `lapse ARGUMENTS` prints, which must succeed. Valid until the next call. */
const char *printed_by(const char *arguments);
/* It must exit with 2, print nothing, and say one line that holds `cause`. */
void assert_refused(const char *arguments, const char *cause);

/* A pseudo-terminal of a given width. */
typedef struct terminal {
    int master, slave;
    char path[64], shown[8192];
} terminal;

void terminal_open(terminal *opened, unsigned short columns);
/* Closes it and returns all that was written to it. */
const char *terminal_close(terminal *opened);

/* Shorthands for writing traces. */
void add_event(trace_builder *builder, lapse_event_type type, lapse_id track, int64_t time,
               lapse_id subject, uint64_t number);
void add_named_zone(trace_builder *builder, lapse_id track, const char *site, int64_t begin,
                    int64_t end);

static inline uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 33);
}

#endif
