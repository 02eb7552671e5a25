/* liblapse-gpu.so, which `lapse record --gpu` puts into every program. It is a Vulkan layer, stands
 * in for a few functions of GLX, EGL and OpenGL, and is NVTX's injection library. This is what
 * those share. */
#ifndef LAPSE_GPU_LAYER_H
#define LAPSE_GPU_LAYER_H

#include "../preload/preload.h"

#include <lapse/gpu.h>

#define LP_CALIBRATION_PERIOD_NS 100000000
#define LP_LONGEST_IMAGE_SIDE 320
/* Frame images on their way from the GPU. */
#define LP_CAPTURES 4

/* `api` shows as its function. */
lapse_site *lp_label_site(const char *api, const char *name, uint32_t color);

/* A zone for the rest of the block, in which the thread waits for the GPU or the display. */
#define LP_WAITING_ZONE(name)                                              \
    static lapse_site waiting_site = {name, .flags = LAPSE_SITE_WAITS};    \
    __attribute__((cleanup(lp_end_waiting), unused)) lapse_token waiting = \
        lapse_begin(&waiting_site)

static inline void lp_end_waiting(const lapse_token *zone) {
    lapse_end(*zone);
}

/* Whether presenting to this window ends a frame. Of several windows, only one does. */
bool lp_window_sets_the_pace(uint64_t window);
void lp_forget_window(uint64_t window);
void lp_mark_presented_frame(void);

bool lp_wants_images(void);
/* The number of the frame that is being drawn. */
uint64_t lp_present_frame(void);

typedef struct lp_image_size {
    uint32_t width, height;
} lp_image_size;

lp_image_size lp_size_of_image(uint32_t window_width, uint32_t window_height);
void lp_count_dropped_image(void);
void lp_refuse_images(const char *why);

/* The zones that are open on a queue. Labels nest among themselves, but may cross a pass's edges.
 */
typedef struct lp_open_work {
    lapse_gpu_zone submission, pass, labels[64];
    unsigned depth;      /* it may be more than `labels` holds */
    unsigned pass_depth; /* that of the labels when the pass began */
} lp_open_work;

/* These return the zone that begins or ends, or 0. */
lapse_gpu_zone lp_begin_pass(lp_open_work *open, lapse_id queue, lapse_site *site);
lapse_gpu_zone lp_end_pass(lp_open_work *open);
lapse_gpu_zone lp_begin_label(lp_open_work *open, lapse_id queue, lapse_site *site);
lapse_gpu_zone lp_end_label(lp_open_work *open);
void lp_cancel_open_work(lp_open_work *open);

#endif
