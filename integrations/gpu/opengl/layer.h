/* OpenGL has no layers, so this stands in for the calls that mark a frame's parts, however the
 * program comes by them: by linking, from dlsym, or from glXGetProcAddress or eglGetProcAddress. */
#ifndef LAPSE_GPU_OPENGL_LAYER_H
#define LAPSE_GPU_OPENGL_LAYER_H

#include "../gpu.h"

#include <lapse/gpu/opengl.h>

/* lookup.c */

/* That of the system's GLX, EGL or OpenGL, among those that are loaded; or null. */
lapse_gl_function lp_gl_system_function(const char *name);
lapse_gl_function lp_glx_load(const char *name);
lapse_gl_function lp_egl_load(const char *name);
/* What to give a program that asked for `name`, and would have got `found`. */
lapse_gl_function lp_gl_substitute(const char *name, lapse_gl_function found);

/* hooks.c */

typedef struct lp_gl_hook {
    const char *name; /* null ends the list */
    lapse_gl_function own, *next;
} lp_gl_hook;

extern const lp_gl_hook lp_gl_hooks[];

/* contexts.c: all but the first two are about the calling thread's context, if it has one. */

/* After the thread's context has changed. `handle` may be null. */
void lp_gl_enter_context(const void *handle, lapse_gl_loader load);
void lp_gl_forget_context(const void *handle);
/* Before the context may change. */
void lp_gl_end_submission(void);
void lp_gl_begin_submission(void);
/* Whether the program's labels are all closed. */
bool lp_gl_is_outside_labels(void);
void lp_gl_begin_pass(unsigned framebuffer);
void lp_gl_begin_label(const char *text, int size);
void lp_gl_end_label(void);
/* Before a swap. */
void lp_gl_take_image(unsigned width, unsigned height);

/* images.c */

typedef struct lp_gl_camera lp_gl_camera;

/* With the context current. Makes the camera at its first use; `free` is enough to end it. */
void lp_gl_photograph(lp_gl_camera **camera, lapse_gl_loader load, unsigned width, unsigned height);

#endif
