/* Commands that run to their end, on top of process.h. Each function fails the test, and shows what
 * the command printed, unless it ends as it should. */
#ifndef LAPSE_TESTS_SUPPORT_COMMANDS_H
#define LAPSE_TESTS_SUPPORT_COMMANDS_H

#include "support/process.h"
#include "support/test.h"

/* The last of them. The functions return its output. */
extern process ran;

const char *expect_exit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define expect_success(...) expect_exit(0, __VA_ARGS__)
/* It must exit with 2, and name the cause on stderr. */
void expect_failure(const char *cause, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* A whole script, in which `lapse` is the program under test. */
const char *run_script(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails the test after three minutes. */
#define wait_until(condition) for (int tries = 0; !(condition); wait_a_little(++tries, #condition))
void wait_a_little(int tries, const char *condition);

#endif
