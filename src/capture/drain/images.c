/* Frame images: gathering a thread's pixels, scaling them down, and compressing them to a size. */
#include "../../../include/lapse/gpu.h"
#include "../../format/jpeg.h"
#include "source.h"

enum {
    LP_MOST_IMAGE_PIXELS = 640 * 360,
    LP_FINEST_IMAGE = 10,
    /* An image of 320 by 180 thus takes under 15 KB, whatever it shows. */
    LP_PIXELS_PER_IMAGE_BYTE = 4,
    LP_IMAGE_HEADER_BYTES = 500
};

/* In place, by the mean of each square of so many pixels a side. */
static void shrink_image(uint8_t *bytes, lp_pixels *image, size_t factor) {
    const size_t old_width = image->width, across = LP_MIN(factor, old_width),
                 down = LP_MIN(factor, (size_t)image->height);
    image->width /= (unsigned)across;
    image->height /= (unsigned)down;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        const uint8_t *corner =
            bytes + 4 * (i / image->width * down * old_width + i % image->width * across);
        uint32_t sums[4] = {0, 0, 0, 0};
        for (size_t y = 0; y < down; y++)
            for (size_t x = 0; x < across; x++)
                for (size_t channel = 0; channel < 4; channel++)
                    sums[channel] += corner[4 * (y * old_width + x) + channel];
        for (size_t channel = 0; channel < 4; channel++)
            bytes[4 * i + channel] = (uint8_t)(sums[channel] / (uint32_t)(across * down));
    }
}

/* One image is much like the one before, so the search starts from that one's coarseness. */
static bool compress_image(lp_buffer *file, const lp_pixels *image, unsigned *coarseness) {
    const size_t most =
        LP_IMAGE_HEADER_BYTES + (size_t)image->width * image->height / LP_PIXELS_PER_IMAGE_BYTE;
    *coarseness = LP_MAX(*coarseness, (unsigned)LP_FINEST_IMAGE);
    for (;;) {
        lp_buffer_clear(file);
        lp_encode_jpeg(file, image, *coarseness);
        if (file->failed || file->size <= most || *coarseness == LP_COARSEST_JPEG)
            break;
        *coarseness = LP_MIN(*coarseness * (file->size > 2 * most ? 4 : 3) / 2, LP_COARSEST_JPEG);
    }
    if (file->size < most * 2 / 3)
        *coarseness = *coarseness * (file->size < most / 3 ? 1 : 3) / 4;
    return !file->failed && file->size <= LAPSE_MAX_TEXT;
}

static void write_image(lp_reader *reader, lp_pixels image, uint64_t frame, int64_t time) {
    lp_source *source = reader->source;
    size_t factor = 1;
    while ((image.width / factor) * (image.height / factor) > LP_MOST_IMAGE_PIXELS ||
           LP_MAX(image.width, image.height) / factor > LP_MAX_JPEG_SIDE)
        factor++;
    if (factor > 1)
        shrink_image(reader->image.bytes, &image, factor);
    lp_buffer file = {NULL, 0, 0, false};
    if (compress_image(&file, &image, &source->image_coarseness)) {
        lapse_event event =
            lp_plain_event(LAPSE_EVENT_FRAME_IMAGE, lp_source_process(source), time);
        event.subject = lp_source_import(source, LP_MAIN_FRAME_SET, LP_RECORD_FRAME_SET);
        event.number = frame;
        event.size = image.width << 16 | image.height;
        event.text.bytes = (const char *)file.bytes;
        event.text.size = file.size;
        lp_encoder_event(source->drain->encoder, &event);
    } else {
        lp_encoder_warn(source->drain->encoder, "frame_images_dropped",
                        "frame images were dropped for lack of memory", 1);
    }
    lp_buffer_free(&file);
    lp_drain_show_progress(source->drain);
}

/* An image whose other parts were dropped has been counted by its thread. */
void lp_reader_take_image_part(lp_reader *reader, const lp_entry *entry, int64_t time) {
    lp_pixels image = {NULL, entry->argument >> 16, entry->argument & 0xffff,
                       (entry->flags & LAPSE_IMAGE_IS_BGRA) != 0};
    const size_t size = (size_t)4 * image.width * image.height;
    const uint64_t offset = entry->fields[LP_IMAGE_OFFSET_FIELD];
    if (!offset)
        lp_buffer_clear(&reader->image);
    if (!lp_is_image_size(image.width, image.height) || offset != reader->image.size ||
        offset + entry->text.size > size)
        return;
    lp_put_bytes(&reader->image, entry->text.bytes, entry->text.size);
    if (reader->image.size != size)
        return;
    image.bytes = reader->image.bytes;
    write_image(reader, image, entry->fields[0], time);
    if (size > (size_t)4 * LP_MOST_IMAGE_PIXELS)
        lp_buffer_free(&reader->image);
}
