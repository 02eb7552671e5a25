/* Keeps the first so many, in some order, of any number of elements: in memory for twice as many,
 * and at one comparison for each that does not make it. */
#ifndef LAPSE_COMMON_RANKING_H
#define LAPSE_COMMON_RANKING_H

#include <stdbool.h>
#include <stddef.h>

/* Set the first five fields and zero the rest. */
typedef struct lp_ranking {
    size_t limit; /* at least 1 */
    size_t element_size;
    int (*compare)(const void *a, const void *b, void *context);
    const void *context;
    void (*release)(void *element); /* for those that drop out; may be null */

    void *elements;
    size_t count, capacity;
    bool is_full;
} lp_ranking;

/* False if the element is certain not to make it, which saves preparing a copy. */
bool lp_ranking_wants(const lp_ranking *ranking, const void *element);
/* If memory runs out it releases the element and returns false. */
bool lp_ranking_add(lp_ranking *ranking, void *element);
/* Puts `elements` in order, and cuts them to the limit. */
void lp_ranking_finish(lp_ranking *ranking);
void lp_ranking_free(lp_ranking *ranking);

#endif
