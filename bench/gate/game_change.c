/* Puts the regression into the example game's zone "run script", by wrapping the one call that
 * takes its time. */
#include "change.h"

#include <duktape.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

enum {
    SCRIPTS_PER_FRAME = 6
};

static int64_t processor_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
duk_int_t __real_duk_pcall(duk_context *interpreter, duk_idx_t count);
duk_int_t __wrap_duk_pcall(duk_context *interpreter, duk_idx_t count);

duk_int_t __wrap_duk_pcall(duk_context *interpreter, duk_idx_t count) {
    static atomic_long calls;
    long call = atomic_fetch_add(&calls, 1), percent = percent_slower();
    if (call % SCRIPTS_PER_FRAME == 0 && has_hitch(call / SCRIPTS_PER_FRAME))
        percent = 100L * SCRIPTS_PER_FRAME;
    int64_t start = processor_ns();
    duk_int_t status = __real_duk_pcall(interpreter, count);
    for (int64_t end = processor_ns(), until = end + (end - start) * percent / 100; end < until;)
        end = processor_ns();
    return status;
}
/* NOLINTEND(bugprone-reserved-identifier) */
