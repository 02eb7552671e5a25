/* <lapse/gpu/opengl.h>, on llvmpipe. What that driver never does is put in between. */
#include "opengl_device.h"

#include <lapse/gpu/opengl.h>

static lapse_gl *gl;
static bool is_busy, is_lost, is_disjoint;

static void get_availability(GLuint query, GLenum name, GLint *value) {
    glGetQueryObjectiv(query, name, value);
    *value = is_lost || (*value && !is_busy);
}

static void get_result(GLuint query, GLenum name, GLuint64 *value) {
    REQUIRE(!is_busy);
    if (!is_lost)
        glGetQueryObjectui64v(query, name, value);
}

static void get_integer(GLenum name, GLint *value) {
    glGetIntegerv(name, value);
    if (name == LAPSE_DETAIL_GL_GPU_DISJOINT && is_disjoint)
        *value = 1, is_disjoint = false;
}

static lapse_gl_function load(const char *name) {
    return strstr(name, "glGetQueryObjectiv")      ? (lapse_gl_function)get_availability
           : strstr(name, "glGetQueryObjectui64v") ? (lapse_gl_function)get_result
           : strstr(name, "glGetIntegerv")         ? (lapse_gl_function)get_integer
                                                   : eglGetProcAddress(name);
}

static void start(void) {
    open_opengl(strcmp(program_argument, "es") == 0);
    gl = lapse_gl_create("graphics", load);
}

static void finish(void) {
    lapse_gl_destroy(gl);
    REQUIRE(glGetError() == GL_NO_ERROR);
}

static void begin(const char *name) {
    lapse_gl_begin(gl, lapse_site_define(&(lapse_site){.name = name}), NULL);
}

static void add_zone(const char *name) {
    begin(name);
    glClear(GL_COLOR_BUFFER_BIT);
    glFlush();
    lapse_gl_end(gl);
}

static void end_frame(void) {
    glFinish();
    lapse_gl_collect(gl);
}

PROGRAM(measures) {
    start();
    for (int frame = 0; frame < 20; frame++) {
        begin("frame");
        add_zone("measured");
        lapse_gl_end(gl);
        GLuint64 ticks[2];
        for (int i = 0; i < 2; i++)
            glGetQueryObjectui64v(gl->queries[gl->ring.head - 3 + i], GL_QUERY_RESULT, &ticks[i]);
        note_direct_times(ticks[0], ticks[1]);
        end_frame();
    }
    finish();
}

TEST(times_agree_with_the_queries) {
    FOR_EACH_HOST(where) {
        record(where, ON_A_DRIVER, where == IN_RECORDER ? "measures" : "measures es");
        expect(AGREEMENT, "20,20,20");
        expect(DEPTHS, "frame,0,20 | measured,1,20");
        expect_no_warnings();
    }
}

PROGRAM(never_collects) {
    start();
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_QUERY_BUFFER, buffer);
    for (int i = 0; i < 20000; i++) {
        begin("many");
        lapse_gl_end(gl);
        if (i == 10000)
            glFinish();
    }
    GLint bound;
    glGetIntegerv(GL_QUERY_BUFFER_BINDING, &bound);
    REQUIRE((GLuint)bound == buffer);
    finish();
}

TEST(queries_go_round_for_a_program_that_never_collects_and_has_a_query_buffer) {
    record(IN_RECORDER, ON_A_DRIVER, "never_collects");
    expect(COUNTS, "many,20000");
    expect_no_warnings();
}

PROGRAM(falls_behind) {
    start();
    is_busy = true;
    for (int i = 0; i < 16400; i++) {
        begin("held up");
        lapse_gl_end(gl);
    }
    is_busy = false;
    end_frame();
    for (int depth = 0; depth < 70; depth++)
        begin("deep");
    for (int depth = 0; depth <= 70; depth++)
        lapse_gl_end(gl);
    finish();
}

TEST(it_never_waits_and_what_does_not_fit_is_counted) {
    record(IN_RECORDER, ON_A_DRIVER, "falls_behind");
    expect(COUNTS, "deep,64 | held up,16352");
    expect(WARNINGS, "gpu_zones_lost,54 | unmatched_end,1");
}

PROGRAM(has_troubles) {
    start();
    add_zone("before");
    end_frame();
    add_zone("disjoint");
    is_disjoint = true;
    end_frame();
    add_zone("between");
    end_frame();
    is_lost = true;
    for (int i = 0; i < 3; i++) {
        add_zone("lost");
        end_frame();
    }
    finish();
}

TEST(a_disjoint_counter_and_a_lost_context_are_warnings) {
    record(IN_RECORDER, ON_A_DRIVER, "has_troubles es");
    expect(COUNTS, "before,1 | between,1");
    expect(WARNINGS, "gpu_device_lost,1 | gpu_zones_lost,2");
    record(IN_RECORDER, ON_A_DRIVER " MESA_EXTENSION_OVERRIDE=-GL_EXT_disjoint_timer_query",
           "has_troubles es");
    expect(WARNINGS, "gpu_no_timestamps,1");
}
