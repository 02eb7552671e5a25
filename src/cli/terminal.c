#include "cli/terminal.h"

#include "os/os.h"

#include <locale.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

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
