/* lapse merge: one file from a folder of ranks, or from several traces. Only one of them is open at
 * a time, so a first round learns when each starts. */
#include "cli/conversion.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "cli/trace_input.h"

#include "convert/copy.h"
#include "convert/trace_output.h"
#include "format/block.h"
#include "store/store.h"

#include <limits.h>

/* The Unix time at which the first of them starts; INT64_MAX if none says. */
static int64_t earliest_date(const lp_arguments *arguments) {
    int64_t earliest = INT64_MAX, date;
    for (unsigned i = 0; i < arguments->operand_count; i++) {
        lapse_trace *trace = lp_trace_input_open(arguments->operands[i], LP_OPEN_LAZILY);
        if (lp_store_start_unix_ns(trace, &date))
            earliest = LP_MIN(earliest, date);
        lapse_trace_close(trace);
    }
    return earliest;
}

/* The new file's clock reads 0 at `earliest`. Returns whether the trace is complete. */
static bool add_trace(lp_trace_output *output, const char *path, int64_t earliest) {
    lapse_trace *trace = lp_trace_input_open(path, 0);
    int64_t date, start = 0;
    if (earliest != INT64_MAX && lp_store_start_unix_ns(trace, &date))
        start = lp_clamp_time(date - earliest);
    else if (earliest != INT64_MAX)
        lp_notify("%s does not say when it was recorded, so it starts with the others", path);
    lp_progress_bar_start("Merging");
    lp_require_memory(lp_copy_trace_at(trace, LP_WHOLE_TRACE, output->encoder, start));
    lp_encoder_flush(output->encoder);
    bool is_complete = lapse_trace_get_info(trace)->complete;
    lp_trace_input_close(trace, path);
    return is_complete;
}

static int run(const lp_arguments *arguments) {
    FILE *stream = lp_conversion_open_trace(arguments);
    int64_t earliest = arguments->operand_count > 1 ? earliest_date(arguments) : INT64_MAX;
    lp_trace_output output;
    lp_require_memory(lp_trace_output_open(&output, stream, 0));
    bool is_complete = true;
    for (unsigned i = 0; i < arguments->operand_count; i++)
        is_complete &= add_trace(&output, arguments->operands[i], earliest);
    lp_output_file_finish(stream, lp_trace_output_close(&output, is_complete));
    lp_finish_conversion(arguments, false);
    return 0;
}

static const lp_option options[] = {LP_OPTION_NEW_TRACE, LP_OPTION_FORCE, {0}};

static const lp_example examples[] = {
    {"A folder of ranks as one file", "lapse merge run.lapse -o all.lapse"},
    {"A client and its server", "lapse merge client.lapse server.lapse -o both.lapse"},
    {0}};

const lp_command lp_merge_command = {
    .name = "merge",
    .summary = "make one file of a folder of ranks, or of several traces",
    .usage = "TRACE... -o FILE [-f]",
    .description = "Writes everything in the traces to one file, on one clock. Clocks that the MPI "
                   "layer measured are corrected, and others are aligned by their hosts' dates.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .run = run};
