/* Call trees of sites, merged over the filter's tracks, from one scan of the zones.
 *
 * Top-down, a node is a path of calls, and the filter's names choose the roots: the outermost zones
 * that match. Bottom-up, a root is a site that matches, below it are its callers, and every node
 * holds the figures of the root's zones that were reached by that chain. A zone that is unfinished
 * or not wholly in range is not counted, but its node's total still covers its children's. */
#ifndef LAPSE_ANALYSIS_TREE_H
#define LAPSE_ANALYSIS_TREE_H

#include "analysis/filter.h"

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
} lp_tree_node;

/* Each node is followed by its subtree. Siblings come heaviest first: by total top-down, and by
 * self time bottom-up. */
typedef struct lp_tree {
    lp_tree_node *nodes;
    size_t count;
    int64_t total_ns; /* the weight of all roots */
    bool pruned;      /* some node was left out */
} lp_tree;

bool lp_tree_compute(lapse_trace *trace, const lp_tree_request *request, lp_tree *tree);
void lp_tree_free(lp_tree *tree);

#endif
