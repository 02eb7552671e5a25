/* The code that samples fall in: its names, its groups and its instructions. */
#include "analysis/answers.h"
#include "support/commands.h"
#include "support/files.h"

#include <unistd.h>

#define RECORD LAPSE_PROGRAM " record -qfo t --sample "
#define HOT_LINE 11

static long long number(const char *sql) {
    expect_success(LAPSE_PROGRAM " query t \"%s\" --format csv", sql);
    return strtoll(strchr(ran.output, '\n'), NULL, 10);
}

/* Of the time outside the kernel, since these programs are brief and a busy machine interrupts. */
#define PERCENT(condition)                                                                   \
    number("select 100 * sum(weight_ns * coalesce(" condition ", 0)) / sum(weight_ns) from " \
           "samples where module is not '[kernel]'")

static void record_hot(const char *flags) {
    expect_success("gcc -O2 %s " PROGRAMS "/hot.c -o hot", flags);
    expect_success(RECORD "-- ./hot");
}

TEST(inlined_code_counts_under_the_real_function) {
    record_hot("-g");
    ask("samples t --limit 2");
    assert_answer("functions", "name", "heavy; light");
    ask("samples t --limit 1 --inlined");
    assert_answer("functions", "name", "churn");
    ask("samples t --limit 1 --lines");
    assert_answer("lines", "function line", "heavy 11");
    ask("samples t --limit 1 --group module");
    assert_answer("modules", "name", "hot");
    assert_in_range(PERCENT("function = 'heavy' and inlined and inlined_function = 'churn'"), 55,
                    90);
}

TEST(a_stripped_function_is_one_row_and_stacks_keep_their_addresses) {
    record_hot("-g -Wl,--build-id");
    expect_success("sh -c 'nm hot | sed -n \"s/^0*\\(.*\\) t heavy/hot+0x\\1/p\" && strip hot'");
    char heavy[64], sql[256];
    assert_int_equal(sscanf(ran.output, "%63s", heavy), 1);
    expect_success(RECORD "-- ./hot");
    for (int copies = 0; copies < 2; copies++) {
        ask("samples t --limit 1");
        assert_answer("functions", "name", heavy);
        snprintf(sql, sizeof sql,
                 "select count(*) from samples where function = '%s' and "
                 "stack not like printf('hot+0x%%x%%%%', address)",
                 heavy);
        assert_int_equal(number(sql), 0);
        assert_in_range(
            number("select count(distinct function) from samples where module like '%/hot'"), 2, 4);
        expect_success(LAPSE_PROGRAM " cut t -fo t");
    }
    assert_contains(printed_by("samples t --instructions"), heavy);
}

TEST(rust_names_are_demangled_in_both_schemes) {
    record_hot("-DRUST_NAMES");
    ask("samples t --limit 2");
    assert_answer("functions", "name",
                  "<game::World as core::ops::drop::Drop>::drop; game::physics::step::<f64>");
}

static void assert_instructions_add_up(void) {
    char expected[32];
    snprintf(expected, sizeof expected, "%lld\n",
             number("select sum(weight_ns) from samples where function = 'heavy'"));
    expect_success(
        LAPSE_PROGRAM
        " samples t --instructions --format json | jq '[.instructions[] | "
        "select(.inlined_function == \"churn\" and .line == %d and (.source | "
        "startswith(\"churn(600000);\")) or .inlined_function == \"\") | .self_ns] | add'",
        HOT_LINE);
    assert_string_equal(ran.output, expected);
}

TEST(instructions_have_their_costs_and_can_be_embedded) {
    record_hot("-g");
    assert_instructions_add_up();
    expect_success("sh -c \"objdump -d hot --disassemble=heavy --no-show-raw-insn | sed -n 's/^ "
                   "*\\([0-9a-f]*\\):.*/0x\\1/p' > want\"");
    expect_success(
        LAPSE_PROGRAM
        " samples t --instructions --format json | jq -r '.instructions[].address' | cmp - want");
    expect_success(LAPSE_PROGRAM
                   " samples t --instructions --name main --format json | jq -e "
                   "'.instructions | max_by(.total_ns).instruction | endswith(\" <heavy>\")'");

    expect_success(LAPSE_PROGRAM " embed-sources t -o with --with-code");
    assert_contains(ran.error, "embedded the instructions of");
    expect_success("rm hot");
    assert_refused("samples t --instructions", "the build that ran is not here");
    expect_success(LAPSE_PROGRAM " cut with -fo t");
    assert_instructions_add_up();
}

#define KNOWN_BUILD "-O2 -g -Wl,--build-id=0xabcdef01 -o hot "

