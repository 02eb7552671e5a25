/* Every path of calls that occurs, with its figures: what tree.c arranges for showing. */
#ifndef LAPSE_KINDS_ZONES_TREE_CALL_PATHS_H
#define LAPSE_KINDS_ZONES_TREE_CALL_PATHS_H

#include "kinds/zones/tree/tree.h"

typedef struct lp_call_path {
    struct lp_call_path_key {
        uint32_t parent; /* an index */
        lapse_id site;
    } key;
    lp_tree_node figures; /* but for site and depth */
    int64_t recursive_ns, discarded_children_ns;
    uint32_t first_child, next_sibling;
    /* In a depth-first walk, its descendants are numbered from `number` + 1 to `number` + `size`.
     */
    uint32_t number, size;
} lp_call_path;

/* An array from malloc. Path 0 is the root, above all zones, and stands for "none" in links; a path
 * comes after its parent. */
lp_call_path *lp_call_paths_gather(lapse_trace *trace, const lp_filter *filter, size_t *count);

void lp_add_figures(lp_tree_node *sum, const lp_tree_node *figures);

#endif
