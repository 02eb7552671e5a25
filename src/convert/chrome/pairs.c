#include "convert/chrome/pairs.h"

#include "convert/sorter.h"
#include "text/text.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_OPEN = 4 * LAPSE_MAX_DEPTH,
    MAX_PROPOSED = 16, /* beyond these, the oldest proposed end becomes final */
    MARKS_PER_REPORT = 1 << 16,
    ASYNC_GROUP = 0 /* the others are thread ids */
};

/* A record's key is its thread, its family, its time and its order. The name and text follow. */
typedef struct stored_mark {
    uint64_t name_hash;
    int64_t value;
    uint32_t thread_key;
    lapse_id track, subject;
    uint32_t name_size, text_size;
    bool is_end, has_value, is_frame;
    uint8_t frame_flags;
} stored_mark;

typedef struct open_mark {
    stored_mark mark;
    int64_t time, order, parent_order;
    int64_t proposed_end; /* LP_NEVER if there is none */
    lp_buffer texts;
} open_mark;

struct lp_pairs {
    lp_importer *importer;
    lp_sorter *sorter;

    /* The stack in hand. */
    uint32_t group;
    uint64_t family;
    open_mark open[MAX_OPEN];
    size_t depth, proposed_count;
    uint64_t too_deep; /* begins past MAX_OPEN that await their ends */
    lapse_event lost;  /* one gap for all such begins */
    /* The last end that had no begin of its name: that may yet follow, at the same time. */
    struct {
        uint64_t name_hash;
        int64_t time, proposed_to;
    } stray;

    uint64_t unmatched_ends, guessed_ends;
};

lp_pairs *lp_pairs_create(lp_importer *importer) {
    lp_pairs *pairs = calloc(1, sizeof *pairs);
    if (!pairs ||
        !(pairs->sorter = lp_sorter_create(LP_SORTER_MIN_MEMORY + importer->sort_memory))) {
        free(pairs);
        return NULL;
    }
    pairs->importer = importer;
    return pairs;
}

void lp_pairs_add(lp_pairs *pairs, const lp_zone_edge *mark) {
    const lapse_zone_notes *notes = &mark->notes;
    stored_mark stored = {mark->name_hash,
                          notes->value,
                          (uint32_t)mark->thread_key,
                          mark->track,
                          mark->subject,
                          lp_kept_size(notes->name),
                          lp_kept_size(notes->text),
                          mark->is_end,
                          notes->has_value,
                          mark->is_frame,
                          mark->frame_flags};
    lp_sort_record record = {(int64_t)mark->family, mark->time, mark->order,
                             mark->family ? ASYNC_GROUP : mark->track,
                             (uint32_t)sizeof stored + stored.name_size + stored.text_size};
    stored_mark *body = lp_sorter_add(pairs->sorter, &record);
    if (!body) {
        lp_importer_check(pairs->importer, lp_sorter_error(pairs->sorter));
        return;
    }
    *body = stored;
    lp_copy_name_and_text(body + 1, notes->name, notes->text);
    lp_assembler_reach(pairs->importer->assembler, mark->time);
}

static void emit(const lp_pairs *pairs, const open_mark *begun, int64_t end, bool repaired) {
    const stored_mark *mark = &begun->mark;
    lp_assembler *assembler = pairs->importer->assembler;
    if (begun->texts.failed) {
        lp_importer_check(pairs->importer, ENOMEM);
    } else if (!mark->is_frame) {
        lapse_text texts = lp_buffer_text(&begun->texts);
        lp_imported_zone zone = {
            .track = mark->track,
            .site = mark->subject,
            .begin = begun->time,
            .end = end,
            .order = begun->order,
            .family = pairs->family,
            .knows_place = true,
            .parent_order = begun->parent_order,
            .repaired = repaired,
            .notes = {.name = {texts.bytes, mark->name_size},
                      .text = {texts.bytes + mark->name_size, texts.size - mark->name_size},
                      .value = mark->value,
                      .has_value = mark->has_value}};
        lp_assembler_zone(assembler, &zone);
    } else if (end != LP_NEVER) {
        lp_assembler_event(assembler, &(lapse_event){.type = LAPSE_EVENT_FRAME,
                                                     .track = mark->track,
                                                     .subject = mark->subject,
                                                     .time = end,
                                                     .duration = end - begun->time,
                                                     .number = (uint64_t)mark->value,
                                                     .flags = mark->frame_flags});
    }
}

/* Keeps the removed one's buffer for the next. */
static void remove_open(lp_pairs *pairs, size_t at) {
    open_mark *removed = &pairs->open[at];
    pairs->proposed_count -= removed->proposed_end != LP_NEVER;
    if (at == --pairs->depth)
        return;
    lp_buffer texts = removed->texts;
    memmove(removed, removed + 1, (pairs->depth - at) * sizeof *removed);
    pairs->open[pairs->depth].texts = texts;
}

static void give_up_waiting(lp_pairs *pairs, size_t at) {
    const open_mark *begun = &pairs->open[at];
    bool guessed = begun->proposed_end != LP_NEVER;
    pairs->guessed_ends += guessed;
    emit(pairs, begun, begun->proposed_end, guessed);
    remove_open(pairs, at);
}

static void propose_end(lp_pairs *pairs, open_mark *begun, int64_t time) {
    if (begun->proposed_end == LP_NEVER) {
        begun->proposed_end = time;
        pairs->proposed_count++;
    }
}

static open_mark *innermost_without_end(lp_pairs *pairs) {
    for (size_t at = pairs->depth; at-- > 0;)
        if (pairs->open[at].proposed_end == LP_NEVER)
            return &pairs->open[at];
    return NULL;
}

