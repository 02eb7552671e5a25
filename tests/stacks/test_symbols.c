/* Symbols, for libraries that are built, stripped and rebuilt in many ways. */
#include "support.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define LOAD_AND_WRITE "LAPSE_OUTPUT=t.lapse " SUBJECT " load ./a.so"
#define WITH_LINES(name) "say:* < from_plug_in:* < +inside:3 < " name ":10 < enter:15 < loads:*"
#define STRIPPED "say:* < from_plug_in:* < a.so+0x*:0 < enter:0 < loads:*"
#define UNKNOWN "say:* < from_plug_in:* < a.so+0x*:0 < a.so+0x*:0 < loads:*"

static void build(const char *compiler, const char *name, int room, const char *file) {
    RUN("%s -O2 -fPIC -shared -DNAME=%s -DROOM=%d " PLUG_IN_SOURCE " -o %s", compiler, name, room,
        file);
}

static const char *recorded_stack(void) {
    RECORD("load ./a.so");
    return message_stack("t.lapse", "./a.so");
}

static const char *symbolized_stack(const char *options) {
    RUN(LAPSE_PROGRAM " symbolize t.lapse -f -o copy.lapse %s", options);
    return message_stack("copy.lapse", "./a.so");
}

TEST(cpp_names_read_as_in_the_source) {
    RECORD("names");
    assert_like(message_stack("t.lapse", "names"),
                "game::Box<int>::open(int) const:7 < "
                "+game::(anonymous namespace)::Hidden::pass*:14 < game::play(char const\\*):22 < "
                "use_names:28 < main:*");
}

TEST(debug_information_of_every_kind_is_read) {
    const char *compilers[] = {"gcc -g",   "gcc -gdwarf-4 -gz",          "gcc -g -gsplit-dwarf",
                               "gcc -g1",  "gcc -g -Wl,--build-id=none", "gcc -g -flto",
                               "clang -g", "clang -gline-tables-only"};
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        print_message("%s\n", compilers[i]);
        build(compilers[i], "first", 8, "a.so");
        assert_like(recorded_stack(), WITH_LINES("first"));
    }
    build("gcc", "first", 8, "a.so");
    assert_like(recorded_stack(), "say:* < first:0 < enter:0 < loads:*");
    build("gcc -g -fno-asynchronous-unwind-tables -fno-omit-frame-pointer", "first", 8, "a.so");
    assert_like(recorded_stack(), WITH_LINES("first"));
}

#define DROPPING \
    " -ffunction-sections -Wl,--gc-sections -include \"$(dirname " PLUG_IN_SOURCE ")/dropped.c\""

TEST(the_lines_of_dropped_code_are_not_taken) {
    const char *compilers[] = {"gcc -g" DROPPING, "gcc -gdwarf-4 -gz=zlib-gnu" DROPPING,
                               "gcc -g -fuse-ld=gold" DROPPING,
                               "clang -g -gz -fuse-ld=lld" DROPPING};
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        build(compilers[i], "first", 8, "a.so");
        assert_like(recorded_stack(), WITH_LINES("first"));
    }
}

TEST(sections_that_zstd_compressed_are_read_and_damaged_ones_told_of) {
    build("gcc -g -Wl,--compress-debug-sections=zstd" DROPPING, "first", 8, "a.so");
    assert_like(recorded_stack(), WITH_LINES("first"));
    RUN("cp a.so whole.so && LC_ALL=C sed 's/\\x28\\xb5\\x2f\\xfd/oops/g' whole.so > a.so");
    assert_like(recorded_stack(), "say:* < first:0 < enter:0 < loads:*");
    const char *ways[] = {"true", "rm t.lapse && " LOAD_AND_WRITE,
                          LAPSE_PROGRAM " symbolize t.lapse"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        RUN("%s && " LAPSE_PROGRAM " info t.lapse", ways[i]);
        assert_like(ran.output, "*no_symbols (1 time): the debug information of */a.so is *");
    }
}

TEST(static_functions_of_one_name_differ_without_debug_information) {
    RUN("cp " PLUG_IN_SOURCE
        " twin.c && gcc -O2 -fPIC -DNAME=first -DROOM=8 -Denter=other -c twin.c");
    build("gcc twin.o", "first", 8, "a.so");
    recorded_stack();
    lapse_trace *trace = open_store("t.lapse", 0);
    const lapse_function *function;
    for (lapse_function_id id = 1;
         strcmp((function = lapse_trace_function(trace, id))->name, "first") != 0;)
        id++;
    assert_string_equal(function->file, "plug_in.c");
    lapse_trace_close(trace);
}

