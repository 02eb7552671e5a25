/* How much of some time at most one thread worked.
 *
 * A thread works while it runs or could, unless it waits for another, as at a barrier. One that has
 * zones works only inside them, since a worker may spin in between; the path's own need not. The
 * threads are those of its process, or of all ranks. */
#ifndef LAPSE_KINDS_PATH_SERIAL_H
#define LAPSE_KINDS_PATH_SERIAL_H

#include "kinds/path/walk.h"

/* Adds the serial time among that which the path covers. */
bool lp_add_serial_time(lp_history *history, lapse_id own, const lp_path *path, int64_t *serial_ns);

#endif
