#include "analysis/frames.h"

#include "analysis/arithmetic.h"
#include "analysis/containers.h"
#include "analysis/names.h"
#include "analysis/scan.h"

#include <stdlib.h>

typedef struct growing_set {
    lapse_id id;
    lp_frame *frames;
    size_t count, capacity;
} growing_set;

typedef struct loader {
    const lapse_trace *trace;
    lp_pauses pauses;
    lp_records sets;
    bool failed;
} loader;

lp_frame lp_frame_of_event(const lapse_trace *trace, const lp_pauses *pauses,
                           const lapse_event *event) {
    int64_t begin = lp_wrapping_subtract(event->time, LP_MAX(event->duration, 0));
    lp_frame frame = {.begin = LP_MIN(begin, event->time),
                      .end = event->time,
                      .number = event->number,
                      .track = event->track,
                      .is_startup = event->flags & LAPSE_FRAME_IS_STARTUP};
    frame.interrupted = lp_pauses_interrupt(pauses, trace, frame.track, frame.begin, frame.end);
    return frame;
}

const char *lp_frame_left_out(const lp_frame *frame) {
    static const char *const words[] = {[LP_BY_SUSPENSION] = "suspended", [LP_BY_GAP] = "gap"};
    return frame->is_startup ? "startup" : words[frame->interrupted];
}

static bool take_frame(void *context, const lapse_event *event) {
    loader *self = context;
    if (event->type != LAPSE_EVENT_FRAME)
        return true;
    growing_set *set = lp_records_get(&self->sets, &event->subject);
    lp_frame *frame = set ? LP_APPEND(set->frames, set->count, set->capacity) : NULL;
    self->failed = !frame;
    if (frame)
        *frame = lp_frame_of_event(self->trace, &self->pauses, event);
    return frame;
}

static int compare_sets(const void *left, const void *right, void *context) {
    const lp_frame_set *a = left, *b = right;
    const lapse_definition *a_is = lapse_trace_definition(context, a->id);
    const lapse_definition *b_is = lapse_trace_definition(context, b->id);
    int orders[] = {LP_COMPARE(b->count, a->count),
                    LP_COMPARE(a_is && *a_is->name, b_is && *b_is->name), LP_COMPARE(a->id, b->id)};
    return LP_FIRST_ORDER(orders);
}

bool lp_frames_load(lapse_trace *trace, lp_frames *frames) {
    *frames = (lp_frames){0};
    loader self = {.trace = trace, .sets = LP_RECORDS_OF(lapse_id, growing_set)};
    if (lp_pauses_load(trace, &self.pauses) &&
        lp_scan_events(trace, LAPSE_FAMILY_FRAMES, INT64_MIN, INT64_MAX, take_frame, &self) &&
        !self.failed)
        frames->sets = calloc(self.sets.count + 1, sizeof *frames->sets);
    const growing_set *sets = self.sets.all;
    for (size_t i = 0; i < self.sets.count; i++) {
        if (frames->sets)
            frames->sets[frames->count++] =
                (lp_frame_set){sets[i].id, sets[i].frames, sets[i].count};
        else
            free(sets[i].frames);
    }
    lp_records_free(&self.sets);
    lp_pauses_free(&self.pauses);
    lp_sort(frames->sets, frames->count, sizeof *frames->sets, compare_sets, trace);
    return frames->sets;
}

void lp_frames_free(lp_frames *frames) {
    for (size_t i = 0; i < frames->count; i++)
        free(frames->sets[i].frames);
    free(frames->sets);
    *frames = (lp_frames){0};
}

const lp_frame_set *lp_frames_find(const lapse_trace *trace, const lp_frames *frames,
                                   const char *name, const lp_filter *filter) {
    for (size_t i = 0; i < frames->count; i++) {
        const lp_frame_set *set = &frames->sets[i];
        const lapse_definition *definition = lapse_trace_definition(trace, set->id);
        bool named = !name || strcmp(name, lp_name_of(trace, set->id)) == 0 ||
                     (definition && strcmp(name, definition->name) == 0);
        if (named && lp_filter_has_track(filter, lp_process_of(trace, set->frames[0].track)))
            return set;
    }
    return NULL;
}

const lp_frame *lp_frame_numbered(const lp_frame_set *set, uint64_t number) {
    for (size_t i = 0; i < set->count; i++)
        if (set->frames[i].number == number)
            return &set->frames[i];
    return NULL;
}

bool lp_frames_range(const lp_frame_set *set, uint64_t first, uint64_t last, int64_t *from,
                     int64_t *to) {
    bool found = false;
    for (size_t i = 0; i < set->count; i++) {
        const lp_frame *frame = &set->frames[i];
        if (frame->number < first || frame->number > last)
            continue;
        *from = found ? LP_MIN(*from, frame->begin) : frame->begin;
        *to = frame->end;
        found = true;
    }
    return found;
}

static int compare_slowest_first(const void *left, const void *right, void *context) {
    (void)context;
    const lp_frame *a = *(const lp_frame *const *)left, *b = *(const lp_frame *const *)right;
    int64_t a_ns = lp_frame_duration(a), b_ns = lp_frame_duration(b);
    return a_ns != b_ns ? LP_COMPARE(b_ns, a_ns) : LP_COMPARE(a, b);
}

bool lp_frame_stats_compute(const lp_frame_set *set, int64_t from, int64_t to,
                            lp_frame_stats *stats) {
    *stats = (lp_frame_stats){.slowest_first = calloc(set->count + 1, sizeof(lp_frame *))};
    if (!stats->slowest_first)
        return false;
    for (size_t i = 0; i < set->count; i++) {
        const lp_frame *frame = &set->frames[i];
        if (frame->begin < from || frame->end > to)
            continue;
        if (frame->is_startup) {
            stats->startup = frame;
        } else if (frame->interrupted) {
            stats->interrupted++;
        } else {
            stats->slowest_first[stats->count++] = frame;
            lp_accumulate(&stats->total_ns, lp_frame_duration(frame));
        }
    }
    if (stats->count == 0)
        return true;
    lp_sort(stats->slowest_first, stats->count, sizeof(lp_frame *), compare_slowest_first, NULL);
    double mean = (double)stats->total_ns / (double)stats->count, squares = 0;
    for (size_t i = 0; i < stats->count; i++)
        squares += pow((double)lp_frame_duration(stats->slowest_first[i]) - mean, 2);
    stats->mean_ns = lp_round(mean);
    stats->deviation_ns = lp_round(sqrt(squares / (double)stats->count));
    return true;
}

void lp_frame_stats_free(lp_frame_stats *stats) {
    free(stats->slowest_first);
    *stats = (lp_frame_stats){0};
}

int64_t lp_frame_percentile(const lp_frame_stats *stats, double fraction) {
    if (stats->count == 0)
        return 0;
    return lp_frame_duration(
        stats->slowest_first[stats->count - lp_nearest_rank(fraction, stats->count)]);
}

size_t lp_frames_over_budget(const lp_frame_stats *stats, int64_t budget_ns) {
    size_t count = 0;
    while (count < stats->count && lp_frame_duration(stats->slowest_first[count]) > budget_ns)
        count++;
    return count;
}
