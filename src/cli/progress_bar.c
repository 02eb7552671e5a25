#include "cli/progress_bar.h"

#include "cli/terminal.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.1
#define CELLS 24

static struct {
    const char *label; /* null: no bar is wanted */
    double next_draw;
    bool visible;
} bar;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void lp_progress_bar_start(const char *label) {
    if (!bar.label)
        bar.next_draw = seconds_now() + QUIET_SECONDS;
    bar.label = lp_terminal_is_capable(STDERR_FILENO) ? label : NULL;
}

bool lp_progress_bar_update(void *context, double fraction) {
    (void)context;
    if (!bar.label || seconds_now() < bar.next_draw)
        return true;
    fraction = fmin(fmax(fraction, 0), 1);
    char cells[CELLS + 1] = {0};
    for (int i = 0; i < CELLS; i++)
        cells[i] = i < (int)(fraction * CELLS) ? '#' : '.';
    (void)fprintf(stderr, "\r%s [%s] %3.0f%%\033[K", bar.label, cells, 100 * fraction);
    bar.visible = true;
    bar.next_draw = seconds_now() + REDRAW_SECONDS;
    return true;
}

void lp_progress_bar_clear(void) {
    if (bar.visible)
        (void)fputs("\r\033[K", stderr);
    bar.visible = false;
    bar.next_draw = seconds_now() + QUIET_SECONDS;
}
