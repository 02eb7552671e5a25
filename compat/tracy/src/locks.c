/* The locks of the C ABI, whose contexts are a lapse_tracy_lock on the heap, and what the C++
 * wrappers share with them. The ABI hears of a release only after the unlock. */
#include "layer.h"

#include <stdlib.h>

void lapse_tracy_lock_init(lapse_tracy_lock *lock, const lapse_site *declaration) {
    lock->declaration = declaration;
    lock->kind = lapse_lock_define(declaration->name, declaration->file, declaration->line);
}

void lapse_tracy_lock_rename(lapse_tracy_lock *lock, const char *name, size_t size) {
    tracy_name copy;
    lapse_id kind = lapse_lock_define(tracy_terminate(copy.text, name, size),
                                      lock->declaration->file, lock->declaration->line);
    LP_RELEASE(&lock->kind, kind); /* pairs with lapse_tracy_lock_kind */
}

/* A null context, for which there was no memory, records nothing. */
static void *tracy_announce_lock(const struct ___tracy_source_location_data *location) {
    lapse_tracy_lock *lock = (lapse_tracy_lock *)malloc(sizeof *lock);
    if (lock)
        lapse_tracy_lock_init(lock, tracy_site_of(location));
    return lock;
}

static void tracy_report_lock(void (*report)(lapse_id, const void *, unsigned), const void *lock,
                              unsigned mode) {
    if (lock)
        report(lapse_tracy_lock_kind((const lapse_tracy_lock *)lock), lock, mode);
}

#define TRACY_DEFINE_LOCKING(suffix, Lock, mode)                                               \
    int32_t ___tracy_before_lock_##suffix(Lock lock) {                                         \
        tracy_report_lock(lapse_lock_wait, lock, mode);                                        \
        return 1;                                                                              \
    }                                                                                          \
    void ___tracy_after_try_lock_##suffix(Lock lock, int32_t obtained) {                       \
        if (lock)                                                                              \
            lapse_tracy_lock_tried((lapse_tracy_lock *)lock, (mode) | LAPSE_LOCK_LATE_RELEASE, \
                                   obtained);                                                  \
    }                                                                                          \
    void ___tracy_after_lock_##suffix(Lock lock) {                                             \
        ___tracy_after_try_lock_##suffix(lock, 1);                                             \
    }                                                                                          \
    void ___tracy_after_unlock_##suffix(Lock lock) {                                           \
        tracy_report_lock(lapse_lock_release, lock, mode);                                     \
    }

#define TRACY_DEFINE_LOCK(suffix, Lock)                                                            \
    Lock ___tracy_announce_##suffix(const struct ___tracy_source_location_data *location) {        \
        return (Lock)tracy_announce_lock(location);                                                \
    }                                                                                              \
    void ___tracy_terminate_##suffix(Lock lock) {                                                  \
        free(lock);                                                                                \
    }                                                                                              \
    void ___tracy_mark_##suffix(Lock lock, const struct ___tracy_source_location_data *location) { \
        if (lock && lapse_is_recording())                                                          \
            lapse_lock_mark(tracy_site_of(location), lock);                                        \
    }                                                                                              \
    void ___tracy_custom_name_##suffix(Lock lock, const char *name, size_t size) {                 \
        if (lock)                                                                                  \
            lapse_tracy_lock_rename((lapse_tracy_lock *)lock, name, size);                         \
    }                                                                                              \
    TRACY_DEFINE_LOCKING(suffix, Lock, LAPSE_LOCK_EXCLUSIVE)

TRACY_DEFINE_LOCK(lockable_ctx, TracyCLockCtx)
TRACY_DEFINE_LOCK(shared_lockable_ctx, TracyCSharedLockCtx)
TRACY_DEFINE_LOCKING(shared_shared_lockable_ctx, TracyCSharedLockCtx, LAPSE_LOCK_SHARED)
