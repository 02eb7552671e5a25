/* Both trees are made from the call paths in the same way. A node stands for a set of members, each
 * a path whose figures it sums and a path that says where the member has got to. Top-down the two
 * are the same and step to the children; bottom-up the first stays and the second steps to its
 * parent. The members of the next level, grouped by site, are the node's children. */
#include "kinds/zones/tree/tree.h"

#include "common/containers.h"
#include "kinds/zones/tree/call_paths.h"
#include "query/arithmetic.h"

#include <stdlib.h>

typedef struct member {
    uint32_t counted, at;
} member;

typedef struct members {
    member *all;
    size_t count, capacity;
} members;

typedef struct group {
    lp_tree_node node;
    int64_t weight;
    size_t first, end; /* its members */
} group;

typedef struct builder {
    const lp_tree_request *request;
    const lp_call_path *paths;
    lp_tree *tree;
    size_t capacity;
} builder;

static bool add_member(members *set, uint32_t counted, uint32_t at) {
    member *added = LP_APPEND(set->all, set->count, set->capacity);
    if (added)
        *added = (member){counted, at};
    return added;
}

static int compare_members(const void *left, const void *right, void *context) {
    const lp_call_path *paths = context;
    const member *a = left, *b = right;
    int orders[] = {LP_COMPARE(paths[a->at].key.site, paths[b->at].key.site),
                    LP_COMPARE(paths[a->counted].number, paths[b->counted].number)};
    return LP_FIRST_ORDER(orders);
}

LP_ORDER(compare_groups, group, LP_FALLING(weight), LP_RISING(node.site));

/* Leaves out a recursion, which is inside a member that has its time already. */
static void count_once(const lp_call_path *path, int64_t *ns, uint32_t *covered_to) {
    if (path->number <= *covered_to)
        *ns = 0;
    else if (*ns)
        *covered_to = path->number + path->size;
}

/* Sums the members from `first` on that have the same site. */
static group sum_group(const builder *self, const members *set, size_t first, uint32_t depth) {
    const lp_call_path *paths = self->paths;
    group sum = {.node.site = paths[set->all[first].at].key.site, .first = first, .end = first};
    uint32_t covered_to = 0, partial_covered_to = 0;
    for (; sum.end < set->count && paths[set->all[sum.end].at].key.site == sum.node.site;
         sum.end++) {
        const lp_call_path *counted = &paths[set->all[sum.end].counted];
        lp_tree_node figures = counted->figures;
        if (self->request->bottom_up && depth == 0)
            figures.total_ns = lp_wrapping_subtract(figures.total_ns, counted->recursive_ns);
        else
            count_once(counted, &figures.total_ns, &covered_to);
        count_once(counted, &figures.partial.total_ns, &partial_covered_to);
        lp_add_figures(&sum.node, &figures);
    }
    sum.weight =
        lp_wrapping_add(lp_tree_weight(&sum.node, self->request->bottom_up), sum.node.discarded_ns);
    return sum;
}

static bool step_members(const builder *self, const members *set, const group *from,
                         members *next) {
    for (const member *old = set->all + from->first; old < set->all + from->end; old++) {
        const lp_call_path *at = &self->paths[old->at];
        if (self->request->bottom_up) {
            if (at->key.parent && !add_member(next, old->counted, at->key.parent))
                return false;
            continue;
        }
        for (uint32_t child = at->first_child; child; child = self->paths[child].next_sibling)
            if (!add_member(next, child, child))
                return false;
    }
    return true;
}

/* Recurses no deeper than LAPSE_MAX_DEPTH. */
static bool add_level(builder *self, members *set, uint32_t depth) {
    lp_tree *tree = self->tree;
    if (self->request->max_depth && depth >= self->request->max_depth) {
        tree->pruned |= set->count > 0;
        return true;
    }
    lp_sort(set->all, set->count, sizeof *set->all, compare_members, self->paths);
    group *groups = NULL;
    size_t count = 0, capacity = 0;
    bool succeeded = true;
    for (size_t first = 0;
         first < set->count && (succeeded = LP_APPEND(groups, count, capacity));) {
        groups[count - 1] = sum_group(self, set, first, depth);
        first = groups[count - 1].end;
        if (depth == 0)
            lp_accumulate(&tree->total_ns, groups[count - 1].weight);
    }
    lp_sort(groups, count, sizeof *groups, compare_groups, NULL);
    for (size_t i = 0; succeeded && i < count; i++) {
        if (!groups[i].node.unfinished &&
            (double)groups[i].weight < self->request->min_share * (double)tree->total_ns) {
            tree->pruned = true;
            continue;
        }
        groups[i].node.depth = depth;
        lp_tree_node *node = LP_APPEND(tree->nodes, tree->count, self->capacity);
        if (node)
            *node = groups[i].node;
        members next = {0};
        succeeded =
            node && step_members(self, set, &groups[i], &next) && add_level(self, &next, depth + 1);
        free(next.all);
    }
    free(groups);
    return succeeded;
}

static bool find_roots(const builder *self, const lapse_trace *trace, size_t count,
                       members *roots) {
    bool *in_root = calloc(count, sizeof *in_root), succeeded = in_root;
    for (uint32_t i = 1; succeeded && i < count; i++) {
        const lp_call_path *path = &self->paths[i];
        in_root[i] = !self->request->bottom_up && in_root[path->key.parent];
        if (!in_root[i] && lp_filter_has_name(&self->request->filter, trace, path->key.site)) {
            in_root[i] = true;
            succeeded = add_member(roots, i, i);
        }
    }
    free(in_root);
    return succeeded;
}

bool lp_tree_compute(lapse_trace *trace, const lp_tree_request *request, lp_tree *tree) {
    *tree = (lp_tree){0};
    size_t count;
    lp_call_path *paths = lp_call_paths_gather(trace, &request->filter, &count);
    builder self = {request, paths, tree, 0};
    members roots = {0};
    bool succeeded =
        paths && find_roots(&self, trace, count, &roots) && add_level(&self, &roots, 0);
    free(roots.all);
    free(paths);
    if (!succeeded)
        lp_tree_free(tree);
    return succeeded;
}

void lp_tree_free(lp_tree *tree) {
    free(tree->nodes);
    *tree = (lp_tree){0};
}
