/* renderer [FRAMES]: draws a small scene with OpenGL and no window, in three passes that are GPU
 * zones, and records a picture of each frame. Every 40th frame has an explosion, whose blur takes
 * far too many samples.
 *
 *     lapse record -o renderer.lapse -- ./renderer
 *     lapse frames renderer.lapse */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <lapse/gpu/opengl.h>
#include <lapse/model.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 320,
    HEIGHT = 180,
    EXPLOSION_PERIOD = 40,
    SAMPLES = 4,
    EXPLOSION_SAMPLES = 400
};

/* Each fills a picture of its own, from that of the pass before. */
typedef struct pass {
    lapse_site site;
    const char *shading;
    GLuint program, picture, target;
} pass;

#define PASS(name, code) \
    { .site = {name, "draw", __FILE__, __LINE__, 0, LAPSE_ON, 0, 0}, .shading = code }

static pass passes[] = {
    PASS("sky", "color = mix(vec3(.9, .6, .3), vec3(.1, .2, .6), at.y);"),
    PASS("scene",
         "vec2 off = (at - vec2(.5 + .4 * sin(time), .3 + .4 * abs(sin(3. * time)))) * vec2(16, 9);"
         "float tile = mod(floor((at.x - .5) / (.4 - at.y)) + floor(1. / (.4 - at.y)), 2.);"
         "color = at.y < .3 ? vec3(.2 + .4 * tile) : texture(before, at).rgb;"
         "if (length(off) < 1.) color = vec3(1, .2, .1) * (1.1 - .5 * length(off - .3));"),
    PASS("blur",
         "color = vec3(0);"
         "for (int i = 0; i < samples; i++)"
         "    color += texture(before, at + vec2(cos(i * 2.4), sin(i * 2.4)) * sqrt(i) / 400.).rgb;"
         "color /= samples;")};

enum {
    PASS_COUNT = sizeof passes / sizeof *passes
};

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "renderer: cannot %s\n", what);
        exit(1);
    }
}

static void open_context(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API),
            "use EGL without a window");
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "get OpenGL 3.3");
    GLuint vertices;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glViewport(0, 0, WIDTH, HEIGHT);
}

static void add_shader(GLuint program, GLenum stage, const char *declarations, const char *body) {
    const char *parts[] = {"#version 330\n", declarations, "void main() {", body, "}"};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 5, parts, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void prepare(pass *it) {
    it->program = glCreateProgram();
    add_shader(it->program, GL_VERTEX_SHADER, "out vec2 at;",
               "at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.;"
               "gl_Position = vec4(at * 2. - 1., 0, 1);");
    add_shader(it->program, GL_FRAGMENT_SHADER,
               "in vec2 at; out vec3 color;"
               "uniform sampler2D before; uniform float time; uniform int samples;",
               it->shading);
    glLinkProgram(it->program);
    GLint is_linked;
    glGetProgramiv(it->program, GL_LINK_STATUS, &is_linked);
    require(is_linked, "compile a shader");

    glGenTextures(1, &it->picture);
    glBindTexture(GL_TEXTURE_2D, it->picture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glGenFramebuffers(1, &it->target);
    glBindFramebuffer(GL_FRAMEBUFFER, it->target);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, it->picture, 0);
}

static void draw(lapse_gl *gl, int frame) {
    LAPSE_FUNCTION();
    const int explodes = frame % EXPLOSION_PERIOD == EXPLOSION_PERIOD / 2;
    for (int i = 0; i < PASS_COUNT; i++) {
        pass *it = &passes[i];
        lapse_gl_begin(gl, &it->site, NULL);
        glBindFramebuffer(GL_FRAMEBUFFER, it->target);
        glBindTexture(GL_TEXTURE_2D, i ? passes[i - 1].picture : 0);
        glUseProgram(it->program);
        glUniform1f(glGetUniformLocation(it->program, "time"), (float)frame / 30);
        glUniform1i(glGetUniformLocation(it->program, "samples"),
                    explodes ? EXPLOSION_SAMPLES : SAMPLES);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        lapse_gl_end(gl);
    }
}

/* The flag tells the critical path to go on with what this waits for. */
static void wait_for_gpu(void) {
    static lapse_site site = {"glFinish", __func__, __FILE__,         __LINE__,
                              0,          LAPSE_ON, LAPSE_SITE_WAITS, 0};
    lapse_token zone = lapse_begin(&site);
    glFinish();
    lapse_end(zone);
}

/* OpenGL's first row is the bottom one. */
static void take_picture(void) {
    LAPSE_FUNCTION();
    static unsigned char rows[HEIGHT][4 * WIDTH];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, rows);
    lapse_frame_image(rows[HEIGHT - 1], WIDTH, HEIGHT, -(ptrdiff_t)sizeof *rows, 0, 0);
}

int main(int count, char **arguments) {
    const long frames = count > 1 ? strtol(arguments[1], NULL, 10) : 200;
    open_context();
    for (int i = 0; i < PASS_COUNT; i++)
        prepare(&passes[i]);
    /* Drivers finish compiling at the first draw. */
    draw(NULL, 0);
    glFinish();

    lapse_gl *gl = lapse_gl_create("graphics", eglGetProcAddress);
    LAPSE_FRAME();
    for (int frame = 1; frame <= frames; frame++) {
        draw(gl, frame);
        wait_for_gpu();
        take_picture();
        lapse_gl_collect(gl);
        LAPSE_FRAME();
    }
    lapse_gl_destroy(gl);
    require(glGetError() == GL_NO_ERROR, "draw");
    return 0;
}
