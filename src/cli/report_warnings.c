#include "cli/report_warnings.h"

#include "query/overview.h"
#include "text/units.h"

#define MOST_SHOWN 8

static void write_members(lp_json *json, const lapse_warning *warning) {
    lp_json_string(json, "kind", warning->kind);
    lp_json_uint(json, "count", warning->count);
    lp_json_string(json, "text", warning->text);
}

static void notify_of_warnings(const lp_warnings *warnings, const char *path) {
    for (size_t i = 0; i < LP_MIN(warnings->count, MOST_SHOWN); i++) {
        const lapse_warning *warning = &warnings->warnings[i];
        if (strcmp(warning->kind, "incomplete") == 0)
            lp_notify("%s is incomplete: %s", path, warning->text);
        else if (warning->count > 1)
            lp_notify("%s: %s (%s times): %s", path, warning->kind,
                      lp_count_label(warning->count).text, warning->text);
        else
            lp_notify("%s: %s: %s", path, warning->kind, warning->text);
    }
    if (warnings->count > MOST_SHOWN)
        lp_notify("%s: and %s more warnings, which 'lapse info' lists", path,
                  lp_count_label(warnings->count - MOST_SHOWN).text);
}

void lp_report_warnings(lp_report *report, const lp_warnings *warnings) {
    lp_require_memory(!warnings->failed);
    if (report->format == LP_REPORT_CSV)
        notify_of_warnings(warnings, "warning");
    if (warnings->count > 0) {
        lp_report_gap(report);
        lp_report_line(report, LP_STYLE_HEADING, "Warnings");
    }
    lp_json_begin_array(&report->json, "warnings");
    for (size_t i = 0; i < warnings->count; i++) {
        const lapse_warning *warning = &warnings->warnings[i];
        lp_json_begin_object(&report->json, NULL);
        write_members(&report->json, warning);
        lp_json_end_object(&report->json);
        lp_report_line(report, LP_STYLE_PLAIN, "  %s (%s time%s): %s", warning->kind,
                       lp_count_label(warning->count).text, lp_plural(warning->count),
                       warning->text);
    }
    lp_json_end_array(&report->json);
}

void lp_report_trace_warnings(lp_report *report, lapse_trace *trace, const char *path,
                              unsigned topics) {
    lp_warnings warnings = {0};
    lp_collect_warnings_about(trace, topics, &warnings);
    for (size_t i = 0; i < warnings.count; i++) {
        lp_json_begin_object(&report->json, NULL);
        lp_json_string(&report->json, "trace", path);
        write_members(&report->json, &warnings.warnings[i]);
        lp_json_end_object(&report->json);
        if (report->format == LP_REPORT_MARKDOWN && i < MOST_SHOWN)
            lp_report_line(report, LP_STYLE_PLAIN, "Warning about %s: %s", path,
                           warnings.warnings[i].text);
    }
    lp_warnings_free(&warnings);
}

void lp_notify_of_warnings(lapse_trace *trace, const char *path, unsigned topics) {
    lp_warnings warnings = {0};
    lp_collect_warnings_about(trace, topics, &warnings);
    notify_of_warnings(&warnings, path);
    if (warnings.failed)
        lp_notify("%s may have warnings for which there was no memory", path);
    lp_warnings_free(&warnings);
}
