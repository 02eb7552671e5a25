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

#define NODE(member) LP_FIELD(lp_tree_node, member)

bool lp_write_stats_tree(const lp_stats_job *job) {
    const lp_arguments *arguments = job->arguments;
    lp_tree_request request = lp_option_tree(arguments, job->report, &job->filter);
    size_t limit = lp_tree_limit(arguments, job->report);
    lp_tree tree;
    lp_require_memory(lp_tree_compute(job->trace, &request, &tree));

    bool discards = false, unfinished = false, partial = false;
    for (size_t i = 0; i < tree.count; i++) {
        discards |= tree.nodes[i].discarded > 0;
        unfinished |= tree.nodes[i].unfinished > 0;
        partial |= tree.nodes[i].partial.count > 0;
    }
    bool up = request.bottom_up;
    const char *partial_self = up ? "partial self" : "its self";
    const lp_column columns[] = {
        {"depth", LP_AS_INTEGER, NODE(depth), .flags = LP_INDENTS_NEXT},
        {"name", LP_AS_NAME, NODE(site), LP_SHORT_TITLE(up ? "zone, and its callers" : "zone")},
        {"count", LP_AS_COUNT, NODE(count), .title = "count"},
        {"total_ns", LP_AS_DURATION, NODE(total_ns), .title = "total"},
        {"self_ns", LP_AS_DURATION, NODE(self_ns), .title = "self"},
        {"partial", LP_AS_COUNT, NODE(partial.count)},
        {"partial_total_ns", LP_AS_DURATION, NODE(partial.total_ns),
         .title = partial && !up ? "partial" : NULL},
        {"partial_self_ns", LP_AS_DURATION, NODE(partial.self_ns),
         .title = partial ? partial_self : NULL},
        {NULL, LP_AS_SHARE, LP_GOT_BY(share_of), .title = up ? "of self" : "of total"},
        {"discarded", LP_AS_COUNT, NODE(discarded), .title = discards ? "discarded" : NULL},
        {"discarded_ns", LP_AS_DURATION, NODE(discarded_ns),
         .title = discards ? "their time" : NULL},
        {"unfinished", LP_AS_COUNT, NODE(unfinished), .title = unfinished ? "unfinished" : NULL},
        LP_PLACE_COLUMNS("where", NODE(site)),
        {0}};
    shown_tree shown = {&tree, up};
    LP_WRITE_TABLE(job->report, tree.nodes, LP_MIN(tree.count, limit), limit, "nodes", columns,
                   job->trace, &shown);
    if (partial)
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "Partial: time in zones that are unfinished or reach beyond the range. The "
                       "shares include it.");
    return lp_finish_tree(arguments, job->report, &request, &tree);
}
