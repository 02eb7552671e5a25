/* Frame images: small pictures of what frames showed. */
#include "query/kind.h"
#include "query/table.h"

extern const lp_table lp_images_tables[];

const lp_kind lp_images_kind = {
    .family = LAPSE_FAMILY_IMAGES,
    .counts = {{"frame_images", "Frame images", .type = LAPSE_EVENT_FRAME_IMAGE}},
    .warnings = " frame_images_dropped frame_image_refused ",
    .tables = lp_images_tables,
};
