/* A witness is an idle process that notes which signals it gets. A signal for a process group or a
 * whole job reaches it, and one for the recorder alone does not. */
#ifndef LAPSE_OS_TOOLS_LINUX_WITNESS_H
#define LAPSE_OS_TOOLS_LINUX_WITNESS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct lp_witness {
    pid_t pid; /* 0 if there is none */
    int link;
} lp_witness;

/* The caller has one thread, which blocks `signals`. `program` lies in its own arguments. Returns 0
 * or an errno value. */
int lp_witness_start(lp_witness *witness, const sigset_t *signals, char *const *program,
                     bool has_own_group);
/* False also if it does not answer. */
bool lp_witness_saw(lp_witness *witness, int signal_number, int64_t since_ns);
void lp_witness_end(lp_witness *witness);

#endif
