/* What gpu/opengl.h declares. Not part of the contract.
 *
 * Each place in the ring has a query object. No call here may leave an error for the program's
 * glGetError, so it asks only what the context's version allows. */
#ifndef LAPSE_DETAIL_OPENGL_QUERIES_H
#define LAPSE_DETAIL_OPENGL_QUERIES_H

#include "gpu_ring.h"

enum {
    LAPSE_DETAIL_GL_VERSION = 0x1F02,
    LAPSE_DETAIL_GL_EXTENSIONS = 0x1F03,
    LAPSE_DETAIL_GL_QUERY_COUNTER_BITS = 0x8864,
    LAPSE_DETAIL_GL_QUERY_RESULT = 0x8866,
    LAPSE_DETAIL_GL_QUERY_RESULT_AVAILABLE = 0x8867,
    LAPSE_DETAIL_GL_TIMESTAMP = 0x8E28,
    LAPSE_DETAIL_GL_GPU_DISJOINT = 0x8FBB,
    LAPSE_DETAIL_GL_QUERY_BUFFER = 0x9192,
    LAPSE_DETAIL_GL_QUERY_BUFFER_BINDING = 0x9193
};

/* OpenGL's calling convention is C's on every 64-bit system. */
typedef struct lapse_detail_gl_functions {
    const unsigned char *(*GetString)(unsigned name);
    void (*GetIntegerv)(unsigned name, int *value);
    void (*GetInteger64v)(unsigned name, int64_t *value);
    void (*BindBuffer)(unsigned target, unsigned buffer);
    void (*GenQueries)(int count, unsigned *queries);
    void (*DeleteQueries)(int count, const unsigned *queries);
    void (*QueryCounter)(unsigned query, unsigned target);
    void (*GetQueryiv)(unsigned target, unsigned name, int *value);
    void (*GetQueryObjectiv)(unsigned query, unsigned name, int *value);
    void (*GetQueryObjectui64v)(unsigned query, unsigned name, uint64_t *value);
} lapse_detail_gl_functions;

/* Query objects are made so many at a time. */
#define LAPSE_DETAIL_GL_BATCH 256

struct lapse_gl {
    lapse_detail_gl_functions call;
    int is_es, has_query_buffers, is_lost;
    int64_t calibration_due;
    lapse_detail_gpu_stack stack;
    uint32_t query_count;
    unsigned queries[LAPSE_DETAIL_GPU_QUERIES];
    lapse_detail_gpu_ring ring;
};

static inline const char *lapse_detail_gl_string(const lapse_detail_gl_functions *call,
                                                 unsigned name) {
    const unsigned char *text = call->GetString ? call->GetString(name) : NULL;
    return text ? (const char *)text : "";
}

static inline int lapse_detail_gl_is_es(const lapse_detail_gl_functions *call) {
    return strncmp(lapse_detail_gl_string(call, LAPSE_DETAIL_GL_VERSION), "OpenGL ES", 9) == 0;
}

/* A lost context writes no answer. */
static inline void lapse_detail_gl_calibrate(lapse_gl *gl) {
    int64_t ticks = 0;
    const int64_t before = lapse_now();
    gl->call.GetInteger64v(LAPSE_DETAIL_GL_TIMESTAMP, &ticks);
    if (ticks)
        lapse_gpu_calibrate(gl->ring.queue, (uint64_t)ticks, before, lapse_now());
}

static inline int lapse_detail_gl_was_disjoint(lapse_gl *gl) {
    int was_disjoint = 0;
    if (gl->is_es)
        gl->call.GetIntegerv(LAPSE_DETAIL_GL_GPU_DISJOINT, &was_disjoint);
    return was_disjoint;
}

static inline lapse_gl *lapse_detail_gl_create(const char *name,
                                               const lapse_detail_gl_functions *call) {
    const char *text = lapse_detail_gl_string(call, LAPSE_DETAIL_GL_VERSION);
    const int is_es = lapse_detail_gl_is_es(call);
    const int version = !is_es && strlen(text) >= 3 ? 10 * (text[0] - '0') + text[2] - '0' : 0;
    const int has_timers = is_es ? strstr(lapse_detail_gl_string(call, LAPSE_DETAIL_GL_EXTENSIONS),
                                          "GL_EXT_disjoint_timer_query") != NULL
                                 : version >= 33;
    int bits = 0;
    if (has_timers && call->GetIntegerv && call->GetInteger64v && call->BindBuffer &&
        call->GenQueries && call->DeleteQueries && call->QueryCounter && call->GetQueryiv &&
        call->GetQueryObjectiv && call->GetQueryObjectui64v)
        call->GetQueryiv(LAPSE_DETAIL_GL_TIMESTAMP, LAPSE_DETAIL_GL_QUERY_COUNTER_BITS, &bits);
    const lapse_id queue = lapse_gpu_queue_define(name ? name : "OpenGL", 1, (unsigned)bits);
    lapse_gl *gl = queue && bits ? (lapse_gl *)calloc(1, sizeof *gl) : NULL;
    if (!gl)
        return NULL;
    gl->call = *call;
    gl->is_es = is_es;
    gl->has_query_buffers = version >= 44;
    gl->ring.queue = queue;
    lapse_detail_gl_was_disjoint(gl); /* which forgets what came before */
    lapse_detail_gl_calibrate(gl);
    return gl;
}

#define LAPSE_DETAIL_GL_LOAD(member, name)                    \
    do {                                                      \
        const lapse_gl_function function = load(name);        \
        memcpy(&call.member, &function, sizeof(call.member)); \
    } while (0)
