#include "cli/view/browser.h"

#include "os/os.h"
#include "text/text.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

/* In a session of its own, so that Ctrl-C here does not close a browser that this started, and with
 * no terminal to chatter on. */
static bool start_apart(char *const *words, char *const *environment) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    bool started = posix_spawnp(&child, words[0], &files, &attributes, words, environment) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return started;
}

/* A browser on Windows has no socket that this kernel knows as the user's, so the ticket would be
 * refused. The address goes there in the environment, which only its owner can read; WSLENV names
 * the variables that WSL passes on. */
static bool open_on_windows(const char *url) {
    size_t count = 0;
    while (environ[count])
        count++;
    char **environment = (char **)calloc(count + 3, sizeof *environment);
    if (!environment)
        return false;
    lp_buffer address = {0};
    lp_put_format(&address, "LAPSE_VIEWER_URL=%s", url);
    char **next = environment;
    *next++ = (char *)lp_buffer_chars(&address);
    *next++ = "WSLENV=LAPSE_VIEWER_URL";
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "WSLENV=", strlen("WSLENV=")) != 0)
            *next++ = *variable;
    bool started = start_apart((char *[]){"powershell.exe", "-NoProfile", "-Command",
                                          "Start-Process $env:LAPSE_VIEWER_URL", NULL},
                               environment);
    lp_buffer_free(&address);
    free((void *)environment);
    return started;
}

bool lp_open_browser(const lp_http *http) {
    if (lp_os_environment("WSL_DISTRO_NAME") && open_on_windows(lp_http_url(http)))
        return true;
    char *ticket = (char *)lp_http_ticket_url(http);
    return (lp_os_environment("DISPLAY") || lp_os_environment("WAYLAND_DISPLAY")) &&
           (start_apart((char *[]){"xdg-open", ticket, NULL}, environ) ||
            start_apart((char *[]){"x-www-browser", ticket, NULL}, environ));
}
