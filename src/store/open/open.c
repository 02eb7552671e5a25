/* Opening, refreshing and closing: which files make up a trace, and how much of each is checked. */
#include "os/tools/files.h"
#include "store/fetch.h"
#include "store/open/recognise.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Up to this size in all, checking every block takes no time that a person would notice. */
#define ALWAYS_VERIFIED_BYTES (128u << 20)
#define MOST_FILES 65536
#define MOST_FILES_KEPT_OPEN 64
#define MOST_FILES_PINNED 16384 /* a quarter of the mappings that a process may have */

static void destroy_file(lp_trace_file *file) {
    for (size_t i = 0; i < file->index.stream_count; i++) {
        lp_still_open *still = file->index.streams[i].attached;
        if (still)
            free(still->open.zones);
        free(still);
    }
    lp_index_free(&file->index);
    lp_buffer_free(&file->packed.records);
    lp_id_map_free(&file->ids);
    lp_id_map_free(&file->stacks.stacks);
    lp_id_map_free(&file->stacks.locations);
    lp_map_free(&file->warning_counts);
    free(file->damage);
    lp_file_close(&file->file);
    free(file);
}

void lapse_trace_close(lapse_trace *trace) {
    if (!trace)
        return;
    lp_free_idle_workspaces(trace);
    lp_cache_free(&trace->cache);
    for (size_t i = 0; i < trace->file_count; i++)
        destroy_file(trace->files[i]);
    free((void *)trace->files);
    lp_map_free(&trace->file_names);
    for (unsigned i = 0; i < LP_FAMILY_COUNT; i++) {
        free(trace->families[i].sources);
        free(trace->families[i].unpacked);
    }
    lp_trace_stacks_free(&trace->stacks);
    lp_catalog_free(&trace->catalog);
    lp_map_free(&trace->sites_by_name);
    lp_warning_table_free(&trace->warnings);
    lp_warning_table_free(&trace->transient_warnings);
    lp_os_close(trace->folder);
    free(trace->path);
    free(trace);
}

/* Takes over `fd`, which may be the -1 of a failed open. Null, with the reason, if it is no trace.
 */
static lp_trace_file *open_file(int fd, const char *name, lapse_error *error) {
    lp_os_status status = fd >= 0 ? lp_os_status_of_open(fd) : (lp_os_status){0};
    lp_trace_file *file = status.kind != LP_PATH_NOTHING ? calloc(1, sizeof *file) : NULL;
    if (!file) {
        lp_refuse(error, name, "%s", strerror(errno));
        lp_os_close(fd);
        return NULL;
    }
    file->file = (lp_file){.name = strdup(name), .fd = fd, .folder = -1, .size = status.size};
    file->loaded = LP_FILE_HEADER_SIZE;
    file->marked_until = -LP_MAX_TIME;
    lp_budget_add_input(file->file.size);
    if (!file->file.name)
        lp_refuse(error, name, "%s", strerror(ENOMEM));
    else if (status.kind != LP_PATH_FILE)
        lp_refuse(error, name,
                  "not a regular file; a trace has to be read from a file or a folder");
    else if (lp_read_file_header(file, error))
        return file;
    destroy_file(file);
    return NULL;
}

