/* The call tree of a profile. Stacks come heaviest first, so the nodes that find no room are light.
 */
#include "common/containers.h"
#include "kinds/samples/profile.h"
#include "query/progress.h"
#include "text/text.h"

#include <stdlib.h>

#define MOST_NODES 1000000
#define STACKS_PER_REPORT 1024

typedef struct branch {
    struct branch_key {
        uint32_t parent; /* an index plus one */
        lapse_function_id function;
    } key;
    lp_tree_node node;
    uint32_t first_child, next_sibling; /* likewise */
} branch;

typedef struct grower {
    const lapse_trace *trace;
    const lp_tree_request *request;
    lp_records branches;
    lp_tree *tree;
    bool shows_inlined;
} grower;

static bool is_root(const grower *self, lapse_function_id function) {
    return lp_patterns_match(self->request->filter.names,
                             lp_text_of(lp_function_of(self->trace, function)->name));
}

static bool add_stack(grower *self, const lp_stack_cost *stack) {
    const lp_tree_request *request = self->request;
    lapse_function_id functions[LP_MAX_CALLS];
    unsigned count = lp_functions_of(self->trace, stack->stack, self->shows_inlined, functions);
    while (!request->bottom_up && count && !is_root(self, functions[count - 1]))
        count--;
    if (!count || (request->bottom_up && !is_root(self, functions[0])))
        return true;
    self->tree->total_ns = lp_wrapping_add(self->tree->total_ns, stack->cost.ns);
    struct branch_key key = {0};
    for (unsigned depth = 0; depth < count; depth++) {
        key.function = functions[request->bottom_up ? depth : count - 1 - depth];
        if ((request->max_depth && depth == request->max_depth) ||
            (self->branches.count >= MOST_NODES && !lp_records_find(&self->branches, &key))) {
            self->tree->pruned = true;
            break;
        }
        branch *at = lp_records_get(&self->branches, &key);
        if (!at)
            return false;
        at->node.site = key.function;
        at->node.depth = depth;
        at->node.count += stack->cost.samples;
        at->node.total_ns = lp_wrapping_add(at->node.total_ns, stack->cost.ns);
        if (request->bottom_up || depth + 1 == count)
            at->node.self_ns = lp_wrapping_add(at->node.self_ns, stack->cost.ns);
        key.parent = (uint32_t)(at - (branch *)self->branches.all) + 1;
    }
    return true;
}

static int lightest_first(const void *left, const void *right, void *context) {
    const branch *all = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = LP_COMPARE(all[a].node.total_ns, all[b].node.total_ns);
    return order ? order : LP_COMPARE(b, a);
}

/* Returns the first root. Each branch goes to the front of its list, so the heaviest end up first.
 */
static uint32_t link_branches(grower *self, uint32_t *order) {
    branch *all = self->branches.all;
    for (uint32_t i = 0; i < self->branches.count; i++)
        order[i] = i;
    lp_sort(order, self->branches.count, sizeof *order, lightest_first, all);
    uint32_t first_root = 0;
    for (size_t i = 0; i < self->branches.count; i++) {
        branch *next = &all[order[i]];
        uint32_t *list = next->key.parent ? &all[next->key.parent - 1].first_child : &first_root;
        if ((double)next->node.total_ns < self->request->min_share * (double)self->tree->total_ns) {
            self->tree->pruned = true;
            continue;
        }
        next->next_sibling = *list;
        *list = order[i] + 1;
    }
    return first_root;
}

static void list_branches(const branch *all, uint32_t first, lp_tree *tree) {
    for (uint32_t at = first; at; at = all[at - 1].next_sibling) {
        tree->nodes[tree->count++] = all[at - 1].node;
        list_branches(all, all[at - 1].first_child, tree);
    }
}

bool lp_profile_tree(const lapse_trace *trace, const lp_profile *profile,
                     const lp_tree_request *request, lp_tree *tree) {
    *tree = (lp_tree){0};
    grower self = {trace, request, LP_RECORDS_OF(struct branch_key, branch), tree,
                   profile->shows_inlined};
    bool going = true;
    for (size_t i = 0; going && i < profile->count; i++)
        going = (i % STACKS_PER_REPORT || lp_progress_report((double)i / (double)profile->count)) &&
                add_stack(&self, &profile->stacks[i]);
    uint32_t *order = going ? malloc((self.branches.count + 1) * sizeof *order) : NULL;
    tree->nodes = order ? malloc((self.branches.count + 1) * sizeof *tree->nodes) : NULL;
    if (tree->nodes && self.branches.count)
        list_branches(self.branches.all, link_branches(&self, order), tree);
    free(order);
    lp_records_free(&self.branches);
    return tree->nodes;
}
