/* Frames: the numbered rounds of a program's loop, in sets. */
#include "query/kind.h"

extern const struct lp_command lp_frames_command;
lp_export_mapping lp_frames_export;

const lp_kind lp_frames_kind = {
    .family = LAPSE_FAMILY_FRAMES,
    .command = &lp_frames_command,
    .export_items = lp_frames_export,
};
