/* The part of a call tree that is worth sending: what is below one node and wide enough to see. */
#ifndef LAPSE_KINDS_ZONES_TREE_SUBTREE_H
#define LAPSE_KINDS_ZONES_TREE_SUBTREE_H

#include "kinds/zones/tree/tree.h"

#define LP_MAX_SUBTREE_CHILDREN 1000
#define LP_MAX_SUBTREE_NODES 20000

typedef struct lp_subtree_request {
    bool bottom_up;       /* as the tree was computed */
    const lapse_id *path; /* sites from a root down; none for the whole tree */
    size_t path_length;
    int64_t parts;
} lp_subtree_request;

typedef struct lp_subtree_node {
    const lp_tree_node *node;
    size_t children; /* those left out too */
} lp_subtree_node;

typedef struct lp_subtree {
    lp_subtree_node *nodes; /* from malloc; in the tree's order */
    size_t count, capacity;
    int64_t weight; /* of the node at the path, or of all roots */
} lp_subtree;

/* Takes the heaviest children of the node, and below them what weighs at least 1 / `parts` of it,
 * or as much more as keeps to the limit. It is empty if there is no such path. False if memory runs
 * out. */
bool lp_subtree_select(const lp_tree *tree, const lp_subtree_request *request, lp_subtree *subtree);

#endif
