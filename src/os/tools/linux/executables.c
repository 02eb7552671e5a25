#include "os/tools/executables.h"

#include "os/tools/files.h"

#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    MOST_INTERPRETERS = 4 /* as in the kernel */
};

static bool find_on_path(const char *program, char path[LP_PATH_SIZE]) {
    const char *list = lp_os_environment("PATH");
    snprintf(path, LP_PATH_SIZE, "%s", program);
    if (strchr(program, '/'))
        return true;
    for (list = list ? list : "/bin:/usr/bin";; list++) {
        int size = (int)strcspn(list, ":");
        snprintf(path, LP_PATH_SIZE, "%.*s%s%s", size, list, size ? "/" : "", program);
        if (access(path, X_OK) == 0 && lp_os_status_of(LP_HERE, path).kind == LP_PATH_FILE)
            return true;
        if (!*(list += size))
            return false;
    }
}

static bool gains_privilege(const char *path) {
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID)))
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* The dynamic linker has no interpreter either, and may be run to load a program. It has a name. */
static bool is_static(int file, const ElfW(Ehdr) * header) {
    ElfW(Phdr) segment;
    ElfW(Dyn) entry;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (lp_os_read_at(file, &segment, sizeof segment, header->e_phoff + i * sizeof segment) !=
                sizeof segment ||
            segment.p_type == PT_INTERP)
            return false;
        for (size_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_filesz;
             at += sizeof entry)
            if (lp_os_read_at(file, &entry, sizeof entry, segment.p_offset + at) != sizeof entry ||
                entry.d_tag == DT_SONAME)
                return false;
    }
    return true;
}

lp_preloading lp_os_preloading_of(const char *program) {
    char path[LP_PATH_SIZE];
    bool goes_on = find_on_path(program, path);
    for (int depth = 0; goes_on && depth <= MOST_INTERPRETERS; depth++) {
        union {
            ElfW(Ehdr) header;
            char line[256];
        } start = {.line = ""};
        int file = lp_os_open(LP_HERE, path);
        if (file >= 0)
            lp_os_read_at(file, &start, sizeof start - 1, 0);
        bool has_no_linker = memcmp(start.line, ELFMAG, SELFMAG) == 0 &&
                             start.header.e_phentsize == sizeof(ElfW(Phdr)) &&
                             is_static(file, &start.header);
        lp_os_close(file);
        goes_on = strncmp(start.line, "#!", 2) == 0;
        if (has_no_linker || (!goes_on && gains_privilege(path)))
            return has_no_linker ? LP_IS_STATIC : LP_IS_PRIVILEGED;
        const char *interpreter = start.line + 2 + strspn(start.line + 2, " \t");
        snprintf(path, sizeof path, "%.*s", (int)strcspn(interpreter, " \t\n"), interpreter);
    }
    return LP_TAKES_PRELOADS;
}
