#include "confined.h"

bool has_perf, uses_timer;

/* That user may not reach the build folder. */
void before_all_tests(void) {
    has_perf = process_run(&ran, CONFINE) == 0;
    expect_success("sh -c 'cp %s %s . && chmod 777 .'", LAPSE_PROGRAM, OTHER_PROGRAMS);
}

void choose_sampler(void) {
    uses_timer = test_data;
}

void start(process *started, const char *command) {
    if (!uses_timer && !has_perf)
        skip();
    process_start(started, CONFINE " %s env %s", uses_timer ? "--no-perf" : "", command);
}

void run(const char *command) {
    start(&ran, command);
    if (process_wait(&ran) != 0)
        fail_msg("%s ended with %d after\n%s", command, ran.status, ran.error);
}

const char *rows(const char *sql) {
    static process query;
    if (process_run(&query, "./lapse query t.lapse \"%s\" --format csv", sql) != 0)
        fail_msg("%s\n%s", sql, query.error);
    char *to = query.output;
    for (const char *from = strchr(query.output, '\n') + 1; *from; from++)
        if (*from != '\r')
            *to++ = (char)(*from == '\n' ? ' ' : *from);
    *to = '\0';
    return query.output;
}

long long number(const char *sql) {
    return strtoll(rows(sql), NULL, 10);
}
