/* Names functions from the executable and the libraries that hold them. */
#ifndef LP_AUTOZONES_MODULES_H
#define LP_AUTOZONES_MODULES_H

#include <lapse/lapse.h>

/* Makes the function's site and keeps it in the site cache until its module is unloaded. 0 if
 * memory runs out. */
lapse_id lp_name_function(uintptr_t function);

#endif
