#include "preload.h"

#include "os/linux/linux.h"

#include <lapse/detail/notes.h>

#include <dlfcn.h>

uint32_t lp_preload_has_started;

void lp_find_next(void *function, const char *name) {
    LP_KEEP_ERRNO;
    LP_POKE((void **)function, dlsym(RTLD_NEXT, name));
}

static bool is_programs_own(const lapse_client *client) {
    Dl_info module;
    return !dladdr(client, &module) || !strstr(module.dli_fname, "liblapse-");
}

bool lp_program_has_client(void) {
    return lapse_detail_find_client(is_programs_own);
}

/* A program that knows nothing of Lapse must find its signal handlers and stacks as it left them.
 */
bool lp_preload_start(void) {
    LP_KEEP_ERRNO;
    if (!lp_os_has_environment())
        return false;
    lp_pool *pool = lp_client_pool();
    if (pool && !LP_EXCHANGE(&lp_preload_has_started, 1) &&
        !lp_os_environment("LAPSE_CRASH_HANDLER") && !lp_program_has_client())
        pool->settings.catch_crashes = false;
    return pool != NULL;
}

/* The linker keeps the order of files, so this comes before the client's own. */
__attribute__((constructor(101))) static void start_before_the_client(void) {
    lp_preload_start();
}

double lp_ticks_per_ns(const lp_pool *pool) {
    if (pool->clock != LP_CLOCK_COUNTER)
        return 1;
    uint64_t ticks;
    int64_t ns;
    lp_pool_pair_clocks(pool, &ticks, &ns);
    return (double)(ticks - pool->start_ticks + 1) / (double)(ns - pool->start_ns + 1);
}
