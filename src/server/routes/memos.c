/* What the viewer keeps between runs. The browser's own storage will not do, since it belongs to a
 * port, and the port changes. Memos are files in the state folder.
 *
 * Several tabs, and several servers, share them. So a write may name the version that it is based
 * on, and is refused if there is another by then. */
#include "base/crc32c.h"
#include "common/whole_file.h"
#include "os/tools/files.h"
#include "server/routes/routes.h"
#include "server/state_folder.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

/* A recording is known by when it started, so its bookmarks survive a copy, a new name or saving
 * it from a live view. An import may have nothing but its path. */
static void put_trace_identity(lp_request *request, lp_buffer *out) {
    const lp_facts *facts = lp_request_facts(request);
    if (facts && !isnan(facts->start_unix_ns)) {
        lp_put_format(out, "%.0f-%" PRId64, facts->start_unix_ns,
                      lp_store_start_time(request->trace));
        return;
    }
    char path[LP_PATH_SIZE];
    bool exists = lp_os_resolve(request->service->options.path, path);
    lp_put_format(out, "%08" PRIx32, exists ? lp_crc32c((const uint8_t *)path, strlen(path)) : 0);
}

/* Empty if the user has no home. */
static lp_buffer memo_path(lp_request *request) {
    static const char *const names[] = {"settings", "bookmarks", NULL};
    bool is_for_trace = lp_required_choice(request, "name", names);
    int64_t generation = (int64_t)request->reading->generation;
    if (lp_optional_int(request, "generation", 0, INT64_MAX, generation) != generation)
        lp_request_fail(request, LP_STATUS_UNAVAILABLE,
                        "Another trace has taken this one's place.");
    lp_buffer path = {0};
    if (!lp_put_state_folder(&path))
        return path;
    lp_put_chars(&path, is_for_trace ? "bookmarks/" : "settings");
    if (is_for_trace)
        put_trace_identity(request, &path);
    lp_request_check(request, !path.failed);
    return path;
}

/* Empty if there is none. */
static lp_buffer read_memo(lp_request *request, const char *path) {
    lp_buffer text = {0};
    uint8_t *room = lp_buffer_room(&text, LP_MAX_BODY_BYTES);
    FILE *file = lp_request_check(request, room) ? fopen(path, "re") : NULL;
    text.size = file ? fread(room, 1, LP_MAX_BODY_BYTES, file) : 0;
    /* Were this to pass for an empty memo, the viewer would then write over the real one. */
    if (file ? ferror(file) : errno != ENOENT && errno != ENOTDIR)
        lp_request_fail(request, LP_STATUS_FAILED, "Cannot read %s: %s.", path, strerror(errno));
    if (file)
        (void)fclose(file);
    return text;
}

static uint32_t version_of(const lp_buffer *text) {
    return text->size ? lp_crc32c(text->bytes, text->size) : 0;
}

static void route_read_memo(lp_request *request) {
    lp_buffer path = memo_path(request), text = read_memo(request, lp_buffer_chars(&path));
    lp_json_text(&request->reply, "text", lp_buffer_text(&text));
    lp_json_uint(&request->reply, "version", version_of(&text));
    lp_buffer_free(&text);
    lp_buffer_free(&path);
}

static int write_body(void *body, FILE *file) {
    lapse_text text = lp_buffer_text(body);
    return fwrite(text.bytes, 1, text.size, file) == text.size ? 0 : errno;
}

/* Returns the descriptor to close. The memo itself is replaced, so it cannot hold the lock. */
static int lock_memos(void) {
    lp_buffer path = {0};
    lp_put_state_folder(&path);
    lp_put_chars(&path, "lock");
    int lock = lp_os_open_lock(lp_buffer_chars(&path));
    lp_buffer_free(&path);
    return lock;
}

static void check_version(lp_request *request, const char *path) {
    int64_t version = lp_optional_int(request, "version", 0, UINT32_MAX, -1);
    if (version < 0)
        return;
    lp_buffer text = read_memo(request, path);
    if (version != version_of(&text))
        lp_request_fail(request, LP_STATUS_EXISTS, "It has been changed since it was read.");
    lp_buffer_free(&text);
}

static void write_memo(lp_request *request, const char *path) {
    int lock = lock_memos();
    check_version(request, path);
    int cause =
        lp_request_failed(request) ? 0 : lp_write_whole_file(path, true, write_body, request->body);
    if (cause)
        lp_request_fail(request, LP_STATUS_FAILED, "Cannot write %s: %s.", path,
                        lp_os_explain_file_error(cause));
    lp_os_close(lock);
    lp_json_uint(&request->reply, "version", version_of(request->body));
}

static void route_write_memo(lp_request *request) {
    lp_buffer path = memo_path(request);
    if (!path.size)
        lp_request_fail(request, LP_STATUS_FAILED, "This cannot be kept: HOME is not set.");
    if (!lp_request_failed(request)) {
        lp_make_folders_of(&path);
        write_memo(request, lp_buffer_chars(&path));
    }
    lp_buffer_free(&path);
}

static const lp_route routes[] = {
    LP_GET("memo", route_read_memo, QUICK), LP_POST("memo", route_write_memo, QUICK), {0}};

const lp_api lp_memos_api = {.routes = routes};
