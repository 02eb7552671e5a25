/* Which files make up a trace, and what is said of those that are none. */
#include "checks.h"
#include "files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A process with a zone of the common site and one of its own, and a warning. */
static void write_rank(const char *path, int rank, int64_t start_time, uint64_t recording_id) {
    trace_builder *builder =
        trace_builder_create_as(path, &(lp_file_identity){start_time, recording_id});
    char name[32];
    snprintf(name, sizeof name, "rank %d", rank);
    trace_builder_process(builder, name, rank);
    lapse_id own = trace_builder_site(builder, name),
             thread = trace_builder_thread(builder, "main");
    trace_builder_zone(builder, thread, trace_builder_site(builder, "solve"), start_time,
                       start_time + 10);
    trace_builder_zone(builder, thread, own, start_time + 10, start_time + 15);
    ADD_EVENT(builder, INSTANT, thread, start_time, .subject = own);
    lp_encoder_warn(trace_builder_encoder(builder), "kind", "text", 2);
    trace_builder_close(builder, true);
}

static void check_refusal(const char *path, const char *bytes, size_t size, const char *cause) {
    write_bytes(path, bytes, size);
    lapse_error error = refusal_of(path);
    assert_contains(error.text, path);
    assert_contains(error.text, cause);
}

TEST(what_is_no_trace_gets_one_line_with_the_cause) {
    assert_string_equal(refusal_of("no\nsuch.lapse").text,
                        "no?such.lapse: No such file or directory");
    assert_null(lp_store_open("missing", 0, NULL));
    check_refusal("empty.lapse", "", 0, "the file is empty");
    check_refusal("program", "\177ELF\2\1\1", 7, "it looks like a program");
    check_refusal("notes.lapse", "Dear diary,\n", 12, "it looks like text");
    check_refusal("noise.lapse", "\1\2\3\4", 4, "not a Lapse trace");
    check_refusal("mailed.lapse", "\x89LAPSE\n\1\0\0", 10, "line ends were converted");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_contains(refusal_of("pipe").text, "not a regular file");
    assert_int_equal(mkdir("folder", 0700), 0);
    assert_contains(refusal_of("folder").text, "has no .lapse files");
    write_file("folder/a.lapse", "");
    assert_contains(refusal_of("folder").text, "a.lapse: the file is empty");

    write_rank("newer.lapse", 0, 0, 0);
    lp_buffer file = read_bytes("newer.lapse");
    assert_true(lp_store_recognises(file.bytes, 1) && !lp_store_recognises("{", 1));
    file.bytes[LP_FILE_MAGIC_SIZE] = 7;
    check_refusal("newer.lapse", (const char *)file.bytes, file.size,
                  "format version 7, and this Lapse reads up to version 1");
    lp_buffer_free(&file);
}

TEST(a_thousand_files_are_one_trace_with_few_descriptors) {
    enum {
        RANKS = 1000
    };
    assert_int_equal(mkdir("run.lapse", 0700), 0);
    for (int rank = 0; rank < RANKS; rank++) {
        char path[64];
        snprintf(path, sizeof path, "run.lapse/rank-%d.lapse", rank);
        write_rank(path, rank, 5000 + rank, 1);
    }
    write_file("run.lapse/README", "x");
    struct rlimit before, few;
    getrlimit(RLIMIT_NOFILE, &before);
    few = (struct rlimit){128, before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &few), 0);

    lapse_trace *trace = open_store("run.lapse/", LP_OPEN_LAZILY);
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    assert_int_equal(check_answers_agree(trace), 2 * RANKS);
    assert_int_equal(info->last_id, 3 * RANKS + 1);
    assert_int_equal(lp_store_start_time(trace), 5000);
    assert_int_equal(info->end, RANKS - 1 + 15);
    assert_true(info->complete);
    assert_int_equal(find_warning(trace, "kind")->count, 2 * RANKS);
    lapse_event_cursor *cursor = lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, 0, 0, INT64_MAX);
    for (lapse_id rank = 0, last_track = 0; rank < RANKS; rank++) {
        const lapse_event *event = lapse_events_next(cursor);
        const lapse_definition *process =
            lapse_trace_definition(trace, lapse_trace_definition(trace, event->track)->parent);
        assert_true(event->time == rank && process->number == rank && event->track > last_track);
        assert_string_equal(lapse_trace_definition(trace, event->subject)->name, process->name);
        last_track = event->track;
    }
    lapse_events_close(cursor);
    lapse_trace_close(trace);
    setrlimit(RLIMIT_NOFILE, &before);
}

