/* The formats that are imported, and the context switch log. Whatever is accepted must become a
 * trace that is not damaged. */
#include "fuzz.h"

#include "base/map.h"
#include "convert/import.h"
#include "convert/other_formats.h"
#include "convert/perf/script.h"
#include "convert/prof/layout.h"
#include "convert/prof/switch_log.h"
#include "convert/support.h"
#include "export/export.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <zlib.h>

static void require_intact(int fd) {
    lapse_error error;
    lapse_trace *trace = lp_store_open_descriptor(fd, "imported", LAPSE_OPEN_VERIFY, &error);
    REQUIRE(trace);
    fuzz_read_trace(trace);
    const lapse_warning *warning;
    for (size_t i = 0; (warning = lapse_trace_warning(trace, i)); i++)
        REQUIRE(strcmp(warning->kind, "damaged") != 0 || strstr(warning->text, "signature"));
    lapse_trace_close(trace);
}

static void import(const char *path, const char *format_name, lp_input_file *switch_log) {
    lapse_error error = {""};
    lp_input_file *source = lp_import_open(path, &error);
    REQUIRE(source);
    lapse_text head = lp_input_file_head(source);
    const lp_import_format *format = lp_import_format_of(head);
    if (format && strcmp(format->name, format_name) == 0) {
        FILE *output = fdopen(memfd_create("imported", MFD_CLOEXEC), "w+");
        REQUIRE(output);
        if (lp_import(source, switch_log, path, output, 0, &error) == 0)
            require_intact(fcntl(fileno(output), F_DUPFD_CLOEXEC, 0));
        else
            REQUIRE(*error.text);
        REQUIRE(fclose(output) == 0);
    }
    lp_input_file_close(source);
}

/* The reader's window first moves after 256 KiB, so some inputs are also read across that place. */
static void import_chrome(lapse_text input) {
    import(fuzz_file_of(input), "chrome", NULL);
    uint64_t hash = lp_hash_bytes(0, input.bytes, input.size);
    if (hash % 16)
        return;
    const int window = 256 << 10, ahead = 16 << 10;
    lp_buffer large = {0};
    lp_put_format(&large, "[%*s", window - ahead - 256, "");
    for (size_t end = large.size + ahead + 512; input.size && large.size < end;)
        lp_put_bytes(&large, input.bytes, input.size);
    import(fuzz_file_of(lp_buffer_text(&large)), "chrome", NULL);
    lp_buffer_free(&large);
}

static void import_prof(lapse_text input) {
    import(fuzz_file_of(input), "prof", NULL);
}

static void import_cpu_profile(lapse_text input) {
    import(fuzz_file_of(input), "chrome", NULL);
    lp_name_other_format(input, "");
}

static void import_perfetto(lapse_text input) {
    import(fuzz_file_of(input), "perfetto", NULL);
}

static void read_script(lp_importer *importer) {
    FILE *text = fopen(importer->path, "r");
    REQUIRE(text);
    lp_perf_read_script(importer, text);
    REQUIRE(fclose(text) == 0);
}

/* What perf prints of a file holds that file's names. */
static void import_perf_script(lapse_text input) {
    lapse_error error = {""};
    lp_importer importer = {.path = fuzz_file_of(input), .error = &error};
    importer.source = lp_input_file_open(importer.path);
    FILE *output = fdopen(memfd_create("imported", MFD_CLOEXEC), "w+");
    REQUIRE(importer.source && output && lp_import_by(&importer, read_script, output) == 0);
    REQUIRE(!importer.failed && fflush(output) == 0);
    require_intact(fcntl(fileno(output), F_DUPFD_CLOEXEC, 0));
    REQUIRE(fclose(output) == 0);
    lp_input_file_close(importer.source);
}

static void hash_switch(void *context, const lapse_detail_switch *logged) {
    uint64_t *hash = context;
    REQUIRE(memchr(logged->next_name, 0, sizeof logged->next_name));
    const uint64_t numbers[] = {logged->ticks, logged->previous_thread, logged->next_thread,
                                logged->next_process};
    *hash = lp_hash_string(lp_hash_bytes(*hash, numbers, sizeof numbers), logged->next_name);
}

static uint64_t hash_of_log(lapse_text input, size_t piece) {
    uint64_t hash = 0;
    lp_switch_log log = {.take = hash_switch, .context = &hash};
    for (size_t at = 0; at < input.size; at += piece)
        lp_switch_log_read(&log, input.bytes + at, LP_MIN(piece, input.size - at));
    lp_switch_log_end(&log);
    return hash + log.bad_lines + (log.first_bad_line << 32);
}

/* The log belongs to the file that making the seeds has left. Few inputs get that far, which is
 * slow. */
