/* Source text: from the disk, through a map of paths, and embedded in the trace. */
#include "support/trace_builder.h"
#include "view_client.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct named_source {
    const char *name, *file;
    int line;
} named_source;

static const named_source sources[] = {{"long", "/build/game/src/long.c", 500},
                                       {"windows", "C:\\game\\src\\windows.c", 2},
                                       {"relative", "windows.c", 1},
                                       {"lookalike", "/build/gamesrc/long.c", 1},
                                       {"pipe", "pipe.c", 1},
                                       {"folder", "src", 1},
                                       {"huge", "huge.c", 1},
                                       {"binary", "game.lapse", 1},
                                       {"automatic", "src/long.c", 0}};

#define MAP " --source-map /build/game=. --source-map 'C:\\game\\=' --source-map =src"

static void write_sources(void) {
    lp_buffer text = {0};
    for (int line = 1; line <= 1000; line++)
        lp_put_format(&text, "line %d: \xc3\xa9\n", line);
    mkdir("src", 0700);
    write_file("src/long.c", lp_buffer_chars(&text));
    write_file("src/windows.c", "\xef\xbb\xbf"
                                "first\r\n\r\nlast");
    lp_buffer_free(&text);
}

void before_all_tests(void) {
    trace_builder *builder = trace_builder_create("game.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    for (int i = 0; i < (int)(sizeof sources / sizeof *sources); i++) {
        lapse_definition site = {.kind = LAPSE_DEFINES_SITE,
                                 .name = sources[i].name,
                                 .file = sources[i].file,
                                 .line = sources[i].line};
        trace_builder_zone(builder, thread,
                           lp_encoder_define(trace_builder_encoder(builder), &site), i, i + 1);
    }
    trace_builder_close(builder, true);
    write_sources();
    write_file("huge.c", "");
    assert_false(mkfifo("pipe.c", 0600) || truncate("huge.c", (16 << 20) + 1));
}

static int get_source(const char *name) {
    assert_ok(GET("sites?offset=0&limit=20&search=%s", name));
    char quoted[32], path[32];
    (void)snprintf(quoted, sizeof quoted, "'%s'", name);
    int row = 0;
    do
        (void)snprintf(path, sizeof path, "rows.%d.name", row++);
    while (row < 20 && strcmp(pick(path), quoted) != 0);
    (void)snprintf(path, sizeof path, "rows.%d.id", row - 1);
    return GET("source?id=%d", (int)pick_number(path));
}

static void assert_sources_are_shown(void) {
    assert_ok(get_source("long"));
    assert_picks("{first_line lines.# lines.200 lines.400}",
                 "[300,401,'line 500: \xc3\xa9','line 700: \xc3\xa9']");
    assert_ok(get_source("windows"));
    assert_picks("{first_line lines}", "[1,['first','','last']]");
    assert_ok(get_source("relative"));
    assert_picks("lines.#", "3");
}

TEST(a_map_leads_to_the_files) {
    start_server("game.lapse");
    assert_int_equal(get_source("long"), 404);
    assert_contains(pick("error"), "/build/game/src/long.c (No such file or directory)");
    assert_contains(pick("error"), "--source-map");
    stop_server();

    start_server("game.lapse" MAP);
    assert_sources_are_shown();
    assert_picks("path", "'src/windows.c'");
    assert_int_equal(get_source("lookalike"), 404);
    stop_server();
    expect_failure("FROM=TO", LAPSE "view game.lapse --source-map /build");
}

TEST(only_text_that_the_trace_names_is_served) {
    static const char *const refusals[][2] = {{"pipe", "not a regular file"},
                                              {"folder", "not a regular file"},
                                              {"huge", "larger than 16 MiB"},
                                              {"binary", "not text"},
                                              {"automatic", "no source line"}};
    start_server("game.lapse");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        assert_int_equal(get_source(refusals[i][0]), 404);
        assert_contains(pick("error"), refusals[i][1]);
    }
    assert_int_equal(GET("source?id=src/long.c"), 400);
    stop_server();
}

TEST(embedded_text_needs_no_files) {
    expect_exit(2, LAPSE "embed-sources game.lapse -o game.lapse" MAP);
    expect_success(LAPSE "embed-sources game.lapse -o whole.lapse" MAP);
    assert_contains(ran.error, "embedded 3 source files");
    assert_contains(ran.error, "5 could not be read");

    /* Neither embedding again after a change nor cutting loses the recorded text. */
    write_file("src/long.c", "changed\n");
    expect_success(LAPSE "embed-sources whole.lapse -f -o whole.lapse" MAP);
    expect_success(LAPSE "cut whole.lapse --to 5ns -o cut.lapse");
    start_server("cut.lapse");
    assert_sources_are_shown();
    assert_picks("{path changed}", "['',false]");
    stop_server();
    write_sources();
}

/* A trace from a stranger, with what an archive may bring along. */
TEST(only_source_files_are_taken_unless_asked) {
    static const char *const names[] = {"id_rsa",      "link.c",    "include/../id_rsa", ".c",
                                        "secret.json", "model.F90", "include/vector"};
    assert_int_equal(mkdir("include", 0777), 0);
    trace_builder *builder = trace_builder_create("foreign.lapse");
    lapse_id thread = trace_builder_thread(builder, "main");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        write_file(names[i], "text\n");
        lapse_definition site = {
            .kind = LAPSE_DEFINES_SITE, .name = names[i], .file = names[i], .line = 1};
        trace_builder_zone(builder, thread,
                           lp_encoder_define(trace_builder_encoder(builder), &site), 0, 0);
    }
    trace_builder_close(builder, true);
    assert_false(remove("link.c") || symlink("id_rsa", "link.c"));
    start_server("foreign.lapse");
    assert_int_equal(get_source("link.c"), 404);
    assert_contains(pick("error"), "--any-source");
    assert_ok(get_source("model.F90"));
    stop_server();

    expect_success(LAPSE "embed-sources foreign.lapse -o few.lapse");
    assert_contains(ran.error, "lapse: embedded: model.F90\nlapse: embedded: include/vector\n");
    assert_contains(ran.error, "not embedded: secret.json (not named like source code");
    assert_contains(ran.error, "embedded 2 source files");
    assert_contains(ran.error, "5 left out");
    expect_success(LAPSE "embed-sources foreign.lapse -o all.lapse --any-source");
    assert_contains(ran.error, "embedded 7 source files");
}
