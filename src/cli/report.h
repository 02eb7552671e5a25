/* A command's answer on standard output, in the format that the user chose.
 *
 * A command writes everything once: prose, which only people get; members of the JSON document,
 * which only JSON gets; and tables (table.h), which everyone gets. When the reader closes the pipe
 * the program ends at once, quietly, with `exit_status`. */
#ifndef LAPSE_CLI_REPORT_H
#define LAPSE_CLI_REPORT_H

#include "cli/command.h"
#include "text/json.h"

typedef enum lp_report_format {
    LP_REPORT_TABLE,
    LP_REPORT_CSV,
    LP_REPORT_JSON,
    LP_REPORT_MARKDOWN
} lp_report_format;

typedef enum lp_style {
    LP_STYLE_PLAIN,
    LP_STYLE_HEADING,
    LP_STYLE_FAINT,
    LP_STYLE_BAD,
    LP_STYLE_GOOD
} lp_style;

typedef struct lp_report {
    lp_report_format format;
    lp_json json; /* write to it in any format; it is thrown away unless the format is JSON */
    lp_buffer out;
    bool on_terminal, color, has_output;
    int exit_status;
} lp_report;

/* clang-format off */
#define LP_OPTION_FORMAT {"format", 0, "FORMAT", "table (the default), csv, json or markdown"}
/* clang-format on */

/* Reads --format. */
lp_report lp_report_open(const lp_arguments *arguments);
/* Writes what is left, and returns `exit_status`. */
int lp_report_close(lp_report *report);

/* Whether the format is a table or Markdown. */
bool lp_report_is_for_people(const lp_report *report);
/* A line of prose. Names from a trace may be passed as they are. */
void lp_report_line(lp_report *report, lp_style style, const char *format, ...) LAPSE_PRINTF(3, 4);
/* An empty line for people, unless nothing has been written yet. */
void lp_report_gap(lp_report *report);

/* For table.c: appends text that is already escaped, and passes on what has gathered. */
void lp_report_styled(lp_report *report, lp_style style, lapse_text text);
void lp_report_drain(lp_report *report);

#endif