static void import_switches(lapse_text input) {
    uint64_t hash = hash_of_log(input, input.size);
    REQUIRE(hash == hash_of_log(input, 1 + input.size % 5));
    if (hash % 16)
        return;
    lp_input_file *log = lp_input_file_open(fuzz_file_of(input));
    REQUIRE(log);
    import("exported", "prof", log);
    lp_input_file_close(log);
}

static void add_packed(lapse_text seed) {
    gzFile file = gzopen("packed", "wb");
    REQUIRE(file && gzwrite(file, seed.bytes, (unsigned)seed.size) > 0 && gzclose(file) == Z_OK);
    fuzz_take_seed(read_bytes("packed"));
}

/* Returns what the seed holds. */
static lp_buffer add_export(lapse_trace *trace, int (*export)(lapse_trace *, FILE *)) {
    FILE *file = fopen("exported", "w");
    REQUIRE(file && export(trace, file) == 0 && fclose(file) == 0);
    lapse_trace_close(trace);
    lp_buffer exported = read_bytes("exported");
    fuzz_add_seed(lp_buffer_text(&exported));
    return exported;
}

static lp_buffer add_exports(int (*export)(lapse_trace *, FILE *)) {
    lp_buffer random = add_export(build_random("random.lapse", 1, 48), export);
    add_packed(lp_buffer_text(&random));
    lp_buffer_free(&random);
    return add_export(build_everything(), export);
}

static void add_json(const char *with_single_quotes) {
    lp_buffer utf8 = {0}, utf16 = {0};
    lp_put_chars(&utf16, "\xff\xfe");
    for (const char *at = with_single_quotes; *at; at++) {
        char unit[2] = {*at == '\'' ? '"' : *at, 0};
        lp_put_bytes(&utf8, unit, 1);
        lp_put_bytes(&utf16, unit, 2);
    }
    fuzz_take_seed(utf8);
    fuzz_take_seed(utf16);
}

static void make_chrome_seeds(void) {
    lp_buffer everything = add_exports(lp_export_chrome);
    lp_buffer_free(&everything);
    /* What other programs write and we do not. */
    add_json("[{'ph':'B','name':'a','ts':0,'pid':'p','tid':'0x10'},{'ph':'B','name':'b','ts':1},"
             "{'ph':'E','name':'a','ts':2.5e0,'args':{'k':[1,{'x':null}],'value':3}},"
             "{'ph':'E','ts':3},{'ph':'X','ts':-1,'tdur':9,'bind_id':1,'flow_in':true},]");
    add_json("{'ph':'b','cat':'c','name':'\\ud83d\\u0000','id2':{'local':'0x1'},'ts':1}\n"
             "{'ph':'e','cat':'c','scope':'s','id':1,'ts':4}\n"
             "{'ph':'C','name':'n','id':'i','ts':2,'args':{'a':1e400,'b':'x','c':-0.5}}\n"
             "{'ph':'M','name':'process_labels','args':{'labels':'l'}}\n");
    add_json(
        "[{'ph':'X','name':'C:\\dir\\','ts':0,'dur':2,'loc':'a.d:1','args':{'k':-inf,'t':'\t'},},"
        "{'ph':'f','id':1,'ts':0},{'ph':'X','name':'cut\n{'ph':'f','bp':'e','id':1,'ts':1}] log");
    add_json("[{'ph':'P','name':'Profile','ts':1,'args':{'data':{'startTime':1,'timeDeltas':[1,2],'"
             "cpuProfile':{'"
             "samples':[1,2],"
             "'nodes':[{'id':1},{'id':2,'parent':1,'callFrame':{'functionName':'f','url':'u','"
             "lineNumber':1}}]}}}}]");
    add_json("{'traceEvents':[{'ph':'P','ts':1,'sf':2},{'ph':'i','s':'g','ts':2},],"
             "'stackFrames':{'1':{'name':'a','category':'m'},'2':{'name':'b','parent':'1'}},"
             "'samples':[{'ts':3,'sf':1,'tid':1},{'ts':4,'sf':2,'tid':1}]}");
}

static void make_cpu_profile_seeds(void) {
    add_json("{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2,3]},"
             "{'id':2,'callFrame':{'functionName':'f','url':'u','lineNumber':1},'children':[4]},"
             "{'id':3,'callFrame':{'functionName':'(idle)'}},{'id':4,'parent':2}],'title':'t',"
             "'startTime':1,'endTime':9,'samples':[2,3,4,4],'timeDeltas':[1,2,-1],'more':[{}]}");
}

