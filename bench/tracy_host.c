/* tracy_host PROGRAM [ARGUMENT...]: runs a program that is linked with the real Tracy client.
 *
 * That client listens on all interfaces and broadcasts, so the program gets a network namespace
 * with loopback only, or does not run. There it has its best case: no system tracing, and a reader
 * that does the handshake and throws the stream away. */
#include <arpa/inet.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRACY_PORT = 8086,
    TRACY_PROTOCOL = 76, /* that of 0.13.1 */
    TRACY_WELCOME = 1,
    CONNECT_TRIES = 2000,
    CONNECT_PAUSE_US = 5000
};

static bool isolate(void) {
    if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
        return false;
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &loopback) != 0)
        return false;
    close(fd);
    return true;
}

static bool has_exited(pid_t program) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)program, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* -1 if the program never listens. */
static int connect_to(pid_t program) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(TRACY_PORT), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    for (int i = 0; i < CONNECT_TRIES && !has_exited(program); i++) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
            return fd;
        close(fd);
        usleep(CONNECT_PAUSE_US);
    }
    return -1;
}

/* False if the program goes on without having welcomed us. */
static bool discard_stream(pid_t program) {
    int fd = connect_to(program);
    if (fd < 0)
        return has_exited(program);
    const char hello[12] = {'T', 'r', 'a', 'c', 'y', 'P', 'r', 'f', TRACY_PROTOCOL};
    static char stream[1 << 20];
    bool is_refused = send(fd, hello, sizeof hello, MSG_NOSIGNAL) == sizeof hello &&
                      recv(fd, stream, 1, 0) == 1 && stream[0] != TRACY_WELCOME;
    /* With MSG_TRUNC, TCP drops the bytes without copying them. */
    while (!is_refused && recv(fd, stream, sizeof stream, MSG_TRUNC) > 0) {
    }
    close(fd);
    return !is_refused;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fprintf(stderr, "usage: tracy_host PROGRAM [ARGUMENT...]\n");
        return 2;
    }
    if (!isolate()) {
        perror("tracy_host: cannot make a network namespace");
        return 1;
    }
    unsetenv("TRACY_PORT");
    setenv("TRACY_NO_SYS_TRACE", "1", 1);
    setenv("TRACY_NO_INVARIANT_CHECK", "1", 1);

    pid_t program = fork();
    if (program == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(arguments[1], arguments + 1);
    }
    if (program <= 0) {
        perror(arguments[1]);
        return 1;
    }
    if (!discard_stream(program)) {
        fprintf(stderr, "tracy_host: no handshake; is the client Tracy 0.13.1?\n");
        kill(program, SIGKILL);
    }
    int status;
    return waitpid(program, &status, 0) == program && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
