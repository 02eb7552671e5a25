/* See lapse.h in the folder above. */
#include "../lapse.h"

#include "../../../../../include/lapse/gpu/opengl.h"
