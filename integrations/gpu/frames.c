/* Presents as frames. A program that marks frames itself keeps the main set, and its presents go in
 * a set of their own. */
#include "gpu.h"

#include <pthread.h>

/* A window that has not presented for so long gives way to another. */
#define IDLE_WINDOW_NS 1000000000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t leading_window, presents, marks;
static int64_t last_present;

bool lp_window_sets_the_pace(uint64_t window) {
    const int64_t now = lapse_now();
    pthread_mutex_lock(&lock);
    const bool leads =
        !leading_window || leading_window == window || now - last_present > IDLE_WINDOW_NS;
    if (leads) {
        leading_window = window;
        last_present = now;
    }
    pthread_mutex_unlock(&lock);
    return leads;
}

void lp_forget_window(uint64_t window) {
    pthread_mutex_lock(&lock);
    if (leading_window == window)
        leading_window = 0;
    pthread_mutex_unlock(&lock);
}

uint64_t lp_present_frame(void) {
    lp_pool *pool = lp_client_pool();
    const lp_record *set =
        pool ? lp_pool_record(pool, LP_MAIN_FRAME_SET, LP_RECORD_FRAME_SET) : NULL;
    return set ? LP_LOAD(&set->state.frames.count) : 0;
}

/* A program's own first mark would come just after its first present. */
void lp_mark_presented_frame(void) {
    if (!LP_ADD(&presents, 1) && lp_program_has_client())
        return;
    if (lp_present_frame() != LP_LOAD(&marks)) {
        LAPSE_FRAME_NAMED("presents");
        return;
    }
    LP_ADD(&marks, 1);
    LAPSE_FRAME();
}

bool lp_wants_images(void) {
    const lp_pool *pool = lp_client_pool();
    return pool && pool->settings.takes_gpu_images;
}

lp_image_size lp_size_of_image(uint32_t window_width, uint32_t window_height) {
    const uint64_t longest = LP_MAX(LP_MAX(window_width, window_height), LP_LONGEST_IMAGE_SIDE);
    return (lp_image_size){
        LP_MAX((uint32_t)(LP_LONGEST_IMAGE_SIDE * (uint64_t)window_width / longest), 1),
        LP_MAX((uint32_t)(LP_LONGEST_IMAGE_SIDE * (uint64_t)window_height / longest), 1)};
}

void lp_count_dropped_image(void) {
    lapse_warn("frame_images_dropped", "frame images were dropped because the GPU was behind");
}

void lp_refuse_images(const char *why) {
    lp_warn_about("frame_image_refused", "a window has no frame images, since %s", why);
}
