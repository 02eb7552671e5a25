/* The part of command.h that reads the values of options. */
#include "cli/command.h"

#include "base/notation.h"
#include "text/text.h"

#include <inttypes.h>
#include <stdlib.h>

void lp_option_refuse(const char *name, const char *value, const char *accepted) {
    lp_fail("--%s: '%s' is not valid; expected %s", name, value, accepted);
}

const char *lp_option_next(const lp_arguments *arguments, const char *name, unsigned *position) {
    while (*position < arguments->given_count) {
        const lp_given_option *given = &arguments->given[(*position)++];
        if (strcmp(given->option->name, name) == 0)
            return given->value;
    }
    return NULL;
}

const char *lp_option_text(const lp_arguments *arguments, const char *name) {
    const char *last = NULL;
    unsigned position = 0;
    for (const char *value; (value = lp_option_next(arguments, name, &position));)
        last = value;
    return last;
}

bool lp_option_given(const lp_arguments *arguments, const char *name) {
    return lp_option_text(arguments, name) != NULL;
}

int64_t lp_option_duration(const lp_arguments *arguments, const char *name, int64_t fallback) {
    const char *text = lp_option_text(arguments, name);
    int64_t ns = fallback;
    if (text && !lp_parse_duration(text, &ns))
        lp_option_refuse(name, text, LP_DURATION_FORMS);
    return ns;
}

uint64_t lp_option_number(const lp_arguments *arguments, const char *name, uint64_t fallback,
                          uint64_t min, uint64_t max) {
    const char *text = lp_option_text(arguments, name);
    uint64_t number = fallback;
    if (text && (!lp_parse_count(text, &number) || number < min || number > max)) {
        lp_buffer accepted = {0};
        lp_put_format(&accepted, LP_COUNT_FORMS " from %" PRIu64, min);
        lp_put_format(&accepted, max < UINT64_MAX ? " to %" PRIu64 : " up", max);
        lp_option_refuse(name, text, lp_buffer_chars(&accepted));
    }
    return number;
}

int lp_choice_of(const char *name, const char *value, const char *const *choices) {
    for (int i = 0; choices[i]; i++)
        if (strcmp(choices[i], value) == 0)
            return i;
    lp_buffer accepted = {0};
    for (int i = 0; choices[i]; i++)
        lp_put_format(&accepted, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    lp_option_refuse(name, value, lp_buffer_chars(&accepted));
}

int lp_option_choice(const lp_arguments *arguments, const char *name, const char *const *choices,
                     int fallback) {
    const char *text = lp_option_text(arguments, name);
    return text ? lp_choice_of(name, text, choices) : fallback;
}

double lp_fraction_of(const char *name, const char *value, double most) {
    char *end;
    double fraction = strtod(value, &end) / 100;
    if (end == value || end != value + strspn(value, "0123456789.") ||
        (*end && strcmp(end, "%") != 0) || fraction > most)
        lp_option_refuse(name, value,
                         most <= 1 ? "a percentage from 0 to 100, as in 2.5"
                                   : "a percentage, as in 10% or 2.5%");
    return fraction;
}
