/* Registers the kinds, in the order in which --help lists their commands. */
#include "query/kind.h"

/* clang-format off */
#define KINDS(X) \
    X(zones) \
    X(samples) \
    X(frames) \
    X(locks) \
    X(ranks) \
    X(memory) \
    X(messages) \
    X(plots) \
    X(flows) \
    X(switches) \
    X(compare)
/* clang-format on */

#define DECLARE(name) extern const lp_kind lp_##name##_kind;
#define ADDRESS(name) &lp_##name##_kind,

KINDS(DECLARE)
const lp_kind *const lp_kinds[] = {KINDS(ADDRESS) NULL};
