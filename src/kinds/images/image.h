#ifndef LAPSE_KINDS_IMAGES_IMAGE_H
#define LAPSE_KINDS_IMAGES_IMAGE_H

#include "format/jpeg.h"

#include <lapse/model.h>

static inline unsigned lp_image_width(const lapse_event *image) {
    return (unsigned)(image->size >> 16);
}

static inline unsigned lp_image_height(const lapse_event *image) {
    return image->size & 0xffff;
}

/* A trace may come from anywhere, and a browser would allocate whatever size a file claims. */
static inline bool lp_image_is_sound(const lapse_event *image) {
    return lp_is_jpeg_of_size((const uint8_t *)image->text.bytes, image->text.size,
                              lp_image_width(image), lp_image_height(image));
}

#endif
