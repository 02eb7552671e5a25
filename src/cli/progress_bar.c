#include "cli/progress_bar.h"

#include "cli/terminal.h"
#include "os/os.h"
#include "os/tools/system.h"

#include <math.h>
#include <stdio.h>

#define QUIET_NS LP_SECOND
#define REDRAW_NS (100 * LP_MILLISECOND)
#define CELLS 24

static struct {
    const char *label; /* null: no bar is wanted */
    int64_t next_draw;
    bool visible;
} bar;

void lp_progress_bar_start(const char *label) {
    if (!bar.label)
        bar.next_draw = lp_os_monotonic_ns() + QUIET_NS;
    bar.label = lp_terminal_is_capable(LP_STDERR) ? label : NULL;
}

bool lp_progress_bar_update(void *context, double fraction) {
    (void)context;
    if (!bar.label || lp_os_monotonic_ns() < bar.next_draw)
        return true;
    fraction = fmin(fmax(fraction, 0), 1);
    char cells[CELLS + 1] = {0};
    for (int i = 0; i < CELLS; i++)
        cells[i] = i < (int)(fraction * CELLS) ? '#' : '.';
    (void)fprintf(stderr, "\r%s [%s] %3.0f%%\033[K", bar.label, cells, 100 * fraction);
    bar.visible = true;
    bar.next_draw = lp_os_monotonic_ns() + REDRAW_NS;
    return true;
}

void lp_progress_bar_clear(void) {
    if (bar.visible)
        (void)fputs("\r\033[K", stderr);
    bar.visible = false;
    bar.next_draw = lp_os_monotonic_ns() + QUIET_NS;
}
