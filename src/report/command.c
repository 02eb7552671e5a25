/* lapse report: one HTML file that anyone can open. */
#include "base/notation.h"
#include "cli/conversion.h"
#include "cli/output_file.h"
#include "cli/source_embedding.h"
#include "cli/trace_input.h"
#include "report/report.h"
#include "store/store.h"
#include "text/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static size_t most_bytes(const lp_arguments *arguments) {
    const char *text = lp_option_text(arguments, "max-size");
    uint64_t bytes = LP_USUAL_REPORT_BYTES;
    if (text && (!lp_parse_size(text, &bytes) || bytes < LP_LEAST_REPORT_BYTES ||
                 bytes > LP_MOST_REPORT_BYTES))
        lp_option_refuse("max-size", text, "a size from 1M to 256M");
    return (size_t)bytes;
}

/* The server's failures are sentences. */
_Noreturn static void fail_with(lapse_error *error) {
    size_t size = strlen(error->text);
    if (size && error->text[size - 1] == '.') {
        error->text[0] = (char)tolower((unsigned char)error->text[0]);
        error->text[size - 1] = '\0';
    }
    lp_fail("%s", error->text);
}

static int run(const lp_arguments *arguments) {
    const char *path = arguments->operands[0], *output = lp_option_text(arguments, "output");
    if (!output)
        lp_fail_usage(arguments, "name the file to write with -o, as in -o report.html");
    lp_report_wishes wishes = {.base = lp_option_text(arguments, "compare"),
                               .most_bytes = most_bytes(arguments),
                               .with_sources = lp_option_given(arguments, "with-sources"),
                               .with_arguments = lp_option_given(arguments, "with-arguments"),
                               .with_host = lp_option_given(arguments, "with-host"),
                               .with_images = lp_option_given(arguments, "with-images"),
                               .scans_all = lp_option_given(arguments, "scan-all"),
                               .socket = -1};
    FILE *stream = lp_conversion_open(arguments, output, true);
    if (wishes.base)
        lapse_trace_close(lp_trace_input_open(wishes.base, LP_OPEN_LAZILY));
    lapse_trace *trace = lp_trace_input_open(path, 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    wishes.from = filter.from;
    wishes.to = filter.to;
    lp_trace_input_filter_free(&filter);
    lp_service_options served = {path, "", lp_option_source_map(arguments)};
    lp_service *service = lp_service_create(trace, &served);
    lp_require_memory(service);

    lp_buffer html = {0};
    lapse_error error;
    if (lp_make_report(service, &wishes, &html, &error) != LP_STATUS_OK)
        fail_with(&error);
    lp_output_file_finish(stream,
                          fwrite(html.bytes, 1, html.size, stream) == html.size ? 0 : errno);
    if (strcmp(output, "-") != 0)
        lp_notify("wrote %s: %s", output, lp_bytes_label((int64_t)html.size).text);
    lp_buffer_free(&html);
    lp_service_destroy(service);
    free((void *)served.source_map.rules);
    return 0;
}

static const lp_option options[] = {
    {"output", 'o', "FILE", "the HTML file to write; - for standard output"},
    LP_OPTION_FORCE,
    {"compare", 0, "BEFORE", "an earlier trace to compare with"},
    LP_OPTIONS_RANGE,
    {"max-size", 0, "SIZE", "the most that the file may take, from 1M to 256M (default: 5 MB)"},
    {"scan-all", 0, NULL,
     "read every zone for the call tree and the imbalance, even past 30 million"},
    {"with-sources", 0, NULL, "include the source text around the hottest zones and functions"},
    {"with-arguments", 0, NULL, "include the programs' command lines"},
    {"with-host", 0, NULL, "include the names of the machines"},
    {"with-images", 0, NULL, "include the images of the worst frames, and some of the others"},
    LP_OPTION_SOURCE_MAP,
    LP_OPTION_ANY_SOURCE,
    {0}};

static const lp_example examples[] = {
    {"To send to someone", "lapse report run.lapse -o run.html"},
    {"What a change did", "lapse report after.lapse --compare before.lapse -o change.html"},
    {"Some frames in full detail", "lapse report run.lapse --frames 10:20 -o frames.html"},
    {0}};

const lp_command lp_report_command = {
    .name = "report",
    .summary = "write the findings and a timeline as one HTML file",
    .usage = "TRACE -o FILE.html [--compare BEFORE] [OPTION]...",
    .description =
        "Writes a page that needs no Lapse, no server and no network. It leads with the findings "
        "in "
        "plain sentences, and then has the viewer's frame chart, timeline, statistics and flame "
        "graphs. The timeline has the worst frames in the most detail, and the page says what it "
        "leaves out. Source text, command lines, host names and frame images go in only on "
        "request.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
