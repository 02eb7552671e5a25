#include "cli/notify.h"

#include "cli/progress_bar.h"
#include "store/budget.h"
#include "text/escape.h"

#include <stdio.h>
#include <stdlib.h>

void (*lp_before_failing)(void);

LAPSE_PRINTF(1, 0) static void emit(const char *format, va_list arguments) {
    lp_buffer message = {0}, line = {0};
    lp_put_vformat(&message, format, arguments);
    lp_escape_terminal(&line, lp_buffer_text(&message));
    lp_progress_bar_clear();
    (void)fflush(stdout);
    (void)fprintf(stderr, "lapse: %s\n", line.size ? lp_buffer_chars(&line) : format);
    lp_buffer_free(&message);
    lp_buffer_free(&line);
}

void lp_notify(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    emit(format, arguments);
    va_end(arguments);
}

void lp_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (lp_budget_refusal()) /* which the caller has taken for memory running out */
        lp_notify("%s", lp_budget_refusal());
    else
        emit(format, arguments);
    va_end(arguments);
    if (lp_before_failing)
        lp_before_failing();
    _Exit(LP_EXIT_ERROR);
}