/* Their calls are at equal addresses, but their frames differ in size. */
TEST(a_library_at_the_address_of_an_unloaded_one_is_told_from_it) {
    build("gcc -g", "first", 16, "a.so");
    build("gcc -g", "other", 64, "b.so");
    RECORD("load ./a.so ./b.so ./a.so");
    char first[32], second[32];
    assert_int_equal(sscanf(ran.output, "%31s %31s", first, second), 2);
    if (strcmp(first, second) != 0)
        print_message("the loader did not use the address again\n");
    assert_like(message_stack("t.lapse", "./a.so"), WITH_LINES("first"));
    assert_like(message_stack("t.lapse", "./b.so"), WITH_LINES("other"));
}

TEST(stripped_code_shows_as_offsets_until_its_debug_file_is_found) {
    build("gcc -g -Wl,--build-id=0xabcdef01", "first", 8, "a.so");
    RUN("mkdir -p debug/.build-id/ab plain && cp a.so plain && "
        "objcopy --only-keep-debug a.so debug/.build-id/ab/cdef01.debug && strip a.so");
    assert_like(recorded_stack(), STRIPPED);
    RUN(LAPSE_PROGRAM " query t.lapse 'select stack from messages' --format csv");
    const char *offset = strstr(ran.output, "0x");
    RUN("addr2line -s -e plain/a.so %.*s", (int)strcspn(offset, "\n"), offset);
    assert_string_equal(ran.output, "plug_in.c:3\n");

    assert_like(symbolized_stack("--debug-dir plain"), WITH_LINES("first"));
    RUN("LAPSE_DEBUG_PATH=none:debug " LAPSE_PROGRAM " record -o d.lapse " SUBJECT " load ./a.so");
    assert_like(message_stack("d.lapse", "./a.so"), WITH_LINES("first"));
    RUN("rm a.so && " LAPSE_PROGRAM " info t.lapse --format json | jq -e '.warnings == []'");
    RUN(LAPSE_PROGRAM " symbolize t.lapse --debug-dir debug");
    assert_like(message_stack("t.lapse", "./a.so"), WITH_LINES("first"));
    expect_exit(2, LAPSE_PROGRAM " symbolize t.lapse --debug-dir none");
    assert_like(ran.error, "*--debug-dir: 'none' is not valid*");
}

TEST(a_debug_link_is_followed_only_to_the_right_file) {
    const char *compilers[] = {"gcc -g", "gcc -g -Wl,--build-id=none"};
    for (size_t i = 0; i < 2; i++) {
        build(compilers[i], "first", 8, "a.so");
        RUN("objcopy --only-keep-debug a.so a.dbg && objcopy -S --add-gnu-debuglink=a.dbg a.so");
        assert_like(recorded_stack(), WITH_LINES("first"));
        build(compilers[i], "other", 8, "a.dbg");
        assert_like(recorded_stack(), STRIPPED);
    }
}

TEST(a_rebuilt_or_missing_binary_is_noticed) {
    const char *compilers[] = {"gcc -g", "gcc -g -Wl,--build-id=none"};
    for (size_t i = 0; i < 2; i++) {
        build(compilers[i], "first", 8, "a.so");
        RUN("rm -f t.lapse && " LOAD_AND_WRITE " && mkdir -p old && cp -p a.so old");
        build(compilers[i], "other", 8, "a.so");
        RUN(LAPSE_PROGRAM " info t.lapse");
        assert_like(ran.output, "*no_symbols (1 time): */a.so has changed since it ran*");
        assert_like(symbolized_stack(""), UNKNOWN);
        assert_like(ran.error, "*/a.so has changed since it ran*");
        assert_like(symbolized_stack("--debug-dir old"), WITH_LINES("first"));
    }
    RUN("rm a.so");
    assert_like(symbolized_stack(""), UNKNOWN);
    assert_like(ran.error, "*/a.so cannot be read: No such file*");
    RUN("mkfifo a.so");
    assert_like(symbolized_stack(""), UNKNOWN);
    assert_like(ran.error, "*/a.so is not an ELF file*");
}

TEST(no_debuginfod_server_is_asked) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    struct pollfd server = {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN, 0};
    assert_int_equal(bind(server.fd, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server.fd, 8), 0);
    assert_int_equal(getsockname(server.fd, (struct sockaddr *)&address, &size), 0);
    build("gcc -s", "first", 8, "a.so");
    RUN("DEBUGINFOD_URLS=http://127.0.0.1:%d DEBUGINFOD_TIMEOUT=1 " LAPSE_PROGRAM
        " record -o t.lapse " SUBJECT " load ./a.so",
        ntohs(address.sin_port));
    assert_like(message_stack("t.lapse", "./a.so"), STRIPPED);
    assert_int_equal(poll(&server, 1, 0), 0);
    close(server.fd);
}
