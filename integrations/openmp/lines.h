/* The source line of an address in this process. It is part of a region's name, by which ranks are
 * compared and sites are switched, so it cannot wait until the trace is read. One thread at a time
 * may call these. */
#ifndef LAPSE_OPENMP_LINES_H
#define LAPSE_OPENMP_LINES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct lp_code_place {
    char file[PATH_MAX]; /* the module, if the line is 0 */
    uint32_t line;
    uintptr_t offset;    /* in the module */
    const char *problem; /* with the module's debug information, as a clause; or null */
} lp_code_place;

/* `in_runtime` is any address in the OpenMP runtime. */
void lp_lines_start(uintptr_t in_runtime);

/* Where the runtime, which must have called the caller, will return to; or null. It is slow, and
 * for any thread. */
const void *lp_caller_of_runtime(void);

/* For the call that returns to `address`. False if that is in the runtime, or in no module. */
bool lp_find_code_place(uintptr_t address, lp_code_place *place);

#endif