static void add_file(lapse_trace *trace, lp_trace_file *file) {
    if (!LP_RESERVE(trace->files, trace->files_capacity, trace->file_count + 1) ||
        !lp_map_insert(&trace->file_names, lp_hash_string(0, file->file.name))) {
        trace->out_of_memory = true;
        destroy_file(file);
        return;
    }
    file->number = (uint32_t)trace->file_count;
    trace->files[trace->file_count++] = file;
    if (trace->file_count > MOST_FILES_KEPT_OPEN)
        lp_file_spare_descriptor(&file->file, trace->folder,
                                 trace->file_count <= MOST_FILES_PINNED);
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* In a folder, NAME.lapse and NAME.lapse.<digits>; beside FILE, FILE.<digits>. */
static bool may_belong(const lapse_trace *trace, const char *name) {
    size_t length = strlen(name), stem = length;
    while (stem && name[stem - 1] >= '0' && name[stem - 1] <= '9')
        stem--;
    bool is_numbered = stem && stem < length && name[stem - 1] == '.';
    stem = is_numbered ? stem - 1 : length;
    const char *wanted = trace->is_folder ? ".lapse" : base_name(trace->path);
    size_t size = strlen(wanted);
    if (trace->is_folder)
        return name[0] != '.' && stem > size && memcmp(name + stem - size, wanted, size) == 0;
    return is_numbered && stem == size && memcmp(name, wanted, size) == 0;
}

static void warn_of_unread_file(lapse_trace *trace, const lapse_error *reason) {
    char text[sizeof reason->text + 32];
    snprintf(text, sizeof text, "Left out %s.", reason->text);
    lapse_warning *warning = lp_warnings_entry(&trace->transient_warnings, "unreadable_file", text);
    if (warning)
        warning->count++;
    trace->has_unread_files = true;
}

static void consider_file(void *context, const char *name) {
    lapse_trace *trace = context;
    if (!may_belong(trace, name) || lp_map_find(&trace->file_names, lp_hash_string(0, name)))
        return;
    /* Another job has taken the folder over. */
    if (trace->is_folder && trace->file_count &&
        lp_file_was_replaced(&trace->files[0]->file, trace->folder))
        return;
    lapse_error reason;
    lp_trace_file *file = NULL;
    if (trace->file_count == MOST_FILES)
        lp_refuse(&reason, name, "a trace has at most %d files", MOST_FILES);
    else
        file = open_file(lp_os_open(trace->folder, name), name, &reason);
    if (!file && trace->is_folder)
        warn_of_unread_file(trace, &reason);
    else if (file && (trace->is_folder ||
                      file->header.recording_id == trace->files[0]->header.recording_id))
        add_file(trace, file);
    else if (file)
        destroy_file(file);
}

/* In order of name with numbers by value, so that ids are the same each time and ranks in order. */
static void find_more_files(lapse_trace *trace) {
    lp_warning_table_free(&trace->transient_warnings);
    trace->has_unread_files = false;
    lp_os_list_in_order(trace->folder, consider_file, trace);
}

static void load_new_files(lapse_trace *trace, size_t first) {
    uint64_t bytes = 0;
    for (size_t i = first; i < trace->file_count; i++)
        bytes += trace->files[i]->file.size;
    bool verify = (trace->flags & LAPSE_OPEN_VERIFY) ||
                  (bytes <= ALWAYS_VERIFIED_BYTES && !(trace->flags & LP_OPEN_LAZILY));
    for (size_t i = first; i < trace->file_count; i++) {
        if (!verify)
            lp_load_checkpoint(trace, trace->files[i]);
        lp_load_blocks(trace, trace->files[i]);
    }
}

static lapse_trace *create_trace(const char *path, unsigned flags) {
    lapse_trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    trace->path = strdup(path);
    trace->out_of_memory = !trace->path;
    trace->flags = flags;
    trace->folder = -1;
    lp_trace_stacks_init(&trace->stacks);
    lp_cache_init(&trace->cache);
    return trace;
}

static bool check_loaded(const lapse_trace *trace, const char *path, lapse_error *error) {
    if (!trace || trace->out_of_memory)
        return lp_refuse(error, path, "%s", strerror(ENOMEM));
    if (trace->missing_codec == LP_CODEC_ZSTD)
        return lp_refuse(error, path,
                         "the trace is compressed with zstd, and this Lapse was built without it");
    if (trace->missing_codec)
        return lp_refuse(error, path,
                         "the trace is compressed in a way that needs a newer Lapse (codec %u)",
                         trace->missing_codec);
    if (trace->file_count == 0 && trace->transient_warnings.count)
        return lp_refuse(error, path, "no trace in this folder can be read. %s",
                         trace->transient_warnings.items[0]->text);
    return trace->file_count || lp_refuse(error, path, "this folder has no .lapse files");
}

static lapse_trace *finish_opening(lapse_trace *trace, const char *path, lapse_error *error) {
    if (trace && !trace->out_of_memory) {
        find_more_files(trace);
        load_new_files(trace, 0);
        lp_align_clocks(trace, true);
        lp_update_totals(trace);
        lp_cache_follow(&trace->cache, trace->info.end);
    }
    if (check_loaded(trace, path, error))
        return trace;
    lapse_trace_close(trace);
    return NULL;
}

static int open_folder_of(const char *path) {
    char *folder = strndup(path, (size_t)(base_name(path) - path));
    int fd = folder ? lp_os_open(LP_HERE, folder[0] ? folder : ".") : -1;
    free(folder);
    return fd;
}

static lapse_trace *open_one_file(int fd, const char *path, unsigned flags, bool has_folder,
                                  lapse_error *error) {
    lp_trace_file *file = open_file(fd, path, error);
    if (!file)
        return NULL;
    lapse_trace *trace = create_trace(path, flags);
    if (trace && has_folder && file->header.recording_id)
        trace->folder = open_folder_of(path);
    if (trace)
        add_file(trace, file);
    else
        destroy_file(file);
    return finish_opening(trace, path, error);
}

lapse_trace *lp_store_open_descriptor(int fd, const char *name, unsigned flags,
                                      lapse_error *error) {
    return open_one_file(fd, name, flags, false, error);
}

lapse_trace *lp_store_open(const char *path, unsigned flags, lapse_error *error) {
    int fd = lp_os_open(LP_HERE, path);
    if (fd < 0 || lp_os_status_of_open(fd).kind != LP_PATH_FOLDER)
        return open_one_file(fd, path, flags, true, error);
    lapse_trace *trace = create_trace(path, flags);
    if (trace) {
        trace->folder = fd;
        trace->is_folder = true;
    } else {
        lp_os_close(fd);
    }
    return finish_opening(trace, path, error);
}

size_t lp_store_file_count(const lapse_trace *trace) {
    return trace->file_count;
}

char *lp_store_file_path(const lapse_trace *trace, size_t index) {
    const char *name = trace->files[index]->file.name;
    size_t folder = trace->is_folder ? strlen(trace->path)
                    : index          ? (size_t)(base_name(trace->path) - trace->path)
                                     : 0;
    const char *slash = folder && trace->path[folder - 1] != '/' ? "/" : "";
    char *path;
    return asprintf(&path, "%.*s%s%s", (int)folder, trace->path, slash, name) < 0 ? NULL : path;
}

int lapse_trace_refresh(lapse_trace *trace) {
    size_t known_files = trace->file_count;
    trace->out_of_memory = false;
    find_more_files(trace);
    bool changed = trace->file_count > known_files;
    for (size_t i = 0; i < known_files; i++) {
        lp_trace_file *file = trace->files[i];
        uint64_t loaded = file->loaded;
        if (!file->has_end && lp_file_measure(&file->file))
            lp_load_blocks(trace, file);
        changed |= file->loaded != loaded;
    }
    load_new_files(trace, known_files);
    lp_align_clocks(trace, false);
    lp_update_totals(trace);
    lp_cache_follow(&trace->cache, trace->info.end);
    return changed;
}
