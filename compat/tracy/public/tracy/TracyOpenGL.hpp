// Tracy's macros for OpenGL, on <lapse/gpu/opengl.h>. The program's loader comes first. A thread
// has one context.
#ifndef LAPSE_TRACY_OPENGL_HPP
#define LAPSE_TRACY_OPENGL_HPP

#include "../lapse_tracy/gpu.hpp"

#ifdef TRACY_ENABLE

#include "../lapse/gpu/opengl.h"

#if !defined(GL_TIMESTAMP) && defined(GL_TIMESTAMP_EXT)
#define LAPSE_TRACY_GL_TIMER(name) name##EXT
#else
#define LAPSE_TRACY_GL_TIMER(name) name
#endif

namespace tracy {

class GpuCtx : public detail::GpuQueue {
public:
    // A loader's names may be macros for pointers, and its 64-bit types its own.
    GpuCtx() {
        const lapse_detail_gl_functions call = {
            [](unsigned name) -> const unsigned char * { return glGetString(name); },
            [](unsigned name, int *value) { glGetIntegerv(name, value); },
            [](unsigned name, int64_t *value) {
                glGetInteger64v(name, reinterpret_cast<GLint64 *>(value));
            },
            [](unsigned target, unsigned buffer) { glBindBuffer(target, buffer); },
            [](int count, unsigned *queries) { glGenQueries(count, queries); },
            [](int count, const unsigned *queries) { glDeleteQueries(count, queries); },
            [](unsigned query, unsigned target) {
                LAPSE_TRACY_GL_TIMER(glQueryCounter)(query, target);
            },
            [](unsigned target, unsigned name, int *value) { glGetQueryiv(target, name, value); },
            [](unsigned query, unsigned name, int *value) {
                LAPSE_TRACY_GL_TIMER(glGetQueryObjectiv)(query, name, value);
            },
            [](unsigned query, unsigned name, uint64_t *value) {
                LAPSE_TRACY_GL_TIMER(glGetQueryObjectui64v)
                (query, name, reinterpret_cast<GLuint64 *>(value));
            }};
        m_gl = lapse_detail_gl_create(nullptr, &call);
        m_queue = m_gl ? m_gl->ring.queue : 0;
    }

    // OpenGL's context may be gone, and its queries with it.
    ~GpuCtx() {
        if (m_gl)
            lapse_detail_gpu_abandon(&m_gl->ring);
        free(m_gl);
    }

    void Collect() { lapse_gl_collect(m_gl); }

private:
    friend class GpuCtxScope;
    lapse_gl *m_gl;
};

namespace detail {

inline GpuCtx *OwnGlContext() {
    return static_cast<GpuCtx *>(lapse_tracy_own_gpu_thread()->gl_context);
}

inline void MakeOwnGlContext() {
    delete OwnGlContext();
    lapse_tracy_own_gpu_thread()->gl_context = new GpuCtx;
}

} // namespace detail

class GpuCtxScope {
public:
    GpuCtxScope(detail::GpuSite site, GpuCtx *context)
        : m_gl(site.site && context ? context->m_gl : nullptr) {
        lapse_gl_begin(m_gl, site.site, nullptr);
    }
    LAPSE_TRACY_GPU_CONSTRUCTORS(GpuCtxScope, (), (), (detail::OwnGlContext()));

    ~GpuCtxScope() { lapse_gl_end(m_gl); }

private:
    lapse_gl *m_gl;
};

} // namespace tracy

#else

namespace tracy {
class GpuCtxScope {
public:
    template <typename... Arguments>
    explicit GpuCtxScope(const Arguments &...) {}
};
} // namespace tracy

#endif

#define TracyGpuContext LAPSE_TRACY_GPU_DO(::tracy::detail::MakeOwnGlContext())
#define TracyGpuContextName(name, size) \
    LAPSE_TRACY_GPU_DO(::tracy::detail::OwnGlContext()->Name(name, size))
#define TracyGpuCollect LAPSE_TRACY_GPU_DO(::tracy::detail::OwnGlContext()->Collect())

#define TracyGpuNamedZoneCS(var, name, color, depth, active)            \
    LAPSE_TRACY_GPU_SCOPE(GpuCtxScope, var, name, color, depth, active, \
                          ::tracy::detail::OwnGlContext())
#define TracyGpuNamedZoneC(var, name, color, active) \
    TracyGpuNamedZoneCS(var, name, color, 0, active)
#define TracyGpuNamedZoneS(var, name, depth, active) \
    TracyGpuNamedZoneCS(var, name, 0, depth, active)
#define TracyGpuNamedZone(var, name, active) TracyGpuNamedZoneCS(var, name, 0, 0, active)
#define TracyGpuZoneCS(name, color, depth) \
    LAPSE_TRACY_GPU_UNNAMED(TracyGpuNamedZoneCS(___tracy_gpu_zone, name, color, depth, true))
#define TracyGpuZoneC(name, color) TracyGpuZoneCS(name, color, 0)
#define TracyGpuZoneS(name, depth) TracyGpuZoneCS(name, 0, depth)
#define TracyGpuZone(name) TracyGpuZoneCS(name, 0, 0)
#define TracyGpuZoneTransientS(var, name, depth, active)             \
    LAPSE_TRACY_GPU_TRANSIENT(GpuCtxScope, var, name, depth, active, \
                              ::tracy::detail::OwnGlContext())
#define TracyGpuZoneTransient(var, name, active) TracyGpuZoneTransientS(var, name, 0, active)

#endif
