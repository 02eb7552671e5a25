#include "cli/report.h"

#include "cli/progress_bar.h"
#include "os/tools/signals.h"
#include "os/tools/system.h"
#include "text/escape.h"

#include <errno.h>
#include <stdlib.h>

#define WRITE_SIZE 65536

lp_report lp_report_open(const lp_arguments *arguments) {
    static const char *const formats[] = {"table", "csv", "json", "markdown", NULL};
    lp_os_survive_failed_writes();
    lp_report_format format = lp_option_choice(arguments, "format", formats, LP_REPORT_TABLE);
    return (lp_report){.format = format,
                       .json.line_depth = 2,
                       .on_terminal = lp_os_is_terminal(LP_STDOUT),
                       .color = format == LP_REPORT_TABLE && lp_terminal_has_color(LP_STDOUT)};
}

static void write_out(lp_report *report, size_t at_least) {
    lp_buffer *pending = report->format == LP_REPORT_JSON ? &report->json.out : &report->out;
    lp_require_memory(!pending->failed);
    if (report->format != LP_REPORT_JSON)
        lp_buffer_clear(&report->json.out);
    if (pending->size < at_least)
        return;
    if (report->on_terminal)
        lp_progress_bar_clear();
    int error = lp_os_write_output(pending->bytes, pending->size);
    if (error == EPIPE) {
        lp_progress_bar_clear();
        _Exit(report->exit_status);
    }
    if (error)
        lp_fail("cannot write the standard output: %s", strerror(error));
    lp_buffer_clear(pending);
}

void lp_report_drain(lp_report *report) {
    report->has_output = true;
    write_out(report, report->on_terminal && lp_report_is_for_people(report) ? 1 : WRITE_SIZE);
}

int lp_report_close(lp_report *report) {
    lp_put_chars(&report->json.out, "\n");
    write_out(report, 1);
    lp_buffer_free(&report->json.out);
    lp_buffer_free(&report->out);
    return report->exit_status;
}

bool lp_report_is_for_people(const lp_report *report) {
    return report->format == LP_REPORT_TABLE || report->format == LP_REPORT_MARKDOWN;
}

void lp_report_styled(lp_report *report, lp_style style, lapse_text text) {
    static const char *const colors[] = {[LP_STYLE_HEADING] = "\033[1m",
                                         [LP_STYLE_FAINT] = "\033[2m",
                                         [LP_STYLE_BAD] = "\033[31m",
                                         [LP_STYLE_GOOD] = "\033[36m"};
    const char *before = "", *after = "";
    if (text.size > 0 && report->color && style != LP_STYLE_PLAIN) {
        before = colors[style];
        after = "\033[0m";
    } else if (text.size > 0 && report->format == LP_REPORT_MARKDOWN &&
               (style == LP_STYLE_HEADING || style == LP_STYLE_BAD)) {
        before = after = "**";
    }
    lp_put_chars(&report->out, before);
    lp_put_bytes(&report->out, text.bytes, text.size);
    lp_put_chars(&report->out, after);
}

void lp_report_line(lp_report *report, lp_style style, const char *format, ...) {
    if (!lp_report_is_for_people(report))
        return;
    bool markdown = report->format == LP_REPORT_MARKDOWN;
    lp_buffer line = {0}, escaped = {0};
    va_list arguments;
    va_start(arguments, format);
    lp_put_vformat(&line, format, arguments);
    va_end(arguments);
    size_t indent = markdown ? strspn(lp_buffer_chars(&line), " ") : 0;
    lapse_text text = {lp_buffer_chars(&line) + indent, line.size - indent};
    (markdown ? lp_escape_markdown : lp_escape_terminal)(&escaped, text);
    lp_require_memory(!line.failed && !escaped.failed);
    lp_report_styled(report, style, lp_buffer_text(&escaped));
    lp_put_chars(&report->out, markdown ? "\n\n" : "\n");
    lp_buffer_free(&line);
    lp_buffer_free(&escaped);
    lp_report_drain(report);
}

void lp_report_gap(lp_report *report) {
    if (report->format == LP_REPORT_TABLE && report->has_output)
        lp_put_chars(&report->out, "\n");
}
