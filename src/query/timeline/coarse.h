/* Between the items of index rows and the marks of a level of detail (store/event_lods.h).
 *
 * The resolution is a power of two, and short items merge if they end in the same multiple of it,
 * just as in a tile. So a tile whose resolution is a larger power of two, as the viewer's are, puts
 * every item into the pixel where it belongs; any other is off by less than a pixel.
 *
 * A mark keeps an item's times, `low`, `high`, text and lp_point_value, and for a single item the
 * `key`, which must be a time. Only a kind that draws from no more than that can be stored. */
#ifndef LAPSE_QUERY_TIMELINE_COARSE_H
#define LAPSE_QUERY_TIMELINE_COARSE_H

#include "query/timeline/index_row.h"
#include "store/event_lods.h"

/* An empty one at the finest resolution worth storing, for a trace that ends at `end`. */
lp_event_lod lp_coarse_start(int64_t end);
/* Each row's items come in order of ending. It coarsens as it must to stay within
 * LP_MAX_EVENT_MARKS. False if memory runs out, or it cannot. */
bool lp_coarse_add(lp_event_lod *lod, int64_t end, uint64_t row, const lp_item *item);
/* Doubles the resolution. False if it would no longer serve a view of the whole trace. */
bool lp_coarsen(lp_event_lod *lod, int64_t end);

/* Shows each mark of a row as a run, which has no parts. */
void lp_coarse_walk(const lp_event_lod *lod, uint64_t row, lp_run_visitor *visit, void *context);

#endif
