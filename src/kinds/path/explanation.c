#include "kinds/path/explanation.h"

#include "kinds/path/details.h"
#include "kinds/path/sentence.h"
#include "store/owners.h"

#include <stdlib.h>

#define ONE_OF_MANY 4
#define REFRESH_NS 16666667
#define ALL_BOUNDS (~0u)

/* Besides the states, in which kernel time counts as running. */
enum {
    CALLS = LP_THREAD_STATES,
    FIGURES
};

typedef struct usual_row {
    lp_share_key key;
    int64_t figures[FIGURES][LP_BASELINE_RANGES]; /* the first is the median, once that is known */
} usual_row;

/* The parts of a whole path. */
enum {
    PREEMPTED,
    OTHER,
    RUNNING, /* of the other */
    PARTS
};

struct lp_baseline {
    lp_records rows;
    int64_t parts[PARTS][LP_BASELINE_RANGES]; /* likewise */
};

static lp_thread_state class_of(lp_thread_state state) {
    return state == LP_IN_KERNEL ? LP_RUNNING : state;
}

static int64_t figure_of(const lp_path_share *share, unsigned figure) {
    const int64_t *ns = share->self.ns;
    return figure == CALLS          ? (int64_t)share->calls
           : figure == LP_IN_KERNEL ? 0
           : figure == LP_RUNNING   ? lp_wrapping_add(ns[LP_RUNNING], ns[LP_IN_KERNEL])
                                    : ns[figure];
}

static int64_t part_of(const lp_path *path, unsigned part) {
    int64_t ns = 0;
    for (const lp_leg *leg = path->legs; leg && leg < path->legs + path->count; leg++)
        if (part == RUNNING ? class_of(leg->state) == LP_RUNNING
                            : (leg->state == LP_PREEMPTED) == (part == PREEMPTED))
            lp_accumulate(&ns, lp_length(leg->begin, leg->end));
    return ns;
}

static bool add_range(lp_history *history, lp_track_range range, size_t nth,
                      lp_baseline *baseline) {
    lapse_trace *trace = history->window.trace;
    lp_path path = {0};
    lp_path_shares shares = lp_no_path_shares();
    bool going =
        lp_path_walk(history, lp_path_track(trace, range.track), range.from, range.to, &path) &&
        lp_path_shares_add(trace, &path, &shares);
    const lp_path_share *rows = shares.rows.all;
    for (size_t i = 0; going && i < shares.rows.count; i++) {
        usual_row *row = lp_records_get(&baseline->rows, &rows[i].key);
        for (unsigned figure = 0; row && figure < FIGURES; figure++)
            row->figures[figure][nth] = figure_of(&rows[i], figure);
        going = row;
    }
    for (unsigned part = 0; part < PARTS; part++)
        baseline->parts[part][nth] = part_of(&path, part);
    lp_path_shares_free(&shares);
    lp_path_free(&path);
    return going;
}

lp_baseline *lp_baseline_measure(lp_history *history, const lp_track_range *ranges, size_t count) {
    lp_baseline *baseline = calloc(1, sizeof *baseline);
    if (!baseline)
        return NULL;
    baseline->rows = LP_RECORDS_OF(lp_share_key, usual_row);
    for (size_t i = 0; i < count; i++) {
        if (!add_range(history, ranges[i], i, baseline)) {
            lp_baseline_free(baseline);
            return NULL;
        }
    }
    usual_row *rows = baseline->rows.all;
    for (size_t i = 0; i < baseline->rows.count; i++)
        for (unsigned figure = 0; figure < FIGURES; figure++)
            rows[i].figures[figure][0] = lp_median(rows[i].figures[figure], count);
    for (unsigned part = 0; part < PARTS; part++)
        baseline->parts[part][0] = lp_median(baseline->parts[part], count);
    return baseline;
}

void lp_baseline_free(lp_baseline *baseline) {
    if (baseline)
        lp_records_free(&baseline->rows);
    free(baseline);
}

typedef struct judge {
    const lapse_trace *trace;
    const lp_explanation *explanation;
    const lp_comparison_with_usual *usual; /* may be null */
} judge;

static int64_t usual_figure(const judge *self, const lp_path_share *share, unsigned figure) {
    const usual_row *row =
        self->usual ? lp_records_find(&self->usual->baseline->rows, &share->key) : NULL;
    return row ? row->figures[figure][0] : 0;
}

static int64_t excess_of(const judge *self, const lp_path_share *share, lp_thread_state state) {
    int64_t excess = lp_length(usual_figure(self, share, state), figure_of(share, state));
    if (!self->usual || !share->key.site ||
        lp_process_of(self->trace, share->longest.track) !=
            lp_process_of(self->trace, self->explanation->range.track))
        return excess;
    const uint64_t *growth = lp_map_find(self->usual->growth, share->key.site);
    return growth ? LP_MIN(excess, LP_MAX((int64_t)*growth, 0)) : excess;
}

