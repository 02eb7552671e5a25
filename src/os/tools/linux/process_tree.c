#include "os/tools/process_tree.h"

#include "os/linux/survey.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STAT_STATE = 3,
    STAT_PARENT = 4,
    STAT_SESSION = 6,
    STAT_THREADS = 20,
    STAT_START = 22
};

typedef struct process_facts {
    pid_t parent, session;
    uint64_t start;
} process_facts;

/* False if it has ended. A zombie with several threads has lost only its first. */
static bool read_process(pid_t pid, process_facts *facts) {
    char text[1024];
    lp_linux_read_thread_file((uint32_t)pid, "stat", text, sizeof text);
    char *rest = strrchr(text, ')'); /* the name before it may hold anything */
    if (!rest || !rest[1])
        return false;
    bool is_zombie = rest[2] == 'Z';
    rest += strlen(") S");
    uint64_t fields[STAT_START + 1];
    for (int i = STAT_STATE + 1; i <= STAT_START; i++)
        fields[i] = strtoull(rest, &rest, 10);
    *facts = (process_facts){(pid_t)fields[STAT_PARENT], (pid_t)fields[STAT_SESSION],
                             fields[STAT_START]};
    return !is_zombie || fields[STAT_THREADS] > 1;
}

static bool is_running_member(const lp_process_tree *tree, pid_t pid) {
    const uint64_t *start = lp_map_find(&tree->starts, (uint64_t)pid);
    process_facts facts;
    return start && read_process(pid, &facts) && facts.start == *start;
}

static bool has_variable(pid_t pid, const char *variable) {
    char path[48], *entry = NULL;
    snprintf(path, sizeof path, "/proc/%d/environ", (int)pid);
    FILE *file = fopen(path, "re");
    size_t capacity = 0;
    bool has_it = false;
    while (file && !has_it && getdelim(&entry, &capacity, '\0', file) > 0)
        has_it = strcmp(entry, variable) == 0;
    if (file)
        fclose(file);
    free(entry);
    return has_it;
}

void lp_process_tree_add(lp_process_tree *tree, pid_t pid) {
    process_facts facts;
    uint64_t *start =
        read_process(pid, &facts) ? lp_map_insert(&tree->starts, (uint64_t)pid) : NULL;
    if (start)
        *start = facts.start;
}

static bool belongs(const lp_process_tree *tree, pid_t pid, const char *variable) {
    process_facts facts;
    return read_process(pid, &facts) &&
           (is_running_member(tree, facts.parent) ||
            (facts.session == getsid(0) && has_variable(pid, variable)));
}

/* Once ids have wrapped round, a child may be listed before its parent. */
void lp_process_tree_grow(lp_process_tree *tree, const char *variable) {
    const int most_passes = 8; /* for a command that keeps forking */
    DIR *all = opendir("/proc");
    size_t before = SIZE_MAX;
    for (int pass = 0; all && pass < most_passes && before != tree->starts.count; pass++) {
        before = tree->starts.count;
        rewinddir(all);
        for (const struct dirent *entry; (entry = readdir(all));) {
            pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
            if (pid > 0 && belongs(tree, pid, variable))
                lp_process_tree_add(tree, pid);
        }
    }
    if (all)
        closedir(all);
}

unsigned lp_process_tree_signal(const lp_process_tree *tree, lp_end_request request) {
    unsigned count = 0;
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&tree->starts, &position));)
        count += is_running_member(tree, (pid_t)entry->key) &&
                 lp_os_ask_to_end((pid_t)entry->key, request);
    return count;
}

void lp_process_tree_free(lp_process_tree *tree) {
    lp_map_free(&tree->starts);
}
