/* Frame images. The thread copies the pixels into its buffers, and capture/drain/images.c does the
 * rest. An image never waits for room, and leaves most of the pool to what does. */
#include "../../include/lapse/gpu.h"
#include "client.h"

static uint64_t image_bytes_in_round; /* the drain's heartbeat << 32 | the bytes since then */

/* An eighth of the pool in a round of the drain, or one image. */
static bool admit_image(const lp_pool *pool, size_t size, size_t pool_size) {
    uint64_t round = (uint32_t)LP_LOAD(&pool->heartbeat), seen = LP_PEEK(&image_bytes_in_round);
    uint64_t before;
    do {
        before = seen >> 32 == round ? (uint32_t)seen : 0;
        if (before && before + size > LP_MIN(pool_size / 8, (size_t)INT32_MAX))
            return false;
    } while (!LP_REPLACE(&image_bytes_in_round, &seen, round << 32 | (before + size)));
    return true;
}

static bool write_image_row(lp_thread *thread, lp_entry *entry, const char *row, size_t size) {
    for (size_t at = 0; at < size; at += entry->text.size) {
        entry->text.bytes = row + at;
        entry->text.size = LP_MIN(size - at, (size_t)LP_TEXT_PART_BYTES);
        if (!lp_write(thread, entry, LP_EXPENDABLE))
            return false;
        entry->fields[LP_IMAGE_OFFSET_FIELD] += entry->text.size;
    }
    return true;
}

void lapse_frame_image(const void *pixels, unsigned width, unsigned height, ptrdiff_t pitch,
                       unsigned frames_ago, unsigned flags) {
    lp_thread *thread = lp_recording_thread(LP_FOR_EVENT);
    if (!thread)
        return;
    lp_pool *pool = lp_pool_of(thread);
    const size_t row_size = 4 * (size_t)width, pool_size = lp_chunk_bytes(pool->chunk_count);
    if (!pixels || !lp_is_image_size(width, height) ||
        (size_t)(pitch < 0 ? -pitch : pitch) < row_size) {
        lapse_warn("frame_image_refused", "a frame image had no pixels, a side that was not from 1 "
                                          "to 4096, or rows that overlap");
        return;
    }
    if (row_size * height > pool_size / 2) {
        lapse_warn("frame_image_refused",
                   "a frame image was larger than half of the pool; scale it down");
        return;
    }
    const lp_record *set = lp_pool_record(pool, LP_MAIN_FRAME_SET, LP_RECORD_FRAME_SET);
    uint64_t frame = LP_LOAD(&set->state.frames.count);
    if (frames_ago > frame)
        return;
    lp_entry entry = lp_new_entry(LP_ENTRY_IMAGE_PART, width << 16 | height, lp_pool_ticks(pool));
    entry.flags = flags & LAPSE_IMAGE_IS_BGRA;
    lp_add_field(&entry, frame - frames_ago);
    lp_add_field(&entry, 0);
    bool is_written = admit_image(pool, row_size * height, pool_size);
    const bool is_one_piece = pitch == (ptrdiff_t)row_size;
    for (unsigned y = 0; is_written && y < (is_one_piece ? 1 : height); y++)
        is_written = write_image_row(thread, &entry, (const char *)pixels + (ptrdiff_t)y * pitch,
                                     is_one_piece ? row_size * height : row_size);
    if (!is_written)
        lapse_warn("frame_images_dropped",
                   "frame images were dropped because the drain was behind");
}
