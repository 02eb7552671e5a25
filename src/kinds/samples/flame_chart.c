#include "kinds/samples/flame_chart.h"

#include "base/search.h"
#include "format/block.h"
#include "query/names.h"
#include "store/calls.h"

#include <stdlib.h>

/* A gap between zones gets calls only if it is this many pixels wide. */
#define LEAST_GAP_PIXELS 3

/* A stretch of time in which no zone is open at `depth`. */
typedef struct gap {
    int64_t begin, end;
    unsigned depth;
    lapse_id site; /* of the zone around it, or 0 */
} gap;

typedef struct call_painter {
    const lapse_trace *trace;
    const lp_flame_chart *chart;
    lp_span *zones; /* in order of depth and then time */
    size_t zone_count, zone_capacity;
    bool failed;

    gap gap;
    lp_sampled_call open[LP_MAX_CALLS]; /* outermost first */
    unsigned open_count, levels;
    int64_t end; /* of those */
} call_painter;

static void keep_zone(void *context, const lp_span *span) {
    call_painter *self = context;
    self->failed =
        self->failed || !LP_RESERVE(self->zones, self->zone_capacity, self->zone_count + 1);
    if (!self->failed)
        self->zones[self->zone_count++] = *span;
}

/* The first zone that is deeper, or at that depth and ends after `time`. */
static size_t zone_after(const call_painter *self, unsigned depth, int64_t time) {
    size_t at;
    LP_LOWER_BOUND(at, self->zone_count,
                   self->zones[at].depth < depth ||
                       (self->zones[at].depth == depth && self->zones[at].end <= time));
    return at;
}

/* False among zones that are too small to tell apart. */
static bool find_gap(const call_painter *self, int64_t time, gap *found) {
    for (*found = (gap){-LP_MAX_TIME, LP_MAX_TIME, 0, 0};; found->depth++) {
        size_t at = zone_after(self, found->depth, time);
        const lp_span *next = at < self->zone_count && self->zones[at].depth == found->depth
                                  ? &self->zones[at]
                                  : NULL;
        if (!next || next->begin > time) {
            if (at && self->zones[at - 1].depth == found->depth)
                found->begin = LP_MAX(found->begin, self->zones[at - 1].end);
            found->end = next ? LP_MIN(found->end, next->begin) : found->end;
            return found->end / LEAST_GAP_PIXELS - found->begin / LEAST_GAP_PIXELS >=
                   self->chart->window.resolution;
        }
        if (next->count > 1)
            return false;
        *found = (gap){next->begin, next->end, found->depth, next->site};
    }
}

/* A site has its function's name as __func__ gives it, or else with all that qualifies it. */
static bool has_opened(const lapse_trace *trace, const lapse_symbol *symbol,
                       const lapse_definition *site) {
    const char *name = lp_function_of(trace, symbol->function)->name;
    const char *wanted = *site->detail ? site->detail : site->name;
    if (*symbol->file && *site->file &&
        strcmp(lp_base_name(symbol->file), lp_base_name(site->file)) != 0 && site->line)
        return false;
    size_t size = strlen(wanted);
    for (const char *at = name; size && (at = strstr(at, wanted)); at++)
        if ((at == name || strchr(": ", at[-1])) && strchr("(<[ .", at[size]))
            return true;
    return false;
}

static bool is_in_libc(const lapse_trace *trace, lapse_function_id function) {
    const lapse_definition *module =
        lapse_trace_definition(trace, lp_function_of(trace, function)->module);
    return module && strncmp(lp_base_name(module->file), "libc.so", strlen("libc.so")) == 0;
}

/* Every thread starts in libc, or one call before it. That would only take up the top rows. */
static unsigned without_start(const lapse_trace *trace, const lapse_function_id *functions,
                              unsigned count) {
    unsigned left = count > 1 && is_in_libc(trace, functions[count - 2]) ? count - 1 : count;
    while (left && is_in_libc(trace, functions[left - 1]))
        left--;
    return left ? left : count;
}

/* The real functions, innermost first, up to the one that opened the zone. */
static unsigned functions_to_show(const lapse_trace *trace, lapse_stack_id stack,
                                  lapse_id zone_site, lapse_function_id functions[LP_MAX_CALLS]) {
    const lapse_definition *site = lapse_trace_definition(trace, zone_site);
    unsigned count = 0;
    for (lp_call call = lp_innermost_call(trace, stack); call.symbol;
         call = lp_outer_call(trace, call)) {
        if (site && has_opened(trace, call.symbol, site))
            return count;
        if (!call.symbol->inlined_into)
            functions[count++] = call.symbol->function;
    }
    return lp_stack_is_cut(trace, stack) ? count : without_start(trace, functions, count);
}

static void close_calls(call_painter *self, unsigned kept) {
    const lp_flame_chart *chart = self->chart;
    while (self->open_count > kept) {
        lp_sampled_call *call = &self->open[--self->open_count];
        call->end = self->end;
        if (call->depth >= chart->depths.first && call->depth < chart->depths.end &&
            lp_window_touches(&chart->window, call->begin, call->end))
            chart->visit(chart->context, call);
    }
}

static void paint_samples(void *context, const lp_run *run) {
    call_painter *self = context;
    const lp_window *window = &self->chart->window;
    /* The zones are known only within the window. */
    gap around;
    int64_t reach = (int64_t)(run->peak.detail + 1) / 2;
    int64_t time = LP_MIN(LP_MAX(run->begin, window->from), window->to);
    if (!find_gap(self, time, &around) || run->begin < around.begin || run->begin >= around.end) {
        close_calls(self, 0);
        return;
    }
    int64_t begin = LP_MAX(run->begin - reach, around.begin);
    bool joins = self->open_count && around.begin == self->gap.begin &&
                 around.depth == self->gap.depth &&
                 begin - self->end < LP_MAX(reach, window->resolution);
    lapse_function_id functions[LP_MAX_CALLS];
    unsigned count = functions_to_show(self->trace, run->peak.tag, around.site, functions),
             kept = 0;
    while (joins && kept < LP_MIN(count, self->open_count) &&
           self->open[kept].function == functions[count - 1 - kept])
        kept++;
    if (joins)
        begin = self->end = LP_MIN(begin + (self->end - begin) / 2, run->begin);
    close_calls(self, kept);

    for (; self->open_count < count; self->open_count++)
        self->open[self->open_count] =
            (lp_sampled_call){.begin = begin,
                              .function = functions[count - 1 - self->open_count],
                              .depth = around.depth + self->open_count,
                              .first_stack = run->peak.tag};
    for (unsigned i = 0; i < count; i++) {
        self->open[i].samples += run->count;
        self->open[i].goes_on |= time != run->begin;
    }
    self->gap = around;
    self->end = LP_MAX(LP_MIN(run->end + reach, around.end), begin);
    self->levels = LP_MAX(self->levels, count ? around.depth + count : 0);
}

bool lp_draw_flame_chart(lapse_trace *trace, const lp_event_index *samples, lapse_id track,
                         const lp_flame_chart *chart, unsigned *levels) {
    call_painter *self = calloc(1, sizeof *self);
    if (!self)
        return false;
    self->trace = trace;
    self->chart = chart;
    const lp_window *window = &chart->window;
    lp_store_tile(trace, track, window->from, window->to, window->resolution,
                  (lp_depths){0, chart->depths.end}, keep_zone, self);
    bool is_drawn = !self->failed && lp_tile(samples, track, window, true, paint_samples, self);
    close_calls(self, 0);
    *levels = self->levels;
    free(self->zones);
    free(self);
    return is_drawn;
}
