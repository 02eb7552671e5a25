#include "sites.h"

#include "lines.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REMEMBERED 61

typedef struct known_site {
    uint64_t key;
    lapse_site *site; /* null if the address is of no use */
} known_site;

static const struct {
    const char *name;
    uint32_t color;
    uint16_t flags;
} constructs[] = {[LP_OMP_PARALLEL] = {"parallel", 0x3f9b6d, 0},
                  [LP_OMP_LOOP] = {"loop", 0x4f8fc9, 0},
                  [LP_OMP_TASK] = {"task", 0x8a6fc9, 0},
                  [LP_OMP_BARRIER] = {"barrier", 0xc9795a, LAPSE_SITE_WAITS},
                  [LP_OMP_TASK_WAIT] = {"taskwait", 0xc9795a, LAPSE_SITE_WAITS}};

const lapse_client *lp_client;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *known_sites; /* a search tree */
/* Keeps the threads of a team off the lock. */
static _Thread_local known_site remembered[REMEMBERED];

static void warn_of_lines(const lp_code_place *place) {
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "the debug information of %.600s %s, so OpenMP zones are named by offsets",
                   place->file, place->problem);
    lp_client->warn("openmp_no_lines", text);
}

static lapse_site *define_site(lp_construct construct, const void *code) {
    static lp_code_place place;
    char name[NAME_MAX + 48];
    lapse_site content = {.name = constructs[construct].name,
                          .color = constructs[construct].color,
                          .flags = constructs[construct].flags};
    if (!code)
        return lp_client->site_define(&content);
    if (!lp_find_code_place((uintptr_t)code, &place))
        return NULL;
    if (place.problem && !place.line)
        warn_of_lines(&place);
    const char *slash = strrchr(place.file, '/'), *file = slash ? slash + 1 : place.file;
    if (place.line)
        (void)snprintf(name, sizeof name, "%s %.255s:%" PRIu32, content.name, file, place.line);
    else
        (void)snprintf(name, sizeof name, "%s %.255s+0x%" PRIxPTR, content.name, file,
                       place.offset);
    content.name = name;
    content.file = place.line ? place.file : NULL;
    content.line = place.line;
    return lp_client->site_define(&content);
}

static int compare_sites(const void *left, const void *right) {
    uint64_t a = ((const known_site *)left)->key, b = ((const known_site *)right)->key;
    return (a > b) - (a < b);
}

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}
static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

/* A forked child may go on to use OpenMP. */
__attribute__((constructor)) static void keep_lock_across_forks(void) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static lapse_site *site_at(lp_construct construct, const void *code) {
    known_site wanted = {(uint64_t)(uintptr_t)code << 3 | (construct + 1), NULL};
    known_site *recent = &remembered[wanted.key % REMEMBERED];
    if (recent->key == wanted.key)
        return recent->site;
    take_lock();
    known_site **node = tfind(&wanted, &known_sites, compare_sites);
    wanted.site = node ? (*node)->site : define_site(construct, code);
    known_site *added = node ? NULL : malloc(sizeof *added);
    if (added) {
        *added = wanted;
        if (!tsearch(added, &known_sites, compare_sites))
            free(added);
    }
    drop_lock();
    *recent = wanted;
    return wanted.site;
}

lapse_site *lp_construct_site(lp_construct construct, const void *code, const void *region_code) {
    lapse_site *site = code ? site_at(construct, code) : NULL;
    if (!site && region_code)
        site = site_at(construct, region_code);
    return site ? site : site_at(construct, NULL);
}
