#include "query/sources.h"

#include "os/tools/files.h"
#include "query/names.h"

#include <errno.h>
#include <stdio.h>

#define MAX_EXECUTABLES 8

bool lp_has_source(const lapse_definition *definition) {
    return definition->kind < 32 && (LP_KINDS_WITH_SOURCE >> definition->kind & 1) &&
           *definition->file && definition->line > 0;
}

/* Returns what is wrong, or null. */
static const char *read_text(int fd, size_t size, lp_buffer *text) {
    lp_buffer_clear(text);
    uint8_t *bytes = lp_buffer_room(text, size);
    if (!bytes)
        return strerror(ENOMEM);
    int64_t got = lp_os_read_at(fd, bytes, size, 0);
    if (got < 0)
        return strerror(errno);
    text->size = (size_t)got;
    return memchr(bytes, 0, text->size) ? "not text" : NULL;
}

static const char *read_file(const char *path, lp_source_text *source) {
    /* Looked at before it is opened, since merely opening a device can have effects. */
    lp_os_status status = lp_os_status_of(LP_HERE, path);
    if (status.kind == LP_PATH_NOTHING)
        return strerror(errno);
    if (status.kind != LP_PATH_FILE)
        return "not a regular file";
    if (status.size > LP_MAX_EMBEDDED_BYTES)
        return "larger than 16 MiB";
    int fd = lp_os_open(LP_HERE, path);
    if (fd < 0)
        return strerror(errno);
    const char *problem = read_text(fd, (size_t)status.size, &source->text);
    lp_os_close(fd);
    source->modified_ns = (double)status.modified_ns;
    return problem;
}

/* C++ libraries have headers with no extension, such as <vector>. */
static bool is_named_like_source(const char *path) {
    static const char extensions[] =
        " c h i cc cp cpp cxx c++ hh hp hpp hxx h++ ipp tpp tcc txx inl inc def cppm ixx m mm s asm"
        " cu cuh hip cl ispc glsl hlsl metal wgsl f for ftn fpp f77 f90 f95 f03 f08 f18 l ll y yy"
        " rs zig go d nim odin jai v swift ada adb ads pas cs java kt scala hs ml jl r"
        " lua luau py pyx pxd js mjs cjs jsx ts tsx rb tcl gd nut wren ";
    const char *name = lp_base_name(path), *dot = strrchr(name, '.');
    char word[16];
    if (!dot)
        return strstr(path, "/include/") != NULL;
    return dot != name && !strchr(dot, ' ') &&
           snprintf(word, sizeof word, " %s ", dot + 1) < (int)sizeof word &&
           strcasestr(extensions, word);
}

/* What counts is where links and ".." lead. */
static bool is_source_file(const char *path) {
    char target[LP_PATH_SIZE];
    return lp_os_resolve(path, target) && is_named_like_source(target);
}

static bool try_path(lp_source_text *source, lp_source_map map, lapse_text folder,
                     const char *rest) {
    lp_buffer_clear(&source->path);
    lp_put_bytes(&source->path, folder.bytes, folder.size);
    if (folder.size && *rest && folder.bytes[folder.size - 1] != '/')
        lp_put_chars(&source->path, "/");
    lp_put_chars(&source->path, rest);
    const char *path = lp_buffer_chars(&source->path);
    const char *problem = read_file(path, source);
    if (!problem && !map.takes_any_text && !is_source_file(path)) {
        problem = "not named like source code; --any-source allows it";
        source->was_refused = true;
    }
    if (problem)
        lp_put_format(&source->not_found, "%s%s (%s)", source->not_found.size ? ", " : "", path,
                      problem);
    return !problem;
}

static bool is_separator(char c) {
    return c == '/' || c == '\\';
}

static bool try_rule(lp_source_text *source, lp_source_map map, const char *rule,
                     const char *file) {
    size_t from = strcspn(rule, "=");
    const char *to = rule + from + (rule[from] == '=');
    if (from ? strncmp(file, rule, from) != 0 ||
                   (file[from] && !is_separator(file[from]) && !is_separator(rule[from - 1]))
             : *file == '/')
        return false;
    /* A trace from Windows has backslashes. */
    lp_buffer rest = {0};
    for (const char *at = file + from; *at; at++)
        if (rest.size || !is_separator(*at))
            lp_put_bytes(&rest, is_separator(*at) ? "/" : at, 1);
    bool found = try_path(source, map, lp_text_of(to), lp_buffer_chars(&rest));
    lp_buffer_free(&rest);
    return found;
}

static bool try_beside_executables(lp_source_text *source, lp_source_map map,
                                   const lapse_trace *trace, const char *file) {
    const char *tried = "";
    unsigned count = 0;
    const lapse_definition *process;
    for (lapse_id id = 1; count < MAX_EXECUTABLES && (process = lapse_trace_definition(trace, id));
         id++) {
        if (process->kind != LAPSE_DEFINES_PROCESS || *process->file != '/' ||
            strcmp(process->file, tried) == 0)
            continue;
        tried = process->file;
        count++;
        if (try_path(source, map, (lapse_text){tried, (size_t)(lp_base_name(tried) - tried)}, file))
            return true;
    }
    return false;
}

bool lp_read_source(const lapse_trace *trace, const char *file, lp_source_map map,
                    lp_source_text *source) {
    for (size_t i = 0; i < map.count; i++)
        if (try_rule(source, map, map.rules[i], file))
            return true;
    return try_path(source, map, lp_text_of(""), file) ||
           (*file != '/' && try_beside_executables(source, map, trace, file));
}

bool lp_read_embedded_source(const lapse_trace *trace, const char *file, lp_source_text *source) {
    return lp_read_embedded_text(trace, lp_embedded_source(file), &source->text) &&
           !source->text.failed;
}

lapse_text lp_take_source_line(lapse_text *text) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (text->size >= 3 && memcmp(text->bytes, byte_order_mark, 3) == 0)
        *text = (lapse_text){text->bytes + 3, text->size - 3};
    const char *newline = memchr(text->bytes, '\n', text->size);
    lapse_text line = {text->bytes, newline ? (size_t)(newline - text->bytes) : text->size};
    text->bytes += line.size + !!newline;
    text->size -= line.size + !!newline;
    line.size -= line.size && line.bytes[line.size - 1] == '\r';
    return line;
}

void lp_source_text_free(lp_source_text *source) {
    lp_buffer_free(&source->text);
    lp_buffer_free(&source->path);
    lp_buffer_free(&source->not_found);
}