/* Among the states and bounds whose bits are set. */
static lp_blame find_greatest_excess(const judge *self, unsigned states, unsigned bounds) {
    const lp_records *shares = &self->explanation->shares.rows;
    lp_blame best = {0};
    for (size_t i = 0; i < shares->count; i++) {
        const lp_path_share *share = (const lp_path_share *)shares->all + i;
        for (lp_thread_state state = 0; state < LP_THREAD_STATES; state++) {
            int64_t ns = figure_of(share, state);
            lp_bound bound = lp_bound_of(&self->explanation->graphics, share, state);
            if (!(states >> state & 1) || !(bounds >> bound & 1) || ns <= 0)
                continue;
            int64_t excess = excess_of(self, share, state);
            if (excess > best.excess_ns || (excess == best.excess_ns && ns > best.ns))
                best = (lp_blame){share, .state = state, .bound = bound, .ns = ns,
                                  .excess_ns = excess};
        }
    }
    return best;
}

/* A zone too short to be a step is found by the steps around its longest call. */
static const lp_path_step *find_step(const lp_explanation *explanation, const lp_blame *blame) {
    const lapse_zone *call = &blame->share->longest;
    const lp_path_step *best = explanation->steps.all;
    int best_fit = 0;
    for (size_t i = 0; i < explanation->steps.count; i++) {
        const lp_path_step *step = &explanation->steps.all[i];
        bool is_around = step->leg.track == call->track && step->leg.begin < call->end &&
                         step->leg.end > call->begin;
        int fit = is_around ? 1 + (step->zone.site == call->site) +
                                  2 * (class_of(step->leg.state) == blame->state)
                            : 0;
        if (fit > best_fit ||
            (fit == best_fit && lp_step_duration(step) > lp_step_duration(best))) {
            best = step;
            best_fit = fit;
        }
    }
    return best;
}

static uint64_t usual_calls_if_more(const judge *self, const lp_blame *blame) {
    int64_t calls = usual_figure(self, blame->share, CALLS);
    double call_ns =
        calls ? (double)usual_figure(self, blame->share, blame->state) / (double)calls : 0;
    return ((double)blame->share->calls - (double)calls) * call_ns > (double)blame->excess_ns / 2
               ? (uint64_t)calls
               : 0;
}

/* Work is to blame for the preemption that came with it if it grew by half of a usual range and is
 * a tenth of the delay, or if its running grew by four times all usual running and is a fortieth.
 */
static bool has_work_grown(const lp_blame *work, int64_t growth, const lp_baseline *usual,
                           int64_t preempted) {
    return (growth >= usual->parts[OTHER][0] / 2 && growth >= preempted / 9) ||
           (work->state == LP_RUNNING && work->excess_ns / 4 >= usual->parts[RUNNING][0] &&
            work->excess_ns >= preempted / 39);
}

static int64_t wait_for_display(const judge *self) {
    const lp_records *shares = &self->explanation->shares.rows;
    int64_t ns = 0;
    for (size_t i = 0; self->explanation->graphics.has_display && i < shares->count; i++) {
        const lp_path_share *share = (const lp_path_share *)shares->all + i;
        for (lp_thread_state state = 0; state < LP_THREAD_STATES; state++)
            if (lp_bound_of(&self->explanation->graphics, share, state) == LP_BOUND_BY_DISPLAY)
                lp_accumulate(&ns, figure_of(share, state));
    }
    return ns;
}

/* An ordinary frame whose work leaves time to wait for the display is bound by that. */
static unsigned bounds_to_blame(const judge *self, const lp_baseline *baseline) {
    const lp_track_range *range = &self->explanation->range;
    const int64_t all = lp_length(range->from, range->to), waited = wait_for_display(self);
    const int64_t usual = lp_wrapping_add(baseline->parts[OTHER][0], baseline->parts[PREEMPTED][0]);
    if (!self->explanation->graphics.may_be_paced)
        return ALL_BOUNDS;
    if (all - waited > (self->usual ? usual - usual / 10 : REFRESH_NS))
        return ~(1u << LP_BOUND_BY_DISPLAY);
    return !self->usual && waited > all / 20 ? 1u << LP_BOUND_BY_DISPLAY : ALL_BOUNDS;
}

/* On a busy machine sleeps grow too, by the wait for a core. So running that has grown manyfold is
 * weighed together with the preemption that it met. */
