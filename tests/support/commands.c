#include "support/commands.h"

process ran;

#define FORMAT(text)                                                                      \
    char text[8000];                                                                      \
    va_list arguments;                                                                    \
    va_start(arguments, format);                                                          \
    assert_in_range(vsnprintf(text, sizeof text, format, arguments), 1, sizeof text - 1); \
    va_end(arguments)

static const char *check_status(const char *command, int status) {
    if (ran.status != status)
        fail_msg("%s\nended with %d after\n%s%s", command, ran.status, ran.error, ran.output);
    return ran.output;
}

const char *expect_exit(int status, const char *format, ...) {
    FORMAT(command);
    process_run(&ran, "%s", command);
    return check_status(command, status);
}

void expect_failure(const char *cause, const char *format, ...) {
    FORMAT(command);
    expect_exit(2, "%s", command);
    assert_contains(ran.error, cause);
}

const char *run_script(int status, const char *format, ...) {
    FORMAT(script);
    setenv("SCRIPT", script, 1);
    process_run(&ran, "sh -c 'lapse() { \"$0\" \"$@\"; }; eval \"$SCRIPT\"' '%s'", LAPSE_PROGRAM);
    return check_status(script, status);
}

void wait_a_little(int tries, const char *condition) {
    if (tries > 6000)
        fail_msg("waited in vain until %s", condition);
    sleep_ms(tries < 100 ? 5 : 30);
}
