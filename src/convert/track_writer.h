/* Gathers the begins and ends of zones per track and passes them to an encoder in blocks.
 *
 * However many tracks are written at once, it holds a fixed amount, apart from their open zones.
 * Begins and ends must nest, at most LAPSE_MAX_DEPTH deep. A time earlier than the track's last
 * one is moved up to it, unless the track is a lane with no zone open. */
#ifndef LAPSE_CONVERT_TRACK_WRITER_H
#define LAPSE_CONVERT_TRACK_WRITER_H

#include "format/encoder.h"

typedef struct lp_track_writer lp_track_writer;

lp_track_writer *lp_track_writer_create(lp_encoder *encoder);
/* Writes what is held and frees the writer. False if memory ran out at any point. */
bool lp_track_writer_close(lp_track_writer *writer);

void lp_track_writer_begin(lp_track_writer *writer, lapse_id track, lapse_id site, int64_t time);
/* Says that the zone that ends next spent this time in discarded children. */
void lp_track_writer_discarded(lp_track_writer *writer, int64_t ns);
/* `flags` are those of lapse_zone. `notes` may be null. */
void lp_track_writer_end(lp_track_writer *writer, lapse_id track, int64_t time, unsigned flags,
                         const lapse_zone_notes *notes);

#endif