static bool completes_stray_end(lp_pairs *pairs, const lp_sort_record *record,
                                const stored_mark *mark) {
    if (!mark->name_hash || mark->name_hash != pairs->stray.name_hash ||
        record->minor != pairs->stray.time)
        return false;
    pairs->stray.name_hash = 0;
    pairs->unmatched_ends--;
    for (size_t at = 0; at < pairs->depth; at++) {
        if (pairs->open[at].order == pairs->stray.proposed_to) {
            pairs->open[at].proposed_end = LP_NEVER;
            pairs->proposed_count--;
        }
    }
    return true;
}

static void on_begin(lp_pairs *pairs, const lp_sort_record *record, const stored_mark *mark) {
    if (pairs->depth == MAX_OPEN) {
        pairs->too_deep++;
        if (!pairs->lost.number++)
            pairs->lost.time = record->minor;
        pairs->lost.type = LAPSE_EVENT_GAP;
        pairs->lost.track = mark->track;
        pairs->lost.duration += record->minor - pairs->lost.time;
        pairs->lost.time = record->minor;
        lp_encoder_warn(pairs->importer->encoder, LP_TOO_DEEP_WARNING, 1);
        return;
    }
    bool has_ended = completes_stray_end(pairs, record, mark);
    const open_mark *parent = innermost_without_end(pairs);
    open_mark *begun = &pairs->open[pairs->depth];
    *begun = (open_mark){*mark,    record->minor, record->order, parent ? parent->order : 0,
                         LP_NEVER, begun->texts};
    lp_buffer_clear(&begun->texts);
    lp_put_bytes(&begun->texts, mark + 1, (size_t)mark->name_size + mark->text_size);
    if (has_ended)
        emit(pairs, begun, begun->time, false);
    else
        pairs->depth++;
}

static open_mark *begin_named_like(lp_pairs *pairs, const lp_sort_record *record,
                                   const stored_mark *end) {
    open_mark *best = NULL, *on_other_thread = NULL;
    for (size_t at = pairs->depth; at-- > 0;) {
        open_mark *begun = &pairs->open[at];
        if (best && (!pairs->family || begun->time != best->time))
            break;
        if (begun->mark.name_hash != end->name_hash)
            continue;
        /* Of async begins at one time, clang writes the inner first, each right before its end. */
        if (begun->mark.thread_key == end->thread_key)
            best = !best || begun->order + 1 == record->order ? begun : best;
        else if (!on_other_thread)
            on_other_thread = begun;
    }
    return best ? best : on_other_thread;
}

static void add_notes_of_end(open_mark *begun, const stored_mark *end) {
    if (end->has_value) {
        begun->mark.has_value = true;
        begun->mark.value = end->value;
    }
    if (end->text_size && begun->mark.text_size)
        lp_put_chars(&begun->texts, "\n");
    lp_put_bytes(&begun->texts, (const char *)(end + 1) + end->name_size, end->text_size);
}

static void on_end(lp_pairs *pairs, const lp_sort_record *record, const stored_mark *mark) {
    int64_t time = record->minor;
    if (pairs->too_deep) {
        pairs->too_deep--;
        return;
    }
    open_mark *begun =
        mark->name_hash ? begin_named_like(pairs, record, mark) : innermost_without_end(pairs);
    if (begun) {
        size_t at = (size_t)(begun - pairs->open);
        for (size_t inner = at + 1; inner < pairs->depth && !pairs->family; inner++)
            propose_end(pairs, &pairs->open[inner], time);
        add_notes_of_end(begun, mark);
        emit(pairs, begun, time, false);
        remove_open(pairs, at);
    } else {
        open_mark *innermost = pairs->family ? NULL : innermost_without_end(pairs);
        if (innermost)
            propose_end(pairs, innermost, time);
        pairs->stray.name_hash = mark->name_hash;
        pairs->stray.time = time;
        pairs->stray.proposed_to = innermost ? innermost->order : 0;
        pairs->unmatched_ends++;
    }
    for (size_t at = 0; pairs->proposed_count > MAX_PROPOSED;) {
        if (pairs->open[at].proposed_end == LP_NEVER)
            at++;
        else
            give_up_waiting(pairs, at);
    }
}

static void end_stack(lp_pairs *pairs) {
    while (pairs->depth)
        give_up_waiting(pairs, pairs->depth - 1);
    if (pairs->lost.number)
        lp_assembler_event(pairs->importer->assembler, &pairs->lost);
    pairs->lost = (lapse_event){0};
    pairs->too_deep = 0;
    pairs->stray.name_hash = 0;
}

void lp_pairs_finish(lp_pairs *pairs) {
    if (!pairs)
        return;
    lp_importer *importer = pairs->importer;
    const lp_sort_record *record;
    for (uint64_t count = 1; !importer->failed && (record = lp_sorter_next(pairs->sorter));
         count++) {
        if (record->group != pairs->group || (uint64_t)record->major != pairs->family) {
            end_stack(pairs);
            pairs->group = record->group;
            pairs->family = (uint64_t)record->major;
        }
        const stored_mark *mark = lp_record_body(record);
        if (mark->is_end)
            on_end(pairs, record, mark);
        else
            on_begin(pairs, record, mark);
        if (count % MARKS_PER_REPORT == 0)
            lp_importer_carry_on(importer);
    }
    end_stack(pairs);
    lp_importer_check(importer, lp_sorter_error(pairs->sorter));
    lp_importer_warn(importer, "unmatched_end", pairs->unmatched_ends,
                     "End events match no open begin event.");
    lp_importer_warn(importer, "misnested", pairs->guessed_ends,
                     "Begin events with no end of their own were ended by another zone's.");
    for (size_t at = 0; at < MAX_OPEN; at++)
        lp_buffer_free(&pairs->open[at].texts);
    lp_sorter_destroy(pairs->sorter);
    free(pairs);
}
