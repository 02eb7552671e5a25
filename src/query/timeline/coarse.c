#include "query/timeline/coarse.h"

#include <math.h>

/* Across the whole trace. The viewer asks for a pixel to every two or so on the screen. */
#define MOST_PIXELS 32768
#define FEWEST_PIXELS 256

lp_event_lod lp_coarse_start(int64_t end) {
    lp_event_lod lod = LP_NO_EVENT_LOD;
    lod.resolution = (int64_t)2 << lp_highest_bit((uint64_t)(LP_MAX(end, 0) / MOST_PIXELS) | 1);
    return lod;
}

static inline bool is_short(const lp_event_mark *mark, int64_t resolution) {
    return mark->count > 1 || mark->end - mark->begin < resolution;
}

/* By the rules of lp_run_merge. False if the two have to stay apart. */
static inline bool merge(lp_event_mark *into, const lp_event_mark *later, int64_t resolution) {
    if ((uint64_t)(into->end ^ later->end) >= (uint64_t)resolution || !is_short(into, resolution) ||
        !is_short(later, resolution))
        return false;
    into->begin = LP_MIN(into->begin, later->begin);
    into->end = LP_MAX(into->end, later->end);
    into->moment = 0;
    into->count += later->count;
    if (later->low < into->low || isnan(into->low))
        into->low = later->low;
    if (later->high > into->high || isnan(into->high))
        into->high = later->high;
    into->last = later->last;
    into->text = later->text;
    return true;
}

bool lp_coarsen(lp_event_lod *lod, int64_t end) {
    if (lod->resolution > end / FEWEST_PIXELS / 2)
        return false;
    lod->resolution *= 2;
    for (size_t i = 0; i < lod->rows.count; i++) {
        lp_mark_row *row = (lp_mark_row *)lod->rows.all + i;
        size_t kept = 0;
        for (size_t k = 0; k < row->count; k++)
            if (!kept || !merge(&row->marks[kept - 1], &row->marks[k], lod->resolution))
                row->marks[kept++] = row->marks[k];
        lod->mark_count -= row->count - kept;
        row->count = kept;
    }
    return true;
}

bool lp_coarse_add(lp_event_lod *lod, int64_t end, uint64_t row, const lp_item *item) {
    lp_event_mark mark = {item->begin,          item->end, item->key, 1, item->low, item->high,
                          lp_point_value(item), item->text};
    lp_mark_row *found = lp_records_get(&lod->rows, &row);
    if (!found)
        return false;
    if (found->count && merge(&found->marks[found->count - 1], &mark, lod->resolution))
        return true;
    lp_event_mark *added = lp_event_lod_append(lod, found);
    if (added)
        *added = mark;
    while (added && lod->mark_count >= LP_MAX_EVENT_MARKS)
        if (!lp_coarsen(lod, end))
            return false;
    return added;
}

void lp_coarse_walk(const lp_event_lod *lod, uint64_t row, lp_run_visitor *visit, void *context) {
    const lp_mark_row *found = lp_records_find(&lod->rows, &row);
    for (size_t i = 0; found && i < found->count; i++) {
        const lp_event_mark *mark = &found->marks[i];
        lp_item whole = {mark->begin,        mark->end,
                         mark->moment,       mark->low,
                         mark->high,         .detail = lp_bits_of_double(mark->last),
                         .text = mark->text, .flags = LAPSE_VALUE_IS_ARRAY};
        lp_run run = lp_run_of(&whole);
        run.count = mark->count;
        if (mark->count > 1) {
            run.last.begin = mark->end;
            run.last.low = run.last.high = mark->last;
        }
        visit(context, &run);
    }
}
