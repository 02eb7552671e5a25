#include "os/tools/running.h"

#include "os/linux/survey.h"
#include "os/sockets.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path_in_proc(char path[static 64], uint32_t thread, const char *name) {
    (void)snprintf(path, 64, "/proc/%u/%s", (unsigned)lp_linux_number_in_proc(thread), name);
    return path;
}

/* The first number after `label` in a status file of proc(5), or 0. */
static uint32_t status_number(const char *status, const char *label) {
    const char *line = strstr(status, label);
    return line ? (uint32_t)strtoul(line + strlen(label), NULL, 10) : 0;
}

static void explain_denial(uint32_t process, uid_t owner, char *why, size_t capacity) {
    struct passwd entry, *user = NULL;
    char room[4096];
    getpwuid_r(owner, &entry, room, sizeof room, &user);
    if (owner == geteuid())
        (void)snprintf(why, capacity,
                       "process %u may be watched only by root: it is set-user-ID, has "
                       "capabilities, or has forbidden it (PR_SET_DUMPABLE)",
                       (unsigned)process);
    else
        (void)snprintf(why, capacity,
                       "process %u belongs to %s (uid %u); attach as that user, or as root with "
                       "CAP_SYS_PTRACE",
                       (unsigned)process, user ? user->pw_name : "another user", (unsigned)owner);
}

/* The kernel asks the same of whoever opens its mappings as of whoever opens perf events on it. */
bool lp_os_may_watch(uint32_t process, char *why, size_t capacity) {
    char status[4096], path[64];
    bool exists = lp_linux_read_thread_file(process, "status", status, sizeof status);
    uint32_t group = status_number(status, "\nTgid:");
    FILE *mappings = exists ? fopen(path_in_proc(path, process, "maps"), "re") : NULL;
    bool is_open = mappings != NULL;
    if (mappings)
        (void)fclose(mappings);
    unsigned id = process;
    why[0] = '\0';
    if (!exists)
        (void)snprintf(why, capacity, "there is no process %u", id);
    else if (lp_os_process_has_ended(process))
        (void)snprintf(why, capacity, "process %u has ended", id);
    else if (group != status_number(status, "\nPid:"))
        (void)snprintf(
            why, capacity, "%u is a thread; its process is %u", id,
            (unsigned)(lp_linux_proc_is_foreign() ? lp_linux_id_of_listed_thread(group) : group));
    else if (process == lp_os_process_id())
        (void)snprintf(why, capacity, "process %u is lapse itself", id);
    else if (!strstr(status, "\nVmSize:") && status_number(status, "\nThreads:") == 1)
        (void)snprintf(why, capacity, "%u is a thread of the kernel, and runs no program", id);
    else if (!is_open)
        explain_denial(process, status_number(status, "\nUid:"), why, capacity);
    return !why[0];
}

typedef struct address_search {
    char *address;
    size_t capacity;
    bool has_read, has_found;
} address_search;

/* A main thread that has ended shows no mappings, so the threads are tried in turn. */
static void search_mappings(void *context, uint32_t process, uint32_t thread) {
    static const char mark[] = " /memfd:" LP_ADVERTISEMENT;
    (void)process;
    address_search *search = context;
    char path[64], *line = NULL;
    FILE *mappings = search->has_read ? NULL : fopen(path_in_proc(path, thread, "maps"), "re");
    if (!mappings)
        return;
    for (size_t size = 0; !search->has_found && getline(&line, &size, mappings) > 0;) {
        const char *address = strstr(line, mark);
        search->has_read = true;
        search->has_found = address != NULL;
        if (!address)
            continue;
        address += strlen(mark);
        (void)snprintf(search->address, search->capacity, "%.*s", (int)strcspn(address, " \n"),
                       address);
    }
    free(line);
    (void)fclose(mappings);
}

bool lp_os_advertised_address(uint32_t process, char *address, size_t capacity) {
    address_search search = {address, capacity, false, false};
    address[0] = '\0';
    lp_linux_each_thread(process, search_mappings, &search);
    return search.has_found;
}

bool lp_os_shares_network(uint32_t process) {
    char path[64];
    struct stat own, other;
    if (stat("/proc/self/ns/net", &own) != 0)
        return true; /* a kernel without such namespaces */
    return stat(path_in_proc(path, process, "ns/net"), &other) == 0 && own.st_dev == other.st_dev &&
           own.st_ino == other.st_ino;
}
