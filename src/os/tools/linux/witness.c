#include "witness.h"

#include "os/os.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ANSWER_PATIENCE_MS = 2000
};

/* `pkill lapse` and `kill $(pidof lapse)` miss the program, so they must miss the witness too. What
 * is left of its command line is the program's, so that `pkill -f` finds both or neither. */
static void stop_looking_like_the_recorder(char *const *program) {
    static const char name[] = "signal-witness";
    char *own = program_invocation_name;
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_DUMPABLE, 0); /* which hides its executable */
    if (program[0] <= own)
        return;
    size_t size = (size_t)(program[0] - own) - 1;
    memset(own, ' ', size);
    memcpy(own, name, size < sizeof name ? size : sizeof name - 1);
}

/* A question is a signal's number, and its answer is when that last came. It ends with the link. */
static _Noreturn void bear_witness(int link, const sigset_t *signals) {
    int64_t seen_at_ns[NSIG] = {0};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    dup2(link, 0);
    closefrom(1);
    struct pollfd inputs[] = {{0, POLLIN, 0}, {signalfd(-1, signals, SFD_NONBLOCK), POLLIN, 0}};
    while (inputs[1].fd >= 0 && TEMP_FAILURE_RETRY(poll(inputs, 2, -1)) > 0) {
        for (struct signalfd_siginfo info; read(inputs[1].fd, &info, sizeof info) > 0;)
            seen_at_ns[info.ssi_signo] = lp_os_monotonic_ns();
        unsigned number;
        if (inputs[0].revents && (recv(0, &number, sizeof number, 0) <= 0 || number >= NSIG ||
                                  send(0, &seen_at_ns[number], sizeof *seen_at_ns, 0) < 0))
            break;
    }
    _exit(EXIT_SUCCESS);
}

int lp_witness_start(lp_witness *witness, const sigset_t *signals, char *const *program,
                     bool has_own_group) {
    int ends[2];
    *witness = (lp_witness){0};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return errno;
    pid_t pid = fork();
    if (pid == 0) {
        stop_looking_like_the_recorder(program);
        bear_witness(ends[1], signals);
    }
    int error = pid < 0 ? errno : 0;
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return error;
    }
    if (has_own_group)
        setpgid(pid, pid);
    *witness = (lp_witness){pid, ends[0]};
    lp_witness_saw(witness, 0, 0); /* it has changed its name once it answers */
    return 0;
}

bool lp_witness_saw(lp_witness *witness, int signal_number, int64_t since_ns) {
    struct pollfd answer = {witness->link, POLLIN, 0};
    int64_t seen_at_ns;
    if (witness->pid &&
        send(witness->link, &signal_number, sizeof signal_number, MSG_NOSIGNAL) > 0 &&
        poll(&answer, 1, ANSWER_PATIENCE_MS) > 0 &&
        recv(witness->link, &seen_at_ns, sizeof seen_at_ns, 0) > 0)
        return seen_at_ns && seen_at_ns >= since_ns;
    lp_witness_end(witness); /* a late answer would be taken for the next */
    return false;
}

/* If it was killed, the recorder may have reaped it among the orphans. */
void lp_witness_end(lp_witness *witness) {
    if (!witness->pid)
        return;
    close(witness->link);
    if (waitpid(witness->pid, NULL, WNOHANG) == 0 && kill(witness->pid, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(waitpid(witness->pid, NULL, 0));
    witness->pid = 0;
}
