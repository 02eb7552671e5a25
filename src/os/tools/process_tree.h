/* A command and all that it has started, so that they can be ended together.
 *
 * A process group will not do, since the command shares ours in order to read the terminal and get
 * its Ctrl-C. So they are found in /proc: by their parents, and an orphan by a variable that it has
 * inherited. Each is known by its id and its start, since ids are used again. */
#ifndef LAPSE_OS_TOOLS_PROCESS_TREE_H
#define LAPSE_OS_TOOLS_PROCESS_TREE_H

#include "base/map.h"
#include "processes.h"

/* A zeroed struct is empty. */
typedef struct lp_process_tree {
    lp_map starts; /* by process id */
} lp_process_tree;

void lp_process_tree_add(lp_process_tree *tree, int pid);
/* Adds the descendants of those that it has, and the processes of this session that have
 * `variable`, which is NAME=VALUE. An orphan in another session is a daemon, and means to stay. */
void lp_process_tree_grow(lp_process_tree *tree, const char *variable);
/* Returns how many still run and could be sent it. */
unsigned lp_process_tree_signal(const lp_process_tree *tree, lp_end_request request);
void lp_process_tree_free(lp_process_tree *tree);

#endif
