#include "analysis/answers.h"
#include "support/commands.h"
#include "support/files.h"

#include "text/text.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

static yajl_val last_answer;
static lp_buffer output, line;

static const char *run_and_read(int status, const char *arguments, const char *more) {
    expect_exit(status, "%s %s %s > printed", LAPSE_PROGRAM, arguments, more);
    lp_buffer_free(&output);
    output = read_bytes("printed");
    return lp_buffer_chars(&output);
}

const char *printed_by(const char *arguments) {
    return run_and_read(0, arguments, "");
}

void ask_expecting(int status, const char *arguments) {
    char error[256];
    yajl_tree_free(last_answer);
    last_answer = NULL; /* the run may fail the test */
    last_answer =
        yajl_tree_parse(run_and_read(status, arguments, "--format json"), error, sizeof error);
    if (!last_answer)
        fail_msg("lapse %s printed bad JSON: %s", arguments, error);
}

void ask(const char *arguments) {
    ask_expecting(0, arguments);
}

static yajl_val member_of(yajl_val parent, const char *key, size_t size) {
    if (YAJL_IS_ARRAY(parent) && strtoul(key, NULL, 10) < parent->u.array.len)
        return parent->u.array.values[strtoul(key, NULL, 10)];
    for (size_t i = 0; YAJL_IS_OBJECT(parent) && i < parent->u.object.len; i++)
        if (lp_text_compare(lp_text_of(parent->u.object.keys[i]), (lapse_text){key, size}) == 0)
            return parent->u.object.values[i];
    fail_msg("the answer has no %.*s: %s", (int)size, key, lp_buffer_chars(&output));
    abort();
}

static void put_value(yajl_val value) {
    if (value->type == yajl_t_array) {
        lp_put_chars(&line, "[");
        for (size_t i = 0; i < value->u.array.len; i++) {
            lp_put_chars(&line, i ? "," : "");
            put_value(value->u.array.values[i]);
        }
        lp_put_chars(&line, "]");
        return;
    }
    lp_put_chars(&line, value->type == yajl_t_string   ? value->u.string
                        : value->type == yajl_t_number ? value->u.number.r
                        : value->type == yajl_t_true   ? "true"
                        : value->type == yajl_t_false  ? "false"
                                                       : "null");
}

static void put_members(yajl_val object, const char *keys) {
    while (*keys) {
        size_t size = strcspn(keys, " ");
        put_value(member_of(object, keys, size));
        keys += size;
        if (*keys)
            lp_put_bytes(&line, keys++, 1);
    }
}

const char *answer(const char *path, const char *keys) {
    yajl_val at = last_answer;
    while (*path) {
        size_t size = strcspn(path, ".");
        at = member_of(at, path, size);
        path += size + (path[size] != '\0');
    }
    lp_buffer_clear(&line);
    if (at->type != yajl_t_array)
        put_members(at, keys);
    for (size_t i = 0; at->type == yajl_t_array && i < at->u.array.len; i++) {
        lp_put_chars(&line, i ? "; " : "");
        put_members(at->u.array.values[i], keys);
    }
    return lp_buffer_chars(&line);
}

void assert_refused(const char *arguments, const char *cause) {
    expect_exit(2, "%s %s", LAPSE_PROGRAM, arguments);
    assert_string_equal(ran.output, "");
    assert_contains(ran.error, cause);
    assert_string_equal(ran.error + strcspn(ran.error, "\n"), "\n");
}

void terminal_open(terminal *opened, unsigned short columns) {
    opened->master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(opened->master >= 0 && unlockpt(opened->master) == 0);
    assert_int_equal(ptsname_r(opened->master, opened->path, sizeof opened->path), 0);
    opened->slave = open(opened->path, O_RDWR | O_NOCTTY);
    assert_int_equal(ioctl(opened->slave, TIOCSWINSZ, &(struct winsize){24, columns, 0, 0}), 0);
}

const char *terminal_close(terminal *opened) {
    close(opened->slave);
    size_t size = 0;
    for (ssize_t got;
         (got = read(opened->master, opened->shown + size, sizeof opened->shown - 1 - size)) > 0;)
        size += (size_t)got;
    opened->shown[size] = '\0';
    close(opened->master);
    return opened->shown;
}

void add_event(trace_builder *builder, lapse_event_type type, lapse_id track, int64_t time,
               lapse_id subject, uint64_t number) {
    lapse_event event = {
        .type = type, .track = track, .time = time, .subject = subject, .number = number};
    trace_builder_event(builder, &event);
}

void add_named_zone(trace_builder *builder, lapse_id track, const char *site, int64_t begin,
                    int64_t end) {
    trace_builder_zone(builder, track, trace_builder_site(builder, site), begin, end);
}
