/* Threads and fibers. The kernel cuts a thread's name short, so the latest names are also kept
 * here, for tracy::GetThreadName. */
#include "layer.h"
#include "system.h"

#include "../public/lapse_tracy/os.h"

#define TRACY_NAMED_THREADS 512

typedef struct tracy_named_thread {
    uint32_t id; /* 0 unless the program gave the name */
    char name[252];
} tracy_named_thread;

static tracy_mutex tracy_names_lock = TRACY_MUTEX_INITIALIZER;
static tracy_named_thread tracy_named_threads[TRACY_NAMED_THREADS];

void lapse_tracy_name_thread(const char *name, int32_t group) {
    if (!name)
        return;
    lapse_thread_name(name);
    lapse_thread_group(group);
    lapse_tracy_os_name_thread(name);
    uint32_t id = lapse_tracy_os_thread_id();
    tracy_named_thread *slot = &tracy_named_threads[id % TRACY_NAMED_THREADS];
    tracy_lock(&tracy_names_lock);
    slot->id = id;
    snprintf(slot->name, sizeof slot->name, "%s", name);
    tracy_unlock(&tracy_names_lock);
}

/* As in Tracy, a later call may overwrite the result. */
const char *lapse_tracy_thread_name(uint32_t thread) {
    static char unnamed[32];
    const tracy_named_thread *slot = &tracy_named_threads[thread % TRACY_NAMED_THREADS];
    tracy_lock(&tracy_names_lock);
    bool is_named = thread && slot->id == thread;
    if (!is_named)
        lapse_tracy_os_thread_name(thread, unnamed, sizeof unnamed);
    tracy_unlock(&tracy_names_lock);
    return is_named ? slot->name : unnamed;
}

void ___tracy_set_thread_name(const char *name) {
    lapse_tracy_name_thread(name, 0);
}
void ___tracy_fiber_enter(const char *fiber) {
    lapse_fiber_enter(lapse_fiber_define(fiber, 0));
}
void ___tracy_fiber_leave(void) {
    lapse_fiber_leave();
}