static void make_perfetto_seeds(void) {
    lp_buffer everything = add_exports(lp_export_perfetto);
    fuzz_take_seed(deflated_packets(lp_buffer_text(&everything)));
    lp_buffer_free(&everything);
    /* What other programs write and we do not. */
    REQUIRE(system(ENCODE_PERFETTO " <'" HERE "/perfetto_features.txt' >encoded") == 0); // NOLINT
    fuzz_take_seed(read_bytes("encoded"));
}

static void make_perf_seeds(void) {
    fuzz_add_seed(lp_text_of(
        "a b 1/2 3.000000004: 5 cycles:pp: \n\tffffffff81000000 f ([kernel.kallsyms])\n"
        "\t 7f00 [unknown] (/lib/c.so)\n\n a 1/2 3.5: 7 cpu_core/cycles/: 10 g(int) (/a "
        "(deleted))\n"
        "c 3/3 4.0: 1 page-faults: 10 g ([unknown])\nc 3/3 4.0: 1 sched:sched_switch: 1 h (/b)\n"));
}

static void make_prof_seeds(void) {
    lp_buffer everything = add_exports(lp_export_prof);
    /* Version 2.0 differs by lacking the counts of threads and bookmarks, which end the header. */
    enum {
        MINOR_VERSION_AT = 6,
        COUNTS_AT = 64,
        COUNTS_END = 72
    };
    everything.bytes[MINOR_VERSION_AT] = 0;
    memmove(everything.bytes + COUNTS_AT, everything.bytes + COUNTS_END,
            everything.size - COUNTS_END);
    everything.size -= COUNTS_END - COUNTS_AT;
    fuzz_take_seed(everything);
}

static void make_switch_seeds(void) {
    lapse_trace *trace = build_everything();
    FILE *file = fopen("exported", "w");
    /* A log is refused unless the file has a clock rate, which an export lacks. */
    const long clock_rate_at = 16;
    uint8_t rate[8];
    lp_write_fixed(rate, 1000000000, sizeof rate);
    REQUIRE(file && lp_export_prof(trace, file) == 0 && fseek(file, clock_rate_at, SEEK_SET) == 0 &&
            fwrite(rate, sizeof rate, 1, file) == 1 && fclose(file) == 0);
    lp_buffer log = {0};
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *thread = lapse_trace_definition(trace, id);
        if (thread->kind == LAPSE_DEFINES_THREAD)
            lp_put_format(&log, "%u %d 9 Web Content 8\n%u 9 %d  77\r\n", 100 * id,
                          (int)thread->number, 100 * id + 50, (int)thread->number);
    }
    fuzz_add_seed(lp_buffer_text(&log));
    add_packed(lp_buffer_text(&log));
    lp_buffer_free(&log);
    lapse_trace_close(trace);
}

const fuzz_target fuzz_switches = {
    .name = "switches",
    .run = import_switches,
    .make_seeds = make_switch_seeds,
    .words = "4294967295 4611686018427387903 18446744073709551615 \xef\xbb\xbf"};
const fuzz_target fuzz_chrome = {
    .name = "chrome",
    .run = import_chrome,
    .make_seeds = make_chrome_seeds,
    .words = "\"ph\":\"B\", \"ph\":\"E\", \"ph\":\"X\", \"ph\":\"b\", \"ph\":\"e\", \"ph\":\"C\", "
             "\"ts\":0, "
             "\"dur\":0, \"id\":1, \"tid\":2, \"pid\":2, \"args\":{ \"name\":\"\", \"parent\":1, "
             "\"sf\":1, "
             "\"traceEvents\":[ },{ ,] null nan \\ \\ud83d \\u0000 \"samples\":[ \"stackFrames\":{ "
             "e308 e-9 2305843009213693 -2305843009213693 "
             "4611686018427387 -4611686018427387 9223372036854775807 -9223372036854775808"};
const fuzz_target fuzz_prof = {.name = "prof",
                               .run = import_prof,
                               .make_seeds = make_prof_seeds,
                               .words = LP_PROF_SIGNATURE " " LP_PROF_MAIN_THREAD};
const fuzz_target fuzz_cpu_profile = {
    .name = "cpuprofile",
    .run = import_cpu_profile,
    .make_seeds = make_cpu_profile_seeds,
    .words = "\"nodes\":[ \"samples\":[ \"timeDeltas\":[ \"children\":[ \"parent\":1, "
             "\"startTime\": \"endTime\": 4611686018427387 -4611686018427387"};
const fuzz_target fuzz_perfetto = {
    .name = "perfetto", .run = import_perfetto, .make_seeds = make_perfetto_seeds};
const fuzz_target fuzz_perf = {
    .name = "perf",
    .run = import_perf_script,
    .make_seeds = make_perf_seeds,
    .words =
        "cpu-clock: cycles: instructions: [unknown] 4611686018.427387903: 9223372036854775807"};
