/* See lapse.h in this folder. */
#include "lapse.h"

#include "../../../../include/lapse/pthread.h"
