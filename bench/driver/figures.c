#include "figures.h"

#include "../measuring.h"
#include "chart.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const unit unit_ns = {"ns", 1}, unit_ns_as_ms = {"ms", 1e6}, unit_s = {"s", 1},
           unit_s_as_ms = {"ms", 1e-3}, unit_s_per_gb = {"s", 1e-9}, unit_bytes = {"bytes", 1},
           unit_kb = {"KB", 1e3}, unit_mib = {"MiB", 1 << 20}, unit_zones = {"zones", 1},
           unit_millions = {"million", 1e6}, unit_instructions = {"instructions", 1};

typedef struct series {
    const char *name;
    const char *beside; /* the sample that it was measured in turns with, or empty */
    double rounds[MAX_ROUNDS];
} series;

static series all_series[256];

static series *find_series(const char *name, const char *beside) {
    series *each = all_series, *last = all_series + sizeof all_series / sizeof *each - 1;
    while (each < last && each->name &&
           (strcmp(each->name, name) != 0 || strcmp(each->beside, beside) != 0))
        each++;
    if (each < last)
        return each;
    fprintf(stderr, "lapse_bench: no room for the samples of '%s'\n", name);
    exit(1);
}

void add_sample_beside(const char *name, const char *beside, int round, double value) {
    series *found = find_series(name, beside);
    if (!found->name) {
        found->name = name;
        found->beside = beside;
        for (int i = 0; i < MAX_ROUNDS; i++)
            found->rounds[i] = NAN;
    }
    found->rounds[round] = value;
}

void add_sample(const char *name, int round, double value) {
    add_sample_beside(name, "", round, value);
}

static double sample_for(const figure *row, const char *name, int round) {
    const series *found = find_series(name, row->sample);
    if (!found->name)
        found = find_series(name, "");
    return found->name ? found->rounds[round] : NAN;
}

void forget_samples(void) {
    memset(all_series, 0, sizeof all_series);
}

void print_table_header(void) {
    printf("| Measure | Median | Ratio | Spread | Target | Met |\n|---|--:|---|---|---|---|\n");
}

/* At least three digits, and never an exponent. */
static void print_number(double value) {
    double size = fabs(value);
    printf("%.*f", size >= 100 || size == 0 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3, value);
}

bool print_figure(const figure *row) {
    double amounts[MAX_ROUNDS], divisors[MAX_ROUNDS], judged[MAX_ROUNDS];
    size_t amount_count = 0, count = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double amount = sample_for(row, row->sample, round);
        if (row->minus)
            amount -= sample_for(row, row->minus, round);
        double divisor = row->against ? sample_for(row, row->against, round) : row->unit->size;
        if (isfinite(amount))
            amounts[amount_count++] = amount / row->unit->size;
        if (isfinite(amount / divisor)) {
            divisors[count] = divisor;
            judged[count++] = amount / divisor;
        }
    }
    if (row->may_not_apply && !amount_count)
        return true;
    if (row->chart && count)
        add_to_chart(row->chart, sort_for_median(amounts, amount_count),
                     sort_for_median(divisors, count));

    printf("| %s | ", row->label);
    if (amount_count) {
        print_number(sort_for_median(amounts, amount_count));
        printf(" %s | ", row->unit->name);
    } else {
        printf("not measured | ");
    }
    if (!count) {
        printf("| | | |\n");
        return true;
    }
    double median = sort_for_median(judged, count);
    if (row->against) {
        print_number(median);
        printf(" × %s ", row->against);
    }
    printf("| ");
    print_number(judged[0]);
    printf(" to ");
    print_number(judged[count - 1]);
    if (row->at_most < 0) {
        printf(" | | |\n");
        return true;
    }
    bool is_met = median <= row->at_most;
    printf(" | ≤ %g %s | %s |\n", row->at_most, row->against ? "×" : row->unit->name,
           is_met ? "yes" : "**no**");
    return is_met;
}
