#include "cli/conversion.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"

#include "analysis/progress.h"
#include "convert/import.h"

#include <string.h>

static int run(const lp_arguments *arguments) {
    const char *path =
        strcmp(arguments->operands[0], "-") == 0 ? "/dev/stdin" : arguments->operands[0];
    FILE *stream = lp_conversion_open_trace(arguments);
    lapse_error error;
    lp_source *source = lp_import_open(path, &error);
    if (!source)
        lp_fail("%s", error.text);
    lp_progress_bar_start("Importing");
    lp_watch_progress(lp_progress_bar_update, NULL);
    int failure = lp_import(source, path, stream, LP_IMPORT_SORT_MEMORY, &error);
    lp_source_close(source);
    if (failure == LP_IMPORT_FAILED)
        lp_fail("%s", error.text);
    lp_output_file_finish(stream, failure);
    lp_conversion_tell_of_trace(arguments, true);
    return 0;
}

static const lp_option options[] = {LP_OPTION_NEW_TRACE, LP_OPTION_FORCE, {0}};

static const lp_example examples[] = {
    {"Convert once, so that later commands start at once",
     "lapse import build.json -o build.lapse"},
    {"Convert from a pipe", "zstdcat trace.json.zst | lapse import - -o trace.lapse"},
    {0}};

const lp_command lp_import_command = {
    .name = "import",
    .summary = "convert Chrome JSON or an easy_profiler file",
    .usage = "FILE -o TRACE [-f]",
    .description = "Converts Chrome trace JSON, also gzipped, or an easy_profiler .prof file to a "
                   "Lapse trace. Every command also opens these directly, converting them each "
                   "time. A large file is sorted through temporary files in TMPDIR.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
