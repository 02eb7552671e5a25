/* Draws sampled stacks as zones on a lane beside their thread. A sample lasts until the thread's
 * next, and a stack frame's zone as long as samples in a row have that frame. */
#ifndef LAPSE_CONVERT_CHROME_SAMPLES_H
#define LAPSE_CONVERT_CHROME_SAMPLES_H

#include "convert/chrome/event.h"
#include "convert/importer.h"

typedef struct lp_samples lp_samples;

/* Null if memory runs out. */
lp_samples *lp_samples_create(lp_importer *importer);
/* Frames and samples may come in any order. `parent` is null for an outermost frame. */
void lp_samples_add_frame(lp_samples *samples, uint64_t frame, const uint64_t *parent,
                          lapse_id site);
/* `thread` is 0 for a sample without a pid, whose thread may only turn up later in the file. */
void lp_samples_add(lp_samples *samples, lapse_id thread, const lp_chrome_event *sample);
/* A JavaScript profile's samples come in order, but its start may come after them. */
void lp_samples_start_profile(lp_samples *samples, lapse_id thread, const lp_chrome_event *start);
void lp_samples_add_to_profile(lp_samples *samples, const lp_chrome_event *sample);

typedef lapse_id lp_thread_finder(void *context, lp_chrome_id tid);
/* Gives the zones to the assembler, unless the importer has failed, and frees `samples`. */
void lp_samples_finish(lp_samples *samples, lp_thread_finder *find_thread, void *context);

#endif
