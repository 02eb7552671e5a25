/* Call trees of sites, merged over the filter's tracks, from one scan of the zones.
 *
 * Top-down, a node is a path of calls, and the filter's names choose the roots: the outermost zones
 * that match. Bottom-up, a root is a site that matches, below it are its callers, and every node
 * holds the figures of the root's zones that were reached by that chain. The same zones count
 * as in statistics, and the times of those that are unfinished or not wholly in range are apart. */
#ifndef LAPSE_KINDS_ZONES_TREE_TREE_H
#define LAPSE_KINDS_ZONES_TREE_TREE_H

#include "kinds/zones/partial_zones.h"

typedef struct lp_tree_request {
    lp_filter filter;
    bool bottom_up;
    unsigned max_depth; /* levels to keep; 0 for all */
    double min_share;   /* of total_ns; lighter nodes go, unless they have unfinished zones */
} lp_tree_request;

typedef struct lp_tree_node {
    lapse_id site;
    uint32_t depth;
    uint64_t count, unfinished, discarded;
    int64_t total_ns, self_ns, discarded_ns;
    lp_partial_times partial;
} lp_tree_node;

/* All its time in the range, partial zones included: the total top-down, and self time bottom-up.
 */
static inline int64_t lp_tree_weight(const lp_tree_node *node, bool bottom_up) {
    return bottom_up ? lp_wrapping_add(node->self_ns, node->partial.self_ns)
                     : lp_wrapping_add(node->total_ns, node->partial.total_ns);
}

/* Each node is followed by its subtree. Siblings come heaviest first. */
typedef struct lp_tree {
    lp_tree_node *nodes;
    size_t count;
    int64_t total_ns; /* the weight of all roots */
    bool pruned;      /* some node was left out */
} lp_tree;

bool lp_tree_compute(lapse_trace *trace, const lp_tree_request *request, lp_tree *tree);
void lp_tree_free(lp_tree *tree);

#endif
