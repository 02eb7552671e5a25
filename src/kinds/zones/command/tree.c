#include "kinds/zones/command/output.h"
#include "kinds/zones/command/tree_options.h"

typedef struct shown_tree {
    const lp_tree *tree;
    bool bottom_up;
} shown_tree;

static lp_cell share_of(const void *node, lp_cell_context *context) {
    const shown_tree *shown = context->data;
    return lp_real_cell((double)lp_tree_weight(node, shown->bottom_up) /
                        (double)LP_MAX(shown->tree->total_ns, 1));
}

enum {
    HAS_DISCARDS = LP_BOTTOM_UP << 1,
    HAS_UNFINISHED = LP_BOTTOM_UP << 2,
    PARTIAL_DOWN = LP_BOTTOM_UP << 3,
    PARTIAL_UP = LP_BOTTOM_UP << 4
};

/* clang-format off */
#define NODE(member) LP_FIELD(lp_tree_node, member)
const lp_column lp_tree_columns[] = {
    LP_TREE_COLUMNS("zone", NODE(depth), LP_AS_NAME, NODE(site)),
    {"count", LP_AS_COUNT, NODE(count), "of the zones with this path of calls", .title = "count"},
    {"total_ns", LP_AS_DURATION, NODE(total_ns), LP_LIKEWISE, .title = "total"},
    {"self_ns", LP_AS_DURATION, NODE(self_ns), LP_LIKEWISE, .title = "self"},
    {"partial", LP_AS_COUNT, NODE(partial.count), "the same of its partial zones"},
    {"partial_total_ns", LP_AS_DURATION, NODE(partial.total_ns), LP_LIKEWISE, .title = "partial",
     .title_when = PARTIAL_DOWN},
    {"partial_self_ns", LP_AS_DURATION, NODE(partial.self_ns), LP_LIKEWISE, .title = "its self",
     .title_when = PARTIAL_DOWN},
    {NULL, LP_AS_DURATION, NODE(partial.self_ns), .title = "partial self", .when = PARTIAL_UP},
    {NULL, LP_AS_SHARE, LP_GOT_BY(share_of), .title = "of total", .when = LP_TOP_DOWN},
    {NULL, LP_AS_SHARE, LP_GOT_BY(share_of), .title = "of self", .when = LP_BOTTOM_UP},
    {"discarded", LP_AS_COUNT, NODE(discarded), "as in `zones`", .title = "discarded",
     .title_when = HAS_DISCARDS},
    {"discarded_ns", LP_AS_DURATION, NODE(discarded_ns), LP_LIKEWISE, .title = "their time",
     .title_when = HAS_DISCARDS},
    {"unfinished", LP_AS_COUNT, NODE(unfinished), LP_LIKEWISE, .title = "unfinished",
     .title_when = HAS_UNFINISHED},
    LP_PLACE_COLUMNS("where", NODE(site)),
    {0}};
/* clang-format on */

bool lp_write_stats_tree(const lp_stats_job *job) {
    const lp_arguments *arguments = job->arguments;
    lp_tree_request request = lp_option_tree(arguments, job->report, &job->filter);
    size_t limit = lp_tree_limit(arguments, job->report);
    lp_tree tree;
    lp_require_memory(lp_tree_compute(job->trace, &request, &tree));

    bool up = request.bottom_up;
    unsigned conditions = up ? LP_BOTTOM_UP : LP_TOP_DOWN, partial = up ? PARTIAL_UP : PARTIAL_DOWN;
    for (size_t i = 0; i < tree.count; i++)
        conditions |= (tree.nodes[i].discarded ? HAS_DISCARDS : 0) |
                      (tree.nodes[i].unfinished ? HAS_UNFINISHED : 0) |
                      (tree.nodes[i].partial.count ? partial : 0);
    shown_tree shown = {&tree, up};
    LP_WRITE_TABLE(job->report, tree.nodes, LP_MIN(tree.count, limit), limit, "nodes",
                   lp_tree_columns, job->trace, &shown, conditions);
    if (conditions & partial)
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "Partial: time in zones that are unfinished or reach beyond the range. The "
                       "shares include it.");
    return lp_finish_tree(arguments, job->report, &request, &tree);
}
