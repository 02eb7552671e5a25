/* What Lapse does not record. Each call is safe, and leaves a warning in the trace. */
#include "layer.h"

void lapse_tracy_warn_of_gpu(void) {
    lapse_warn("gpu_not_recorded", "the program has Tracy GPU zones, which Lapse does not record");
}

#define TRACY_DEFINE_GPU_CALL(name, Data)                      \
    void ___tracy_emit_gpu_##name(struct Data data) {          \
        (void)data;                                            \
        lapse_tracy_warn_of_gpu();                             \
    }                                                          \
    void ___tracy_emit_gpu_##name##_serial(struct Data data) { \
        ___tracy_emit_gpu_##name(data);                        \
    }

LAPSE_TRACY_GPU_CALLS(TRACY_DEFINE_GPU_CALL)

void ___tracy_emit_frame_image(const void *image, uint16_t width, uint16_t height, uint8_t offset,
                               int32_t flip) {
    (void)image, (void)width, (void)height, (void)offset, (void)flip;
    lapse_warn("frame_images_not_recorded",
               "the program has Tracy frame images, which Lapse does not record");
}
