/* What test_instructions.sh counts.
 *
 *   counted COUNT KIND...    does each kind COUNT times, in one call of `measure`
 */
#include "counted.h"

#include <lapse/lapse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TREE_SITES = 300,
    TREE_DEPTH = 20
};

#define READ_COUNTER() __asm__ __volatile__("rdtsc" : : : "rax", "rdx")
#define DEFINE_KIND(name, ...)            \
    static void name(int count) {         \
        for (int i = 0; i < count; i++) { \
            __VA_ARGS__;                  \
        }                                 \
    }

static const char words[] = "entity 4711 moved to sector 12";

DEFINE_KIND(no_read, __asm__ __volatile__(""))
DEFINE_KIND(one_read, READ_COUNTER())
DEFINE_KIND(two_reads, READ_COUNTER(); READ_COUNTER())
DEFINE_KIND(zone, LAPSE_ZONE("zone"))
DEFINE_KIND(conditional, LAPSE_ZONE_IF_SLOWER("conditional", 0))
DEFINE_KIND(exported, LAPSE_SITE(site, "exported"); (lapse_end)((lapse_begin)(&site)))
DEFINE_KIND(off, LAPSE_ZONE_STATUS("off", LAPSE_OFF))
DEFINE_KIND(text, LAPSE_ZONE_AS(z, "text"); lapse_zone_text(z, words, sizeof words - 1))
DEFINE_KIND(plot, LAPSE_PLOT("plot", 0.5))

static void next(int count) {
    LAPSE_BEGIN(z, "first");
    for (int i = 0; i < count; i++)
        LAPSE_NEXT(z, "next");
    LAPSE_END(z);
}

static void suspended(int count) {
    lapse_suspend();
    zone(count);
    lapse_resume();
}

/* Zones as an interpreter makes them: many sites, most calls short, and no simple period. */
static void tree(int count) {
    lapse_site *sites[TREE_SITES];
    lapse_token open[TREE_DEPTH];
    uint32_t callee[TREE_DEPTH + 1] = {0}, random = 1;
    for (uint32_t i = 0; i < TREE_SITES; i++)
        sites[i] = lapse_site_define(&(lapse_site){.name = "tree", .line = i});
    for (int depth = 0; count || depth;) {
        random = random * 1664525 + 1013904223;
        if (count && depth < TREE_DEPTH && (!depth || random >> 31)) {
            callee[depth + 1] = (callee[depth] * 7 + (random >> 20) % 3) % TREE_SITES;
            open[depth] = lapse_begin(sites[callee[depth + 1]]);
            depth++;
            count--;
        } else {
            lapse_end(open[--depth]);
        }
    }
}

#define KIND(name) \
    { #name, name }

static const struct {
    const char *name;
    void (*run)(int count);
} kinds[] = {KIND(no_read),   KIND(one_read),  KIND(two_reads), KIND(zone), KIND(conditional),
             KIND(exported),  KIND(off),       KIND(text),      KIND(plot), KIND(next),
             KIND(suspended), KIND(automatic), KIND(tree)};

static __attribute__((noinline, used)) void measure(void (*run)(int count), int count) {
    run(count);
    __asm__ __volatile__(""); /* or callgrind would see no return */
}

int main(int count, char **arguments) {
    for (int at = 2; at < count; at++) {
        size_t which = 0;
        while (strcmp(kinds[which].name, arguments[at]) != 0)
            if (++which == sizeof kinds / sizeof *kinds) {
                fprintf(stderr, "counted: no kind '%s'\n", arguments[at]);
                return 2;
            }
        kinds[which].run(1); /* for what is done once */
        measure(kinds[which].run, (int)strtol(arguments[1], NULL, 10));
    }
    return 0;
}
