#include "cli/tracy/programs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void lp_tracy_exit_with_usage(const char *usage, bool was_asked_for) {
    fputs(usage, was_asked_for ? stdout : stderr);
    exit(was_asked_for ? 0 : 1);
}

long lp_tracy_number(const char *flag, const char *text, long min, long max) {
    char *rest;
    errno = 0;
    long number = strtol(text, &rest, 10);
    if (!errno && rest != text && !*rest && number >= min && number <= max)
        return number;
    lp_notify("%s: '%s' is not valid; expected a whole number from %ld to %ld", flag, text, min,
              max);
    exit(1);
}

lp_tracy_address lp_tracy_address_of(const char *host, long port) {
    lp_tracy_address address;
    const char *colon = strchr(host, ':');
    if (colon && colon == strrchr(host, ':'))
        snprintf(address.text, sizeof address.text, "%s", host);
    else if (colon && *host != '[')
        snprintf(address.text, sizeof address.text, "[%.255s]:%ld", host, port);
    else
        snprintf(address.text, sizeof address.text, "%.255s:%ld", host, port);
    return address;
}
