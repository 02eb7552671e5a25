#include "cli/browser.h"

#include "os/os.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

/* In a session of its own, so that Ctrl-C here does not close a browser that this started, and with
 * no terminal to chatter on. */
static bool start_apart(const char *program, const char *argument) {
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
    char *words[] = {(char *)program, (char *)argument, NULL};
    bool started = posix_spawnp(&child, program, &files, &attributes, words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return started;
}

bool lp_open_browser(const char *url) {
    if (lp_os_environment("WSL_DISTRO_NAME") && start_apart("wslview", url))
        return true;
    return (lp_os_environment("DISPLAY") || lp_os_environment("WAYLAND_DISPLAY")) &&
           (start_apart("xdg-open", url) || start_apart("x-www-browser", url));
}
