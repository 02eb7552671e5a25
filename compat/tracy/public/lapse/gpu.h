/* See lapse.h in this folder. */
#include "lapse.h"

#include "../../../../include/lapse/gpu.h"
