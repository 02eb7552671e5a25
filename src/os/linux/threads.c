/* Threads, and hearing of the ends of threads and of the process, on Linux. */
#include "../atomic.h"
#include "linux.h"
#include "worker.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" int __cxa_atexit(void (*)(void *), void *, void *) noexcept;
#else
int __cxa_atexit(void (*)(void *), void *, void *);
#endif

static lp_os_hooks installed_hooks;
static pthread_key_t thread_end_key;
static pthread_once_t thread_end_key_once = PTHREAD_ONCE_INIT;

uint32_t lp_os_process_id(void) {
    return (uint32_t)getpid();
}
uint32_t lp_os_thread_id(void) {
    return (uint32_t)syscall(SYS_gettid);
}
bool lp_os_is_main_thread(void) {
    return lp_os_thread_id() == lp_os_process_id();
}

/* A main thread that has ended stays as a zombie, and is still counted in field 20 of proc(5). */
bool lp_os_only_threads_left(unsigned count) {
    char stat[512];
    lp_linux_read_text("/proc/self/stat", stat, sizeof stat);
    const char *field = strrchr(stat, ')');
    if (!field || strncmp(field, ") Z", 3) != 0)
        return false;
    for (int number = 2; field && number < 20; number++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) <= count + 1;
}

typedef struct lp_thread_start {
    void (*run)(void *argument);
    void *argument;
} lp_thread_start;

static void *run_started_thread(void *allocated) {
    lp_thread_start *start = (lp_thread_start *)allocated;
    pthread_detach(pthread_self()); /* its starter may not get to that before the process ends */
    if (installed_hooks.own_thread_starts)
        installed_hooks.own_thread_starts();
    pthread_setname_np(pthread_self(), "lapse");
    start->run(start->argument);
    free(start);
    return NULL;
}

int lp_os_start_thread(void (*run)(void *argument), void *argument) {
    LP_KEEP_ERRNO;
    lp_thread_start *start = (lp_thread_start *)malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    start->run = run;
    start->argument = argument;
    pthread_t thread;
    int error = lp_start_worker(&thread, run_started_thread, start);
    if (error)
        free(start);
    return error;
}

bool lp_os_threads_can_start(void) {
    return true;
}
bool lp_os_has_ended_other_threads(void) {
    return false;
}

/* Destructors of thread-specific data run in up to four rounds. Asking for a second one puts ours
 * behind those of the program. */
static void on_thread_end(void *round) {
    if (round == &thread_end_key) {
        pthread_setspecific(thread_end_key, &thread_end_key_once);
        return;
    }
    /* Pairs with the release in lp_os_install_hooks. */
    void (*thread_ends)(void) = LP_ACQUIRE(&installed_hooks.thread_ends);
    if (thread_ends)
        thread_ends();
    lp_linux_release_signal_stack();
}

static void create_thread_end_key(void) {
    pthread_key_create(&thread_end_key, on_thread_end);
}

void lp_os_watch_thread(void) {
    LP_KEEP_ERRNO;
    pthread_once(&thread_end_key_once, create_thread_end_key);
    pthread_setspecific(thread_end_key, &thread_end_key);
}

static void on_process_end(void *unused) {
    (void)unused;
    installed_hooks.process_ends();
}

/* Libraries' destructors may still come after this one. A handler that is registered during exit
 * runs when all of those are done. */
__attribute__((destructor(101))) static void defer_process_end(void) {
    if (installed_hooks.process_ends && __cxa_atexit(on_process_end, NULL, NULL) != 0)
        installed_hooks.process_ends();
}

/* Hooks and threads point into this code, so it must outlive a dlclose of the plug-in that it is
 * linked into. Looking dlopen up keeps the linker from warning about it in a static program. */
static void stay_loaded(void) {
    void *(*open_module)(const char *, int);
    void *symbol = dlsym(RTLD_DEFAULT, "dlopen");
    Dl_info module;
    memcpy(&open_module, &symbol, sizeof open_module);
    if (open_module && dladdr(&installed_hooks, &module) && module.dli_fname &&
        strcmp(module.dli_fname, program_invocation_name) != 0)
        open_module(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    dlerror();
}

void lp_os_install_hooks(const lp_os_hooks *hooks) {
    LP_KEEP_ERRNO;
    installed_hooks.process_ends = hooks->process_ends;
    installed_hooks.own_thread_starts = hooks->own_thread_starts;
    LP_RELEASE(&installed_hooks.thread_ends, hooks->thread_ends);
    pthread_once(&thread_end_key_once, create_thread_end_key);
    pthread_atfork(NULL, NULL, hooks->in_forked_child);
    stay_loaded();
}
