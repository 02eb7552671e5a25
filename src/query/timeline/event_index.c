#include "query/timeline/event_index.h"

#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "query/excerpt.h"
#include "query/progress.h"
#include "query/timeline/coarse.h"
#include "store/store.h"

#include <stdlib.h>

#define FIRST_MARGIN_NS INT64_C(125000000)

_Static_assert(LP_MAX_ITEM_TEXT < 1 << LP_MARK_TEXT_SIZE_BITS,
               "a text's size shares a word with its place");

typedef struct event_index_row {
    uint64_t row;
    lp_index_row settled, tail;
} event_index_row;

struct lp_event_index {
    lapse_trace *trace;
    const lp_event_indexer *kind;
    lp_records rows;
    uint64_t *sorted_rows;
    size_t sorted_count, sorted_capacity;
    lp_spill spill;
    lp_event_lod coarse; /* with a resolution of 0 if there are items; its texts are in the spill */

    int64_t trace_end; /* while a coarse one is made */
    int64_t margin;
    int64_t tail_from; /* the events before this time are settled */
    lp_step settled;
    uint64_t settled_spill_size;
    void *settled_state;
    bool in_tail;

    /* How the trace stood at the last update. */
    bool is_built;
    bool is_behind; /* that update was cancelled */
    uint64_t listed_events;
    uint64_t unreadable_events; /* in the index, but in damaged blocks */
};

lp_event_index *lp_event_index_create(lapse_trace *trace, const lp_event_indexer *kind,
                                      lp_file_maker *make_file) {
    lp_event_index *event_index = malloc(sizeof *event_index);
    if (event_index)
        *event_index = (lp_event_index){.trace = trace,
                                        .kind = kind,
                                        .rows = LP_RECORDS_OF(uint64_t, event_index_row),
                                        .spill.make_file = make_file,
                                        .coarse = LP_NO_EVENT_LOD,
                                        .margin = FIRST_MARGIN_NS,
                                        .tail_from = INT64_MIN};
    return event_index;
}

static void drop_tail(lp_event_index *event_index) {
    event_index_row *rows = event_index->rows.all;
    for (size_t i = 0; i < event_index->rows.count; i++)
        lp_index_row_free(&rows[i].tail);
    lp_spill_rewind(&event_index->spill, event_index->settled_spill_size);
    event_index->in_tail = false;
}

static void drop_state(lp_event_index *event_index) {
    if (event_index->settled_state)
        event_index->kind->destroy(event_index->settled_state);
    event_index->settled_state = NULL;
}

static void drop_everything(lp_event_index *event_index) {
    event_index->settled = (lp_step){0};
    event_index->settled_spill_size = 0;
    drop_tail(event_index);
    event_index_row *rows = event_index->rows.all;
    for (size_t i = 0; i < event_index->rows.count; i++)
        lp_index_row_free(&rows[i].settled);
    lp_records_free(&event_index->rows);
    drop_state(event_index);
    event_index->sorted_count = 0;
    event_index->tail_from = INT64_MIN;
    event_index->is_built = event_index->is_behind = false;
}

void lp_event_index_destroy(lp_event_index *event_index) {
    if (!event_index)
        return;
    drop_everything(event_index);
    lp_spill_free(&event_index->spill);
    lp_event_lod_free(&event_index->coarse);
    free(event_index->sorted_rows);
    free(event_index);
}

const lapse_trace *lp_event_index_trace(const lp_event_index *event_index) {
    return event_index->trace;
}

bool lp_event_index_add(lp_event_index *event_index, uint64_t row, const lp_item *item) {
    lp_item kept = *item;
    kept.begin = lp_clamp_time(kept.begin); /* so that differences fit, whatever a file says */
    kept.end = lp_clamp_time(kept.end);
    if (event_index->coarse.resolution)
        return lp_coarse_add(&event_index->coarse, event_index->trace_end, row, &kept);
    event_index_row *found = lp_records_get(&event_index->rows, &row);
    return found && lp_index_row_append(event_index->in_tail ? &found->tail : &found->settled,
                                        &event_index->spill, &kept);
}

uint64_t lp_event_index_keep_text(lp_event_index *event_index, lapse_text text) {
    text = lp_excerpt(text, LP_MAX_ITEM_TEXT);
    uint64_t offset = lp_spill_size(&event_index->spill);
    lp_put_bytes(&event_index->spill.recent, text.bytes, text.size);
    return text.size && lp_spill_settle(&event_index->spill)
               ? offset << LP_MARK_TEXT_SIZE_BITS | text.size
               : 0;
}

