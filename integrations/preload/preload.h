/* What the libraries for --heap, --locks and --gpu share. They stand in for functions of the C
 * library, which programs call before any constructor has run, and from inside the dynamic linker.
 * Nothing can be loaded then, so each holds a copy of the client, exports none of it, and joins
 * whichever copy in the process starts first. */
#ifndef LAPSE_PRELOAD_PRELOAD_H
#define LAPSE_PRELOAD_PRELOAD_H

#include "client/stacks.h"
#include "client/write.h"

#define LP_STANDS_IN __attribute__((visibility("default")))
/* Any other model may call malloc. */
#define LP_PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* Sets the pointer at `function` to what the program would have called without this library. */
void lp_find_next(void *function, const char *name);

/* Whether it is instrumented itself. */
bool lp_program_has_client(void);

extern uint32_t lp_preload_has_started;
/* False if it is too early to have a pool. */
bool lp_preload_start(void);

/* The calling thread, ready to write; or null if it records nothing now. The caller may hold any of
 * the program's locks. */
static inline lp_thread *lp_preload_thread(void) {
    return LP_RARELY(!LP_PEEK(&lp_preload_has_started)) && !lp_preload_start()
               ? NULL
               : lp_recording_thread(LP_FOR_MEMORY);
}

/* The rate of the pool's clock so far. It reads the system's. */
double lp_ticks_per_ns(const lp_pool *pool);

#endif
