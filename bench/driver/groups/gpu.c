/* What GPU zones and frame images cost the processor. */
#include "../groups.h"

#include <unistd.h>

static void measure_gpu(const sizes *size, int round) {
    static const char *const kinds[][2] = {{"opengl", "Tracy's OpenGL zone"},
                                           {"vulkan", "Tracy's Vulkan zone"},
                                           {"functions", "Tracy's C functions"},
                                           {"vulkan.h", NULL}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && access("./gpu_zones", X_OK) == 0; i++) {
        add_sample(kinds[i][0], round,
                   printed(RUN(RECORDER, "./gpu_zones", kinds[i][0], size->bursts)));
        if (kinds[i][1])
            add_sample(
                kinds[i][1], round,
                printed(RUN(TRACY_HOST, "./gpu_zones_real_tracy", kinds[i][0], size->bursts)));
    }
}

static void measure_images(const sizes *size, int round) {
    add_sample("images drained inside", round,
               printed(RUN(OWN_OUTPUT, "./frame_images", size->image_frames)));
    add_sample("images", round, printed(RUN(RECORDER, "./frame_images", size->image_frames)));
    add_sample("image bytes", round, file_size(TRACE) / trace_fact("frame_images"));
}

static const figure gpu_figures[] = {
    {"GPU zone: Tracy's OpenGL macros on Lapse", "opengl", &unit_ns, 1, "Tracy's OpenGL zone"},
    {"GPU zone: Tracy's Vulkan macros on Lapse", "vulkan", &unit_ns, 1, "Tracy's Vulkan zone"},
    {"GPU zone: Tracy's C functions on Lapse", "functions", &unit_ns, 1, "Tracy's C functions"},
    {"GPU zone: `<lapse/gpu/vulkan.h>`, against Tracy", "vulkan.h", &unit_ns, 1,
     "Tracy's Vulkan zone"},
    {NULL}};

static const unit unit_percent = {"% of a core", 1};

static const figure image_figures[] = {
    {"Frame images: the program", "images", &unit_percent, 1},
    {"Frame images: the program, `LAPSE_OUTPUT`", "images drained inside", &unit_percent, 1},
    {"Frame images: file, an image", "image bytes", &unit_kb, 15},
    {NULL}};

const group gpu_group = {"gpu", "GPU zones", 7, measure_gpu, gpu_figures};
const group images_group = {"images", "frame images", 3, measure_images, image_figures};
