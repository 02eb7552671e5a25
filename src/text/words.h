/* The words for the values of the model's enums, the same in every command, in SQL and in the
 * viewer's API. A file may hold a value that has no word, and that gives null. */
#ifndef LAPSE_TEXT_WORDS_H
#define LAPSE_TEXT_WORDS_H

#include <lapse/model.h>
#include <stdbool.h>

#define LP_WORD_AT(words, index) \
    ((uint64_t)(index) < sizeof(words) / sizeof *(words) ? (words)[index] : NULL)

/* From LAPSE_TRACE to LAPSE_FATAL, and then null. */
extern const char *const lp_severity_words[LAPSE_FATAL + 2];

const char *lp_plot_format_word(int64_t format);
/* "thread", "fiber" or "lane". */
const char *lp_track_kind_word(const lapse_definition *track);

static inline bool lp_is_queue(const lapse_definition *track) {
    return track->kind == LAPSE_DEFINES_FIBER && (track->flags & LAPSE_FIBER_IS_QUEUE);
}

#endif
