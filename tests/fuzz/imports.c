/* Chrome JSON and .prof. Whatever is accepted must become a trace that is not damaged. */
#include "fuzz.h"

#include "convert/export.h"
#include "convert/import.h"
#include "convert/prof/import.h"
#include "convert/prof/layout.h"
#include "convert/support.h"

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

static void import(lapse_text input, bool as_prof) {
    lapse_error error = {""};
    const char *path = fuzz_file_of(input);
    lp_source *source = lp_import_open(path, &error);
    REQUIRE(source);
    lapse_text head = lp_source_head(source);
    if (lp_import_recognises(head) && as_prof == lp_looks_like_prof(head)) {
        FILE *output = fdopen(memfd_create("imported", MFD_CLOEXEC), "w+");
        REQUIRE(output);
        if (lp_import(source, path, output, 0, &error) == 0)
            require_intact(fcntl(fileno(output), F_DUPFD_CLOEXEC, 0));
        else
            REQUIRE(*error.text);
        REQUIRE(fclose(output) == 0);
    }
    lp_source_close(source);
}

static void import_chrome(lapse_text input) {
    import(input, false);
}

static void import_prof(lapse_text input) {
    import(input, true);
}

static void add_packed(lapse_text seed) {
    gzFile file = gzopen("packed", "wb");
    REQUIRE(file && gzwrite(file, seed.bytes, (unsigned)seed.size) > 0 && gzclose(file) == Z_OK);
    lp_buffer packed = fuzz_read_file("packed");
    fuzz_add_seed(lp_buffer_text(&packed));
    lp_buffer_free(&packed);
}

/* Returns what the seed holds. */
static lp_buffer add_export(lapse_trace *trace, int (*export)(lapse_trace *, FILE *)) {
    FILE *file = fopen("exported", "w");
    REQUIRE(file && export(trace, file) == 0 && fclose(file) == 0);
    lapse_trace_close(trace);
    lp_buffer exported = fuzz_read_file("exported");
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
    fuzz_add_seed(lp_buffer_text(&utf8));
    fuzz_add_seed(lp_buffer_text(&utf16));
    lp_buffer_free(&utf8);
    lp_buffer_free(&utf16);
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
    add_json("{'traceEvents':[{'ph':'P','ts':1,'sf':2},{'ph':'i','s':'g','ts':2},],"
             "'stackFrames':{'1':{'name':'a','category':'m'},'2':{'name':'b','parent':'1'}},"
             "'samples':[{'ts':3,'sf':1,'tid':1},{'ts':4,'sf':2,'tid':1}]}");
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
    fuzz_add_seed(lp_buffer_text(&everything));
    lp_buffer_free(&everything);
}

const fuzz_target fuzz_chrome = {
    .name = "chrome",
    .run = import_chrome,
    .make_seeds = make_chrome_seeds,
    .words = "\"ph\":\"B\", \"ph\":\"E\", \"ph\":\"X\", \"ph\":\"b\", \"ph\":\"e\", \"ph\":\"C\", "
             "\"ts\":0, "
             "\"dur\":0, \"id\":1, \"tid\":2, \"pid\":2, \"args\":{ \"name\":\"\", \"parent\":1, "
             "\"sf\":1, "
             "\"traceEvents\":[ },{ ,] null \\u0000 e308 e-9 2305843009213693 -2305843009213693 "
             "4611686018427387 -4611686018427387 9223372036854775807 -9223372036854775808"};
const fuzz_target fuzz_prof = {.name = "prof",
                               .run = import_prof,
                               .make_seeds = make_prof_seeds,
                               .words = LP_PROF_SIGNATURE " " LP_PROF_MAIN_THREAD};
