/* The samples of Chrome's format. Each lasts until its thread's next.
 *
 * Those of a JavaScript profile become samples. The format's own are of any event, and are drawn as
 * zones on a lane: a stack frame's zone lasts as long as samples in a row have that frame. */
#ifndef LAPSE_CONVERT_CHROME_SAMPLES_H
#define LAPSE_CONVERT_CHROME_SAMPLES_H

#include "convert/chrome/event.h"
#include "convert/importer.h"

typedef struct lp_samples lp_samples;

/* Null if memory runs out. */
lp_samples *lp_samples_create(lp_importer *importer);
/* Frames, nodes, parents and samples may come in any order. A node is a profile's frame. One with
 * no location is left out of stacks, and its own samples stand for no work. */
void lp_samples_add_frame(lp_samples *samples, uint64_t id, lapse_id site);
void lp_samples_add_node(lp_samples *samples, uint64_t id, lapse_location_id location);
void lp_samples_set_parent(lp_samples *samples, uint64_t id, uint64_t parent);
/* `thread` is 0 for a sample without a pid, whose thread may only turn up later in the file. */
void lp_samples_add(lp_samples *samples, lapse_id thread, const lp_chrome_event *sample);
/* A JavaScript profile's samples come in order, but its start may come after them. */
void lp_samples_start_profile(lp_samples *samples, lapse_id thread, const lp_chrome_event *start);
void lp_samples_add_to_profile(lp_samples *samples, const lp_chrome_event *sample);

typedef lapse_id lp_thread_finder(void *context, lp_chrome_id tid);
/* Gives them to the assembler, unless the importer has failed, and frees `samples`. */
void lp_samples_finish(lp_samples *samples, lp_thread_finder *find_thread, void *context);

#endif
