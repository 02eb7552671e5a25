/* liblapse-timer.so, which `lapse record` has the dynamic linker put into every program where it
 * must sample by the timer. It holds the timer's agent and nothing else of the client, so it gets
 * along with any copy of that in the program. */
#include "os/sampling.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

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
