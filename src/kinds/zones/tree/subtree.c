#include "kinds/zones/tree/subtree.h"

#include <stdlib.h>

/* The nodes [first, end), of which those at `depth` are siblings. */
typedef struct forest {
    size_t first, end;
    uint32_t depth;
} forest;

static forest below(const lp_tree *tree, size_t index) {
    forest children = {index + 1, index + 1, tree->nodes[index].depth + 1};
    while (children.end < tree->count && tree->nodes[children.end].depth >= children.depth)
        children.end++;
    return children;
}

static forest follow_path(const lp_tree *tree, const lp_subtree_request *request, int64_t *weight) {
    forest at = {0, tree->count, 0};
    *weight = tree->total_ns;
    for (size_t step = 0; step < request->path_length; step++) {
        size_t i = at.first;
        while (i < at.end &&
               (tree->nodes[i].depth != at.depth || tree->nodes[i].site != request->path[step]))
            i++;
        *weight = i < at.end ? lp_tree_weight(&tree->nodes[i], request->bottom_up) : 0;
        if (i == at.end)
            return (forest){0};
        at = below(tree, i);
    }
    return at;
}

/* Stops one past the limit. */
static bool select_from(const lp_tree *tree, const lp_subtree_request *request, forest among,
                        double min_weight, lp_subtree *subtree) {
    size_t open[LAPSE_MAX_DEPTH + 1]; /* the selected ancestors of the node in hand */
    size_t open_count = 0, siblings = 0;
    subtree->count = 0;
    for (size_t i = among.first; i < among.end && subtree->count <= LP_MAX_SUBTREE_NODES; i++) {
        const lp_tree_node *node = &tree->nodes[i];
        size_t level = node->depth - among.depth;
        if (level > open_count || level > LAPSE_MAX_DEPTH)
            continue;
        open_count = level;
        if (level)
            subtree->nodes[open[level - 1]].children++;
        if (level ? (double)lp_tree_weight(node, request->bottom_up) < min_weight
                  : siblings++ >= LP_MAX_SUBTREE_CHILDREN)
            continue;
        if (!LP_RESERVE(subtree->nodes, subtree->capacity, subtree->count + 1))
            return false;
        open[open_count++] = subtree->count;
        subtree->nodes[subtree->count++] = (lp_subtree_node){node, 0};
    }
    return true;
}

bool lp_subtree_select(const lp_tree *tree, const lp_subtree_request *request,
                       lp_subtree *subtree) {
    *subtree = (lp_subtree){0};
    forest among = follow_path(tree, request, &subtree->weight);
    double min_weight = (double)subtree->weight / (double)request->parts;
    while (select_from(tree, request, among, min_weight, subtree)) {
        if (subtree->count <= LP_MAX_SUBTREE_NODES)
            return true;
        min_weight = LP_MAX(2 * min_weight, 1);
    }
    free(subtree->nodes);
    return false;
}
