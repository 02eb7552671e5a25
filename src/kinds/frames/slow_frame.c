#include "kinds/frames/slow_frame.h"

#include "common/containers.h"
#include "kinds/frames/profile.h"
#include "kinds/frames/stats.h"
#include "query/arithmetic.h"
#include "query/names.h"

#include <stdlib.h>

#define SAMPLES 25
/* Both are parts of the frame's delay. */
#define TRIFLE 0.02
#define MOST 0.6

typedef enum figure {
    SELF,
    TOTAL,
    COUNT,
    FIGURES
} figure;

typedef struct typical_row {
    lp_profile_key key;
    int64_t samples[FIGURES][SAMPLES]; /* 0 for a frame that lacks the zone */
    lp_frame_share median;
} typical_row;

struct lp_typical_frame {
    lp_records rows;
    lp_text_pool *texts;
    int64_t duration_ns;
    lp_baseline *paths; /* null if there were no frames to take */
};

static bool add_sample(lapse_trace *trace, lp_typical_frame *typical, const lp_frame *frame,
                       size_t sample, size_t samples) {
    lp_records profile;
    bool succeeded = lp_profile_frame(trace, frame, sample, samples, &profile, &typical->texts);
    const lp_profile_row *rows = profile.all;
    for (size_t i = 0; succeeded && i < profile.count; i++) {
        typical_row *row = lp_records_get(&typical->rows, &rows[i].key);
        if (row) {
            row->samples[SELF][sample] = rows[i].share.self_ns;
            row->samples[TOTAL][sample] = rows[i].share.total_ns;
            row->samples[COUNT][sample] = (int64_t)rows[i].share.count;
        }
        succeeded = row;
    }
    lp_records_free(&profile);
    return succeeded;
}

typedef struct sampler {
    lp_frame_stats stats;
    uint64_t seen;
    size_t count;
    lp_frame frames[SAMPLES];
} sampler;

/* Evenly through the run, from the middle half by length; of very few, all but the slowest. */
static bool take_sample(void *context, const lp_frame *frame) {
    sampler *self = context;
    const lp_frame_stats *stats = &self->stats;
    if (lp_frame_left_out(frame))
        return true;
    int64_t ns = lp_frame_duration(frame);
    bool is_due = ++self->seen * SAMPLES > self->count * stats->count;
    if (is_due && ns >= stats->percentiles[LP_FRAME_P25] &&
        ns <= stats->percentiles[LP_FRAME_P75] &&
        (stats->count == 1 || frame->number != stats->worst->number))
        self->frames[self->count++] = *frame;
    return self->count < SAMPLES;
}

static lp_baseline *measure_paths(lapse_trace *trace, const sampler *chosen) {
    lp_track_range ranges[LP_BASELINE_RANGES];
    size_t count = LP_MIN(chosen->count, LP_BASELINE_RANGES);
    for (size_t i = 0; i < count; i++) {
        const lp_frame *frame = &chosen->frames[i * chosen->count / count];
        ranges[i] = (lp_track_range){frame->track, frame->begin, frame->end};
    }
    lp_history history;
    if (!lp_history_open(trace, &history))
        return NULL;
    lp_baseline *baseline = lp_baseline_measure(&history, ranges, count);
    lp_history_close(&history);
    return baseline;
}

lp_typical_frame *lp_typical_frame_measure(lapse_trace *trace, lapse_id set) {
    sampler chosen = {0};
    const lp_frame_question all = {set, INT64_MIN, INT64_MAX, .worst = 1};
    if (!lp_frame_stats_compute(trace, &all, &chosen.stats))
        return NULL;
    bool succeeded = chosen.stats.count == 0 ||
                     lp_frames_visit(trace, set, all.from, all.to, take_sample, &chosen);
    free(chosen.stats.worst);
    lp_typical_frame *typical = succeeded ? calloc(1, sizeof *typical) : NULL;
    if (!typical)
        return NULL;
    typical->rows = LP_RECORDS_OF(lp_profile_key, typical_row);
    typical->duration_ns = chosen.stats.percentiles[LP_FRAME_P50];
    size_t samples = chosen.count;
    for (size_t i = 0; i < samples; i++) {
        if (!add_sample(trace, typical, &chosen.frames[i], i, samples)) {
            lp_typical_frame_free(typical);
            return NULL;
        }
    }
    if (samples && !(typical->paths = measure_paths(trace, &chosen))) {
        lp_typical_frame_free(typical);
        return NULL;
    }
    typical_row *rows = typical->rows.all;
    for (size_t i = 0; i < typical->rows.count; i++)
        rows[i].median = (lp_frame_share){lp_median(rows[i].samples[SELF], samples),
                                          lp_median(rows[i].samples[TOTAL], samples),
                                          (uint64_t)lp_median(rows[i].samples[COUNT], samples)};
    return typical;
}

