#include "cli/conversion.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "cli/trace_input.h"

#include "convert/copy.h"
#include "query/names.h"
#include "text/units.h"

/* A filter marks every process unless some are named, but --thread wants only its threads' own. */
static void unmark_processes(const lapse_trace *trace, bool *tracks) {
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++)
        tracks[id] &= lp_process_of(trace, id) != id;
}

static int run(const lp_arguments *arguments) {
    const char *path = arguments->operands[0];
    FILE *stream = lp_conversion_open_trace(arguments);
    lapse_trace *trace = lp_trace_input_open(path, 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    int64_t end = lapse_trace_get_info(trace)->end;
    if (filter.from > end)
        lp_fail("--from: %s ends at %s", path, lp_duration_label(end).text);
    if (lp_option_given(arguments, "thread"))
        unmark_processes(trace, (bool *)filter.tracks);
    lp_progress_bar_start("Cutting");
    int error = lp_cut_trace(trace, (lp_part){filter.from, filter.to, filter.tracks}, stream);
    lp_output_file_finish(stream, error);
    lp_trace_input_filter_free(&filter);
    lp_trace_input_close(trace, path);
    lp_finish_conversion(arguments, false);
    return 0;
}

static const lp_option options[] = {
    LP_OPTION_NEW_TRACE, LP_OPTION_FORCE, LP_OPTIONS_RANGE, LP_OPTIONS_TRACKS, {0}};

static const lp_example examples[] = {
    {"Two seconds of a long run", "lapse cut game.lapse --from 61s --to 63s -o hitch.lapse"},
    {"Some frames of the workers",
     "lapse cut game.lapse --frames 500:510 -t 'worker*' -o part.lapse"},
    {0}};

const lp_command lp_cut_command = {
    .name = "cut",
    .summary = "save a time range, frames or threads as a new trace",
    .usage = "TRACE -o FILE [-f] [OPTION]...",
    .description = "Writes a part of a trace as a new trace, with every kind of event in it. Times "
                   "then count from the start of the part. Zones that are open there keep their "
                   "begin, and zones that are open at its end become unfinished.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
