/* A lock for the rare, short work that cannot be done with one atomic operation.
 *
 * Its holder cannot be interrupted, so no signal handler finds it taken by its own thread, or jumps
 * away with it. It holds the id of the holder's process, so a forked child can tell that nobody is
 * going to let go. */
#include "client.h"

void lp_lock(uint32_t *lock, lp_os_interruptions *saved) {
    lp_os_block_interruptions(saved);
    const uint32_t process = lp_os_process_id();
    while (LP_EXCHANGE(lock, process) == process && !lp_os_has_ended_other_threads())
        lp_os_wait(lock, process, LP_MILLISECOND / 10);
}

void lp_unlock(uint32_t *lock, const lp_os_interruptions *saved) {
    LP_EXCHANGE(lock, 0);
    lp_os_restore_interruptions(saved);
}
