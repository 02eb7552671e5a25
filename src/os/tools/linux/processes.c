#include "os/tools/processes.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int lp_os_reap(int child, lp_os_ending *ending) {
    static const int crashes[] = {SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                                  SIGABRT, SIGTRAP, SIGSYS, SIGKILL};
    int status = 0;
    pid_t pid = waitpid(child, &status, WNOHANG);
    *ending = WIFSIGNALED(status) ? (lp_os_ending){.signal_number = WTERMSIG(status)}
                                  : (lp_os_ending){.exit_status = WEXITSTATUS(status)};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        ending->is_crash |= ending->signal_number == crashes[i];
    return pid;
}

bool lp_os_has_children(void) {
    siginfo_t unused;
    return waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool lp_os_adopt_orphans(void) {
    return prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
}

bool lp_os_is_in_own_group(int pid) {
    return getpgid(pid) == getpgrp();
}

bool lp_os_ask_to_end(int pid, lp_end_request request) {
    static const int signals[] = {
        [LP_ASK_TO_END] = SIGTERM, [LP_ASK_TO_RUN] = SIGCONT, [LP_ASK_BY_FORCE] = SIGKILL};
    return kill(pid, signals[request]) == 0;
}

void lp_os_allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}