int64_t lp_typical_frame_ns(const lp_typical_frame *typical) {
    return typical->duration_ns;
}

void lp_typical_frame_free(lp_typical_frame *typical) {
    if (!typical)
        return;
    lp_records_free(&typical->rows);
    lp_text_pool_free(typical->texts);
    lp_baseline_free(typical->paths);
    free(typical);
}

const char *lp_cause_kind_name(lp_cause_kind kind) {
    static const char *const names[] = {[LP_CAUSE_SLOWER] = "slower",
                                        [LP_CAUSE_MORE_CALLS] = "more_calls",
                                        [LP_CAUSE_ONE_CALL] = "one_call",
                                        [LP_CAUSE_UNUSUAL] = "unusual",
                                        [LP_CAUSE_CHILDREN] = "children",
                                        [LP_CAUSE_OUTSIDE_ZONES] = "outside_zones",
                                        [LP_CAUSE_DISCARDED] = "discarded_children"};
    return names[kind];
}

static lp_cause_kind classify(const lp_cause *cause) {
    if (!cause->site)
        return LP_CAUSE_OUTSIDE_ZONES;
    if (cause->typical.count == 0)
        return LP_CAUSE_UNUSUAL;
    double call_ns = (double)cause->typical.self_ns / (double)cause->typical.count;
    double half = (double)cause->excess_ns / 2;
    if (((double)cause->here.count - (double)cause->typical.count) * call_ns > half)
        return LP_CAUSE_MORE_CALLS;
    if (cause->here.count > 1 && (double)cause->longest.self_ns - call_ns > half)
        return LP_CAUSE_ONE_CALL;
    return LP_CAUSE_SLOWER;
}

static lp_cause compare_with_typical(const lp_typical_frame *typical, const lp_profile_row *row) {
    lp_profile_key key = row->key;
    const typical_row *usual =
        lp_text_pool_find(typical->texts, &key.name) ? lp_records_find(&typical->rows, &key) : NULL;
    lp_cause cause = {.site = key.site,
                      .name = row->key.name,
                      .on_frame_thread = key.on_frame_thread,
                      .here = row->share,
                      .typical = usual ? usual->median : (lp_frame_share){0},
                      .threads = row->threads,
                      .longest = row->most_self};
    cause.excess_ns = lp_length(cause.typical.self_ns, cause.here.self_ns);
    cause.kind = key.of_discarded ? LP_CAUSE_DISCARDED : classify(&cause);
    return cause;
}

/* A zone on another thread that runs right through frames, such as a worker's loop, grows with any
 * frame and tells nothing about this one. */
static bool only_spans_frame(const lp_cause *cause, const lp_frame *frame) {
    return !cause->on_frame_thread && cause->typical.count > 0 &&
           cause->longest.begin < frame->begin && cause->longest.end > frame->end;
}

static bool is_better_enclosure(const lp_cause *candidate, const lp_cause *best) {
    return !best->site || candidate->here.total_ns < best->here.total_ns ||
           (candidate->here.total_ns == best->here.total_ns &&
            candidate->longest.depth > best->longest.depth);
}

/* Whether one zone's own time already explains what the enclosure would. */
static bool is_explained(const lp_slow_frame *explanation, const lp_cause *enclosure) {
    for (size_t i = 0; i < explanation->count; i++) {
        const lp_cause *cause = &explanation->causes[i];
        if (cause->on_frame_thread != enclosure->on_frame_thread ||
            cause->excess_ns < enclosure->excess_ns / 2)
            continue;
        bool inside = cause->on_frame_thread || cause->site == enclosure->site;
        for (size_t k = 0; k < LP_CAUSE_CALLERS; k++)
            inside |= cause->longest.callers[k] == enclosure->site;
        if (inside)
            return true;
    }
    return false;
}

static void find_causes(const lp_typical_frame *typical, const lp_frame *frame,
                        const lp_records *profile, lp_slow_frame *explanation) {
    int64_t duration = lp_frame_duration(frame);
    double delay = fmax((double)lp_length(typical->duration_ns, duration), (double)duration / 20);
    lp_cause enclosures[2] = {{0}, {0}}; /* on other threads, and on the frame's */
    const lp_profile_row *rows = profile->all;
    for (size_t i = 0; i < profile->count; i++) {
        lp_cause cause = compare_with_typical(typical, &rows[i]);
        if ((double)cause.excess_ns > TRIFLE * delay && !only_spans_frame(&cause, frame))
            explanation->causes[explanation->count++] = cause;

        lp_cause *enclosure = &enclosures[cause.on_frame_thread];
        bool is_mostly_own = cause.here.self_ns > cause.here.total_ns / 2;
        cause.kind = LP_CAUSE_CHILDREN;
        cause.excess_ns = lp_length(cause.typical.total_ns, cause.here.total_ns);
        cause.longest = rows[i].widest;
        if (!is_mostly_own && (double)cause.excess_ns > MOST * delay &&
            !only_spans_frame(&cause, frame) && is_better_enclosure(&cause, enclosure))
            *enclosure = cause;
    }
    for (size_t i = 0; i < 2; i++)
        if (enclosures[i].site && !is_explained(explanation, &enclosures[i]))
            explanation->causes[explanation->count++] = enclosures[i];
}

