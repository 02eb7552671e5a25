/* Lets a program whose only include path is Tracy's find Lapse's headers, switched on and off
 * together with Tracy's. An installation has the headers themselves in this folder. */
#if defined(TRACY_ENABLE) && !defined(LAPSE_ENABLE)
#define LAPSE_ENABLE
#endif
#include "../../../../include/lapse/lapse.h"
