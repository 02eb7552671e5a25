#include "os/tools/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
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
                                        const lp_signal_relay *relay) {
    int error;
    if (TEMP_FAILURE_RETRY(recv(link, &error, sizeof error, 0)) == sizeof error) {
        lp_signal_relay_restore_signals(relay);
        execvpe(program[0], program, environment);
        error = errno;
        send(link, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

int lp_spawn_prepare(lp_spawn *spawn, char *const *program, char *const *variables,
                     const lp_signal_relay *relay) {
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
        run_when_released(ends[1], program, environment, relay);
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

/* Each of the three standard files is a descriptor, or -1 for none. Returns 0 or an errno value. */
static int start(pid_t *child, char *const *program, char *const *variables, const int standard[3],
                 short flags) {
    char **environment = join_environment(variables);
    if (!environment)
        return ENOMEM;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (standard[fd] < 0)
            posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&files, standard[fd], fd);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, (short)(flags | POSIX_SPAWN_SETSIGMASK));
    int error = posix_spawnp(child, program[0], &files, &attributes, program, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free((void *)environment);
    return error;
}

bool lp_spawn_apart(char *const *program, char *const *variables) {
    pid_t child;
    return start(&child, program, variables, (const int[]){-1, -1, -1}, POSIX_SPAWN_SETSID) == 0;
}

/* A socket, since a pipe would answer a write to a tool that has ended with a signal. */
int lp_coprocess_start(lp_coprocess *tool, char *const *program, char *const *variables,
                       int errors) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    tool->output = fdopen(ends[0], "r");
    int error = tool->output ? start(&tool->child, program, variables,
                                     (const int[]){ends[1], ends[1], errors}, 0)
                             : ENOMEM;
    close(ends[1]);
    if (!tool->output)
        close(ends[0]);
    else if (error)
        (void)fclose(tool->output);
    return error;
}

bool lp_coprocess_ask(const lp_coprocess *tool, const char *line) {
    return TEMP_FAILURE_RETRY(send(fileno(tool->output), line, strlen(line), MSG_NOSIGNAL)) ==
           (ssize_t)strlen(line);
}

/* Where SIGCHLD is ignored there is no status to be had. */
bool lp_coprocess_finish(lp_coprocess *tool) {
    int status = 0;
    (void)fclose(tool->output);
    TEMP_FAILURE_RETRY(waitpid(tool->child, &status, 0));
    return status == 0;
}
