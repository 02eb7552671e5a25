/* Events with call stacks, for the libraries that hold a copy of the client. */
#ifndef LAPSE_CLIENT_STACKS_H
#define LAPSE_CLIENT_STACKS_H

#include "client.h"

/* Writes the stack that the return address `from` leads back to, and then the event. */
void lp_write_with_stack(lp_thread *thread, lp_entry *event, unsigned depth, const void *from);

#endif
