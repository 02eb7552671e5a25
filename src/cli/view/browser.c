#include "cli/view/browser.h"

#include "os/tools/spawn.h"
#include "text/text.h"

/* A browser on Windows has no socket that this kernel knows as the user's, so the ticket would be
 * refused. The address goes there in the environment, which only its owner can read; WSLENV names
 * the variables that WSL passes on. */
static bool open_on_windows(const char *url) {
    lp_buffer address = {0};
    lp_put_format(&address, "LAPSE_VIEWER_URL=%s", url);
    char *variables[] = {(char *)lp_buffer_chars(&address), "WSLENV=LAPSE_VIEWER_URL", NULL};
    bool started = lp_spawn_apart((char *[]){"powershell.exe", "-NoProfile", "-Command",
                                             "Start-Process $env:LAPSE_VIEWER_URL", NULL},
                                  variables);
    lp_buffer_free(&address);
    return started;
}

bool lp_open_browser(const lp_http *http) {
    if (lp_os_environment("WSL_DISTRO_NAME") && open_on_windows(lp_http_url(http)))
        return true;
    char *ticket = (char *)lp_http_ticket_url(http), *none[] = {NULL};
    return (lp_os_environment("DISPLAY") || lp_os_environment("WAYLAND_DISPLAY")) &&
           (lp_spawn_apart((char *[]){"xdg-open", ticket, NULL}, none) ||
            lp_spawn_apart((char *[]){"x-www-browser", ticket, NULL}, none));
}
