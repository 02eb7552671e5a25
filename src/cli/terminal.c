#include "cli/terminal.h"

#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "os/os.h"
#include "store/budget.h"
#include "text/escape.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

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
    lp_output_file_abandon();
    _exit(LP_EXIT_ERROR);
}

bool lp_terminal_is_capable(int descriptor) {
    const char *kind = lp_os_environment("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

bool lp_terminal_has_color(int descriptor) {
    return lp_terminal_is_capable(descriptor) && !lp_os_environment("NO_COLOR");
}

unsigned lp_terminal_width(int descriptor) {
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool lp_terminal_is_utf8(void) {
    static const char *const by_precedence[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < sizeof by_precedence / sizeof *by_precedence; i++) {
        const char *locale = lp_os_environment(by_precedence[i]);
        if (locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

unsigned lp_character_width(uint32_t character) {
    if (character < 0x80)
        return 1;
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    int width = wcwidth((wchar_t)character);
    uselocale(previous);
    return width < 0 ? 1 : (unsigned)width;
}
