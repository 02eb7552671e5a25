#include "chart.h"

enum {
    MAX_PAIRS = 16,
    WIDTH = 680,
    LABEL_WIDTH = 170,
    LONGEST_BAR = 440,
    BAR_HEIGHT = 15,
    PAIR_HEIGHT = 44,
    HEADING_HEIGHT = 48
};

static const struct {
    const char *name, *color;
} profilers[2] = {{"Lapse", "#0072b2"}, {"Tracy 0.13.1, shared library", "#e69f00"}};

static struct {
    const char *label;
    double ns[2];
} pairs[MAX_PAIRS];
static int pair_count;
static double longest_ns;

void add_to_chart(const char *label, double lapse_ns, double tracy_ns) {
    if (pair_count == MAX_PAIRS)
        return;
    pairs[pair_count].label = label;
    pairs[pair_count].ns[0] = lapse_ns;
    pairs[pair_count++].ns[1] = tracy_ns;
    longest_ns = lapse_ns > longest_ns ? lapse_ns : longest_ns;
    longest_ns = tracy_ns > longest_ns ? tracy_ns : longest_ns;
}

static void draw_bar(FILE *to, int profiler, int x, int y, int length, const char *text) {
    fprintf(to, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>", x, y, length, BAR_HEIGHT,
            profilers[profiler].color);
    fprintf(to, "<text x='%d' y='%d'>%s</text>\n", x + length + 6, y + BAR_HEIGHT - 3, text);
}

static void draw_label(FILE *to, int y, const char *text) {
    fprintf(to, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LABEL_WIDTH - 12, y, text);
}

bool write_chart(FILE *to) {
    fprintf(to,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
            "font-family='sans-serif' font-size='13' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='#fff'/>\n",
            WIDTH, HEADING_HEIGHT + pair_count * PAIR_HEIGHT);
    for (int profiler = 0; profiler < 2; profiler++)
        draw_bar(to, profiler, LABEL_WIDTH + 90 * profiler, 14, BAR_HEIGHT,
                 profilers[profiler].name);
    for (int i = 0; i < pair_count; i++) {
        int top = HEADING_HEIGHT + i * PAIR_HEIGHT;
        draw_label(to, top + BAR_HEIGHT + 5, pairs[i].label);
        for (int profiler = 0; profiler < 2; profiler++) {
            char text[32];
            snprintf(text, sizeof text, "%.1f ns", pairs[i].ns[profiler]);
            draw_bar(to, profiler, LABEL_WIDTH, top + profiler * (BAR_HEIGHT + 1),
                     (int)(LONGEST_BAR * pairs[i].ns[profiler] / longest_ns), text);
        }
    }
    fprintf(to, "</svg>\n");
    if (fclose(to) == 0)
        return true;
    perror("lapse_bench: cannot write the chart");
    return false;
}
