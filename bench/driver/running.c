#include "running.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const command hosts[] = {
    [RECORDER] = {.arguments = {BENCH_LAPSE, "record", "-o", TRACE, "--"}},
    [OWN_OUTPUT] = {.arguments = {"env", "LAPSE_OUTPUT=" TRACE}},
    [TRACY_HOST] = {.arguments = {"./tracy_host"}},
};

static bool has_tracy;
static bool has_failed;

outcome run_in(host where, command what) {
    if (where == TRACY_HOST && !has_tracy)
        return (outcome){0};
    if (where == RECORDER || where == OWN_OUTPUT)
        unlink(TRACE);
    size_t words = 0;
    while (hosts[where].arguments[words])
        words++;
    memmove(what.arguments + words, what.arguments, sizeof what.arguments - words * sizeof(char *));
    memcpy(what.arguments, hosts[where].arguments, words * sizeof(char *));
    outcome result = run_command(&what);
    has_failed |= !result.succeeded;
    return result;
}

double printed(outcome result) {
    return result.succeeded ? strtod(result.output, NULL) : NAN;
}

double seconds(outcome result) {
    return result.succeeded ? result.seconds : NAN;
}

double file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (double)status.st_size : NAN;
}

double trace_fact(const char *key) {
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    outcome info = RUN(BARE, BENCH_LAPSE, "info", TRACE, "--format", "json");
    const char *found = strstr(info.output, quoted);
    has_failed |= !found;
    return found ? strtod(found + strlen(quoted), NULL) : NAN;
}

void begin_measuring(void) {
    if (access(REAL_TRACY, X_OK) != 0)
        fprintf(stderr, "Tracy is not installed, so it is left out.\n");
    else if (!(has_tracy =
                   run_command(&(command){.arguments = {"./tracy_host", "true"}}).succeeded))
        fprintf(stderr, "Tracy is left out.\n");
}

bool end_measuring(void) {
    unlink(TRACE);
    return !has_failed;
}
