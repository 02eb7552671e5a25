/* Frame images from OpenGL 3.2 or OpenGL ES 3. The GPU scales the window's back buffer down and
 * copies it to a pixel buffer, which is read once its fence has passed. All state is put back. */
#include "layer.h"

#include <stdlib.h>

enum {
    GL_READ_BUFFER = 0xc02,
    GL_SCISSOR_TEST = 0xc11,
    GL_PACK_ROW_LENGTH = 0xd02, /* and then the rows and pixels to skip, and the alignment */
    GL_UNSIGNED_BYTE = 0x1401,
    GL_RGBA = 0x1908,
    GL_VERSION = 0x1f02,
    GL_NEAREST = 0x2600,
    GL_LINEAR = 0x2601,
    GL_COLOR_BUFFER_BIT = 0x4000,
    GL_RGBA8 = 0x8058,
    GL_SAMPLE_BUFFERS = 0x80a8,
    GL_STREAM_READ = 0x88e1,
    GL_PIXEL_PACK_BUFFER = 0x88eb,
    GL_PIXEL_PACK_BUFFER_BINDING = 0x88ed,
    GL_DRAW_FRAMEBUFFER_BINDING = 0x8ca6,
    GL_RENDERBUFFER_BINDING = 0x8ca7,
    GL_READ_FRAMEBUFFER = 0x8ca8,
    GL_DRAW_FRAMEBUFFER = 0x8ca9,
    GL_READ_FRAMEBUFFER_BINDING = 0x8caa,
    GL_COLOR_ATTACHMENT0 = 0x8ce0,
    GL_RENDERBUFFER = 0x8d41,
    GL_FRAMEBUFFER_SRGB = 0x8db9,
    GL_SYNC_GPU_COMMANDS_COMPLETE = 0x9117,
    GL_TIMEOUT_EXPIRED = 0x911b,
    GL_MAP_READ_BIT = 1,
    PACK_SETTINGS = 4
};

/* clang-format off */
#define CALLS(X) \
    X(const char *, GetString, unsigned) X(void, GetIntegerv, unsigned, int *) \
    X(uint8_t, IsEnabled, unsigned) X(void, Enable, unsigned) X(void, Disable, unsigned) \
    X(void, PixelStorei, unsigned, int) \
    X(void, GenFramebuffers, int, int *) X(void, BindFramebuffer, unsigned, int) \
    X(void, GenRenderbuffers, int, int *) X(void, BindRenderbuffer, unsigned, int) \
    X(void, RenderbufferStorage, unsigned, unsigned, unsigned, unsigned) \
    X(void, FramebufferRenderbuffer, unsigned, unsigned, unsigned, int) \
    X(void, BlitFramebuffer, int, int, unsigned, unsigned, int, int, unsigned, unsigned, unsigned, unsigned) \
    X(void, GenBuffers, int, int *) X(void, BindBuffer, unsigned, int) \
    X(void, BufferData, unsigned, size_t, const void *, unsigned) \
    X(void, ReadPixels, int, int, unsigned, unsigned, unsigned, unsigned, void *) \
    X(const char *, MapBufferRange, unsigned, size_t, size_t, unsigned) X(uint8_t, UnmapBuffer, unsigned) \
    X(void *, FenceSync, unsigned, unsigned) X(void, DeleteSync, void *) \
    X(unsigned, ClientWaitSync, void *, unsigned, uint64_t)
/* clang-format on */

typedef struct target {
    int framebuffer, renderbuffer;
    lp_image_size size;
} target;

typedef struct capture {
    int buffer;
    void *fence;
    lp_image_size size;
    uint64_t frame;
} capture;

