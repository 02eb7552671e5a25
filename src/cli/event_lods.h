/* The last step of a command that has written a trace. */
#ifndef LAPSE_CLI_EVENT_LODS_H
#define LAPSE_CLI_EVENT_LODS_H

#include "cli/command.h"
#include "index/writer.h"

/* Adds the levels of detail of its events, with a progress bar, if there are enough to need them.
 * The file is complete without, so Ctrl-C skips only this; it is held from here on. */
void lp_finish_with_event_lods(const char *path);
/* The same, for `lapse record`, which knows without opening the file when there is no need. */
void lp_finish_recording_with_event_lods(const lp_arguments *arguments, const char *path,
                                         const lp_writer_totals *totals);

#endif
