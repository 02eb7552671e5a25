/* Programs include this for TRACY_HAS_CALLSTACK. */
#include "../tracy/TracyC.h"
