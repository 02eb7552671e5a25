/* A process that was running before the tool was, as the tool can see it from outside. */
#ifndef LAPSE_OS_TOOLS_RUNNING_H
#define LAPSE_OS_TOOLS_RUNNING_H

#include "os/os.h"

/* False, with a sentence in `why`, if it is no process that the caller may look into. */
bool lp_os_may_watch(uint32_t process, char *why, size_t capacity);

/* The address that it has given to lp_os_advertise_address. False if there is none. */
bool lp_os_advertised_address(uint32_t process, char *address, size_t capacity);
/* Whether loopback is the same for it and the caller. */
bool lp_os_shares_network(uint32_t process);

#endif
