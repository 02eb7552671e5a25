/* What the tests of --pid and --counters share. They run the programs as a user who is not root. */
#ifndef LAPSE_TESTS_SAMPLING_OUTSIDE_H
#define LAPSE_TESTS_SAMPLING_OUTSIDE_H

#include "support/process.h"
#include "support/test.h"

static bool has_perf;
static process last;

/* That user may not reach the build folder. */
void before_all_tests(void) {
    has_perf = process_run(&last, CONFINE) == 0;
    assert_false(
        process_run(&last, "sh -c 'cp %s %s . && chmod 777 .'", LAPSE_PROGRAM, OTHER_PROGRAMS));
}

/* The rows of a query of t.lapse, each after a newline. */
static const char *rows(const char *sql) {
    if (process_run(&last, "sh -c \"./lapse query t.lapse \\\"%s\\\" --format csv | tr -d '\\r'\"",
                    sql) != 0 ||
        !strchr(last.output, '\n'))
        fail_msg("%s\n%s", sql, last.error);
    return strchr(last.output, '\n');
}

#endif
