/* The calls that are stood in for. Their handles are all as wide as pointers. */
#include "layer.h"

enum {
    GL_READ_FRAMEBUFFER = 0x8ca8,
    GLX_WIDTH = 0x801d,
    GLX_HEIGHT = 0x801e,
    EGL_HEIGHT = 0x3056,
    EGL_WIDTH = 0x3057
};

static lapse_gl_function next_function(lapse_gl_function *next, const char *name) {
    if (!LP_PEEK(next))
        LP_POKE(next, lp_gl_system_function(name));
    return LP_PEEK(next);
}

/* Begins a definition, in which NEXT is what the program would have called. */
#define HOOK(result, name, ...)           \
    static lapse_gl_function next_##name; \
    LP_STANDS_IN result name(__VA_ARGS__)
#define NEXT(name) ((__typeof__(name) *)next_function(&next_##name, #name))

#define LOADER(name)                                                             \
    HOOK(lapse_gl_function, name, const char *wanted) {                          \
        return NEXT(name) ? lp_gl_substitute(wanted, NEXT(name)(wanted)) : NULL; \
    }
LOADER(glXGetProcAddress)
LOADER(glXGetProcAddressARB)
LOADER(eglGetProcAddress)

static int change_context(int has_changed, const void *context, lapse_gl_loader load) {
    if (has_changed)
        lp_gl_enter_context(context, load);
    lp_gl_begin_submission();
    return has_changed;
}

HOOK(int, glXMakeCurrent, void *display, void *drawable, void *context) {
    lp_gl_end_submission();
    return change_context(NEXT(glXMakeCurrent)(display, drawable, context), context, lp_glx_load);
}

HOOK(int, glXMakeContextCurrent, void *display, void *draw, void *read, void *context) {
    lp_gl_end_submission();
    return change_context(NEXT(glXMakeContextCurrent)(display, draw, read, context), context,
                          lp_glx_load);
}

HOOK(int, eglMakeCurrent, void *display, void *draw, void *read, void *context) {
    lp_gl_end_submission();
    return change_context(NEXT(eglMakeCurrent)(display, draw, read, context), context, lp_egl_load);
}

HOOK(int, eglReleaseThread, void) {
    lp_gl_end_submission();
    lp_gl_enter_context(NULL, NULL);
    return NEXT(eglReleaseThread)();
}

HOOK(void, glXDestroyContext, void *display, void *context) {
    lp_gl_forget_context(context);
    NEXT(glXDestroyContext)(display, context);
}

HOOK(int, eglDestroyContext, void *display, void *context) {
    lp_gl_forget_context(context);
    return NEXT(eglDestroyContext)(display, context);
}

HOOK(void, glXDestroyWindow, void *display, void *window) {
    lp_forget_window((uintptr_t)window);
    NEXT(glXDestroyWindow)(display, window);
}

HOOK(int, eglDestroySurface, void *display, void *surface) {
    lp_forget_window((uintptr_t)surface);
    return NEXT(eglDestroySurface)(display, surface);
}

typedef struct window_system {
    const char *query, *current;
    int width, height;
} window_system;

static const window_system glx = {"glXQueryDrawable", "glXGetCurrentDrawable", GLX_WIDTH,
                                  GLX_HEIGHT},
                           egl = {"eglQuerySurface", "eglGetCurrentSurface", EGL_WIDTH, EGL_HEIGHT};

/* Only of a window that is being drawn to; EGL's call takes EGL_DRAW to say so. */
static void take_image(const window_system *system, void *display, void *window) {
    void *(*current)(int) = (void *(*)(int))lp_gl_system_function(system->current);
    void (*query)(void *, void *, int, unsigned *) =
        (void (*)(void *, void *, int, unsigned *))lp_gl_system_function(system->query);
    unsigned width = 0, height = 0;
    if (!current || !query || current(0x3059) != window)
        return;
    query(display, window, system->width, &width);
    query(display, window, system->height, &height);
    if (width && height)
        lp_gl_take_image(width, height);
}

