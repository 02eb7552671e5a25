/* Uses every macro, in the part of C that is also C++. headers_test.sh compiles it many ways, and
 * runs it without LAPSE_ENABLE and without the library, where no argument may be evaluated. */
#include <lapse/gpu.h>
#include <lapse/live.h>
#include <lapse/pthread.h>
#ifdef __cplusplus
#include <lapse/condition_variable.hpp>
#include <lapse/lockable.hpp>
#include <mutex>
#endif

static int evaluated;

static int number(void) {
    return ++evaluated;
}
static const char *text(void) {
    return number() ? "text" : "";
}

static void gpu(void) {
    LAPSE_SITE(site, "pass");
    lapse_id queue = lapse_gpu_queue_define(text(), number(), 64);
    lapse_gpu_zone zone = lapse_gpu_submit(queue, &site, text(), 0);
    lapse_gpu_queue_name(queue, text());
    lapse_gpu_calibrate(queue, 1, number(), number());
    lapse_gpu_began(zone, 1);
    lapse_gpu_ended(zone, 2);
    const lapse_gpu_timestamp end = {zone | LAPSE_GPU_END, 2};
    lapse_gpu_report(&end, 1);
    lapse_gpu_cancel(zone);
    lapse_gpu_lose(zone);
    lapse_gpu_disjoint(queue);
    lapse_frame_image(text(), 1, 1, number(), 0, LAPSE_IMAGE_IS_BGRA);
}

static void zones(int only_for_the_profiler) {
    LAPSE_FUNCTION();
    LAPSE_ZONE("a");
    LAPSE_ZONE_COLORED("b", 0x123456);
    LAPSE_ZONE_STATUS("c", LAPSE_FORCE_ON);
    LAPSE_ZONE_IF("d", number());
    LAPSE_ZONE_IF_SLOWER("e", only_for_the_profiler);
    LAPSE_ZONE_RENAMED_IF_SLOWER("f", number(), "slow f");
    LAPSE_ZONE_DISCARDABLE(scoped, "g");
    LAPSE_SITE(site, "h");
    lapse_discard(scoped);
    {
        LAPSE_ZONE("inner");
        LAPSE_BEGIN(z, "i");
        LAPSE_NEXT(z, "j");
        lapse_zone_textf(z, "%s", text());
        lapse_zone_name(z, text(), LAPSE_TERMINATED);
        LAPSE_END(z);
    }
    {
        LAPSE_BEGIN_IF_SLOWER(first, "k", number());
        LAPSE_BEGIN_DISCARDABLE(second, "l");
        LAPSE_END(second);
        LAPSE_END(first);
    }
    lapse_span_end(lapse_span_begin(&site, text()));
    lapse_zone_at(lapse_site_define(&site), text(), lapse_now(), number());
    lapse_fiber_enter(lapse_fiber_define(text(), 0));
    lapse_fiber_leave();
}

static void events(void) {
    LAPSE_FRAME();
    LAPSE_FRAME_NAMED("a");
    LAPSE_FRAME_BEGIN("b");
    LAPSE_FRAME_END("b");
    lapse_set_rank(number());
    lapse_clock_reading(number(), number(), number());
    LAPSE_MESSAGE(text());
    LAPSE_MESSAGEF("%d", number());
    LAPSE_INSTANT("c");
    LAPSE_PLOT("d", number());
    LAPSE_VALUE("e", LAPSE_STRING, text());
    LAPSE_ARRAY("f", LAPSE_CHAR, text(), 2);
    LAPSE_ALLOC(text(), 1);
    LAPSE_ALLOC_STACK(text(), 1, 2);
    LAPSE_FREE_STACK(text(), 2);
    LAPSE_MESSAGE_STACK(text(), 2);
    lapse_free_all_with_stack(0, 2, LAPSE_CALLER);
    {
        LAPSE_ZONE_STACK("with a stack", 2);
        LAPSE_BEGIN_STACK(z, "too", 2);
        const lapse_id call = lapse_script_call_define("think", "brain.lua", 1, 2);
        lapse_zone_script_stack(z, &call, 1);
        lapse_zone_stack(z, 2, NULL);
        LAPSE_END(z);
    }
    LAPSE_FREE(text());
    LAPSE_ALLOC_IN("g", text(), 1);
    if (evaluated)
        LAPSE_FREE_IN("g", text());
    else
        lapse_snapshot(text());
}

static void locks(void) {
    static lapse_mutex mutex = LAPSE_MUTEX_INITIALIZER("mutex");
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    lapse_rwlock shared;
    lapse_mutex_lock(&mutex);
    LAPSE_LOCK_MARK(&mutex);
    lapse_mutex_unlock(&mutex);
    lapse_cond_signal(&condition);
    lapse_cond_broadcast(&condition);
    lapse_rwlock_init(&shared, NULL, "shared");
    lapse_rwlock_destroy(&shared);
#ifdef __cplusplus
    static LAPSE_LOCKABLE(std::mutex, lockable, "lockable");
    static LAPSE_CONDITION_VARIABLE(ready, "ready");
    std::unique_lock<lapse::lockable<std::mutex>> hold(lockable);
    ready.wait(hold, [] { return true; });
    ready.wait_for(hold, std::chrono::duration<double>(0), [] { return false; });
    ready.notify_all();
#endif
}

int main(void) {
    gpu();
    zones(1);
    events();
    locks();
    lapse_suspend();
    return evaluated || lapse_is_recording() || lapse_get_frame_times(LAPSE_THIS_THREAD).count ||
           lapse_start(text(), 0) == 0;
}
