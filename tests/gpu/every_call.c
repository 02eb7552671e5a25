/* Every call of the headers for Vulkan, OpenGL and OpenCL, for test_headers.sh to compile. */
#include <lapse/gpu/opencl.h>
#include <lapse/gpu/opengl.h>
#include <lapse/gpu/vulkan.h>

void use_vulkan(const lapse_vk_info *info, VkCommandBuffer commands, lapse_site *site) {
    lapse_vk *vk = lapse_vk_create(info);
    lapse_vk_forget(vk, commands);
    lapse_vk_zone zone = lapse_vk_begin(vk, commands, site, NULL);
    lapse_vk_execute(vk, commands, 1, &commands);
    lapse_vk_end(vk, commands, zone);
    lapse_vk_submit(vk, 1, &commands);
    lapse_vk_collect(vk);
    lapse_vk_destroy(vk);
}

void use_opengl(lapse_gl_loader load, lapse_site *site) {
    lapse_gl *gl = lapse_gl_create("name", load);
    lapse_gl_begin(gl, site, "name");
    lapse_gl_end(gl);
    lapse_gl_collect(gl);
    lapse_gl_destroy(gl);
}

void use_opencl(cl_event event, lapse_site *site) {
    lapse_cl *cl = lapse_cl_create("name");
    lapse_cl_zone zone = lapse_cl_begin(cl, site, NULL);
    lapse_cl_end(cl, zone, event);
    lapse_cl_collect(cl);
    lapse_cl_destroy(cl);
}
