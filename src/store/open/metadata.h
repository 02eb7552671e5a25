/* Reads the blocks whose content stands for the whole trace and stays in memory: definitions, with
 * their stacks and symbols, and warnings. What a file may add is in proportion to its size. */
#ifndef LAPSE_STORE_OPEN_METADATA_H
#define LAPSE_STORE_OPEN_METADATA_H

#include "store/workspace.h"

/* For an intact block of definitions or warnings. False if it is malformed. */
bool lp_take_metadata(lp_workspace *work, lp_trace_file *file, const uint8_t *block);

#endif
