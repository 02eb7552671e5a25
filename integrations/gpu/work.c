/* The nesting of a queue's passes and labels. */
#include "gpu.h"

#define MOST_LABELS (sizeof((lp_open_work *)0)->labels / sizeof(lapse_gpu_zone))

lapse_site *lp_label_site(const char *api, const char *name, uint32_t color) {
    return lapse_site_define(
        &(lapse_site){name && *name ? name : "(unnamed)", api, .color = color});
}

static lapse_gpu_zone innermost(const lp_open_work *open) {
    if (open->pass && open->pass_depth >= open->depth)
        return open->pass;
    return open->depth ? open->labels[LP_MIN(open->depth, MOST_LABELS) - 1] : open->submission;
}

lapse_gpu_zone lp_begin_pass(lp_open_work *open, lapse_id queue, lapse_site *site) {
    lapse_gpu_lose(lp_end_pass(open));
    open->pass_depth = open->depth;
    return open->pass = lapse_gpu_submit(queue, site, NULL, innermost(open));
}

lapse_gpu_zone lp_end_pass(lp_open_work *open) {
    lapse_gpu_zone pass = open->pass;
    open->pass = 0;
    return pass;
}

lapse_gpu_zone lp_begin_label(lp_open_work *open, lapse_id queue, lapse_site *site) {
    lapse_gpu_zone zone = 0;
    if (open->depth < MOST_LABELS)
        open->labels[open->depth] = zone = lapse_gpu_submit(queue, site, NULL, innermost(open));
    open->depth++;
    return zone;
}

lapse_gpu_zone lp_end_label(lp_open_work *open) {
    if (!open->depth)
        return 0;
    open->pass_depth = LP_MIN(open->pass_depth, open->depth - 1);
    return --open->depth < MOST_LABELS ? open->labels[open->depth] : 0;
}

void lp_cancel_open_work(lp_open_work *open) {
    while (open->depth)
        lapse_gpu_cancel(lp_end_label(open));
    lapse_gpu_cancel(lp_end_pass(open));
    lapse_gpu_cancel(open->submission);
    open->submission = 0;
}
