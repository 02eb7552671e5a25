/* The MPI layer: it stands in for MPI's functions, records a zone, and calls the real PMPI one.
 *
 * Fortran bindings call the PMPI names, so the layer defines those too, and finds the real ones in
 * the next library. A call that MPI makes from within another is passed straight on.
 *
 *   lifetime.c  start, end, MPI_Pcontrol     clocks.c       offsets between ranks
 *   point_to_point.c, completions.c, collectives.c and constructors.c have the other wrappers
 *   messages.c  which send a receive had     requests.c     what a request stands for
 *   communicators.c  an id for each that its ranks agree on */
#ifndef LAPSE_MPI_CALLS_H
#define LAPSE_MPI_CALLS_H

#include <lapse/layer.h>
#include <stdbool.h>

#pragma GCC visibility push(default)
#include <mpi.h>
#pragma GCC visibility pop

typedef enum lp_call_id {
#define LP_CALL(name, kind) LP_MPI_##name,
#include "calls.def"
    LP_CALL_COUNT
} lp_call_id;

typedef struct lp_real_calls {
#define LP_CALL(name, kind) __typeof__(MPI_##name) *(name);
#include "calls.def"
} lp_real_calls;

/* Both are set by the first lp_call_begin. The client may be null. */
extern lp_real_calls lp_real;
extern const lapse_client *lp_client;

typedef struct lp_call {
    lapse_token zone; /* 0 while nothing is recorded */
    bool is_outermost;
    bool counts; /* it is outermost and there is a client: messages are counted, recorded or not */
} lp_call;

/* The second form makes no zone. */
lp_call lp_call_begin(lp_call_id id);
lp_call lp_call_enter(void);
/* Until the call ends, those within it are the program's own. */
void lp_call_expect_callbacks(lp_call call);
/* Returns `result`. */
int lp_call_end(lp_call call, int result);
/* The same for a poll. One that found nothing is only counted, as discarded. */
int lp_poll_end(lp_call call, int result, bool found);

int64_t lp_bytes_of(int64_t count, MPI_Datatype type);

/* After the definition of MPI_name. */
#define LP_ALSO_AS_PMPI(name) \
    extern __typeof__(MPI_##name) PMPI_##name __attribute__((alias("MPI_" #name)))

#endif
