#include "kinds/images/image.h"
#include "query/table.h"

static lp_cell file_of(const void *row, lp_cell_context *context) {
    const lapse_event *image = row;
    if (!lp_image_is_sound(image))
        return LP_NULL_CELL;
    for (size_t i = 0; i < image->text.size; i++)
        lp_put_format(&context->scratch, "%02x", (uint8_t)image->text.bytes[i]);
    return lp_scratch_cell(context, LP_CELL_TEXT);
}

/* clang-format off */
LP_GETTER(width_of, lapse_event, lp_int_cell_if(lp_image_is_sound(row), lp_image_width(row)))
LP_GETTER(height_of, lapse_event, lp_int_cell_if(lp_image_is_sound(row), lp_image_height(row)))
LP_GETTER(size_of, lapse_event, lp_int_cell((int64_t)row->text.size))

const lp_table lp_images_tables[] = {
    {"frame_images", "a picture of a frame", LP_COLUMNS(
        {"frame", LP_AS_INTEGER, LP_EVENT(number), "the frame's number in the main set"},
        {"width", LP_AS_INTEGER, LP_GOT_BY(width_of), "in pixels; null if it is damaged"},
        {"height", LP_AS_INTEGER, LP_GOT_BY(height_of), "in pixels; null if it is damaged"},
        LP_EVENT_TIME("time_ns"),
        {"size", LP_AS_BYTES, LP_GOT_BY(size_of), "of its JPEG file"},
        {"jpeg", LP_AS_TEXT, LP_GOT_BY(file_of), "that file, in hexadecimal", LP_COSTLY},
        {"process_id", LP_AS_PROCESS_ID, LP_EVENT(track), "joins processes.id"}),
     LP_ABOUT(IMAGES), LP_EVENT_ROWS(FRAME_IMAGE, FRAME_IMAGE)},
    {0}};
/* clang-format on */
