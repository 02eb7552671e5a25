/* The samples of a run, one for each name and round, and the table that is made from them. */
#ifndef BENCH_FIGURES_H
#define BENCH_FIGURES_H

#include <stdbool.h>

enum {
    MAX_ROUNDS = 99
};

/* `name` must last. NaN stands for a measurement that was not made. */
void add_sample(const char *name, int round, double value);
/* A sample that was taken in turns with `beside`, whose rows use it in place of the plain one. */
void add_sample_beside(const char *name, const char *beside, int round, double value);
void forget_samples(void);

typedef struct unit {
    const char *name;
    double size; /* in the samples' own unit */
} unit;

extern const unit unit_ns, unit_ns_as_ms, unit_s, unit_s_as_ms, unit_s_per_gb, unit_bytes, unit_kb,
    unit_mib, unit_zones, unit_millions, unit_instructions;

/* A row of the table. Its figure is `sample`, less `minus`, over `against`, taken round by round;
 * the last two may be null. */
typedef struct figure {
    const char *label;
    const char *sample;
    const unit *unit;
    double at_most; /* the target: a ratio with `against`, else in the unit; NO_TARGET for none */
    const char *against;
    const char *minus;
    const char *chart; /* its label in the chart, which shows it beside `against`, Tracy's figure */
    bool may_not_apply; /* with no samples it is left out */
} figure;

#define NO_TARGET (-1.0)

void print_table_header(void);
/* Prints a row of Markdown. False if the median misses the target. */
bool print_figure(const figure *row);

#endif
