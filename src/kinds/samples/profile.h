/* Where the samples fell: by stack, and from that by function, by line and as a call tree.
 *
 * One pass sums the samples of each distinct stack, so all else costs in proportion to the stacks
 * and not to the samples. Inlined code counts under the real function, unless the profile shows it.
 */
#ifndef LAPSE_KINDS_SAMPLES_PROFILE_H
#define LAPSE_KINDS_SAMPLES_PROFILE_H

#include "base/map.h"
#include "kinds/samples/samples.h"
#include "kinds/zones/tree/tree.h"
#include "store/calls.h"

typedef struct lp_cost {
    uint64_t samples;
    int64_t ns;
} lp_cost;

static inline void lp_add_cost(lp_cost *sum, lp_cost cost) {
    sum->samples += cost.samples;
    sum->ns = lp_wrapping_add(sum->ns, cost.ns);
}

typedef struct lp_stack_cost {
    lapse_stack_id stack;
    lp_cost cost;
} lp_stack_cost;

typedef struct lp_profile {
    lp_stack_cost *stacks; /* from malloc; heaviest first */
    size_t count;
    lp_cost all;
    lp_cost cut;        /* of those, the ones whose stacks are cut short */
    bool shows_inlined; /* as functions of their own; the caller sets it */
} lp_profile;

/* The filter's names are not looked at. */
bool lp_profile_compute(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds inside,
                        lp_profile *profile);
/* Puts the heaviest stack first. */
void lp_profile_sort(lp_profile *profile);
/* Fills in a zeroed one from records of lp_stack_cost, which it takes over. */
void lp_profile_take_stacks(const lapse_trace *trace, lp_records *stacks, lp_profile *profile);

/* A function, a line, a file, a module, or a thread, which is then the key. Code with no line
 * counts under its function, and code with no file under its module. */
typedef struct lp_hot_spot {
    uint64_t key;
    lapse_function_id function; /* of a line with several, that in the heaviest stack */
    lp_call_place place; /* likewise; a function's is one where it was innermost, if any is */
    lp_cost self;
    lp_cost total;     /* with what it called; a sample counts once, however often it recurs */
    size_t last_stack; /* while summing */
} lp_hot_spot;

typedef struct lp_hot_spots {
    lp_hot_spot *spots; /* from malloc */
    size_t count;
} lp_hot_spots;

typedef enum lp_spot_kind {
    LP_FUNCTIONS,
    LP_LINES,
    LP_FILES,
    LP_MODULES,
    LP_THREADS
} lp_spot_kind;
/* Such as "functions"; a null ends them. */
extern const char *const lp_spot_kinds[];
/* Costs descend and names ascend. */
typedef enum lp_spot_order {
    LP_SPOTS_BY_SELF,
    LP_SPOTS_BY_TOTAL,
    LP_SPOTS_BY_NAME
} lp_spot_order;

bool lp_profile_spots(const lapse_trace *trace, const lp_profile *profile, lp_spot_kind kind,
                      lp_spot_order order, lp_hot_spots *spots);

/* The same for LP_THREADS, which a profile does not tell apart. */
bool lp_thread_spots(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds inside,
                     lp_spot_order order, lp_hot_spots *spots);

/* That of its function, file, module or thread. It may lie in `room`, which is cleared. */
const char *lp_spot_name(const lapse_trace *trace, const lp_hot_spot *spot, lp_spot_kind kind,
                         lp_buffer *room);

/* Where a function is defined, or which line it is. The file may be empty, and the line 0. */
typedef struct lp_source_line {
    const char *file;
    int32_t line;
} lp_source_line;

lp_source_line lp_spot_source(const lapse_trace *trace, const lp_hot_spot *spot, lp_spot_kind kind);

/* As lp_tree_compute, with only the names of the request's filter. A node's `site` is a function,
 * and its `count` is of samples. Of a tree with millions of nodes, the lightest are left out. */
bool lp_profile_tree(const lapse_trace *trace, const lp_profile *profile,
                     const lp_tree_request *request, lp_tree *tree);

#endif
