#include "convert/other_formats.h"

#include <regex.h>
#include <stdbool.h>
#include <string.h>

typedef struct other_format {
    const char *content; /* an extended regular expression, or null */
    const char *name;    /* likewise */
    const char *advice;
} other_format;

#define CANNOT ", which Lapse cannot read"
#define AGAIN(how) CANNOT "; record the program again with " how

static const other_format formats[] = {
    {"^(tr\xfdP|tlZ\4|tZst)", "\\.tracy$",
     "a Tracy capture" CANNOT "; recompile the program against Lapse (its Tracy macros work "
     "unchanged) and record it again"},
    {"^(# [^\n]*\n|#\n)*[^\n]* [0-9]+(/[0-9]+)? +(\\[[0-9]+\\] +)?[0-9]+\\.[0-9]+: +[0-9]+ +[a-z]",
     NULL, "the text of `perf script`; open the perf.data that it was made from"},
    {"^(TRACE:\n)?# tracer: ", NULL,
     "the text of ftrace or systrace" CANNOT "; it opens in Perfetto's viewer"},
    {"^\x17\x08\x44tracing", NULL, "a recording by trace-cmd" CANNOT "; it opens in KernelShark"},
    {"^(# callgrind format|version: 1\ncreator: )", "callgrind\\.out[^/]*$",
     "a profile by Callgrind" AGAIN("`lapse record --sample`")},
    {"^gmon", NULL, "a profile for gprof" AGAIN("`lapse record --sample`")},
    {"^desc: [^\n]*\ncmd: [^\n]*\ntime_unit: ", NULL,
     "a profile by Massif" AGAIN("`lapse record --heap`")},
    {"^v [0-9a-f]+ [0-9a-f]+\n[xX] ", "heaptrack\\.[^/]*\\.(gz|zst)$",
     "a recording by heaptrack" AGAIN("`lapse record --heap`")},
    {"^[\xfb{][\xa9)]\3[\xda\xfa\xf3z]", "\\.pstats$",
     "a profile by Python's cProfile" AGAIN("`lapse record -- python3 -m lapse`")},
    {NULL, "\\.(pprof|pb\\.gz)$", "a profile for pprof" AGAIN("`lapse record --sample`")},
    {"^\x10\x01\x04\x46\x78\x54\x16", "\\.fxt$",
     "a Fuchsia trace; convert it with Perfetto's `traceconv json`"},
    {"^NVIDIA Tegra Profiler Report", "\\.(nsys-rep|qdrep)$",
     "a report of Nsight Systems" AGAIN("`lapse record --gpu`")},
    {NULL, "\\.etl$", "a trace of Event Tracing for Windows" CANNOT},
    {"^(2CRT|ECRT|TRCE|TRC2)", "\\.utrace$", "a trace for Unreal Insights" CANNOT},
    {NULL, "\\.opt$", "a capture by Optick" CANNOT},
    {NULL, "\\.nettrace$",
     "a trace of .NET; convert it with `dotnet-trace convert --format Chromium`"},
    {"^FLR\x01", "\\.jfr$", "a recording by Java's Flight Recorder" CANNOT},
    {NULL, "\\.otf2$", "an OTF2 trace" AGAIN("`lapse record --mpi --openmp`")},
    {NULL, "\\.cubex$", "a profile by Score-P" AGAIN("`lapse record --mpi --openmp`")},
    {"^[^[]*\\{.*speedscope\\.app/file-format-schema", NULL,
     "a file of speedscope's" CANNOT "; open the profile that it was made from"},
    {"^[^[]*\\{[^[]*\"meta\".*\"(preprocessedProfileVersion|stackwalk)\"", NULL,
     "a profile of the Firefox Profiler" CANNOT "; it opens in that profiler"},
    {"^[^\"]*\"snapshot\"[^\"]*\"meta\"", "\\.heapsnapshot$",
     "a snapshot of JavaScript's heap" CANNOT "; it opens in Chrome's DevTools"},
    {"^[^\"]*\"head\"[^\"]*\"(callFrame|functionName)\"", "\\.heapprofile$",
     "a profile of JavaScript's heap, or one of its processor in an old format" CANNOT
     "; it opens in Chrome's DevTools"},
    {"^([^\n;{[][^\n]* [0-9]+\r?\n)*[^\n;{[][^\n;]*;[^\n]* [0-9]+\r?\n", "\\.(folded|collapsed)$",
     "a list of folded stacks, which has no times; open the profile that it was made from"}};

static bool matches(const char *pattern, const char *text) {
    regex_t compiled;
    if (!pattern || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    const bool is_so = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return is_so;
}

const char *lp_name_other_format(lapse_text head, const char *path) {
    const size_t count = sizeof formats / sizeof *formats;
    char text[1024] = ""; /* with byte 1 for a NUL */
    for (size_t i = 0; i < head.size && i + 1 < sizeof text; i++)
        text[i] = (char)(head.bytes[i] ? head.bytes[i] : 1);
    for (size_t i = 0; i < count; i++)
        if (matches(formats[i].content, text))
            return formats[i].advice;
    for (size_t i = 0; i < count; i++)
        if (matches(formats[i].name, path))
            return formats[i].advice;
    return NULL;
}
