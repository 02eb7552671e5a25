#include "server/run_files.h"

#include "common/containers.h"
#include "common/error.h"
#include "os/tools/files.h"
#include "os/tools/system.h"
#include "os/tools/temporary.h"
#include "query/names.h"
#include "server/state_folder.h"
#include "text/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#define ENDING ".lapse"
#define MAX_TITLE 64

static const char *ending_of(const char *path) {
    const char *name = lp_base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

typedef struct unsaved_file {
    int64_t modified_ns, bytes;
    char name[LP_NAME_SIZE];
} unsaved_file;

typedef struct unsaved_list {
    int folder;
    unsaved_file *files;
    size_t count, capacity;
} unsaved_list;

LP_ORDER(compare_newest_first, unsaved_file, LP_FALLING(modified_ns));

static void list_unless_empty(void *context, const char *name) {
    unsaved_list *list = context;
    lp_os_status status = lp_os_status_of_name(list->folder, name);
    if (strcmp(ending_of(name), ENDING) != 0 || status.kind != LP_PATH_FILE || !status.size ||
        !LP_RESERVE(list->files, list->capacity, list->count + 1))
        return;
    unsaved_file *file = &list->files[list->count++];
    *file = (unsaved_file){.modified_ns = status.modified_ns, .bytes = (int64_t)status.size};
    (void)snprintf(file->name, sizeof file->name, "%s", name);
}

static void prune_unsaved(const char *path) {
    unsaved_list list = {.folder = lp_os_open(LP_HERE, path)};
    lp_os_list_in_order(list.folder, list_unless_empty, &list);
    lp_sort(list.files, list.count, sizeof *list.files, compare_newest_first, NULL);
    unsigned removed = 0;
    int64_t room = LP_UNSAVED_LIMIT_BYTES;
    for (size_t i = 1; i < list.count; i++) {
        if (list.files[i].bytes <= room)
            room -= list.files[i].bytes;
        else
            removed += lp_os_remove_unless_held(list.folder, list.files[i].name);
    }
    if (removed)
        lp_os_say("removed %u old unsaved recording%s, to keep them within %s", removed,
                  lp_plural(removed), lp_bytes_label(LP_UNSAVED_LIMIT_BYTES).text);
    free(list.files);
    lp_os_close(list.folder);
}

/* In a container, or on a cluster's node, there may be no home to write to. The temporary folder is
 * everyone's, so what has our name there may be another user's. */
static bool put_unsaved_folder(lp_buffer *path, lapse_error *error) {
    if (lp_put_state_folder(path)) {
        lp_put_chars(path, "unsaved/");
        lp_make_folders_of(path);
        if (lp_os_may_write(lp_buffer_chars(path)))
            return true;
    }
    lp_buffer_clear(path);
    lp_put_format(path, "%s/lapse-unsaved-%u", lp_temporary_folder(), lp_os_user_id());
    lp_os_make_private_folder(lp_buffer_chars(path));
    lp_os_status status = lp_os_status_of_name(LP_HERE, lp_buffer_chars(path));
    if (status.kind != LP_PATH_FOLDER || !status.is_private) {
        lp_set_error(error,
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
    made->reader = lp_os_reopen(writer->handle.descriptor);
    made->path = made->reader < 0 ? NULL : strdup(path);
    if (made->path)
        return 0;
    cause = errno;
    lp_os_close(made->reader);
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
        if (lp_os_status_of_name(LP_HERE, lp_buffer_chars(&name)).kind == LP_PATH_NOTHING)
            cause = create_and_open(lp_buffer_chars(&name), false, made, writer);
    }
    lp_buffer_free(&name);
    return cause;
}

static bool explain_creation(int cause, const char *path, lapse_error *error) {
    if (cause == EEXIST)
        lp_set_error(error, "%s exists; use -f to overwrite it", path);
    else if (cause)
        lp_set_error(error, "cannot write %s: %s", path, lp_os_explain_file_error(cause));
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
    if (is_made)
        lp_os_hold(made->reader);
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
    if (lp_os_is_other_than_file(output)) {
        lp_set_error(error, "%s is not a regular file, so the viewer could not read it", output);
        return false;
    }
    made->number = 1;
    return explain_creation(create_and_open(output, naming->overwrite, made, writer), output,
                            error);
}
