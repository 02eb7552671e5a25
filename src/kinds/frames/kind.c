/* Frames: the numbered rounds of a program's loop, in sets. */
#include "query/kind.h"

extern const struct lp_command lp_frames_command;

const lp_kind lp_frames_kind = {
    .family = LAPSE_FAMILY_FRAMES,
    .command = &lp_frames_command,
};
