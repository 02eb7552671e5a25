#include "cli/suggestion.h"

#include "base/bytes.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define LONGEST_WORD 63

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0)
                best = LP_MIN(cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]),
                              LP_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = LP_MIN(best, cost[i - 2][j - 2] + 1u);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_size][b_size];
}

void lp_suggestion_offer(lp_suggestion *suggestion, const char *known) {
    size_t typed_size = strlen(suggestion->typed), known_size = strlen(known);
    if (typed_size < 2 || typed_size > LONGEST_WORD || known_size > LONGEST_WORD)
        return;
    size_t allowed = typed_size < 5 ? 1 : typed_size < 10 ? 2 : 3;
    size_t distance = edit_distance(suggestion->typed, typed_size, known, known_size);
    if (known_size >= 3 &&
        strncasecmp(suggestion->typed, known, LP_MIN(typed_size, known_size)) == 0)
        distance = LP_MIN(distance, allowed);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}
