/* Tests of recording. Each puts a small instrumented PROGRAM beside the TEST that says what its
 * trace must show. The test runs the program as a process of its own, by starting this executable
 * again, and asks `lapse query` about the result.
 *
 * For another platform the same file is built once more, with PROGRAMS_ONLY. SCENARIO_PROGRAMS is
 * then the command that runs that build, and SCENARIO_LEAVES_OUT names the tests not to run. */
#ifndef LAPSE_TESTS_CLIENT_SCENARIO_H
#define LAPSE_TESTS_CLIENT_SCENARIO_H

#include "support/test.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include <lapse/lapse.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "support/process.h"

void add_program(const char *name, void (*run)(void));
/* Given main's arguments; false if they name none. */
bool run_program(int count, char **words);

#define PROGRAM(name) REGISTER_FUNCTION(name##_program, add_program(#name, name##_program))

/* In a program: ends it with a message unless the condition holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : requirement_failed(#condition, __LINE__))
__attribute__((noreturn)) void requirement_failed(const char *condition, int line);

/* In a program. */
#define pass(ns) lapse_detail_advance_clock(ns)
/* Says `word` on a line of its own, for process_await. */
void announce(const char *word);
/* Waits for a byte of input, or its end. */
void await_input(void);
void await_file(const char *path);
void run_on_thread(void (*work)(void));
void run_on_threads(int count, void (*work)(int index));
void make_zones(int count);
/* What followed the program's name on its command line. */
extern const char *program_argument;

/* Where the drain runs. */
typedef enum host {
    IN_RECORDER,
    IN_PROGRAM
} host;
#define FOR_EACH_HOST(variable) for (int variable = IN_RECORDER; variable <= IN_PROGRAM; variable++)

#define MANUAL "LAPSE_CLOCK=manual"
#define TRACE "trace.lapse"

/* The path of this executable, and the last process that the functions below started. */
extern char self[];
extern process recorded;

/* Starts a program that records into a fresh TRACE. */
void start_recording(int where, const char *variables, const char *program);
/* The same, and it must exit with 0. */
void record(int where, const char *variables, const char *program);
/* Runs a program with no output but what `variables` or the program ask for; it must exit with 0.
 */
void run_alone(const char *variables, const char *program);

/* The rows of the answer, as CSV joined by " | ". Valid until the next call. */
const char *ask(const char *trace, const char *sql);
long long ask_number(const char *trace, const char *sql);
/* The number after "key": in the JSON of `lapse COMMAND`; true is 1. */
long long reported(const char *command, const char *key);

#define expect_in(trace, sql, rows) assert_string_equal(ask(trace, sql), rows)
#define expect(sql, rows) expect_in(TRACE, sql, rows)
#define expect_no_warnings() expect("select kind, text from warnings", "")

#ifdef __cplusplus
}
#endif

#endif
