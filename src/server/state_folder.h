/* Where `lapse view` keeps things between runs: $XDG_STATE_HOME/lapse, or ~/.local/state/lapse. */
#ifndef LAPSE_SERVER_STATE_FOLDER_H
#define LAPSE_SERVER_STATE_FOLDER_H

#include "text/text.h"

/* Appends its path and a slash. False if the user has no home. */
bool lp_put_state_folder(lp_buffer *path);
/* Makes the folders up to the last slash, for their owner alone. A failure shows when a file is
 * made there. */
void lp_make_folders_of(lp_buffer *path);

#endif