LP_ORDER(compare_causes, lp_cause, LP_FALLING(on_frame_thread), LP_FALLING(excess_ns),
         lp_text_compare(a->name, b->name), LP_RISING(site));

/* A frame of ordinary length has nothing to compare, and is told by its longest part. */
static bool explain_path(lp_history *history, const lp_typical_frame *typical,
                         const lp_frame *frame, const lp_records *profile,
                         lp_explanation *explanation) {
    lp_map growth = LP_EMPTY_MAP;
    const lp_profile_row *rows = profile->all;
    bool going = true;
    for (size_t i = 0; going && i < profile->count; i++) {
        uint64_t *sum = lp_map_insert(&growth, rows[i].key.site);
        if (sum)
            *sum += (uint64_t)compare_with_typical(typical, &rows[i]).excess_ns;
        going = sum;
    }
    int64_t duration = lp_frame_duration(frame);
    bool is_slow = typical->paths && lp_length(typical->duration_ns, duration) > duration / 20;
    going =
        going && lp_explain(history, (lp_track_range){frame->track, frame->begin, frame->end},
                            is_slow ? &(lp_comparison_with_usual){typical->paths, &growth} : NULL,
                            explanation);
    lp_map_free(&growth);
    return going;
}

/* What was not recorded would be put down to others. */
static bool explain_interruption(lp_history *history, const lp_frame *frame,
                                 lp_explanation *explanation) {
    if (!lp_explain(history, (lp_track_range){frame->track, frame->begin, frame->end}, NULL,
                    explanation))
        return false;
    bool is_gap = frame->interrupted == LP_BY_GAP;
    explanation->cause = is_gap ? "unknown" : "suspended";
    explanation->is_inferred = false;
    lp_buffer_clear(&explanation->sentence);
    lp_put_format(&explanation->sentence, "Left out of the statistics, and not explained: %s.",
                  is_gap ? "data was lost in it" : "recording was suspended in it");
    return !explanation->sentence.failed;
}

bool lp_slow_frame_explain(lp_history *history, const lp_typical_frame *typical,
                           const lp_frame *frame, lp_slow_frame *explanation) {
    lapse_trace *trace = history->window.trace;
    *explanation = (lp_slow_frame){.typical_ns = typical->duration_ns,
                                   .known_until = lp_frame_known_until(trace, frame, frame->track)};
    if (frame->interrupted) {
        bool told = explain_interruption(history, frame, &explanation->path);
        if (!told)
            lp_slow_frame_free(explanation);
        return told;
    }
    lp_records profile;
    if (lp_profile_frame(trace, frame, 0, 1, &profile, &explanation->texts))
        explanation->causes = calloc(profile.count + 2, sizeof *explanation->causes);
    bool succeeded = explanation->causes;
    if (succeeded)
        find_causes(typical, frame, &profile, explanation);
    succeeded = succeeded && explain_path(history, typical, frame, &profile, &explanation->path);
    lp_records_free(&profile);
    for (size_t i = 0; succeeded && i < explanation->count; i++) {
        lp_cause *cause = &explanation->causes[i];
        if (cause->name.size == 0)
            cause->name = lp_text_of(cause->site ? lp_name_of(trace, cause->site) : "(no zone)");
        succeeded = lp_text_pool_keep(&explanation->texts, &cause->name);
    }
    lp_sort(explanation->causes, explanation->count, sizeof(lp_cause), compare_causes, NULL);
    if (!succeeded)
        lp_slow_frame_free(explanation);
    return succeeded;
}

void lp_slow_frame_free(lp_slow_frame *explanation) {
    free(explanation->causes);
    lp_explanation_free(&explanation->path);
    lp_text_pool_free(explanation->texts);
    *explanation = (lp_slow_frame){0};
}

static bool add_path(void *summary, const lp_frame *frame) {
    return lp_frame_left_out(frame) ||
           lp_path_summary_add(summary, (lp_track_range){frame->track, frame->begin, frame->end});
}

bool lp_add_frame_paths(lp_path_summary *summary, lapse_id set, int64_t from, int64_t to) {
    return lp_frames_visit(summary->history.window.trace, set, from, to, add_path, summary) &&
           !summary->failed;
}
