/* The tile in docs/performance.md: pairs of bars, in nanoseconds. */
#ifndef BENCH_CHART_H
#define BENCH_CHART_H

#include <stdbool.h>
#include <stdio.h>

/* `label` must last, and be plain words. */
void add_to_chart(const char *label, double lapse_ns, double tracy_ns);
/* Writes it as SVG and closes the file. False, after a message, if that failed. */
bool write_chart(FILE *to);

#endif
