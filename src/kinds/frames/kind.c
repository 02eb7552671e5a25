/* Frames: the numbered rounds of a program's loop, in sets. */
#include "query/kind.h"
#include "kinds/frames/options.h"
#include "query/table.h"

extern const struct lp_event_indexer lp_frames_rows;
extern const struct lp_command lp_frames_command;
lp_event_mapping lp_frames_export;

extern const lp_table lp_frames_tables[];

const lp_kind lp_frames_kind = {
    .family = LAPSE_FAMILY_FRAMES,
    .recorded = {LAPSE_EVENT_FRAME},
    .counts = {{"frames", "Frames", .type = LAPSE_EVENT_FRAME}},
    .is_headline = true,
    .warnings = " frame_misuse ",
    .rows = &lp_frames_rows,
    .command = &lp_frames_command,
    .narrow = lp_narrow_to_frames,
    .export_event = lp_frames_export,
    .tables = lp_frames_tables,
};