lapse_text lp_event_index_text(const lp_event_index *event_index, const lp_item *item,
                               lp_item_text *room) {
    size_t size = LP_MIN(item->text & ((1u << LP_MARK_TEXT_SIZE_BITS) - 1), sizeof *room);
    bool found = size && lp_spill_read(&event_index->spill, item->text >> LP_MARK_TEXT_SIZE_BITS,
                                       room, size);
    return (lapse_text){room->bytes, found ? size : 0};
}

uint64_t lp_count_family(const lapse_trace *trace, lapse_event_family family) {
    uint64_t count = 0;
    for (unsigned type = family << 4; LAPSE_FAMILY_OF(type) == family; type++)
        count += lapse_trace_count_events(trace, 0, type);
    return count;
}

/* Takes `state` from the start of the tail up to `until`. */
static bool advance(lp_event_index *event_index, void *state, int64_t until, lp_step *step) {
    const lp_event_indexer *kind = event_index->kind;
    if (kind->replay)
        return kind->replay(event_index, state, until, step);
    lapse_event_cursor *cursor =
        lapse_events_open(event_index->trace, kind->family, 0, event_index->tail_from, until);
    bool fed = cursor;
    *step = (lp_step){.events = event_index->settled.events};
    for (const lapse_event *event; fed && (event = lapse_events_next(cursor)); step->events++)
        fed = kind->feed(event_index, state, event);
    step->is_cut_short = fed && lp_events_were_cut_short(cursor, &step->rest_from);
    lapse_events_close(cursor);
    return fed && !event_index->spill.recent.failed;
}

static bool settle(lp_event_index *event_index, int64_t until) {
    if (event_index->kind->create && !event_index->settled_state &&
        !(event_index->settled_state = event_index->kind->create(event_index->trace)))
        return false;
    if (until < event_index->tail_from)
        return true;
    lp_step *step = &event_index->settled;
    lp_store_progress_span((double)step->events / ((double)event_index->listed_events + 1), 1);
    bool advanced = advance(event_index, event_index->settled_state, until, step);
    lp_store_progress_span(0, 1);
    event_index->is_behind = step->is_cut_short;
    event_index->tail_from = step->is_cut_short ? step->rest_from : until + (until < INT64_MAX);
    event_index->settled_spill_size = lp_spill_size(&event_index->spill);
    return advanced;
}

static bool make_tail(lp_event_index *event_index, lp_step *step) {
    const lp_event_indexer *kind = event_index->kind;
    void *state = kind->create ? kind->copy(event_index->settled_state) : NULL;
    if (kind->create && !state)
        return false;
    event_index->in_tail = true;
    bool made = advance(event_index, state, INT64_MAX, step);
    if (state)
        kind->destroy(state);
    event_index->is_behind = step->is_cut_short;
    return made;
}

static bool read_on(lp_event_index *event_index, lp_step *step) {
    const lapse_trace_info *info = lapse_trace_get_info(event_index->trace);
    drop_tail(event_index);
    event_index->is_behind = false;
    if (!settle(event_index, info->complete ? INT64_MAX : info->end - event_index->margin))
        return false;
    if (event_index->is_behind)
        return true;
    if (!info->complete)
        return make_tail(event_index, step);
    *step = event_index->settled;
    drop_state(event_index);
    return true;
}

static bool catch_up(lp_event_index *event_index) {
    lp_step step = {.is_outdated = event_index->tail_from == INT64_MAX};
    if (!step.is_outdated && !read_on(event_index, &step))
        return false;
    if (event_index->is_behind)
        return true;
    if (!event_index->is_built) {
        event_index->unreadable_events = event_index->listed_events - step.events;
        return true;
    }
    if (step.events + event_index->unreadable_events != event_index->listed_events)
        event_index->margin *=
            event_index->margin < lapse_trace_get_info(event_index->trace)->end / 4 ? 4 : 1;
    else if (!step.is_outdated)
        return true;
    drop_everything(event_index);
    return catch_up(event_index);
}

LP_ORDER(compare_rows, uint64_t, LP_COMPARE(*a, *b));

static bool sort_rows(lp_event_index *event_index) {
    if (event_index->sorted_count == event_index->rows.count)
        return true;
    if (!LP_RESERVE(event_index->sorted_rows, event_index->sorted_capacity,
                    event_index->rows.count))
        return false;
    const event_index_row *rows = event_index->rows.all;
    event_index->sorted_count = event_index->rows.count;
    for (size_t i = 0; i < event_index->sorted_count; i++)
        event_index->sorted_rows[i] = rows[i].row;
    lp_sort(event_index->sorted_rows, event_index->sorted_count, sizeof(uint64_t), compare_rows,
            NULL);
    return true;
}