static void write_job(int ranks, int64_t start_time) {
    for (int rank = 0; rank < ranks; rank++) {
        char path[64];
        snprintf(path, sizeof path, "replaced/rank-%d.lapse", rank);
        unlink(path);
        write_rank(path, rank + ranks, start_time + rank, 1);
    }
}

/* It has more files than are kept open. */
TEST(a_folder_stays_as_it_was_opened_when_another_job_takes_it_over) {
    assert_int_equal(mkdir("replaced", 0700), 0);
    write_job(80, 5000);
    lapse_trace *trace = open_store("replaced", LP_OPEN_LAZILY);
    write_job(100, 900000000);
    assert_false(lapse_trace_refresh(trace));
    assert_int_equal(check_answers_agree(trace), 2 * 80);
    assert_int_equal(lapse_trace_get_info(trace)->end, 79 + 15);
    assert_null(lapse_trace_warning(trace, 1));
    lapse_trace_close(trace);
}

TEST(a_rank_that_died_leaves_the_others_usable) {
    assert_int_equal(mkdir("job", 0700), 0);
    write_rank("job/0.lapse", 0, 0, 0);
    write_file("job/1.lapse", "");
    lapse_trace *trace = open_store("job", 0);
    assert_int_equal(check_answers_agree(trace), 2);
    assert_false(lapse_trace_get_info(trace)->complete);
    assert_string_equal(find_warning(trace, "unreadable_file")->text,
                        "Left out 1.lapse: the file is empty.");
    write_rank("job/1.lapse", 1, 0, 0);
    assert_true(lapse_trace_refresh(trace));
    assert_int_equal(check_answers_agree(trace), 4);
    assert_true(lapse_trace_get_info(trace)->complete && !find_warning(trace, "unreadable_file"));
    lapse_trace_close(trace);
}

TEST(companions_of_the_same_recording_are_opened_too) {
    write_rank("main.lapse", 0, 100, 77);
    write_rank("main.lapse.4021", 1, 200, 77);
    write_rank("main.lapse.9", 2, 0, 78);
    write_rank("main.lapse.old", 3, 0, 77);
    write_rank("xmain.lapse.5", 4, 0, 77);
    lapse_trace *trace = open_store("main.lapse", 0);
    assert_int_equal(check_answers_agree(trace), 4);
    assert_false(lapse_trace_refresh(trace));
    write_rank("main.lapse.4022", 5, 300, 77);
    assert_true(lapse_trace_refresh(trace));
    assert_int_equal(check_answers_agree(trace), 6);
    assert_int_equal(lapse_trace_get_info(trace)->end, 215);
    lapse_trace_close(trace);

    write_rank("alone.lapse", 0, 0, 0);
    write_rank("alone.lapse.1", 1, 0, 0);
    trace = open_store("./alone.lapse", 0);
    assert_int_equal(check_answers_agree(trace), 2);
    lapse_trace_close(trace);
}

TEST(a_file_needs_no_name_and_may_shrink_under_its_reader) {
    write_rank("gone.lapse", 0, 0, 0);
    int fd = open("gone.lapse", O_RDWR | O_CLOEXEC);
    assert_int_equal(unlink("gone.lapse"), 0);
    lapse_trace *trace = lp_store_open_descriptor(fd, "an import", 0, NULL);
    assert_int_equal(lapse_trace_get_info(trace)->zones, 2);
    assert_int_equal(ftruncate(fd, 50), 0);
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    assert_null(lapse_zones_next(cursor));
    lapse_zones_close(cursor);
    assert_contains(find_warning(trace, "damaged")->text, "an import is damaged");
    assert_false(lapse_trace_refresh(trace));
    lapse_trace_close(trace);
}

TEST(a_trace_with_nothing_in_it_answers_everything) {
    lapse_trace *trace = trace_builder_finish(trace_builder_create("nothing.lapse"));
    assert_int_equal(check_answers_agree(trace), 0);
    assert_int_equal(read_everything(trace, INT64_MIN, INT64_MAX), 0);
    assert_int_equal(lp_store_track_extent(trace, 5).rows, 0);
    assert_true(lapse_trace_get_info(trace)->complete && lapse_trace_get_info(trace)->end == 0);
    lapse_trace_close(trace);
}
