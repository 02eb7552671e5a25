/* The files of other profilers are named, also when they are compressed or come through a pipe. */
#include "convert/support.h"

TEST(by_their_content) {
    static const struct {
        const char *printed, *named;
    } files[] = {
        {"printf 'tr\\375P\\1\\4'", "recompile the program against Lapse"},
        {"printf '# ========\\n#\\ngame 12 [001] 5.25: 250000 cpu-clock: 1234 f (/a)\\n'",
         "`perf script`"},
        {"printf '# tracer: nop\\n'", "ftrace"},
        {"printf '# callgrind format\\n'", "Callgrind"},
        {"printf 'gmon\\1\\0\\0\\0'", "gprof"},
        {"printf 'v 10400 3\\nX ./game\\n'", "--heap"},
        {"printf '\\20\\0\\4FxT\\26\\0'", "traceconv json"},
        {"echo pass >a.py && /usr/bin/python3 -m cProfile -o stats a.py && cat stats", "-m lapse"},
        {"printf '{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\"}'",
         "speedscope"},
        {"printf '{\"meta\":{\"stackwalk\":1},\"threads\":[]}'", "Firefox"},
        {"node -e 'require(\"v8\").writeHeapSnapshot(\"heap\")' && head -c 9000 heap",
         "JavaScript's heap"},
        {"printf 'main 3\\nmain;update;f(int, int) 12\\n'", "folded stacks"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        run_script(0, "(%s) >file", files[i].printed);
        assert_contains(refusal_of("file"), files[i].named);
        assert_contains(shell(2, "gzip <file | lapse import - -o t.lapse"), files[i].named);
    }
}

TEST(or_else_by_their_names) {
    write_file("old.tracy", "\1\2\3\4");
    assert_contains(refusal_of("old.tracy"),
                    "old.tracy: this is a Tracy capture, which Lapse cannot read");
    write_file("run.nettrace", "\1\2\3\4");
    assert_contains(refusal_of("run.nettrace"), "--format Chromium");
    write_file("notes", "Dear diary; today was 12\tdegrees\n");
    assert_contains(refusal_of("notes"), "it looks like text");
}

TEST(a_name_never_keeps_a_file_from_opening) {
    write_json("converted.tracy", "[{'ph':'X','name':'a','ts':0,'dur':1}]");
    lapse_trace_close(open_trace("converted.tracy"));
}
