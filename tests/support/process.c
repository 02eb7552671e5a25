#include "support/process.h"
#include "support/test.h"

#include <fcntl.h>
#include <ftw.h>
#include <netinet/in.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 180000,
    MAX_RUNNING = 64
};

static pid_t running_groups[MAX_RUNNING];
static char scratch_folder[4096];
static int home_folder = -1;

void sleep_ms(int milliseconds) {
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    nanosleep(&time, NULL);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

static void replace_running(pid_t before, pid_t after) {
    for (int i = 0; i < MAX_RUNNING; i++) {
        if (running_groups[i] == before) {
            running_groups[i] = after;
            return;
        }
    }
}

static int capture_file(void) {
    int file = memfd_create("captured", MFD_CLOEXEC);
    assert_true(file >= 0);
    fcntl(file, F_SETFL, O_APPEND);
    return file;
}

static void start(process *started, const char *format, va_list arguments) {
    char command[8192] = "exec env ";
    vsnprintf(command + strlen(command), sizeof command - strlen(command), format, arguments);
    int input[2];
    assert_int_equal(pipe2(input, O_CLOEXEC), 0);
    started->input = input[1];
    started->output_file = capture_file();
    started->error_file = capture_file();
    started->output[0] = started->error[0] = '\0';

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, started->output_file, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, started->error_file, STDERR_FILENO);
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    char *words[] = {"sh", "-c", command, NULL};
    assert_int_equal(posix_spawn(&started->pid, "/bin/sh", &actions, &attributes, words, environ),
                     0);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    replace_running(0, started->pid);
}

void process_start(process *started, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    start(started, format, arguments);
    va_end(arguments);
}

static void read_captured(int file, char *text, size_t capacity) {
    ssize_t size = pread(file, text, capacity - 1, 0);
    text[size < 0 ? 0 : size] = '\0';
}

static void collect(process *running) {
    read_captured(running->output_file, running->output, sizeof running->output);
    read_captured(running->error_file, running->error, sizeof running->error);
}

int process_wait(process *running) {
    close(running->input);
    int status = 0, waited_ms = 0;
    while (waitpid(running->pid, &status, WNOHANG) == 0 && waited_ms++ < PATIENCE_MS)
        sleep_ms(1);
    collect(running);
    close(running->output_file);
    close(running->error_file);
    if (waited_ms > PATIENCE_MS)
        fail_msg("the program hangs; it printed:\n%s%s", running->output, running->error);
    replace_running(running->pid, 0);
    if (strstr(running->error, "Sanitizer") || strstr(running->error, "runtime error:"))
        fail_msg("%s", running->error);
    running->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return running->status;
}

int process_run(process *finished, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    start(finished, format, arguments);
    va_end(arguments);
    return process_wait(finished);
}

const char *process_await(process *running, const char *text) {
    for (int waited_ms = 0; waited_ms < PATIENCE_MS; waited_ms++) {
        collect(running);
        const char *found = strstr(running->output, text);
        if (found || (found = strstr(running->error, text)) != NULL)
            return found + strlen(text);
        sleep_ms(1);
    }
    fail_msg("the program never printed '%s', only:\n%s%s", text, running->output, running->error);
    return "";
}

void process_tell(process *running, const char *text) {
    assert_int_equal(write(running->input, text, strlen(text)), strlen(text));
}

void process_stop(process *running) {
    siginfo_t change;
    assert_int_equal(kill(running->pid, SIGSTOP), 0);
    assert_int_equal(waitid(P_PID, (id_t)running->pid, &change, WSTOPPED | WEXITED | WNOWAIT), 0);
    assert_int_equal(change.si_code, CLD_STOPPED);
}

int reserve_port(int *port) {
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)), 0);
    assert_int_equal(bind(holder, (struct sockaddr *)&name, size), 0);
    assert_int_equal(getsockname(holder, (struct sockaddr *)&name, &size), 0);
    *port = ntohs(name.sin_port);
    return holder;
}

void enter_scratch_folder(void) {
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch_folder, sizeof scratch_folder, "%s/lapse-test-XXXXXX",
             temporary ? temporary : "/tmp");
    home_folder = open(".", O_RDONLY | O_CLOEXEC);
    assert_non_null(mkdtemp(scratch_folder));
    /* Else `lapse view` would leave its recordings in the user's home. */
    setenv("XDG_STATE_HOME", scratch_folder, 1);
    assert_int_equal(chdir(scratch_folder), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void leave_scratch_folder(void) {
    for (int i = 0; i < MAX_RUNNING; i++) {
        if (running_groups[i] && kill(-running_groups[i], SIGKILL) == 0)
            waitpid(running_groups[i], NULL, 0);
        running_groups[i] = 0;
    }
    assert_int_equal(fchdir(home_folder), 0);
    close(home_folder);
    assert_int_equal(nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}
