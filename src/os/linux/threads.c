/* Threads, and hearing of the ends of threads and of the process, on Linux. */
#include "../../../include/lapse/detail/notes.h"
#include "../../base/atomic.h"
#include "../races.h"
#include "linux.h"
#include "namespaces.h"
#include "worker.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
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
static bool starts_no_threads;
static uint32_t stays_loaded, has_run_destructor, has_deleted_key, hidden_threads;

uint32_t lp_os_process_id(void) {
    return (uint32_t)getpid();
}
uint32_t lp_os_thread_id(void) {
    return (uint32_t)syscall(SYS_gettid);
}
bool lp_os_is_main_thread(void) {
    return lp_os_thread_id() == lp_os_process_id();
}

void lp_linux_count_hidden_thread(bool is_there) {
    LP_ADD(&hidden_threads, is_there ? 1 : UINT32_MAX);
}

/* A main thread that has ended stays as a zombie, and is still counted in field 20 of proc(5). */
bool lp_os_only_threads_left(unsigned count) {
    char stat[512];
    count += LP_LOAD(&hidden_threads);
    lp_linux_read_text("/proc/self/stat", stat, sizeof stat);
    const char *field = strrchr(stat, ')');
    if (!field || strncmp(field, ") Z", 3) != 0)
        return false;
    for (int number = 2; field && number < 20; number++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) <= count + 1;
}

/* It is mapped, since one call of free would give the thread an arena of 64 MiB. */
typedef struct lp_thread_start {
    void (*run)(void *argument);
    void *argument;
    lp_os_mapping mapping;
} lp_thread_start;

static void *run_started_thread(void *mapped) {
    lp_thread_start start = *(lp_thread_start *)mapped;
    lp_os_unmap(&start.mapping);
    pthread_detach(pthread_self()); /* its starter may not get to that before the process ends */
    if (installed_hooks.own_thread_starts)
        installed_hooks.own_thread_starts();
    pthread_setname_np(pthread_self(), "lapse");
    lp_hide_thread_from_race_detector(true);
    start.run(start.argument);
    lp_hide_thread_from_race_detector(false);
    return NULL;
}

int lp_os_start_thread(void (*run)(void *argument), void *argument, bool runs_programs_code) {
    LP_KEEP_ERRNO;
    lp_thread_start start = {run, argument, {NULL, 0, -1}};
    int error = starts_no_threads ? ENOSYS : lp_os_map(&start.mapping, sizeof start, false);
    if (error)
        return error;
    *(lp_thread_start *)start.mapping.base = start;
    pthread_t thread;
    /* Even the others may be the last thread, and then run the program's exit handlers. */
    error = runs_programs_code
                ? lp_start_worker(&thread, run_started_thread, start.mapping.base)
                : lp_start_small_worker(&thread, 1 << 20, run_started_thread, start.mapping.base);
    if (error)
        lp_os_unmap(&start.mapping);
    return error;
}

bool lp_os_threads_can_start(void) {
    return !starts_no_threads;
}

/* ThreadSanitizer ends a forked child that starts a thread. */
void lp_os_note_fork(bool ran_fork_handlers) {
    hidden_threads = 0;
    starts_no_threads |= !ran_fork_handlers || lp_has_race_detector();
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
    lp_linux_announce_thread();
    if (!LP_LOAD(&has_deleted_key))
        pthread_setspecific(thread_end_key, &thread_end_key);
}

static void on_process_end(void *unused) {
    (void)unused;
    installed_hooks.process_ends();
}

/* Libraries' destructors may still come after this one. A handler that is registered during exit
 * runs when all of those are done. */
static void defer_process_end(void) {
    if (installed_hooks.process_ends && __cxa_atexit(on_process_end, NULL, NULL) != 0)
        installed_hooks.process_ends();
}

/* This is the exit, unless the module may be unloaded. The C library forgets its fork handlers. */
__attribute__((destructor(101))) static void leave_with_the_module(void) {
    LP_EXCHANGE(&has_run_destructor, 1);
    if (LP_LOAD(&stays_loaded))
        defer_process_end();
    else if (installed_hooks.process_ends && !LP_EXCHANGE(&has_deleted_key, 1))
        pthread_key_delete(thread_end_key);
}

typedef struct load_order {
    const char *name;
    bool has_met_program, has_met_name;
} load_order;

static int follow_load_order(struct dl_phdr_info *module, size_t size, void *context) {
    load_order *order = (load_order *)context;
    (void)size;
    order->has_met_program |= (uintptr_t)module->dlpi_phdr == getauxval(AT_PHDR);
    order->has_met_name |= module->dlpi_name == order->name;
    return module->dlpi_addr && module->dlpi_addr == getauxval(AT_BASE);
}

/* What is listed between the program and the dynamic linker came with them, and is never unloaded.
 * To pin it would allocate, which --heap would show as the program's leak. */
static bool came_with_the_program(const char *name) {
    load_order order = {name, false, false};
    return dl_iterate_phdr(follow_load_order, &order) && order.has_met_program &&
           order.has_met_name;
}

/* Looking dlopen up keeps the linker from warning about it in a static program. */
static void pin_module(void) {
    void *(*open_module)(const char *, int);
    void *symbol = dlsym(RTLD_DEFAULT, "dlopen");
    Dl_info module;
    memcpy(&open_module, &symbol, sizeof open_module);
    if (open_module && dladdr(&installed_hooks, &module) && module.dli_fname &&
        strcmp(module.dli_fname, program_invocation_name) != 0 &&
        !came_with_the_program(module.dli_fname))
        open_module(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    dlerror();
}

void lp_os_stay_loaded(void) {
    LP_KEEP_ERRNO;
    if (LP_EXCHANGE(&stays_loaded, 1))
        return;
    if (LP_LOAD(&has_run_destructor))
        defer_process_end();
    else
        pin_module();
}

const lapse_client *lp_os_find_client(const lapse_client *own,
                                      bool (*is_wanted)(const lapse_client *)) {
    (void)own; /* its note offers it */
    return lapse_detail_find_client(is_wanted);
}

void lp_os_install_hooks(const lp_os_hooks *hooks) {
    LP_KEEP_ERRNO;
    installed_hooks.process_ends = hooks->process_ends;
    installed_hooks.own_thread_starts = hooks->own_thread_starts;
    LP_RELEASE(&installed_hooks.thread_ends, hooks->thread_ends);
    pthread_once(&thread_end_key_once, create_thread_end_key);
    pthread_atfork(hooks->before_fork, NULL, hooks->in_forked_child);
}
