/* What the viewer keeps between runs. The browser's own storage will not do, since it belongs to a
 * port, and the port changes. Memos are files in $XDG_STATE_HOME/lapse, or ~/.local/state/lapse. */
#include "format/crc32c.h"
#include "server/routes/routes.h"
#include "server/whole_file.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A recording is known by when it started, so its bookmarks survive a copy, a new name or saving
 * it from a live view. An import may have nothing but its path. */
static void put_trace_identity(lp_request *request, lp_buffer *out) {
    const lp_facts *facts = lp_request_facts(request);
    if (facts && !isnan(facts->start_unix_ns)) {
        lp_put_format(out, "%.0f-%" PRId64, facts->start_unix_ns,
                      lp_store_start_time(request->trace));
        return;
    }
    char *path = realpath(request->service->options.path, NULL);
    lp_put_format(out, "%08" PRIx32, path ? lp_crc32c((const uint8_t *)path, strlen(path)) : 0);
    free(path);
}

/* Empty if the user has no home. */
static lp_buffer memo_path(lp_request *request) {
    static const char *const names[] = {"settings", "bookmarks", NULL};
    bool is_for_trace = lp_required_choice(request, "name", names);
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    lp_buffer path = {0};
    if (state && *state == '/')
        lp_put_format(&path, "%s/lapse/", state);
    else if (home && *home == '/')
        lp_put_format(&path, "%s/.local/state/lapse/", home);
    else
        return path;
    lp_put_chars(&path, is_for_trace ? "bookmarks/" : "settings");
    if (is_for_trace)
        put_trace_identity(request, &path);
    lp_request_check(request, !path.failed);
    return path;
}

void lp_route_read_memo(lp_request *request) {
    lp_buffer path = memo_path(request);
    char *text = malloc(LP_MAX_BODY_BYTES);
    FILE *file = text ? fopen(lp_buffer_chars(&path), "re") : NULL;
    size_t size = file ? fread(text, 1, LP_MAX_BODY_BYTES, file) : 0;
    /* Were this to pass for an empty memo, the viewer would then write over the real one. */
    if (file ? ferror(file) : errno != ENOENT && errno != ENOTDIR)
        lp_request_fail(request, LP_STATUS_FAILED, "Cannot read %s: %s.", lp_buffer_chars(&path),
                        strerror(errno));
    else
        lp_json_text(&request->reply, "text", (lapse_text){text, size});
    if (file)
        (void)fclose(file);
    free(text);
    lp_buffer_free(&path);
}

static void make_folders_of(lp_buffer *path) {
    char *chars = (char *)lp_buffer_chars(path);
    for (char *slash = chars; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(chars, 0700); /* a failure shows when the file is made */
        *slash = '/';
    }
}

static int write_body(void *body, FILE *file) {
    lapse_text text = lp_buffer_text(body);
    return fwrite(text.bytes, 1, text.size, file) == text.size ? 0 : errno;
}

void lp_route_write_memo(lp_request *request) {
    lp_buffer path = memo_path(request);
    if (!path.size)
        lp_request_fail(request, LP_STATUS_FAILED, "This cannot be kept: HOME is not set.");
    if (!lp_request_failed(request)) {
        make_folders_of(&path);
        int cause = lp_write_whole_file(lp_buffer_chars(&path), true, write_body, request->body);
        if (cause)
            lp_request_fail(request, LP_STATUS_FAILED, "Cannot write %s: %s.",
                            lp_buffer_chars(&path), strerror(cause));
    }
    lp_buffer_free(&path);
}