/* Writes a trace whose one sample lies at an address of that build. */
static void sample_at(uint64_t address) {
    trace_builder *builder = trace_builder_create("t");
    lp_encoder *encoder = trace_builder_encoder(builder);
    char path[4200];
    lapse_id module = ADD_DEFINITION(builder, MODULE, .name = "hot", .file = realpath("hot", path),
                                     .detail = "abcdef01");
    lapse_location_id location = lp_encoder_location(encoder, module, address);
    ADD_EVENT(builder, SAMPLE, trace_builder_thread(builder, "main"), 0, .number = 1000,
              .stack = lp_encoder_stack(encoder, &location, 1));
    trace_builder_close(builder, true);
}

TEST(stubs_are_named_after_what_they_lead_to) {
    static const char *const builds[][2] = {{"", "-s"},
                                            {"", "-fcf-protection -Wl,-z,ibtplt"},
                                            {"", "-DTAKES_ADDRESS"},
                                            {"aarch64-linux-gnu-", ""},
                                            {"aarch64-linux-gnu-", "-no-pie -Wl,-z,force-bti"}};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        expect_success("%sgcc " KNOWN_BUILD PROGRAMS "/calls.c %s", builds[i][0], builds[i][1]);
        expect_success("%sobjdump -d hot | grep '<random@plt>:'", builds[i][0]);
        sample_at(strtoull(ran.output, NULL, 16) + 4);
        ask("samples t");
        assert_answer("functions", "name", "random@plt");
    }
}

TEST(code_for_aarch64_is_disassembled_too) {
    expect_success("aarch64-linux-gnu-gcc " KNOWN_BUILD PROGRAMS "/hot.c");
    expect_success("aarch64-linux-gnu-objdump -d hot | grep 'bl.*<heavy>'");
    sample_at(strtoull(ran.output, NULL, 16));
    expect_success(LAPSE_PROGRAM
                   " samples t --instructions --format json | jq -r "
                   "'.instructions[] | select(.self_ns == 1000) | .source + .instruction'");
    assert_contains(ran.output, "heavy();bl #0x");
    assert_contains(ran.output, " <heavy>\n");
}

static bool has_perf_events(void) {
    return number("select count(*) from properties where name = 'sampling' and value like 'perf%'");
}

static void record_generating(const char *way) {
    static process recorder;
    expect_success("gcc -O2 -g " PROGRAMS "/generating.c -o generating");
    process_start(&recorder, RECORD "-- ./generating %s", way);
    if (strcmp(way, "again") == 0 || strcmp(way, "fork") == 0) {
        process_await(&recorder, "ran\n");
        wait_until(!process_run(&ran, LAPSE_PROGRAM
                                " samples t --format csv | grep -E '^(first|inherited),'"));
        process_tell(&recorder, "\n");
    }
    assert_int_equal(process_wait(&recorder), 0);
    assert_int_equal(unlink(strtok(recorder.output, "\n")), 0);
}

TEST(generated_code_has_the_name_that_held_at_the_time) {
    record_generating("again");
    assert_in_range(PERCENT("function = 'first'"), 5, 65);
    assert_in_range(PERCENT("function = 'second'"), 35, 95);
    assert_refused("samples t --instructions --name first", "it lies in no executable");
}

TEST(a_map_may_be_written_at_the_end) {
    record_generating("late");
    assert_in_range(PERCENT("function = 'void Game.update(int)'"), 80, 100);
}

TEST(a_forked_child_has_the_code_of_its_parent) {
    record_generating("fork");
    assert_int_equal(
        number("select count(distinct process_id) from samples where function = 'inherited'"), 2);
}

TEST(a_map_that_is_not_the_process_s_own_is_not_read) {
    const char *ways[] = {"stale", "link", geteuid() == 0 ? "foreign" : "link"};
    for (size_t i = 0; i < 3; i++) {
        record_generating(ways[i]);
        assert_int_equal(PERCENT("function = 'planted'"), 0);
        assert_in_range(PERCENT("function like '0x%'"), 80, 100);
        assert_int_equal(number("select count(*) from warnings where kind = 'perf_map_refused'"),
                         i > 0);
    }
}

TEST(stacks_lead_through_python_s_trampolines) {
    record_generating("python");
    if (!has_perf_events())
        skip();
    assert_in_range(PERCENT("stack like '%interpret at %' || char(10) || "
                            "'py::World.step at /src/my game.py' || char(10) || 'main at %'"),
                    80, 100);
}

TEST(javascript_functions_are_one_row_however_far_they_were_optimised) {
    write_file("my script.js", "console.log(`/tmp/perf-${process.pid}.map`);\n"
                               "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                               "while (process.cpuUsage().user < 4e5) fib(24);\n");
    expect_success(RECORD "-- node --perf-basic-prof 'my script.js'");
    assert_int_equal(unlink(strtok(ran.output, "\n")), 0);
    ask("samples t --limit 1");
    assert_answer("functions", "name line", "JS:fib 2");
    assert_int_equal(
        number("select count(distinct address) from samples where function like '%fib%'"), 1);
    assert_in_range(PERCENT("file like '%/my script.js'"), 30, 100);
}
