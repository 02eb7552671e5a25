/* A comparison in sentences, the same for the command line and the viewer. */
#ifndef LAPSE_COMPARE_WORDING_H
#define LAPSE_COMPARE_WORDING_H

#include "compare/findings.h"

typedef enum lp_sentence_kind {
    LP_HEADLINE, /* there is one, and it comes first */
    LP_DETAIL,
    LP_ADVICE /* what would help to decide */
} lp_sentence_kind;

typedef void lp_sentence_sink(void *context, lp_sentence_kind kind, const char *text);

/* False if memory ran out. */
bool lp_describe_diff(const lp_diff *diff, lp_sentence_sink *say, void *context);

#endif
