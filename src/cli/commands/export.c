#include "cli/conversion.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "cli/trace_input.h"

#include "export/export.h"
#include "store/store.h"

#include <errno.h>

static const char *const format_names[] = {"chrome", "perfetto", "folded", "prof", NULL};

static const struct {
    int (*write)(lapse_trace *trace, FILE *stream);
    bool is_binary;
} formats[] = {{lp_export_chrome, false},
               {lp_export_perfetto, true},
               {lp_export_folded, false},
               {lp_export_prof, true}};

static void check_prof(lapse_trace *trace, const char *path, int error) {
    if (error == ENODATA)
        lp_fail("%s has no zones, messages or values, and a .prof file cannot be empty", path);
    if (error == EOVERFLOW)
        lp_fail("%s has more records than a .prof file can count; take a part with lapse cut",
                path);
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        if (lp_store_track_extent(trace, id).rows > LP_PROF_MAX_DEPTH) {
            lp_notify("zones more than %d deep were left out, since easy_profiler refuses them",
                      LP_PROF_MAX_DEPTH);
            return;
        }
    }
}

/* A trace of a program that is not instrumented has nothing else to fold. */
static bool folds_samples(const lapse_trace *trace, const char *path, int format, bool is_asked) {
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    bool has_samples = lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLE);
    if (is_asked && !has_samples)
        lp_fail("%s has no samples; record them with lapse record --sample", path);
    return is_asked || (formats[format].write == lp_export_folded && has_samples && !info->zones &&
                        !info->unfinished_zones);
}

static int run(const lp_arguments *arguments) {
    const char *path = arguments->operands[0];
    int format = lp_option_choice(arguments, "to", format_names, -1);
    if (format < 0)
        lp_fail_usage(arguments, "choose a format with --to chrome, perfetto, folded or prof");
    bool of_samples = lp_option_given(arguments, "samples");
    if (of_samples && formats[format].write != lp_export_folded)
        lp_fail_usage(arguments,
                      "--samples goes with --to folded; chrome and perfetto always hold them");
    bool of_waits = lp_option_given(arguments, "waits");
    if (of_waits && (of_samples || formats[format].write != lp_export_folded))
        lp_fail_usage(arguments, "--waits goes with --to folded, and not with --samples");
    const char *output =
        lp_option_given(arguments, "output") ? lp_option_text(arguments, "output") : "-";
    FILE *stream = lp_conversion_open(arguments, output, formats[format].is_binary);
    lapse_trace *trace = lp_trace_input_open(path, 0);
    if (of_waits && !lapse_trace_count_events(trace, 0, LAPSE_EVENT_WAIT))
        lp_fail("%s has no wait stacks; record them with lapse record --sample", path);
    lp_progress_bar_start("Exporting");
    int error = of_waits || folds_samples(trace, path, format, of_samples)
                    ? lp_export_folded_stacks(
                          trace, of_waits ? LAPSE_FAMILY_WAITS : LAPSE_FAMILY_SAMPLES, stream)
                    : formats[format].write(trace, stream);
    if (formats[format].write == lp_export_prof)
        check_prof(trace, path, error);
    lp_output_file_finish(stream, error);
    lp_trace_input_close_about(trace, path, LP_ABOUT_ANYTHING);
    return 0;
}

static const lp_option options[] = {
    {"to", 0, "FORMAT", "chrome, perfetto, folded or prof"},
    {"samples", 0, NULL, "fold the stacks of the samples, and not those of the zones"},
    {"waits", 0, NULL, "fold the stacks in which threads were blocked"},
    {"output", 'o', "FILE", "the file to write (default: standard output)"},
    LP_OPTION_FORCE,
    {0}};

static const lp_example examples[] = {
    {"For Perfetto's viewer", "lapse export game.lapse --to perfetto -o game.pftrace"},
    {"For speedscope or chrome://tracing", "lapse export game.lapse --to chrome -o game.json"},
    {"A flame graph", "lapse export game.lapse --to folded | flamegraph.pl > game.svg"},
    {"One of the samples", "lapse export game.lapse --to folded --samples -o game.folded"},
    {"One of the time off the processor",
     "lapse export game.lapse --to folded --waits -o waits.folded"},
    {0}};

const lp_command lp_export_command = {
    .name = "export",
    .summary = "write a trace for another program",
    .usage = "TRACE --to FORMAT [-o FILE] [-f]",
    .description =
        "Writes a trace as Chrome trace JSON, as Perfetto's own format, as folded stacks "
        "with self times in nanoseconds, or as an easy_profiler 2.1 file. To export a "
        "part of a trace, take it out first with lapse cut.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
