/* A list of warnings, one for each kind and text, and the record that a warning is stored as.
 *
 * A record holds the count so far, not an increase, so saying it twice changes nothing. */
#ifndef LAPSE_FORMAT_WARNINGS_H
#define LAPSE_FORMAT_WARNINGS_H

#include "../base/bytes.h"
#include "../base/map.h"

#include "../../include/lapse/model.h"

#define LP_MAX_TEXTS_OF_A_KIND 256

/* A zeroed struct is empty. */
typedef struct lp_warning_table {
    lapse_warning **items; /* in order of first mention; a warning never moves */
    size_t count, capacity;
    lp_map places;        /* lp_warning_key to one more than the index */
    lp_map texts_of_kind; /* hash of a kind to how many texts it has */
} lp_warning_table;

/* The warning with this kind and text, made with count 0 if it is new. Once a kind has
 * LP_MAX_TEXTS_OF_A_KIND texts, further ones share a general text. Null if memory runs out. */
lapse_warning *lp_warnings_entry(lp_warning_table *warnings, const char *kind, const char *text);
void lp_warning_table_free(lp_warning_table *warnings);

uint64_t lp_warning_key(const char *kind, const char *text);

void lp_put_warning(lp_buffer *records, const lapse_warning *warning);
/* The strings point into the input. */
lapse_warning lp_get_warning(lp_input *records);

#endif
