/* A site for each construct of the program, such as "parallel solver.c:42". */
#ifndef LAPSE_OPENMP_SITES_H
#define LAPSE_OPENMP_SITES_H

#include "../layer/client.h"

typedef enum lp_construct {
    LP_OMP_PARALLEL,
    LP_OMP_LOOP,
    LP_OMP_TASK,
    LP_OMP_BARRIER,
    LP_OMP_TASK_WAIT
} lp_construct;

extern const lapse_client *lp_client;

/* `code` is where the runtime returns to. It gives none for some constructs, which are then named
 * after `region_code`. Never null, and for any thread. */
lapse_site *lp_construct_site(lp_construct construct, const void *code, const void *region_code);

#endif
