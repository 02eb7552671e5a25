#include "spawn.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_overridden(const char *setting, char *const *variables) {
    while (*variables && strncmp(setting, *variables, strcspn(*variables, "=") + 1) != 0)
        variables++;
    return *variables != NULL;
}

static size_t count_of(char *const *list) {
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

static char **join_environment(char *const *variables) {
    size_t own = count_of(variables), inherited = count_of(environ);
    char **joined = (char **)calloc(own + inherited + 1, sizeof *joined), **next = joined;
    for (size_t i = 0; joined && i < own; i++)
        *next++ = variables[i];
    for (size_t i = 0; joined && i < inherited; i++)
        if (!is_overridden(environ[i], variables))
            *next++ = environ[i];
    return joined;
}

/* A successful exec closes the link with nothing said. */
static _Noreturn void run_when_released(int link, char *const *program, char *const *environment,
                                        const sigset_t *signal_mask) {
    int error;
    if (TEMP_FAILURE_RETRY(recv(link, &error, sizeof error, 0)) == sizeof error) {
        sigprocmask(SIG_SETMASK, signal_mask, NULL);
        execvpe(program[0], program, environment);
        error = errno;
        send(link, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

int lp_spawn_prepare(lp_spawn *spawn, char *const *program, char *const *variables,
                     const sigset_t *signal_mask) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return errno;
    char **environment = join_environment(variables);
    /* If it were ignored, the program's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    *spawn = (lp_spawn){environment ? fork() : -1, ends[0]};
    int error = spawn->child < 0 ? errno : 0;
    if (spawn->child <= 0)
        close(ends[0]);
    if (spawn->child == 0)
        run_when_released(ends[1], program, environment, signal_mask);
    close(ends[1]);
    free((void *)environment);
    return error;
}

int lp_spawn_release(lp_spawn *spawn) {
    int error = 0;
    send(spawn->link, &error, sizeof error, MSG_NOSIGNAL);
    TEMP_FAILURE_RETRY(recv(spawn->link, &error, sizeof error, 0));
    close(spawn->link);
    if (error)
        TEMP_FAILURE_RETRY(waitpid(spawn->child, NULL, 0));
    return error;
}

void lp_spawn_cancel(lp_spawn *spawn) {
    close(spawn->link);
    TEMP_FAILURE_RETRY(waitpid(spawn->child, NULL, 0));
}
