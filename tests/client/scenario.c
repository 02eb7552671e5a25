#include "scenario.h"

char self[4096];
process recorded;

/* A recorder can read neither an emulated processor's counter nor a Windows program's pool. */
static bool is_out_of_recorders_reach(const char *variables) {
    return getenv("SCENARIO_PROGRAMS") && (strstr(self, ".exe") || !strstr(variables, MANUAL));
}

void start_recording(int where, const char *variables, const char *program) {
    if (is_out_of_recorders_reach(variables))
        where = IN_PROGRAM;
    remove(TRACE);
    const char *launcher =
        where == IN_RECORDER ? LAPSE_PROGRAM " record -o " TRACE " --" : "LAPSE_OUTPUT=" TRACE;
    process_start(&recorded, "%s %s %s %s", variables, launcher, self, program);
}

static void require_success(process *running) {
    if (process_wait(running) != 0)
        fail_msg("exit status %d:\n%s%s", running->status, running->output, running->error);
}

void record(int where, const char *variables, const char *program) {
    start_recording(where, variables, program);
    require_success(&recorded);
}

void run_alone(const char *variables, const char *program) {
    process_start(&recorded, "%s %s %s", variables, self, program);
    require_success(&recorded);
}

const char *ask(const char *trace, const char *sql) {
    static process query;
    static char rows[2 * sizeof query.output];
    process_start(&query, LAPSE_PROGRAM " query %s - --format csv", trace);
    process_tell(&query, sql);
    require_success(&query);
    char *end = rows;
    *end = '\0';
    for (char *row = strstr(query.output, "\r\n"), *next; row && (next = strstr(row + 2, "\r\n"));
         row = next)
        end += sprintf(end, "%s%.*s", end == rows ? "" : " | ", (int)(next - row - 2), row + 2);
    return rows;
}

long long ask_number(const char *trace, const char *sql) {
    const char *rows = ask(trace, sql);
    char *end;
    long long number = strtoll(rows, &end, 10);
    if (end == rows || *end)
        fail_msg("'%s' is no number", rows);
    return number;
}

long long reported(const char *command, const char *key) {
    static process report;
    char quoted[64];
    process_start(&report, LAPSE_PROGRAM " %s --format json", command);
    require_success(&report);
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    assert_contains(report.output, quoted);
    const char *value = strstr(report.output, quoted) + strlen(quoted);
    value += strspn(value, " ");
    return *value == 't' ? 1 : strtoll(value, NULL, 10);
}

/* A sanitizer's allocator stays locked in the child if the drain's thread was in it at the fork. */
static void let_drain_settle(void) {
    (void)lapse_flush();
}

/* With no arguments, runs the tests; with the name of a program, that; else the tests that match.
 */
int main(int count, char **words) {
    if (IS_SANITIZED) {
        pthread_atfork(let_drain_settle, NULL, NULL);
        sleep_ms(0); /* TSan can lose a signal that arrives during a thread's first sleep */
    }
    if (getenv("SCENARIO_PROGRAMS"))
        snprintf(self, sizeof self, "%s", getenv("SCENARIO_PROGRAMS"));
    else
        REQUIRE(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    return run_program(count, words) ? 0 : run_matching_tests(words[1]);
}
