/* The commands and the reader library, as a person or another program meets them. */
#include "support.h"

#define JSON \
    "[{'ph':'X','name':'f<A,B>','ts':0,'dur':1500},{'ph':'X','name':'=1\\u001b','ts':1,'dur':2}]"

TEST(import_converts_and_never_overwrites_unasked) {
    write_json("in.json", JSON);
    assert_contains(shell(0, "lapse import in.json -o out.lapse"),
                    "wrote out.lapse: 2 zones over 1.50 ms");
    assert_contains(shell(2, "lapse import in.json -o out.lapse"), "exists");
    assert_contains(shell(2, "lapse import in.json"), "-o FILE");
    shell(0, "gzip <in.json | lapse import - -o - >piped.lapse && cmp out.lapse piped.lapse");

    write_json("bad.json", "[{'ph':'X','ts':oops}]");
    assert_contains(shell(2, "lapse import bad.json -fo out.lapse"),
                    "lapse: bad.json: no event can be read; its JSON is broken at byte 16");
    assert_contains(
        shell(2, "printf 'tr\\375P\\1\\1' >foreign; lapse import foreign -fo out.lapse"), "Tracy");
    assert_contains(shell(2, "lapse import missing.json -fo out.lapse"),
                    "missing.json: No such file");
    assert_contains(shell(2, "echo text | lapse import - -fo out.lapse"),
                    "not a Lapse trace, nor in a format");
    assert_string_equal(
        shell(0, "cmp out.lapse piped.lapse && ls -A | grep out && ls -A temporary"),
        "out.lapse\n");
}

TEST(an_interrupted_import_leaves_nothing) {
    write_json("in.json", JSON);
    /* The import is under way once it has taken more than a pipe holds. */
    assert_string_equal(shell(0, "mkdir stopped && mkfifo pipe || exit 1; '" LAPSE_PROGRAM
                                 "' import pipe -o stopped/out.lapse & "
                                 "exec 3>pipe; yes \"$(cat in.json)\" | head -c 3000000 >&3; "
                                 "kill $!; wait $! 2>/dev/null; ls -A stopped; ls -A temporary"),
                        "");
}

TEST(traces_open_from_pipes_and_gzip) {
    lapse_trace_close(build_everything());
    assert_contains(shell(0, "gzip <everything.lapse >packed; lapse query packed 'SELECT count(*) "
                             "n FROM zones' --format csv"),
                    "n\r\n9\r\n");
    assert_contains(shell(0, "cat everything.lapse | lapse query /dev/stdin 'SELECT count(*) n "
                             "FROM zones' --format csv"),
                    "n\r\n9\r\n");
}

TEST(query_writes_each_format) {
    write_json("in.json", JSON);
#define QUERY \
    "lapse query in.json 'SELECT name, duration_ns, duration_ns / 1e6 AS ms, text FROM zones'"
    assert_string_equal(
        shell(0, QUERY " --format csv"),
        "name,duration_ns,ms,text\r\n'=1\\x1b,2000,0.002,\r\n\"f<A,B>\",1500000,1.5,\r\n");
    assert_string_equal(shell(0, QUERY " --format json | tr -d ' \n'"),
                        "[{\"name\":\"=1\\u001b\",\"duration_ns\":2000,\"ms\":0.002,\"text\":null},"
                        "{\"name\":\"f<A,B>\",\"duration_ns\":1500000,\"ms\":1.5,\"text\":null}]");
    assert_contains(shell(0, QUERY), "1.50 ms");
    assert_null(strchr(shell(0, QUERY), '\033'));
    assert_string_equal(
        shell(0, "echo 'SELECT 1 a, 2 a' | lapse query in.json - --format json | tr -d ' \n'"),
        "[{\"a\":1,\"a:1\":2}]");
    assert_string_equal(
        shell(0, "lapse query in.json 'SELECT * FROM frames' --format json | tr -d ' \n'"), "[]");
    assert_string_equal(shell(2, "lapse query in.json 'SELECT * FROM zones WHERE' --format json"),
                        "lapse: SQL: incomplete input\n");
}

TEST(a_closed_pipe_is_quiet) {
    lapse_trace_close(build_random("long.lapse", 9, 40000));
    assert_string_equal(shell(0, "lapse export long.lapse --to chrome | head -c 1"), "{");
    assert_string_equal(
        shell(0, "lapse query long.lapse 'SELECT * FROM zones' --format csv | head -c 4"), "name");
}

TEST(wrong_options_are_explained) {
    lapse_trace_close(build_everything());
    assert_contains(shell(2, "lapse export everything.lapse"),
                    "--to chrome, perfetto, folded or prof");
    assert_contains(shell(2, "lapse export everything.lapse --to svg"), "perfetto");
    assert_contains(shell(2, "lapse cut everything.lapse --from 1s -o none"), "ends at 1.00 us");
    assert_contains(shell(2, "lapse cut everything.lapse --thread nobody -o none"),
                    "no thread matches");
    shell(0, "! ls -A | grep none");
}

TEST(the_library_serves_an_outside_program) {
    lapse_trace_close(build_everything());
    write_json("in.json", "[{'ph':'X','name':'a','ts':0,'dur':1.5}]");
    assert_contains(shell(0, "'" READER_USER "' everything.lapse"),
                    "request 450\nsaid hello\nsaid late\n");
    assert_string_equal(shell(0, "'" READER_USER "' in.json"), "a 1500\n");
    assert_contains(shell(1, "'" READER_USER "' missing"), "missing: ");
}

TEST(the_library_exports_just_its_header) {
    shell(0, "sed -n 's/^LAPSE_API .*[ *]\\(lapse_[a-z_]*\\)(.*/\\1/p' '" HERE
             "/../../include/lapse/reader.h' | sort >declared && "
             "grep -q lapse_trace_open declared && "
             "nm -D --defined-only '" READER_LIBRARY
             "' | awk '$3 !~ /^_/ { print $3 }' | sort | diff declared -");
}
