#include "query/kind.h"

#define LP_REGISTER(name) extern const lp_kind lp_##name##_kind;
#include "kinds/kinds.def"

const lp_kind *const lp_kinds[] = {
#define LP_REGISTER(name) &lp_##name##_kind,
#include "kinds/kinds.def"
    NULL};