bool lp_event_index_update(lp_event_index *event_index) {
    const lp_event_indexer *kind = event_index->kind;
    uint64_t listed = lp_count_family(event_index->trace, kind->family);
    if (event_index->is_built && !event_index->is_behind && !kind->replay &&
        listed == event_index->listed_events)
        return true;
    /* Before its first event a replay cannot be cut short, and would have to start again. */
    if (!lp_progress_report((double)event_index->settled.events / ((double)listed + 1)))
        return false;
    event_index->listed_events = listed;
    if (!catch_up(event_index) || !sort_rows(event_index)) {
        drop_everything(event_index);
        return false;
    }
    event_index->is_built |= !event_index->is_behind;
    return !event_index->is_behind;
}

/* Of all the texts in the spill, the marks still have a few. */
static bool gather_texts(lp_event_index *event_index) {
    lp_event_lod *lod = &event_index->coarse;
    for (size_t i = 0; i < lod->rows.count; i++) {
        const lp_mark_row *row = (lp_mark_row *)lod->rows.all + i;
        for (lp_event_mark *mark = row->marks; mark < row->marks + row->count; mark++) {
            lp_item_text room;
            lapse_text text =
                lp_event_index_text(event_index, &(lp_item){.text = mark->text}, &room);
            if (mark->text && !text.size)
                return false;
            mark->text =
                text.size ? (uint64_t)lod->texts.size << LP_MARK_TEXT_SIZE_BITS | text.size : 0;
            lp_put_bytes(&lod->texts, text.bytes, text.size);
        }
    }
    return !lod->texts.failed;
}

bool lp_make_event_lod(lapse_trace *trace, const lp_event_indexer *kind, lp_file_maker *make_file,
                       lp_event_lod *lod) {
    *lod = LP_NO_EVENT_LOD;
    lp_event_index *event_index = lp_event_index_create(trace, kind, make_file);
    if (!event_index)
        return false;
    event_index->trace_end = lapse_trace_get_info(trace)->end;
    event_index->coarse = lp_coarse_start(event_index->trace_end);
    bool is_made = lp_event_index_update(event_index) && gather_texts(event_index);
    *lod = event_index->coarse;
    event_index->coarse = LP_NO_EVENT_LOD;
    lp_event_index_destroy(event_index);
    return is_made;
}

lp_event_index *lp_event_index_load(lapse_trace *trace, const lp_event_indexer *kind) {
    lp_event_index *event_index = kind->is_stored ? lp_event_index_create(trace, kind, NULL) : NULL;
    if (!event_index)
        return NULL;
    lp_event_lod *lod = &event_index->coarse;
    bool is_loaded = lp_store_read_event_lod(trace, kind->family, lod);
    for (size_t i = 0; is_loaded && i < lod->rows.count; i++)
        is_loaded = lp_records_get(&event_index->rows, &((lp_mark_row *)lod->rows.all)[i].row);
    event_index->spill.recent = lod->texts;
    lod->texts = (lp_buffer){0};
    if (is_loaded && sort_rows(event_index))
        return event_index;
    lp_event_index_destroy(event_index);
    return NULL;
}

int64_t lp_event_index_resolution(const lp_event_index *event_index) {
    return event_index->coarse.resolution;
}

/* How many rows are less than `row`, or with `or_equal` not greater. */
static size_t rank_of(const lp_event_index *event_index, uint64_t row, bool or_equal) {
    size_t place;
    LP_LOWER_BOUND(place, event_index->sorted_count,
                   event_index->sorted_rows[place] < row ||
                       (or_equal && event_index->sorted_rows[place] == row));
    return place;
}

const uint64_t *lp_event_index_rows(const lp_event_index *event_index, uint64_t first,
                                    uint64_t last, size_t *count) {
    size_t start = rank_of(event_index, first, false);
    *count = rank_of(event_index, last, true) - start;
    return *count ? event_index->sorted_rows + start : NULL;
}

bool lp_event_index_walk(const lp_event_index *event_index, uint64_t row, lp_run_visitor *visit,
                         void *context) {
    lp_coarse_walk(&event_index->coarse, row, visit, context);
    const event_index_row *found = lp_records_find(&event_index->rows, &row);
    return !found || (lp_index_row_walk(&found->settled, &event_index->spill, visit, context) &&
                      lp_index_row_walk(&found->tail, &event_index->spill, visit, context));
}

static bool take_whole(void *summary, const lp_run *run) {
    lp_run_merge(summary, run);
    return false;
}

lp_run lp_event_index_summary(const lp_event_index *event_index, uint64_t row) {
    lp_run summary = {0};
    lp_event_index_walk(event_index, row, take_whole, &summary);
    return summary;
}