static lp_blame weigh_against_running(const judge *self, lp_blame sleep) {
    const lp_blame work = find_greatest_excess(self, 1u << LP_RUNNING, ALL_BOUNDS);
    return work.share && work.excess_ns / 4 >= self->usual->baseline->parts[RUNNING][0] &&
                   work.share->self.ns[LP_PREEMPTED] > sleep.excess_ns - work.excess_ns
               ? work
               : sleep;
}

static lp_blame find_blame(const judge *self) {
    const lp_baseline *baseline = self->usual ? self->usual->baseline : &(lp_baseline){0};
    const lp_path *path = &self->explanation->path;
    int64_t preempted = lp_length(baseline->parts[PREEMPTED][0], part_of(path, PREEMPTED));
    int64_t other = lp_length(baseline->parts[OTHER][0], part_of(path, OTHER));
    lp_blame blame =
        find_greatest_excess(self, ~(1u << LP_PREEMPTED), bounds_to_blame(self, baseline));
    if (self->usual && blame.share && blame.state == LP_BLOCKED && !blame.bound)
        blame = weigh_against_running(self, blame);
    bool is_work = self->usual && has_work_grown(&blame, other, baseline, preempted);
    if (!blame.share || (preempted > other && !is_work)) {
        lp_blame by_others = find_greatest_excess(self, 1u << LP_PREEMPTED, ALL_BOUNDS);
        blame = by_others.share ? by_others : blame;
    }
    if (!blame.share)
        return blame;
    blame.step = find_step(self->explanation, &blame);
    blame.preempted_ns = preempted;
    blame.display_ns = blame.bound == LP_BOUND_BY_DISPLAY ? 0 : wait_for_display(self);
    blame.usual_calls = usual_calls_if_more(self, &blame);
    blame.usual_work_ns = self->usual ? usual_figure(self, blame.share, LP_RUNNING) : -1;
    blame.is_one_of_many = blame.state != LP_PREEMPTED && blame.bound != LP_BOUND_BY_DISPLAY &&
                           blame.excess_ns < other / ONE_OF_MANY;
    return blame;
}

static const char *cause_of(const lp_blame *blame) {
    lp_thread_state state = blame->state;
    if (state == LP_PREEMPTED || state == LP_STALLED || state == LP_SUSPENDED)
        return lp_thread_state_name(state);
    if (blame->bound == LP_BOUND_BY_GPU)
        return "gpu";
    if (blame->step->leg.hop || state == LP_BLOCKED || blame->bound == LP_BOUND_BY_DISPLAY)
        return "blocked";
    return state == LP_RUNNING || blame->usual_calls ? "code" : "unknown";
}

/* A holder that is also the last to finish is reached through no lock. Yet its lock is why the
 * others got nothing done. */
static bool add_held_lock(lp_history *history, lp_explanation *explanation) {
    const lp_leg blamed = explanation->blame.step->leg;
    lp_dependency wait = {0};
    if (!explanation->blame.step->lock && !lp_find_held_lock(history, &blamed, &wait))
        return false;
    explanation->blame.held_lock = wait.lock;
    for (size_t i = 0; wait.lock && i < explanation->steps.count; i++) {
        lp_path_step *step = &explanation->steps.all[i];
        if (step->leg.track == blamed.track && step->leg.end > wait.begin &&
            step->leg.begin < wait.released)
            step->lock = wait.lock;
    }
    return true;
}

bool lp_explain(lp_history *history, lp_track_range range, const lp_comparison_with_usual *usual,
                lp_explanation *explanation) {
    lapse_trace *trace = history->window.trace;
    range.track = lp_path_track(trace, range.track);
    *explanation = (lp_explanation){range, .shares = lp_no_path_shares(), .cause = "unknown"};
    explanation->graphics = lp_graphics_of(trace, lp_length(range.from, range.to));
    lp_state_meter meter = {.reader = &history->reader};
    bool going =
        lp_path_walk(history, range.track, range.from, range.to, &explanation->path) &&
        lp_state_meter_add(&meter, range.track, range.from, range.to, &explanation->states) &&
        lp_path_shares_add(trace, &explanation->path, &explanation->shares) &&
        lp_path_steps_make(trace, &explanation->path, &explanation->steps);
    lp_state_meter_free(&meter);
    if (going)
        explanation->blame = find_blame(&(judge){trace, explanation, usual});
    const lp_blame *blame = &explanation->blame;
    if (!blame->share)
        return going;
    explanation->cause = cause_of(blame);
    explanation->is_inferred = blame->step->is_inferred;
    return add_held_lock(history, explanation) &&
           lp_put_sentence(&explanation->sentence, history, explanation);
}

void lp_explanation_free(lp_explanation *explanation) {
    lp_path_free(&explanation->path);
    lp_path_steps_free(&explanation->steps);
    lp_path_shares_free(&explanation->shares);
    lp_buffer_free(&explanation->sentence);
    *explanation = (lp_explanation){0};
}
