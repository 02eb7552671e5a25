#include "cli/conversion.h"

#include "cli/event_lods.h"
#include "cli/output_file.h"
#include "os/tools/files.h"
#include "os/tools/system.h"
#include "text/units.h"

#include <lapse/reader.h>
#include <string.h>

enum {
    MAX_WARNINGS_SHOWN = 10
};

FILE *lp_conversion_open(const lp_arguments *arguments, const char *path, bool is_binary) {
    if (is_binary && strcmp(path, "-") == 0 && lp_os_is_terminal(LP_STDOUT))
        lp_fail_usage(arguments, "the output is not text; name a file for it with -o");
    return lp_output_file_open(path, lp_option_given(arguments, "force"));
}

FILE *lp_conversion_open_trace(const lp_arguments *arguments) {
    if (!lp_option_given(arguments, "output"))
        lp_fail_usage(arguments, "name the new trace with -o FILE");
    return lp_conversion_open(arguments, lp_option_text(arguments, "output"), true);
}

void lp_finish_conversion(const lp_arguments *arguments, bool with_warnings) {
    const char *path = lp_option_text(arguments, "output");
    if (strcmp(path, "-") == 0 || lp_os_status_of(LP_HERE, path).kind != LP_PATH_FILE)
        return;
    lp_finish_with_event_lods(path);
    lapse_error error;
    lapse_trace *trace = lapse_trace_open(path, 0, &error);
    if (!trace)
        lp_fail("%s", error.text);
    const lapse_warning *warning;
    for (size_t i = 0; with_warnings && (warning = lapse_trace_warning(trace, i)); i++) {
        if (i == MAX_WARNINGS_SHOWN) {
            lp_notify("there are more warnings; lapse info lists them");
            break;
        }
        lp_notify("warning: %s (%s)", warning->text, lp_count_label(warning->count).text);
    }
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    uint64_t zones = info->zones + info->unfinished_zones;
    uint64_t samples = lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLE);
    uint64_t count = zones || !samples ? zones : samples;
    lp_notify("wrote %s: %s %s%s over %s, %s", path, lp_count_label(count).text,
              count == zones ? "zone" : "sample", lp_plural(count),
              lp_duration_label(info->end).text, lp_bytes_label((int64_t)info->file_bytes).text);
    lapse_trace_close(trace);
}
