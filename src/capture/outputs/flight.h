/* The flight recorder: an output that keeps the latest blocks, and the snapshots taken from it.
 *
 * Taking a snapshot only gathers references and the open zones. A thread of its own then writes the
 * file, so neither the drain nor the program waits for the disk. */
#ifndef LAPSE_CAPTURE_OUTPUTS_FLIGHT_H
#define LAPSE_CAPTURE_OUTPUTS_FLIGHT_H

#include "../drain/source.h"
#include "ring.h"

/* If there is one already, this only changes its size. */
int lp_flight_start(lp_drain *drain, uint64_t bytes, int64_t start_time);
/* Takes null. */
void lp_flight_destroy(lp_flight *flight);

/* The listener's history is the flight recorder. If nobody else asks for one, it is started and
 * stopped here, and a crash writes no file. */
int lp_flight_keep_history(lp_drain *drain, uint64_t bytes, int64_t start_time);
void lp_flight_drop_history(lp_source *source);
/* Null if there is no flight recorder. */
const lp_ring *lp_flight_ring(const lp_drain *drain);

/* For a drain that has one. Takes over the file. `*outcome` is LP_SNAPSHOT_PENDING until a later
 * step, or the end of a source, makes it 0 or an errno value. */
#define LP_SNAPSHOT_PENDING (-1)
void lp_flight_snapshot_to(lp_drain *drain, lp_os_file *file, int *outcome);
/* On success the source's request is answered later, when the file is written. */
int lp_flight_snapshot_on_request(lp_source *source, const char *path);

void lp_flight_frame_over_budget(lp_source *source, const lapse_event *frame);
void lp_flight_zone_over_budget(lp_source *source, lapse_id site, int64_t begin, int64_t end);

/* After each round: starts the snapshots that are due, and clears away those that are done. */
void lp_flight_step(lp_source *source);
/* At a crash or the end of a source: takes what is owed now, and waits until all is written. */
void lp_flight_settle(lp_source *source);

/* A snapshot that ends with the source's possible crash, and its removal once more is known. */
void lp_flight_save_possible_crash(const lp_source *source);
void lp_flight_retract_possible_crash(lp_drain *drain);

#endif
