#include "server/run_files.h"

#include "convert/temporary.h"
#include "query/containers.h"
#include "query/names.h"
#include "server/state_folder.h"
#include "text/units.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENDING ".lapse"
#define MAX_TITLE 64

static const char *ending_of(const char *path) {
    const char *name = lp_base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

typedef struct unsaved_file {
    struct timespec modified;
    int64_t bytes;
    char name[NAME_MAX + 1];
} unsaved_file;

static int compare_newest_first(const void *left, const void *right, void *context) {
    (void)context;
    const unsaved_file *a = left, *b = right;
    int orders[] = {LP_COMPARE(b->modified.tv_sec, a->modified.tv_sec),
                    LP_COMPARE(b->modified.tv_nsec, a->modified.tv_nsec)};
    return LP_FIRST_ORDER(orders);
}

/* Those that have something in them, newest first. */
static unsaved_file *list_unsaved(DIR *folder, size_t *count) {
    unsaved_file *files = NULL;
    size_t capacity = 0;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(ending_of(entry->d_name), ENDING) != 0 ||
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode) || !status.st_size || !LP_RESERVE(files, capacity, *count + 1))
            continue;
        unsaved_file *file = &files[(*count)++];
        *file = (unsaved_file){.modified = status.st_mtim, .bytes = status.st_size};
        (void)snprintf(file->name, sizeof file->name, "%s", entry->d_name);
    }
    lp_sort(files, *count, sizeof *files, compare_newest_first, NULL);
    return files;
}

/* NFS gives an exclusive lock only to a writer. */
static bool remove_unless_in_use(int folder, const char *name) {
    int file = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return false;
    bool is_in_use = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool is_removed = !is_in_use && unlinkat(folder, name, 0) == 0;
    close(file);
    return is_removed;
}

static void prune_unsaved(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    size_t count = 0;
    unsigned removed = 0;
    unsaved_file *files = list_unsaved(folder, &count);
    int64_t room = LP_UNSAVED_LIMIT_BYTES;
    for (size_t i = 1; i < count; i++) {
        if (files[i].bytes <= room)
            room -= files[i].bytes;
        else
            removed += remove_unless_in_use(dirfd(folder), files[i].name);
    }
    if (removed)
        lp_os_say("removed %u old unsaved recording%s, to keep them within %s", removed,
                  lp_plural(removed), lp_bytes_label(LP_UNSAVED_LIMIT_BYTES).text);
    free(files);
    closedir(folder);
}

/* In a container, or on a cluster's node, there may be no home to write to. The temporary folder is
 * everyone's, so what has our name there may be another user's. */
static bool put_unsaved_folder(lp_buffer *path, lapse_error *error) {
    if (lp_put_state_folder(path)) {
        lp_put_chars(path, "unsaved/");
        lp_make_folders_of(path);
        if (access(lp_buffer_chars(path), W_OK) == 0)
            return true;
    }
    lp_buffer_clear(path);
    lp_put_format(path, "%s/lapse-unsaved-%u", lp_temporary_folder(), (unsigned)geteuid());
    struct stat status;
    mkdir(lp_buffer_chars(path), 0700);
    if (lstat(lp_buffer_chars(path), &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid() || status.st_mode & 077) {
        (void)snprintf(error->text, sizeof error->text,
                       "neither the home folder nor %s can hold a private recording; name a file "
                       "with -o",
                       lp_temporary_folder());
        return false;
    }
    lp_put_chars(path, "/");
    return true;
}

static void put_unsaved_name(lp_buffer *path, const char *title) {
    for (size_t i = 0; i < MAX_TITLE && title[i]; i++)
        lp_put_bytes(
            path, isalnum((unsigned char)title[i]) || strchr(".-", title[i]) ? &title[i] : "_", 1);
    char date[32];
    struct tm now;
    localtime_r(&(time_t){time(NULL)}, &now);
    (void)strftime(date, sizeof date, "-%Y-%m-%d-%H%M%S" ENDING, &now);
    lp_put_chars(path, date);
}

/* Returns 0 or an errno value. A file that replaces another has its name only later, so it is
 * opened through its descriptor. */
static int create_and_open(const char *path, bool overwrite, lp_run_file *made,
                           lp_os_file *writer) {
    int cause = lp_os_create_file(writer, path, overwrite ? LP_FILE_REPLACES : 0);
    if (cause)
        return cause;
    char own[32];
    (void)snprintf(own, sizeof own, "/proc/self/fd/%d", writer->handle.descriptor);
    made->reader = open(own, O_RDONLY | O_CLOEXEC);
    made->path = made->reader < 0 ? NULL : strdup(path);
    if (made->path)
        return 0;
    cause = errno;
    if (made->reader >= 0)
        close(made->reader);
    lp_os_abandon_file(writer);
    return cause;
}

static int create_first_free(const char *path, unsigned number, lp_run_file *made,
                             lp_os_file *writer) {
    const char *ending = ending_of(path);
    lp_buffer name = {0};
    int cause = EEXIST;
    for (; cause == EEXIST; number++) {
        lp_buffer_clear(&name);
        if (number == 1)
            lp_put_chars(&name, path);
        else
            lp_put_format(&name, "%.*s-%u%s", (int)(ending - path), path, number, ending);
        made->number = number;
        if (lstat(lp_buffer_chars(&name), &(struct stat){0}) != 0)
            cause = create_and_open(lp_buffer_chars(&name), false, made, writer);
    }
    lp_buffer_free(&name);
    return cause;
}

static bool explain_creation(int cause, const char *path, lapse_error *error) {
    if (cause == EEXIST)
        (void)snprintf(error->text, sizeof error->text, "%s exists; use -f to overwrite it", path);
    else if (cause)
        (void)snprintf(error->text, sizeof error->text, "cannot write %s: %s", path,
                       lp_os_explain_file_error(cause));
    return !cause;
}

static bool create_unsaved(const char *title, lp_run_file *made, lp_os_file *writer,
                           lapse_error *error) {
    lp_buffer path = {0};
    bool is_made = put_unsaved_folder(&path, error);
    if (is_made) {
        prune_unsaved(lp_buffer_chars(&path));
        put_unsaved_name(&path, title);
        const char *wanted = lp_buffer_chars(&path);
        is_made = explain_creation(create_first_free(wanted, 1, made, writer), wanted, error);
    }
    /* Where this fails, as beside the writer's lock on NFS, so does the pruner's. */
    if (is_made)
        flock(made->reader, LOCK_SH | LOCK_NB);
    lp_buffer_free(&path);
    return is_made;
}

bool lp_run_file_create(const lp_run_naming *naming, unsigned after, lp_run_file *made,
                        lp_os_file *writer, lapse_error *error) {
    const char *output = naming->output;
    if (!output)
        return create_unsaved(naming->title, made, writer, error);
    if (after)
        return explain_creation(create_first_free(output, after + 1, made, writer), output, error);
    struct stat status;
    if (stat(output, &status) == 0 && !S_ISREG(status.st_mode)) {
        (void)snprintf(error->text, sizeof error->text,
                       "%s is not a regular file, so the viewer could not read it", output);
        return false;
    }
    made->number = 1;
    return explain_creation(create_and_open(output, naming->overwrite, made, writer), output,
                            error);
}
