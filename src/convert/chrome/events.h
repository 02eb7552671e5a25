/* Makes zones and events out of those of Chrome's format, which Perfetto's are turned into as well.
 * docs/import-export.md says what each phase becomes. */
#ifndef LAPSE_CONVERT_CHROME_EVENTS_H
#define LAPSE_CONVERT_CHROME_EVENTS_H

#include "convert/chrome/event.h"
#include "convert/importer.h"

typedef struct lp_chrome_reader lp_chrome_reader;

/* Null if memory runs out. */
lp_chrome_reader *lp_chrome_reader_create(lp_importer *importer);
void lp_chrome_reader_take(lp_chrome_reader *state, const lp_chrome_event *event);
/* Gives all that is left to the assembler, unless the importer has failed, and frees it. */
void lp_chrome_reader_finish(lp_chrome_reader *state);

/* For what that format cannot say. Of `event` these use the pid, the tid, the name and the id. */

/* 0 after a failure. */
lapse_id lp_chrome_reader_thread(lp_chrome_reader *state, const lp_chrome_event *event);
/* `point` has a time and a value. */
void lp_chrome_reader_plot(lp_chrome_reader *state, const lp_chrome_event *event,
                           lapse_plot_format format, lapse_event point);
/* Does nothing to one that has a name, or has not come up. */
void lp_chrome_reader_name_if_unnamed(lp_chrome_reader *state, const lp_chrome_event *event,
                                      bool is_process, lapse_text name);

#endif
