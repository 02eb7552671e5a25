#include "analysis/view/digest.h"

#include "analysis/containers.h"
#include "analysis/progress.h"
#include "analysis/view/excerpt.h"
#include "format/block.h"
#include "format/search.h"
#include "store/store.h"

#include <stdlib.h>

#define FIRST_MARGIN_NS INT64_C(125000000)
#define TEXT_SIZE_BITS 8

_Static_assert(LP_MAX_ITEM_TEXT < 1 << TEXT_SIZE_BITS,
               "a text's size shares a word with its place");

typedef struct digest_row {
    uint64_t row;
    lp_strip settled, tail;
} digest_row;

struct lp_digest {
    lapse_trace *trace;
    const lp_digest_kind *kind;
    lp_records rows;
    uint64_t *sorted_rows;
    size_t sorted_count, sorted_capacity;
    lp_spill spill;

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

lp_digest *lp_digest_create(lapse_trace *trace, const lp_digest_kind *kind,
                            lp_file_maker *make_file) {
    lp_digest *digest = malloc(sizeof *digest);
    if (digest)
        *digest = (lp_digest){.trace = trace,
                              .kind = kind,
                              .rows = LP_RECORDS_OF(uint64_t, digest_row),
                              .spill.make_file = make_file,
                              .margin = FIRST_MARGIN_NS,
                              .tail_from = INT64_MIN};
    return digest;
}

static void drop_tail(lp_digest *digest) {
    digest_row *rows = digest->rows.all;
    for (size_t i = 0; i < digest->rows.count; i++)
        lp_strip_free(&rows[i].tail);
    lp_spill_rewind(&digest->spill, digest->settled_spill_size);
    digest->in_tail = false;
}

static void drop_state(lp_digest *digest) {
    if (digest->settled_state)
        digest->kind->destroy(digest->settled_state);
    digest->settled_state = NULL;
}

static void drop_everything(lp_digest *digest) {
    digest->settled = (lp_step){0};
    digest->settled_spill_size = 0;
    drop_tail(digest);
    digest_row *rows = digest->rows.all;
    for (size_t i = 0; i < digest->rows.count; i++)
        lp_strip_free(&rows[i].settled);
    lp_records_free(&digest->rows);
    drop_state(digest);
    digest->sorted_count = 0;
    digest->tail_from = INT64_MIN;
    digest->is_built = digest->is_behind = false;
}

void lp_digest_destroy(lp_digest *digest) {
    if (!digest)
        return;
    drop_everything(digest);
    lp_spill_free(&digest->spill);
    free(digest->sorted_rows);
    free(digest);
}

const lapse_trace *lp_digest_trace(const lp_digest *digest) {
    return digest->trace;
}

bool lp_digest_add(lp_digest *digest, uint64_t row, const lp_item *item) {
    lp_item kept = *item;
    kept.begin = lp_clamp_time(kept.begin); /* so that differences fit, whatever a file says */
    kept.end = lp_clamp_time(kept.end);
    digest_row *found = lp_records_get(&digest->rows, &row);
    return found &&
           lp_strip_append(digest->in_tail ? &found->tail : &found->settled, &digest->spill, &kept);
}

uint64_t lp_digest_keep_text(lp_digest *digest, lapse_text text) {
    text = lp_excerpt(text, LP_MAX_ITEM_TEXT);
    uint64_t offset = lp_spill_size(&digest->spill);
    lp_put_bytes(&digest->spill.recent, text.bytes, text.size);
    return text.size && lp_spill_settle(&digest->spill) ? offset << TEXT_SIZE_BITS | text.size : 0;
}

lapse_text lp_digest_text(const lp_digest *digest, const lp_item *item, lp_item_text *room) {
    size_t size = item->text & ((1u << TEXT_SIZE_BITS) - 1);
    bool found = size && lp_spill_read(&digest->spill, item->text >> TEXT_SIZE_BITS, room, size);
    return (lapse_text){room->bytes, found ? size : 0};
}

static uint64_t count_family(const lapse_trace *trace, lapse_event_family family) {
    uint64_t count = 0;
    for (unsigned type = family << 4; LAPSE_FAMILY_OF(type) == family; type++)
        count += lapse_trace_count_events(trace, 0, type);
    return count;
}

/* Takes `state` from the start of the tail up to `until`. */
static bool advance(lp_digest *digest, void *state, int64_t until, lp_step *step) {
    const lp_digest_kind *kind = digest->kind;
    if (kind->replay)
        return kind->replay(digest, state, until, step);
    lapse_event_cursor *cursor =
        lapse_events_open(digest->trace, kind->family, 0, digest->tail_from, until);
    bool fed = cursor;
    *step = (lp_step){.events = digest->settled.events};
    for (const lapse_event *event; fed && (event = lapse_events_next(cursor)); step->events++)
        fed = kind->feed(digest, state, event);
    step->is_cut_short = fed && lp_events_were_cut_short(cursor, &step->rest_from);
    lapse_events_close(cursor);
    return fed && !digest->spill.recent.failed;
}

static bool settle(lp_digest *digest, int64_t until) {
    if (digest->kind->create && !digest->settled_state &&
        !(digest->settled_state = digest->kind->create(digest->trace)))
        return false;
    if (until < digest->tail_from)
        return true;
    lp_step *step = &digest->settled;
    lp_store_progress_span((double)step->events / ((double)digest->listed_events + 1), 1);
    bool advanced = advance(digest, digest->settled_state, until, step);
    lp_store_progress_span(0, 1);
    digest->is_behind = step->is_cut_short;
    digest->tail_from = step->is_cut_short ? step->rest_from : until + (until < INT64_MAX);
    digest->settled_spill_size = lp_spill_size(&digest->spill);
    return advanced;
}

static bool make_tail(lp_digest *digest, lp_step *step) {
    const lp_digest_kind *kind = digest->kind;
    void *state = kind->create ? kind->copy(digest->settled_state) : NULL;
    if (kind->create && !state)
        return false;
    digest->in_tail = true;
    bool made = advance(digest, state, INT64_MAX, step);
    if (state)
        kind->destroy(state);
    digest->is_behind = step->is_cut_short;
    return made;
}

static bool read_on(lp_digest *digest, lp_step *step) {
    const lapse_trace_info *info = lapse_trace_get_info(digest->trace);
    drop_tail(digest);
    digest->is_behind = false;
    if (!settle(digest, info->complete ? INT64_MAX : info->end - digest->margin))
        return false;
    if (digest->is_behind)
        return true;
    if (!info->complete)
        return make_tail(digest, step);
    *step = digest->settled;
    drop_state(digest);
    return true;
}

static bool catch_up(lp_digest *digest) {
    lp_step step = {.is_outdated = digest->tail_from == INT64_MAX};
    if (!step.is_outdated && !read_on(digest, &step))
        return false;
    if (digest->is_behind)
        return true;
    if (!digest->is_built) {
        digest->unreadable_events = digest->listed_events - step.events;
        return true;
    }
    if (step.events + digest->unreadable_events != digest->listed_events)
        digest->margin *= digest->margin < lapse_trace_get_info(digest->trace)->end / 4 ? 4 : 1;
    else if (!step.is_outdated)
        return true;
    drop_everything(digest);
    return catch_up(digest);
}

static int compare_rows(const void *a, const void *b, void *context) {
    (void)context;
    return LP_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static bool sort_rows(lp_digest *digest) {
    if (digest->sorted_count == digest->rows.count)
        return true;
    if (!LP_RESERVE(digest->sorted_rows, digest->sorted_capacity, digest->rows.count))
        return false;
    const digest_row *rows = digest->rows.all;
    digest->sorted_count = digest->rows.count;
    for (size_t i = 0; i < digest->sorted_count; i++)
        digest->sorted_rows[i] = rows[i].row;
    lp_sort(digest->sorted_rows, digest->sorted_count, sizeof(uint64_t), compare_rows, NULL);
    return true;
}

bool lp_digest_update(lp_digest *digest) {
    const lp_digest_kind *kind = digest->kind;
    uint64_t listed = count_family(digest->trace, kind->family);
    if (digest->is_built && !digest->is_behind && !kind->replay && listed == digest->listed_events)
        return true;
    /* Before its first event a replay cannot be cut short, and would have to start again. */
    if (!lp_progress_report((double)digest->settled.events / ((double)listed + 1)))
        return false;
    digest->listed_events = listed;
    if (!catch_up(digest) || !sort_rows(digest)) {
        drop_everything(digest);
        return false;
    }
    digest->is_built |= !digest->is_behind;
    return !digest->is_behind;
}

/* How many rows are less than `row`, or with `or_equal` not greater. */
static size_t rank_of(const lp_digest *digest, uint64_t row, bool or_equal) {
    size_t place;
    LP_LOWER_BOUND(place, digest->sorted_count,
                   digest->sorted_rows[place] < row ||
                       (or_equal && digest->sorted_rows[place] == row));
    return place;
}

const uint64_t *lp_digest_rows(const lp_digest *digest, uint64_t first, uint64_t last,
                               size_t *count) {
    size_t start = rank_of(digest, first, false);
    *count = rank_of(digest, last, true) - start;
    return *count ? digest->sorted_rows + start : NULL;
}

bool lp_digest_walk(const lp_digest *digest, uint64_t row, lp_run_visitor *visit, void *context) {
    const digest_row *found = lp_records_find(&digest->rows, &row);
    return !found || (lp_strip_walk(&found->settled, &digest->spill, visit, context) &&
                      lp_strip_walk(&found->tail, &digest->spill, visit, context));
}

static bool take_whole(void *summary, const lp_run *run) {
    lp_run_merge(summary, run);
    return false;
}

lp_run lp_digest_summary(const lp_digest *digest, uint64_t row) {
    lp_run summary = {0};
    lp_digest_walk(digest, row, take_whole, &summary);
    return summary;
}
