/* What the kernel tells of itself, to those with privilege: its functions and its tracepoints. */
#include "perf.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A line is an address, a type and a name, and perhaps a module after a tab. Compilers mark their
 * variants of a function after a dot. False if the addresses are withheld. */
static bool take_symbol_line(char *line, lp_kernel_function_visitor *visit, void *context) {
    char *rest;
    uint64_t address = strtoull(line, &rest, 16);
    if (rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
        return true;
    char *name = rest + 3;
    name[strcspn(name, "\t.")] = '\0';
    /* The padding in front of each function has a symbol too. */
    if (address && name[0] && strncmp(name, "__pfx_", 6) != 0)
        visit(context, address, name);
    return address != 0;
}

void lp_os_list_kernel_functions(lp_kernel_function_visitor *visit, void *context) {
    LP_KEEP_ERRNO;
    int file = (int)syscall(SYS_openat, AT_FDCWD, "/proc/kallsyms", O_RDONLY | O_CLOEXEC);
    char text[8192];
    size_t kept = 0;
    bool goes_on = file >= 0;
    for (long size;
         goes_on && (size = syscall(SYS_read, file, text + kept, sizeof text - kept)) > 0;) {
        char *line = text, *const end = text + kept + size;
        for (char *last; (last = (char *)memchr(line, '\n', (size_t)(end - line)));
             line = last + 1) {
            *last = '\0';
            goes_on &= take_symbol_line(line, visit, context);
        }
        memmove(text, line, kept = (size_t)(end - line));
    }
    if (file >= 0)
        syscall(SYS_close, file);
}

/* Where it is not mounted, a mount that lies in no folder serves, and nobody else sees that. */
static int open_tracefs(void) {
    static const char *const events[] = {"/sys/kernel/tracing/events",
                                         "/sys/kernel/debug/tracing/events"};
    int folder = -1;
    for (size_t i = 0; folder < 0 && i < sizeof events / sizeof *events; i++)
        folder = (int)syscall(SYS_openat, AT_FDCWD, events[i], O_PATH | O_CLOEXEC);
#ifdef SYS_fsmount
    const unsigned closes_on_exec = 1, create = 6;
    int system = folder < 0 ? (int)syscall(SYS_fsopen, "tracefs", closes_on_exec) : -1;
    if (system < 0)
        return folder;
    int mount = syscall(SYS_fsconfig, system, create, NULL, NULL, 0) == 0
                    ? (int)syscall(SYS_fsmount, system, closes_on_exec, 0)
                    : -1;
    if (mount >= 0) {
        folder = (int)syscall(SYS_openat, mount, "events", O_PATH | O_CLOEXEC);
        syscall(SYS_close, mount);
    }
    syscall(SYS_close, system);
#endif
    return folder;
}

static uint32_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? (uint32_t)strtoul(found + strlen(label), NULL, 10) : 0;
}

bool lp_linux_find_wake_up_tracepoint(lp_wake_up_tracepoint *tracepoint) {
    char format[2048];
    int events = open_tracefs();
    if (events < 0)
        return false;
    int file = (int)syscall(SYS_openat, events, "sched/sched_waking/format", O_RDONLY | O_CLOEXEC);
    long size = file < 0 ? 0 : syscall(SYS_read, file, format, sizeof format - 1);
    format[size < 0 ? 0 : size] = '\0';
    if (file >= 0)
        syscall(SYS_close, file);
    syscall(SYS_close, events);
    tracepoint->id = number_after(format, "\nID: ");
    tracepoint->flags_offset = number_after(format, " common_flags;\toffset:");
    tracepoint->thread_offset = number_after(format, " pid;\toffset:");
    return tracepoint->id && tracepoint->flags_offset && tracepoint->thread_offset;
}