struct lp_gl_camera {
#define MEMBER(result, name, ...) \
    result (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    CALLS(MEMBER)
    bool works, is_es;
    target resolved, small;
    capture captures[LP_CAPTURES];
    uint64_t begun, delivered;
};

static lp_gl_camera *make_camera(lapse_gl_loader load) {
    lp_gl_camera *gl = calloc(1, sizeof *gl);
    if (!gl)
        return NULL;
    gl->works = true;
#define LOAD(result, name, ...) \
    gl->works &= (gl->name = (result(*)(__VA_ARGS__))load("gl" #name)) != NULL;
    CALLS(LOAD)
    const char *version = gl->works ? gl->GetString(GL_VERSION) : NULL;
    gl->is_es = version && strncmp(version, "OpenGL ES", 9) == 0;
    gl->works = version && strcmp(version, gl->is_es ? "OpenGL ES 3" : "3.2") >= 0 &&
                !strstr(version, "ES-C");
    if (!gl->works)
        lp_refuse_images("its context is older than OpenGL 3.2 or OpenGL ES 3");
    return gl;
}

static int integer(const lp_gl_camera *gl, unsigned name) {
    int value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

static void deliver_images(lp_gl_camera *gl) {
    for (; gl->delivered < gl->begun; gl->delivered++) {
        const capture *oldest = &gl->captures[gl->delivered % LP_CAPTURES];
        const size_t row = (size_t)4 * oldest->size.width, size = row * oldest->size.height;
        if (gl->ClientWaitSync(oldest->fence, 0, 0) == GL_TIMEOUT_EXPIRED)
            return;
        gl->DeleteSync(oldest->fence);
        gl->BindBuffer(GL_PIXEL_PACK_BUFFER, oldest->buffer);
        const char *pixels = gl->MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, size, GL_MAP_READ_BIT);
        if (!pixels)
            continue;
        lapse_frame_image(pixels + size - row, oldest->size.width, oldest->size.height,
                          -(ptrdiff_t)row, (unsigned)(lp_present_frame() - oldest->frame), 0);
        gl->UnmapBuffer(GL_PIXEL_PACK_BUFFER);
    }
}

/* From the framebuffer that is being read, which it then becomes. */
static void blit(const lp_gl_camera *gl, lp_image_size from, target *to, lp_image_size size,
                 unsigned filter) {
    if (!to->framebuffer) {
        gl->GenFramebuffers(1, &to->framebuffer);
        gl->GenRenderbuffers(1, &to->renderbuffer);
    }
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, to->framebuffer);
    if (to->size.width != size.width || to->size.height != size.height) {
        const int bound = integer(gl, GL_RENDERBUFFER_BINDING);
        gl->BindRenderbuffer(GL_RENDERBUFFER, to->renderbuffer);
        gl->RenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size.width, size.height);
        gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                    to->renderbuffer);
        gl->BindRenderbuffer(GL_RENDERBUFFER, bound);
        to->size = size;
    }
    gl->BlitFramebuffer(0, 0, from.width, from.height, 0, 0, size.width, size.height,
                        GL_COLOR_BUFFER_BIT, filter);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, to->framebuffer);
}

static void read_pixels(lp_gl_camera *gl, lp_image_size size) {
    capture *into = &gl->captures[gl->begun++ % LP_CAPTURES];
    int settings[PACK_SETTINGS];
    for (unsigned i = 0; i < PACK_SETTINGS; i++) {
        settings[i] = integer(gl, GL_PACK_ROW_LENGTH + i);
        gl->PixelStorei(GL_PACK_ROW_LENGTH + i, i == PACK_SETTINGS - 1);
    }
    if (!into->buffer)
        gl->GenBuffers(1, &into->buffer);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, into->buffer);
    gl->BufferData(GL_PIXEL_PACK_BUFFER, (size_t)4 * size.width * size.height, NULL,
                   GL_STREAM_READ);
    gl->ReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    *into = (capture){into->buffer, gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), size,
                      lp_present_frame()};
    for (unsigned i = 0; i < PACK_SETTINGS; i++)
        gl->PixelStorei(GL_PACK_ROW_LENGTH + i, settings[i]);
}

/* With the window bound. Samples cannot be resolved and scaled at once, and OpenGL ES resolves only
 * into the window's own format, which it does not tell. */
static void copy_window(lp_gl_camera *gl, lp_image_size window) {
    const bool has_samples = integer(gl, GL_SAMPLE_BUFFERS);
    if ((has_samples && gl->is_es) || integer(gl, GL_READ_BUFFER) == 0) {
        lp_refuse_images("it cannot be read, or is multisampled under OpenGL ES");
        return;
    }
    const bool cuts = gl->IsEnabled(GL_SCISSOR_TEST),
               converts = !gl->is_es && gl->IsEnabled(GL_FRAMEBUFFER_SRGB);
    gl->Disable(GL_SCISSOR_TEST);
    if (converts)
        gl->Disable(GL_FRAMEBUFFER_SRGB);
    const lp_image_size size = lp_size_of_image(window.width, window.height);
    if (has_samples)
        blit(gl, window, &gl->resolved, window, GL_NEAREST);
    blit(gl, window, &gl->small, size, GL_LINEAR);
    read_pixels(gl, size);
    if (cuts)
        gl->Enable(GL_SCISSOR_TEST);
    if (converts)
        gl->Enable(GL_FRAMEBUFFER_SRGB);
}

void lp_gl_photograph(lp_gl_camera **camera, lapse_gl_loader load, unsigned width,
                      unsigned height) {
    lp_gl_camera *gl = *camera = *camera ? *camera : make_camera(load);
    if (!gl || !gl->works)
        return;
    const int read = integer(gl, GL_READ_FRAMEBUFFER_BINDING),
              drawn = integer(gl, GL_DRAW_FRAMEBUFFER_BINDING),
              packed = integer(gl, GL_PIXEL_PACK_BUFFER_BINDING);
    deliver_images(gl);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    if (gl->begun - gl->delivered < LP_CAPTURES)
        copy_window(gl, (lp_image_size){width, height});
    else
        lp_count_dropped_image();
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, read);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, drawn);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, packed);
}
