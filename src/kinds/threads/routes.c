/* The viewer gets a thread's states with each path, so there are no routes. */
#include "server/api.h"

const lp_api lp_threads_api = {0};
