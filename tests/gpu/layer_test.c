/* `lapse record --gpu`, on programs that make no zones. */
#include "opengl_device.h"
#include "support/commands.h"
#include "vulkan_device.h"

#include <EGL/eglext.h>
#include <dlfcn.h>

#define GPU ON_A_DRIVER " LAPSE_GPU=1"
#define VULKAN(name) ((PFN_##name)vkGetInstanceProcAddr(gpu.instance, #name))

static void begin_label(VkCommandBuffer commands, const char *name) {
    VULKAN(vkCmdBeginDebugUtilsLabelEXT)
    (commands,
     &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name});
}

static VkCommandBuffer begin_primary(void) {
    return begin_commands(new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY));
}

static VkCommandBuffer finish(VkCommandBuffer commands) {
    REQUIRE(vkEndCommandBuffer(commands) == VK_SUCCESS);
    return commands;
}

static VkCommandBuffer record_pass(VkCommandBuffer commands, int draws) {
    begin_render_pass(commands);
    for (int i = 0; i < draws; i++) {
        begin_label(commands, "draw");
        VULKAN(vkCmdEndDebugUtilsLabelEXT)(commands);
    }
    vkCmdEndRenderPass(commands);
    return commands;
}

PROGRAM(submits_again_and_again) {
    open_vulkan(false);
    VULKAN(vkSetDebugUtilsObjectNameEXT)
    (gpu.device,
     &(VkDebugUtilsObjectNameInfoEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                      VK_OBJECT_TYPE_QUEUE, (uintptr_t)gpu.queue, "graphics"});
    VkCommandBuffer both[] = {begin_primary(), begin_primary()};
    begin_label(both[0], "scene");
    fill(both[0]);
    finish(both[0]);
    VULKAN(vkCmdEndDebugUtilsLabelEXT)(record_pass(both[1], 2));
    finish(both[1]);
    finish(record_pass(begin_primary(), 1)); /* and never submitted */
    hold_queue();
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2,
                           .pCommandBuffers = both};
    for (int i = 0; i < 5; i++)
        REQUIRE(vkQueueSubmit(gpu.queue, 1, &submit, VK_NULL_HANDLE) == VK_SUCCESS);
    release_queue();
    close_vulkan();
}

TEST(vulkan_s_submissions_passes_and_labels_nest_each_time_that_they_run) {
    record(IN_RECORDER, GPU, "submits_again_and_again");
    expect(DEPTHS, "draw,3,10 | render pass,2,5 | scene,1,5 | submission,0,5");
    expect("select count(distinct start_ns), queue from gpu_zones where name = 'scene'",
           "5,graphics");
    expect("select count(*) from zones where name = 'vkQueueSubmit'", "6");
    expect_no_warnings();
}

PROGRAM(has_crowded_passes) {
    open_vulkan(false);
    for (int i = 0; i < 3; i++)
        submit_commands(finish(record_pass(begin_primary(), 200)));
    close_vulkan();
}

TEST(only_the_first_pass_with_very_many_labels_loses_some) {
    record(IN_RECORDER, GPU, "has_crowded_passes");
    expect(COUNTS, "draw,431 | render pass,3 | submission,3");
    expect(WARNINGS, "gpu_zones_lost,169");
}

static void make_window(EGLDisplay *display, EGLSurface *surface) {
    *display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    REQUIRE(eglInitialize(*display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RED_SIZE, 8, EGL_NONE},
                 size[] = {EGL_WIDTH, 640, EGL_HEIGHT, 360, EGL_NONE};
    EGLConfig config;
    EGLint count;
    REQUIRE(eglChooseConfig(*display, wanted, &config, 1, &count) && count);
    *surface = eglCreatePbufferSurface(*display, config, size);
    REQUIRE(eglMakeCurrent(*display, *surface, *surface,
                           eglCreateContext(*display, config, NULL, NULL)));
}

PROGRAM(draws_frames) {
    EGLDisplay display;
    EGLSurface surface;
    make_window(&display, &surface);
    PFNGLPUSHDEBUGGROUPPROC push = (PFNGLPUSHDEBUGGROUPPROC)eglGetProcAddress("glPushDebugGroup");
    PFNEGLSWAPBUFFERSPROC swap =
        (PFNEGLSWAPBUFFERSPROC)dlsym(dlopen("libEGL.so.1", RTLD_NOW), "eglSwapBuffers");
    glEnable(GL_SCISSOR_TEST);
    glPixelStorei(GL_PACK_ROW_LENGTH, 999);
    for (int frame = 0; frame < 6; frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        push(GL_DEBUG_SOURCE_APPLICATION, 0, 3, "sky, and not this");
        glClear(GL_COLOR_BUFFER_BIT);
        glPopDebugGroup();
        REQUIRE(swap(display, surface));
        glFinish();
        if (*program_argument)
            LAPSE_FRAME();
    }
    GLint row_length;
    glGetIntegerv(GL_PACK_ROW_LENGTH, &row_length);
    REQUIRE(!glGetError() && glIsEnabled(GL_SCISSOR_TEST) && row_length == 999);
}

TEST(opengl_s_groups_and_swaps_are_seen_however_they_are_called_and_its_state_is_kept) {
    record(IN_RECORDER, ON_A_DRIVER " LAPSE_GPU_IMAGES=1", "draws_frames");
    expect("select name, count(*) from gpu_zones where name != 'submission' group by 1",
           "sky,6 | window,6");
    expect("select name, count(*) from frames group by 1", "main,5");
    expect("select width, height, count(*) from frame_images group by 1, 2", "320,180,5");
    expect_no_warnings();
}

TEST(a_program_s_own_frames_stay_as_they_are) {
    record(IN_RECORDER, GPU, "draws_frames with-marks");
    expect("select name, count(*) from frames group by 1", "main,6 | presents,5");
}

TEST(a_program_without_opengl_finds_none) {
    expect_success(LAPSE_PROGRAM " record --gpu -o " TRACE " -- " SYMBOL_PROBE);
}

#define ON_A_DISPLAY \
    "env " ON_A_DRIVER " xvfb-run -a " LAPSE_PROGRAM " record -f --gpu-images -o " TRACE " -- "

TEST(vkcube_gets_frames_passes_and_images_and_the_validation_layer_is_silent) {
    expect_success(ON_A_DISPLAY "vkcube --c 20 --validate");
    assert_null(strstr(ran.output, "Validation"));
    assert_null(strstr(ran.error, "Validation"));
    expect("select count(*) from frames", "20");
    expect("select count(*) from gpu_zones where name = 'render pass'", "20");
    expect("select count(*) + (select total(count) from warnings) from frame_images", "20");
}

TEST(glmark2_gets_frames_passes_and_images_through_glx_and_egl) {
    for (int is_es = 0; is_es < 2; is_es++) {
        expect_success(ON_A_DISPLAY "glmark2%s -s 200x100 -b build:nframes=10 -b shadow:nframes=10",
                       is_es ? "-es2" : "");
        expect("select count(*) from frames", "20");
        expect("select count(distinct thread_id), sum(name = 'window') >= 10 from gpu_zones",
               "1,1");
        expect("select count(*) >= 16, width, height from frame_images", "1,200,100");
    }
}
