/* A context's zones. Its submission runs from one swap, glFinish or change of context to the next.
 * Inside that are its debug groups, and outside those a pass for each framebuffer that it binds. */
#include "layer.h"

#include "base/map.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_LABELS 32
#define MOST_SPARE_QUEUES 8

typedef struct context {
    lapse_gl_loader load;
    lapse_gl *gl; /* null if it has no timestamps */
    lp_gl_camera *camera;
    bool is_submitting, is_in_pass;
    unsigned framebuffer;
    lapse_site *labels[MOST_LABELS];
    unsigned label_depth;
    bool is_current, is_destroyed; /* under the lock */
} context;

static _Thread_local context *current;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lp_map contexts;
/* A program that makes one context after another gets one row for them. */
static lapse_id spare_queues[MOST_SPARE_QUEUES];
static unsigned spare_count;

/* These two with the lock. */
static void stop_timing(context *gone) {
    if (gone->gl && spare_count < MOST_SPARE_QUEUES)
        spare_queues[spare_count++] = gone->gl->ring.queue;
    lapse_gl_destroy(gone->gl);
    gone->gl = NULL;
}

/* No call can be made on it, and its objects go with it. */
static void free_context(context *gone) {
    if (gone->gl) {
        gone->gl->is_lost = true;
        lapse_gpu_disjoint(gone->gl->ring.queue);
    }
    stop_timing(gone);
    free(gone->camera);
    free(gone);
}

static context *make_context(lapse_gl_loader load) {
    context *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->load = load;
    made->gl = lapse_gl_create("OpenGL", load);
    if (made->gl && spare_count)
        made->gl->ring.queue = spare_queues[--spare_count];
    return made;
}

void lp_gl_enter_context(const void *handle, lapse_gl_loader load) {
    pthread_mutex_lock(&lock);
    if (current)
        current->is_current = false;
    if (current && current->is_destroyed)
        free_context(current);
    uint64_t *known = handle ? lp_map_insert(&contexts, (uintptr_t)handle) : NULL;
    if (known && !*known)
        *known = (uintptr_t)make_context(load);
    current = known ? (context *)(uintptr_t)*known : NULL;
    if (current)
        current->is_current = true;
    pthread_mutex_unlock(&lock);
}

/* One that is current lasts until it no longer is. */
void lp_gl_forget_context(const void *handle) {
    pthread_mutex_lock(&lock);
    const uint64_t *known = lp_map_find(&contexts, (uintptr_t)handle);
    context *gone = known ? (context *)(uintptr_t)*known : NULL;
    lp_map_remove(&contexts, (uintptr_t)handle);
    if (gone && gone == current) {
        lp_gl_end_submission();
        stop_timing(gone);
    }
    if (gone && gone->is_current)
        gone->is_destroyed = true;
    else if (gone)
        free_context(gone);
    pthread_mutex_unlock(&lock);
}

/* What follows the last swap is no work that was lost. */
__attribute__((destructor)) static void cancel_open_zones(void) {
    const lapse_gl *gl = current ? current->gl : NULL;
    for (uint32_t i = 0; gl && i < LP_MIN(gl->stack.depth, (uint32_t)LAPSE_DETAIL_GPU_DEPTH); i++)
        lapse_gpu_cancel(gl->stack.zones[i]);
}

static void end_pass(void) {
    if (current->is_in_pass)
        lapse_gl_end(current->gl);
    current->is_in_pass = false;
}

/* Labels that are still open go on in the next one. */
void lp_gl_end_submission(void) {
    if (!current || !current->is_submitting)
        return;
    end_pass();
    for (unsigned i = 0; i <= LP_MIN(current->label_depth, MOST_LABELS); i++)
        lapse_gl_end(current->gl);
    current->is_submitting = false;
    lapse_gl_collect(current->gl);
}

void lp_gl_begin_submission(void) {
    static lapse_site submission = {"submission", .function = "OpenGL"};
    if (!current || current->is_submitting)
        return;
    current->is_submitting = true;
    lapse_gl_collect(current->gl);
    lapse_gl_begin(current->gl, &submission, NULL);
    for (unsigned i = 0; i < LP_MIN(current->label_depth, MOST_LABELS); i++)
        lapse_gl_begin(current->gl, current->labels[i], NULL);
}

bool lp_gl_is_outside_labels(void) {
    return current && !current->label_depth;
}

void lp_gl_begin_pass(unsigned framebuffer) {
    if (!lp_gl_is_outside_labels() || !current->is_submitting ||
        (current->is_in_pass && current->framebuffer == framebuffer))
        return;
    end_pass();
    char name[32];
    (void)snprintf(name, sizeof name, "framebuffer %u", framebuffer);
    lapse_gl_begin(current->gl, lp_label_site("OpenGL", framebuffer ? name : "window", 0), NULL);
    current->is_in_pass = true;
    current->framebuffer = framebuffer;
}

void lp_gl_begin_label(const char *text, int size) {
    if (!current || !current->is_submitting || current->label_depth++ >= MOST_LABELS)
        return;
    end_pass();
    char name[256];
    (void)snprintf(name, sizeof name, "%.*s", size, text ? text : "");
    lapse_site *site = current->labels[current->label_depth - 1] = lp_label_site("OpenGL", name, 0);
    lapse_gl_begin(current->gl, site, NULL);
}

void lp_gl_end_label(void) {
    if (current && current->is_submitting && current->label_depth &&
        current->label_depth-- <= MOST_LABELS)
        lapse_gl_end(current->gl);
}

void lp_gl_take_image(unsigned width, unsigned height) {
    if (current)
        lp_gl_photograph(&current->camera, current->load, width, height);
}
