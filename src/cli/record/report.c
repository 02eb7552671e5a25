#include "cli/record/report.h"

#include "cli/notify.h"
#include "os/tools/files.h"
#include "os/tools/system.h"
#include "text/units.h"

#include <stdio.h>

/* The cursor goes back to the start of the line, so the program's own output writes over it. */
void lp_show_status_line(bool is_suspended, int64_t elapsed_ns, const lp_writer_totals *totals) {
    if (!lp_os_is_in_foreground(LP_STDERR))
        return;
    char line[256];
    snprintf(line, sizeof line, "%s  %s  %s zones  %s%s%s%s%s",
             is_suspended ? "suspended" : "recording", lp_duration_label(elapsed_ns).text,
             lp_count_label(totals->zones).text,
             totals->samples ? lp_count_label(totals->samples).text : "",
             totals->samples ? " samples  " : "", lp_bytes_label((int64_t)totals->bytes).text,
             totals->lost_zones ? "  lost: " : "",
             totals->lost_zones ? lp_count_label(totals->lost_zones).text : "");
    unsigned width = lp_os_terminal_width(LP_STDERR);
    fprintf(stderr, "\033[K%.*s\r", width ? (int)width - 1 : 79, line);
}

void lp_clear_status_line(void) {
    fputs("\033[K", stderr);
}

void lp_notify_of_lost_zones(const char *path, const lp_writer_totals *totals) {
    if (totals->lost_zones)
        lp_notify("%s zones were lost; see lapse info %s", lp_count_label(totals->lost_zones).text,
                  path);
}

void lp_notify_of_written_trace(const char *path, const lp_writer_totals *totals) {
    lp_os_status status = lp_os_status_of(LP_HERE, path);
    int64_t bytes = (int64_t)(status.kind == LP_PATH_FILE ? status.size : totals->bytes);
    lp_notify("wrote %s: %s zone%s, %s%s%s", path, lp_count_label(totals->zones).text,
              lp_plural(totals->zones), totals->samples ? lp_count_label(totals->samples).text : "",
              totals->samples > 1 ? " samples, "
              : totals->samples   ? " sample, "
                                  : "",
              lp_bytes_label(bytes).text);
}
