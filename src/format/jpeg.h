/* Frame images are baseline JPEG files (ITU-T T.81), which any browser can show. The drain may run
 * inside the program, where it has only libc, so it has this small encoder of its own. */
#ifndef LAPSE_FORMAT_JPEG_H
#define LAPSE_FORMAT_JPEG_H

#include "../base/bytes.h"

#define LP_MAX_JPEG_SIDE 1024
#define LP_COARSEST_JPEG 2000

/* Four bytes a pixel, of which the last is not used, and rows from the top with no gaps. */
typedef struct lp_pixels {
    const uint8_t *bytes;
    unsigned width, height;
    bool is_bgr;
} lp_pixels;

/* Appends the file. A `coarseness` of 10 loses little that shows, and LP_COARSEST_JPEG nearly all.
 */
void lp_encode_jpeg(lp_buffer *file, const lp_pixels *image, unsigned coarseness);
/* Whether it starts as a file from lp_encode_jpeg does, with this size. */
bool lp_is_jpeg_of_size(const uint8_t *file, size_t size, unsigned width, unsigned height);

#endif
