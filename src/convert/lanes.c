#include "convert/lanes.h"

#include <stdbool.h>
#include <stdlib.h>

static void update(int64_t *tree, size_t node) {
    int64_t left = tree[2 * node], right = tree[2 * node + 1];
    tree[node] = left < right ? left : right;
}

static bool double_lanes(lp_lane_chooser *lanes) {
    size_t leaves = lanes->leaves ? 2 * lanes->leaves : 1;
    int64_t *tree = leaves <= LP_MAX_LANES ? calloc(2 * leaves, sizeof *tree) : NULL;
    if (!tree)
        return false;
    for (size_t lane = 0; lane < leaves; lane++)
        tree[leaves + lane] =
            lane < lanes->leaves ? lanes->free_at[lanes->leaves + lane] : INT64_MIN;
    for (size_t node = leaves - 1; node > 0; node--)
        update(tree, node);
    free(lanes->free_at);
    *lanes = (lp_lane_chooser){tree, leaves};
    return true;
}

size_t lp_lanes_take(lp_lane_chooser *lanes, int64_t begin, int64_t end) {
    if ((!lanes->leaves || lanes->free_at[1] > begin) && !double_lanes(lanes))
        return LP_NO_LANE;
    size_t leaf = 1;
    while (leaf < lanes->leaves)
        leaf = lanes->free_at[2 * leaf] <= begin ? 2 * leaf : 2 * leaf + 1;
    lanes->free_at[leaf] = end;
    for (size_t node = leaf / 2; node > 0; node /= 2)
        update(lanes->free_at, node);
    return leaf - lanes->leaves;
}

void lp_lanes_free(lp_lane_chooser *lanes) {
    free(lanes->free_at);
    *lanes = (lp_lane_chooser){0};
}
