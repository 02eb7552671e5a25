/* GPU zones for OpenGL 3.3, and for OpenGL ES with EXT_disjoint_timer_query. It needs no header or
 * library of OpenGL's.
 *
 * A lapse_gl belongs to one context, which must be current for each call. Nothing here waits for
 * the GPU but lapse_gl_destroy. All take a null `gl`, and without LAPSE_ENABLE they compile to
 * nothing. */
#ifndef LAPSE_GPU_OPENGL_H
#define LAPSE_GPU_OPENGL_H

#include "../gpu.h"

typedef struct lapse_gl lapse_gl;

/* eglGetProcAddress, glfwGetProcAddress or the like. It must also find the functions of OpenGL 1.
 */
typedef void (*lapse_gl_function)(void);
typedef lapse_gl_function (*lapse_gl_loader)(const char *name);

#ifdef LAPSE_ENABLE

/* Null, with a warning, if the context has no timestamps. */
static inline lapse_gl *lapse_gl_create(const char *name, lapse_gl_loader load);
/* Waits for the timestamps that are left. */
static inline void lapse_gl_destroy(lapse_gl *gl);
/* `name` is a run-time name or null. Zones nest up to 64 deep, and an end is the innermost's. */
static inline void lapse_gl_begin(lapse_gl *gl, lapse_site *site, const char *name);
static inline void lapse_gl_end(lapse_gl *gl);
/* Call it once a frame, as after the swap. It takes the timestamps that have come. */
static inline void lapse_gl_collect(lapse_gl *gl);

#include "../detail/opengl_queries.h"

#else

#define lapse_gl_create(...) LAPSE_DETAIL_GIVES((lapse_gl *)NULL, __VA_ARGS__)
#define lapse_gl_destroy(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gl_begin(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gl_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_gl_collect(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif

#endif
