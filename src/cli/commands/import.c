#include "cli/conversion.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"

#include "convert/import.h"
#include "query/progress.h"

#include <string.h>

static int run(const lp_arguments *arguments) {
    const char *path =
        strcmp(arguments->operands[0], "-") == 0 ? "/dev/stdin" : arguments->operands[0];
    FILE *stream = lp_conversion_open_trace(arguments);
    lapse_error error;
    lp_input_file *source = lp_import_open(path, &error);
    if (!source)
        lp_fail("%s", error.text);
    const char *log_path = lp_option_text(arguments, "switch-log");
    lp_input_file *switch_log = log_path ? lp_import_open(log_path, &error) : NULL;
    if (log_path && !switch_log)
        lp_fail("%s", error.text);
    lp_progress_bar_start("Importing");
    lp_watch_progress(lp_progress_bar_update, NULL);
    int failure = lp_import(source, switch_log, path, stream, LP_IMPORT_SORT_MEMORY, &error);
    lp_input_file_close(source);
    if (switch_log)
        lp_input_file_close(switch_log);
    if (failure == LP_IMPORT_FAILED)
        lp_fail("%s", error.text);
    lp_output_file_finish(stream, failure);
    lp_finish_conversion(arguments, true);
    return 0;
}

static const lp_option options[] = {
    LP_OPTION_NEW_TRACE,
    LP_OPTION_FORCE,
    {"switch-log", 0, "FILE", "take a .prof file's context switches from this SystemTap log"},
    {0}};

static const lp_example examples[] = {
    {"Convert once, so that later commands start at once",
     "lapse import build.json -o build.lapse"},
    {"Convert from a pipe", "zstdcat trace.json.zst | lapse import - -o trace.lapse"},
    {0}};

const lp_command lp_import_command = {
    .name = "import",
    .summary = "convert the file of another profiler",
    .usage = "FILE -o TRACE [OPTION]...",
    .description = "Converts Chrome trace JSON, a Perfetto trace, perf.data, a .cpuprofile or an "
                   "easy_profiler .prof file, also gzipped, to a "
                   "Lapse trace. Every command also opens these directly, converting them each "
                   "time. A large file is sorted through temporary files in TMPDIR.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
