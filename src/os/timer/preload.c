/* liblapse-timer.so, which `lapse record` has the dynamic linker put into every program where it
 * must sample by the timer. It holds the timer's agent and nothing else of the client, so it gets
 * along with any copy of that in the program. */
#include "os/linux/timer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static char timer_address[LP_TIMER_ADDRESS_SIZE];

static void start_agent(void) {
    lp_os_start_timer_agent(timer_address);
}

__attribute__((constructor)) static void start_with_the_program(void) {
    const char *address = lp_os_environment(LP_TIMER_VARIABLE);
    if (!address)
        return;
    snprintf(timer_address, sizeof timer_address, "%s", address);
    start_agent();
    /* ThreadSanitizer ends a forked child that starts a thread. */
    if (!dlsym(RTLD_DEFAULT, "__tsan_init"))
        pthread_atfork(NULL, NULL, start_agent);
    dlerror();
}

/* The agent may not have looked since the last change. */
__attribute__((destructor)) static void end_with_the_program(void) {
    lp_timer_report_names();
}

/* The kernel lets only a process with one thread change its user or mount namespace. */
static int call_without_agent(long call, int first, int second) {
    bool had_agent = lp_timer_stop_agent();
    int result = (int)syscall(call, first, second);
    if (had_agent)
        start_agent();
    return result;
}

__attribute__((visibility("default"))) int unshare(int flags) {
    return flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM)
               ? call_without_agent(SYS_unshare, flags, 0)
               : (int)syscall(SYS_unshare, flags);
}

__attribute__((visibility("default"))) int setns(int fd, int nstype) {
    const int of_one_thread =
        CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWUTS;
    return !nstype || nstype & ~of_one_thread ? call_without_agent(SYS_setns, fd, nstype)
                                              : (int)syscall(SYS_setns, fd, nstype);
}
