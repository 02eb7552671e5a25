#include "query/warnings.h"

#include "query/names.h"
#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>

bool lp_warning_bears_on(const lapse_warning *warning, unsigned topics) {
    char word[64];
    (void)snprintf(word, sizeof word, " %s ", warning->kind);
    LP_FOR_EACH_KIND (kind)
        if (kind->warnings && strstr(kind->warnings, word))
            return topics >> kind->family & 1;
    if (strcmp(warning->kind, LP_NO_SYMBOLS_WARNING) == 0)
        return topics & LP_ABOUT_STACKS;
    return strcmp(warning->kind, "openmp_no_lines") != 0;
}

typedef struct warning_place {
    struct warning_key {
        const char *kind, *text;
    } key;
    size_t index_plus_one;
} warning_place;

static lapse_warning *find_or_add(lp_warnings *warnings, lapse_text kind, lapse_text text) {
    if (!warnings->index.key_size)
        warnings->index = LP_RECORDS_OF(struct warning_key, warning_place);
    if (!lp_text_pool_keep(&warnings->texts, &kind) || !lp_text_pool_keep(&warnings->texts, &text))
        return NULL;
    struct warning_key key = {kind.size ? kind.bytes : "", text.size ? text.bytes : ""};
    warning_place *place = lp_records_get(&warnings->index, &key);
    if (place && !place->index_plus_one &&
        LP_APPEND(warnings->warnings, warnings->count, warnings->capacity)) {
        warnings->warnings[warnings->count - 1] = (lapse_warning){key.kind, key.text, 0};
        place->index_plus_one = warnings->count;
    }
    return place && place->index_plus_one ? &warnings->warnings[place->index_plus_one - 1] : NULL;
}

void lp_warnings_add(lp_warnings *warnings, const char *kind, const char *text, uint64_t count) {
    if (!warnings)
        return;
    lapse_warning *warning = find_or_add(warnings, lp_text_of(kind), lp_text_of(text));
    if (warning)
        warning->count += count;
    warnings->failed |= !warning;
}

void lp_warnings_add_built(lp_warnings *warnings, const char *kind, lp_buffer *text,
                           uint64_t count) {
    lp_warnings_add(warnings, kind, lp_buffer_chars(text), count);
    warnings->failed |= text->failed;
    lp_buffer_free(text);
}

void lp_warn_of_misuse(lp_warnings *warnings, const lapse_trace *trace, const lapse_event *event,
                       const char *noun, const char *kind, const char *what_happened) {
    if (!warnings)
        return;
    lp_buffer text = {0};
    lp_put_format(&text, "%s ", noun);
    lp_put_name_and_place(&text, trace, event->subject);
    lp_put_format(&text, ": %s, %s", what_happened, event->zone_site ? "in " : "outside any zone");
    lp_put_name_and_place(&text, trace, event->zone_site);
    lp_put_chars(&text, ".");
    lp_warnings_add_built(warnings, kind, &text, 1);
}

void lp_warnings_free(lp_warnings *warnings) {
    free(warnings->warnings);
    lp_text_pool_free(warnings->texts);
    lp_records_free(&warnings->index);
    *warnings = (lp_warnings){0};
}
