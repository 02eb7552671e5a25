/* What the call trees of zones and of samples share. */
#ifndef LAPSE_KINDS_ZONES_COMMAND_TREE_OPTIONS_H
#define LAPSE_KINDS_ZONES_COMMAND_TREE_OPTIONS_H

#include "cli/report.h"
#include "kinds/zones/tree/tree.h"

/* The first two conditions of a tree's columns. */
enum {
    LP_TOP_DOWN = 1,
    LP_BOTTOM_UP = 2
};

/* clang-format off */
/* Takes where a node's depth comes from, and its name's type and source. */
#define LP_TREE_COLUMNS(thing, depth, ...) \
    {"depth", LP_AS_INTEGER, depth, "0 for a root; a node is followed by those below it", \
     LP_INDENTS_NEXT}, \
    {"name", __VA_ARGS__, "the " thing, LP_SHORT_TITLE(thing), .when = LP_TOP_DOWN}, \
    {"name", __VA_ARGS__, LP_SHORT_TITLE(thing ", and its callers"), .when = LP_BOTTOM_UP}
#define LP_OPTIONS_TREE \
    {"depth", 0, "N", "only N levels of the tree"}, \
    {"min-percent", 0, "PERCENT", \
     "leave out branches with less of the time (default: 0.5 in a table, 0 in CSV and JSON)"}
/* clang-format on */

/* Reads those and --bottom-up. */
lp_tree_request lp_option_tree(const lp_arguments *arguments, const lp_report *report,
                               const lp_filter *filter);
/* A tree is kept short by its share and its depth, so only a --limit that was given counts. */
size_t lp_tree_limit(const lp_arguments *arguments, const lp_report *report);
/* Tells people what was left out, and frees the tree. Returns whether anything was found. */
bool lp_finish_tree(const lp_arguments *arguments, lp_report *report,
                    const lp_tree_request *request, lp_tree *tree);

#endif
