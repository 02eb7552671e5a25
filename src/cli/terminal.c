#include "cli/terminal.h"

#include "os/os.h"
#include "os/tools/system.h"

#include <string.h>

bool lp_terminal_is_capable(lp_standard_stream stream) {
    const char *kind = lp_os_environment("TERM");
    return lp_os_is_terminal(stream) && !(kind && strcmp(kind, "dumb") == 0);
}

bool lp_terminal_has_color(lp_standard_stream stream) {
    return lp_terminal_is_capable(stream) && !lp_os_environment("NO_COLOR");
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
