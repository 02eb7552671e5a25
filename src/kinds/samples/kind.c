/* Samples: the stack of a running thread, taken at intervals. */
#include "query/kind.h"
#include "kinds/samples/instructions.h"
#include "query/table.h"

extern const struct lp_event_indexer lp_samples_rows;
extern const struct lp_command lp_samples_command;
lp_event_mapping lp_samples_export;

extern const lp_table lp_samples_tables[];

static bool weigh_samples(lapse_trace *trace, uint64_t *weights) {
    lp_sample_cursor *samples = lp_sample_cursor_open(trace, &LP_FILTER_ALL, (lp_zone_kinds){0});
    for (const lp_sample *sample; samples && (sample = lp_sample_cursor_next(samples));)
        weights[sample->stack] += (uint64_t)sample->weight_ns;
    return lp_sample_cursor_close(samples);
}

const lp_kind lp_samples_kind = {
    .family = LAPSE_FAMILY_SAMPLES,
    .recorded = {LAPSE_EVENT_SAMPLE},
    .counts = {{"samples", "Samples", LAPSE_EVENT_SAMPLE, "sampling", "Sampled with"}},
    .is_headline = true,
    .warnings = " not_time perf_map_refused samples_lost samples_missing samples_throttled "
                "sampling_not_started "
                "too_many_stack_frames ",
    .rows = &lp_samples_rows,
    .command = &lp_samples_command,
    .export_sample = lp_samples_export,
    .embed_code = lp_embed_hot_code,
    .weigh_stacks = weigh_samples,
    .tables = lp_samples_tables,
};