/* Returns whether the swap ends a frame. */
static bool before_swap(const window_system *system, void *display, void *window) {
    lp_gl_end_submission();
    const bool ends_frame = lp_window_sets_the_pace((uintptr_t)window);
    if (ends_frame && lp_wants_images() && lapse_is_recording())
        take_image(system, display, window);
    return ends_frame;
}

static void after_swap(const bool *ends_frame) {
    if (*ends_frame)
        lp_mark_presented_frame();
    lp_gl_begin_submission();
}

/* For the rest of the block. */
#define SWAPPING(name, system, display, window)                          \
    __attribute__((cleanup(after_swap), unused)) const bool ends_frame = \
        before_swap(system, display, window);                            \
    LP_WAITING_ZONE(name)

HOOK(void, glXSwapBuffers, void *display, void *drawable) {
    SWAPPING("glXSwapBuffers", &glx, display, drawable);
    NEXT(glXSwapBuffers)(display, drawable);
}

HOOK(int, eglSwapBuffers, void *display, void *surface) {
    SWAPPING("eglSwapBuffers", &egl, display, surface);
    return NEXT(eglSwapBuffers)(display, surface);
}

#define SWAP_WITH_DAMAGE(name)                                                        \
    HOOK(int, name, void *display, void *surface, const int *rectangles, int count) { \
        SWAPPING("eglSwapBuffers", &egl, display, surface);                           \
        return NEXT(name)(display, surface, rectangles, count);                       \
    }
SWAP_WITH_DAMAGE(eglSwapBuffersWithDamageKHR)
SWAP_WITH_DAMAGE(eglSwapBuffersWithDamageEXT)

HOOK(void, glFinish, void) {
    const bool splits = lp_gl_is_outside_labels();
    if (splits)
        lp_gl_end_submission();
    {
        LP_WAITING_ZONE("glFinish");
        NEXT(glFinish)();
    }
    if (splits)
        lp_gl_begin_submission();
}

HOOK(unsigned, glClientWaitSync, void *sync, unsigned flags, uint64_t timeout) {
    if (!timeout)
        return NEXT(glClientWaitSync)(sync, flags, timeout);
    LP_WAITING_ZONE("glClientWaitSync");
    return NEXT(glClientWaitSync)(sync, flags, timeout);
}

#define BINDING(name)                                         \
    HOOK(void, name, unsigned target, unsigned framebuffer) { \
        NEXT(name)(target, framebuffer);                      \
        if (target != GL_READ_FRAMEBUFFER)                    \
            lp_gl_begin_pass(framebuffer);                    \
    }
BINDING(glBindFramebuffer)
BINDING(glBindFramebufferEXT)

#define LABELS(push, pop)                                                        \
    HOOK(void, push, unsigned source, unsigned id, int size, const char *text) { \
        NEXT(push)(source, id, size, text);                                      \
        lp_gl_begin_label(text, size);                                           \
    }                                                                            \
    HOOK(void, pop, void) {                                                      \
        lp_gl_end_label();                                                       \
        NEXT(pop)();                                                             \
    }
LABELS(glPushDebugGroup, glPopDebugGroup)
LABELS(glPushDebugGroupKHR, glPopDebugGroupKHR)

/* clang-format off */
#define LIST(name) {#name, (lapse_gl_function)(name), &next_##name}
const lp_gl_hook lp_gl_hooks[] = {
    LIST(glXGetProcAddress), LIST(glXGetProcAddressARB), LIST(glXMakeCurrent),
    LIST(glXMakeContextCurrent), LIST(glXDestroyContext), LIST(glXDestroyWindow),
    LIST(glXSwapBuffers), LIST(eglGetProcAddress), LIST(eglMakeCurrent), LIST(eglReleaseThread),
    LIST(eglDestroyContext), LIST(eglDestroySurface), LIST(eglSwapBuffers),
    LIST(eglSwapBuffersWithDamageKHR), LIST(eglSwapBuffersWithDamageEXT), LIST(glFinish),
    LIST(glClientWaitSync), LIST(glBindFramebuffer), LIST(glBindFramebufferEXT),
    LIST(glPushDebugGroup), LIST(glPopDebugGroup), LIST(glPushDebugGroupKHR),
    LIST(glPopDebugGroupKHR), {0}};
/* clang-format on */