#define LAPSE_DETAIL_GL_LOAD_TIMER(member) \
    LAPSE_DETAIL_GL_LOAD(member, is_es ? "gl" #member "EXT" : "gl" #member)

static inline lapse_gl *lapse_gl_create(const char *name, lapse_gl_loader load) {
    lapse_detail_gl_functions call;
    LAPSE_DETAIL_GL_LOAD(GetString, "glGetString");
    LAPSE_DETAIL_GL_LOAD(GetIntegerv, "glGetIntegerv");
    LAPSE_DETAIL_GL_LOAD(BindBuffer, "glBindBuffer");
    const int is_es = lapse_detail_gl_is_es(&call);
    LAPSE_DETAIL_GL_LOAD_TIMER(GenQueries);
    LAPSE_DETAIL_GL_LOAD_TIMER(DeleteQueries);
    LAPSE_DETAIL_GL_LOAD_TIMER(QueryCounter);
    LAPSE_DETAIL_GL_LOAD_TIMER(GetQueryiv);
    LAPSE_DETAIL_GL_LOAD_TIMER(GetQueryObjectiv);
    LAPSE_DETAIL_GL_LOAD_TIMER(GetQueryObjectui64v);
    /* The extension's first revisions lack this one. */
    const int is_es_2 =
        strncmp(lapse_detail_gl_string(&call, LAPSE_DETAIL_GL_VERSION), "OpenGL ES 2", 11) == 0;
    LAPSE_DETAIL_GL_LOAD(GetInteger64v, is_es_2 ? "glGetInteger64vEXT" : "glGetInteger64v");
    return lapse_detail_gl_create(name, &call);
}

static inline unsigned lapse_detail_gl_query_at(const lapse_gl *gl, uint32_t count) {
    return gl->queries[count % LAPSE_DETAIL_GPU_QUERIES];
}

/* Queries finish in order, so this finds the first that has not by halving. */
static inline uint32_t lapse_detail_gl_finished(lapse_gl *gl) {
    uint32_t least = 0, most = gl->ring.head - gl->ring.tail;
    for (uint32_t tried = most; least < most; tried = (least + most + 1) / 2) {
        int is_available = 0;
        gl->call.GetQueryObjectiv(lapse_detail_gl_query_at(gl, gl->ring.tail + tried - 1),
                                  LAPSE_DETAIL_GL_QUERY_RESULT_AVAILABLE, &is_available);
        if (is_available)
            least = tried;
        else
            most = tried - 1;
    }
    return least;
}

static inline void lapse_detail_gl_read(lapse_gl *gl, int waits) {
    /* While a buffer is bound there, answers go to it. */
    int buffer = 0;
    if (gl->has_query_buffers)
        gl->call.GetIntegerv(LAPSE_DETAIL_GL_QUERY_BUFFER_BINDING, &buffer);
    if (buffer)
        gl->call.BindBuffer(LAPSE_DETAIL_GL_QUERY_BUFFER, 0);
    uint32_t count = waits ? gl->ring.head - gl->ring.tail : lapse_detail_gl_finished(gl);
    if (lapse_detail_gl_was_disjoint(gl)) {
        lapse_gpu_disjoint(gl->ring.queue);
        gl->calibration_due = 0;
    }
    if (lapse_detail_gpu_is_due(&gl->calibration_due, lapse_now()))
        lapse_detail_gl_calibrate(gl);
    for (; count && !gl->is_lost; count--) {
        uint64_t ticks = UINT64_MAX;
        gl->call.GetQueryObjectui64v(lapse_detail_gl_query_at(gl, gl->ring.tail),
                                     LAPSE_DETAIL_GL_QUERY_RESULT, &ticks);
        gl->is_lost = ticks == UINT64_MAX;
        if (!gl->is_lost)
            lapse_detail_gpu_answer(&gl->ring, ticks);
    }
    lapse_detail_gpu_report(&gl->ring);
    if (gl->is_lost)
        lapse_detail_gpu_warn_of_loss(gl->ring.queue);
    if (buffer)
        gl->call.BindBuffer(LAPSE_DETAIL_GL_QUERY_BUFFER, (unsigned)buffer);
    /* So only as many query objects are made as are ever in flight, if the GPU catches up. */
    if (gl->ring.tail == gl->ring.head)
        gl->ring.reported = gl->ring.tail = gl->ring.head = 0;
}

static inline void lapse_gl_collect(lapse_gl *gl) {
    if (gl && !gl->is_lost)
        lapse_detail_gl_read(gl, 0);
}

static inline void lapse_detail_gl_write(lapse_gl *gl, uint32_t query) {
    if (query == LAPSE_DETAIL_GPU_NO_QUERY)
        return;
    if (query == gl->query_count) {
        gl->call.GenQueries(LAPSE_DETAIL_GL_BATCH, gl->queries + query);
        gl->query_count += LAPSE_DETAIL_GL_BATCH;
    }
    gl->call.QueryCounter(gl->queries[query], LAPSE_DETAIL_GL_TIMESTAMP);
}

static inline void lapse_gl_begin(lapse_gl *gl, lapse_site *site, const char *name) {
    if (gl && !lapse_detail_gpu_has_room(&gl->ring))
        lapse_gl_collect(gl);
    if (gl && !gl->is_lost)
        lapse_detail_gl_write(gl, lapse_detail_gpu_push(&gl->ring, &gl->stack, site, name));
}

static inline void lapse_gl_end(lapse_gl *gl) {
    if (gl && !gl->is_lost)
        lapse_detail_gl_write(gl, lapse_detail_gpu_pop(&gl->ring, &gl->stack));
}

static inline void lapse_gl_destroy(lapse_gl *gl) {
    if (gl && !gl->is_lost)
        lapse_detail_gl_read(gl, 1);
    if (gl && !gl->is_lost)
        gl->call.DeleteQueries((int)gl->query_count, gl->queries);
    free(gl);
}

#endif
