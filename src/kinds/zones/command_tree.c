#include "kinds/zones/command_output.h"
#include "kinds/zones/tree_options.h"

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
    const lp_column columns[] = {
        {"depth", NULL, false},
        {"name", request.bottom_up ? "zone, and its callers" : "zone", true},
        {"count", "count", false},
        {"total_ns", "total", false},
        {"self_ns", "self", false},
        {"partial", NULL, false},
        {"partial_total_ns", partial && !request.bottom_up ? "partial" : NULL, false},
        {"partial_self_ns",
         !partial            ? NULL
         : request.bottom_up ? "partial self"
                             : "its self",
         false},
        {NULL, request.bottom_up ? "of self" : "of total", false},
        {"discarded", discards ? "discarded" : NULL, false},
        {"discarded_ns", discards ? "their time" : NULL, false},
        {"unfinished", unfinished ? "unfinished" : NULL, false},
        LP_COLUMNS_PLACE("where")};
    lp_table *table = LP_TABLE_BEGIN(job->report, "nodes", columns);
    for (size_t i = 0; i < LP_MIN(tree.count, limit); i++) {
        const lp_tree_node *node = &tree.nodes[i];
        lp_cell_int(table, node->depth);
        lp_table_indent(table, node->depth);
        lp_cell_name(table, job->trace, node->site);
        lp_cell_count(table, node->count);
        lp_cell_duration(table, node->total_ns);
        lp_cell_duration(table, node->self_ns);
        lp_cell_count(table, node->partial.count);
        lp_cell_duration(table, node->partial.total_ns);
        lp_cell_duration(table, node->partial.self_ns);
        lp_cell_percent(table, (double)lp_tree_weight(node, request.bottom_up) /
                                   (double)LP_MAX(tree.total_ns, 1));
        lp_cell_count(table, node->discarded);
        lp_cell_duration(table, node->discarded_ns);
        lp_cell_count(table, node->unfinished);
        lp_table_style(table, LP_STYLE_FAINT);
        lp_cells_place(table, job->trace, node->site);
    }
    lp_table_end(table);
    if (partial)
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "Partial: time in zones that are unfinished or reach beyond the range. The "
                       "shares include it.");
    return lp_finish_tree(arguments, job->report, &request, &tree);
}
