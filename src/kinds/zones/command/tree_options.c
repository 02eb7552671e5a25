#include "kinds/zones/command/tree_options.h"

#include "cli/table.h"

#define MIN_SHARE_FOR_PEOPLE 0.005

lp_tree_request lp_option_tree(const lp_arguments *arguments, const lp_report *report,
                               const lp_filter *filter) {
    const char *min_percent = lp_option_text(arguments, "min-percent");
    return (lp_tree_request){
        .filter = *filter,
        .bottom_up = lp_option_given(arguments, "bottom-up"),
        .max_depth = (unsigned)lp_option_number(arguments, "depth", 0, 1, LAPSE_MAX_DEPTH),
        .min_share = min_percent ? lp_fraction_of("min-percent", min_percent, 1)
                     : lp_report_is_for_people(report) ? MIN_SHARE_FOR_PEOPLE
                                                       : 0};
}

size_t lp_tree_limit(const lp_arguments *arguments, const lp_report *report) {
    return lp_option_given(arguments, "limit") ? lp_row_limit(arguments, report) : SIZE_MAX;
}

bool lp_finish_tree(const lp_arguments *arguments, lp_report *report,
                    const lp_tree_request *request, lp_tree *tree) {
    lp_report_rest(report, tree->count, lp_tree_limit(arguments, report));
    if (tree->pruned && !lp_option_given(arguments, "min-percent") && !request->max_depth)
        lp_report_line(report, LP_STYLE_FAINT,
                       "Branches under %g%% are left out (--min-percent 0 shows all).",
                       100 * request->min_share);
    bool found = tree->count > 0 || tree->pruned;
    lp_tree_free(tree);
    return found;
}
