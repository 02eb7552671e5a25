/* lapse symbolize: stores the symbols of its call stacks in a trace that a program wrote itself. */
#include "cli/command.h"
#include "cli/event_lods.h"
#include "cli/output_file.h"
#include "convert/copy.h"
#include "convert/stream_output.h"
#include "os/tools/files.h"
#include "store/store.h"
#include "symbols/trace_file.h"
#include "symbols/trace_symbols.h"
#include "text/text.h"
#include "text/units.h"

#include <errno.h>
#include <stdlib.h>

static void add_debug_folders(const lp_arguments *arguments) {
    lp_buffer folders = {0};
    unsigned position = 0;
    for (const char *folder; (folder = lp_option_next(arguments, "debug-dir", &position));) {
        if (lp_os_status_of(LP_HERE, folder).kind != LP_PATH_FOLDER || strchr(folder, ':'))
            lp_option_refuse("debug-dir", folder, "a folder, with no colon in its path");
        lp_put_format(&folders, "%s:", folder);
    }
    const char *others = getenv(LP_DEBUG_PATH_VARIABLE);
    lp_put_chars(&folders, others ? others : "");
    lp_require_memory(!folders.failed &&
                      setenv(LP_DEBUG_PATH_VARIABLE, lp_buffer_chars(&folders), 1) == 0);
    lp_buffer_free(&folders);
}

_Noreturn static void leave_as_it_is(const char *path, const char *state) {
    lp_fail("%s is %s, and stays as it is; -o FILE writes a copy with symbols", path, state);
}

static void replace_file(const char *path, lp_resolver *resolver) {
    int fd = lp_os_open(LP_HERE, path);
    if (fd < 0)
        lp_fail("cannot read %s: %s", path, strerror(errno));
    uint64_t size = lp_os_status_of_open(fd).size;
    if (lp_os_is_being_written(fd))
        leave_as_it_is(path, "still being recorded");
    FILE *stream = lp_output_file_open(path, true);
    int error = lp_symbolize_file(fd, resolver, lp_write_to_stream, stream);
    if (lp_os_status_of_open(fd).size != size)
        leave_as_it_is(path, "still being recorded");
    if (error == EBADMSG)
        leave_as_it_is(path, "damaged");
    lp_output_file_finish(stream, error);
    lp_os_close(fd);
}

typedef struct tally {
    uint64_t in_modules, looked_up, named, with_lines;
} tally;

static tally count_locations(const lapse_trace *trace) {
    tally counts = {0};
    const lapse_location *location;
    for (lapse_location_id id = 1; (location = lapse_trace_location(trace, id)); id++) {
        counts.looked_up += (location->flags & LAPSE_LOCATION_WAS_LOOKED_UP) != 0;
        counts.named += (location->flags & LAPSE_LOCATION_IS_RESOLVED) != 0;
        counts.with_lines += location->symbol->line != 0;
        counts.in_modules += location->module != 0;
    }
    return counts;
}

static void emit_outcome(const lapse_trace *trace, const char *path, tally counts) {
    const lapse_warning *warning;
    for (size_t i = 0; (warning = lapse_trace_warning(trace, i)); i++)
        if (strcmp(warning->kind, LP_NO_SYMBOLS_WARNING) == 0)
            lp_notify("%s", warning->text);
    if (counts.in_modules == 0)
        lp_notify("%s has no call stacks", path);
    else
        lp_notify("%s has functions for %s of %s code addresses, and lines for %s", path,
                  lp_count_label(counts.named).text, lp_count_label(counts.in_modules).text,
                  lp_count_label(counts.with_lines).text);
}

static int run(const lp_arguments *arguments) {
    const char *path = arguments->operands[0], *output = lp_option_text(arguments, "output");
    add_debug_folders(arguments);
    lapse_error error;
    lapse_trace *trace = lapse_trace_open(path, 0, &error);
    if (!trace)
        lp_fail("%s", error.text);
    tally before = count_locations(trace);
    lp_resolver *resolver = lp_resolver_create();
    lp_require_memory(resolver && lp_resolve_trace(trace, resolver, LP_WITHOUT_LINES));
    tally after = count_locations(trace);
    if (output) {
        FILE *stream = lp_output_file_open(output, lp_option_given(arguments, "force"));
        lp_output_file_finish(stream, lp_cut_trace(trace, LP_WHOLE_TRACE, stream));
    } else if (memcmp(&before, &after, sizeof before) != 0 || lp_store_file_count(trace) > 1) {
        for (size_t i = 0; i < lp_store_file_count(trace) && after.looked_up; i++) {
            char *file = lp_store_file_path(trace, i);
            lp_require_memory(file);
            replace_file(file, resolver);
            free(file);
        }
    }
    lp_finish_with_event_lods(output ? output : path);
    emit_outcome(trace, output ? output : path, after);
    lp_resolver_destroy(resolver);
    lapse_trace_close(trace);
    return 0;
}

const lp_command lp_symbolize_command = {
    .name = "symbolize",
    .summary = "store the functions and lines of its call stacks in a trace",
    .usage = "TRACE [OPTION]...",
    .description =
        "Looks up the function, file and line of every address in the trace's call stacks, and "
        "adds them to its files, so that it reads the same on any machine and after a rebuild. "
        "lapse record does this itself; use this for a trace that a program wrote, or when more "
        "debug files have turned up. Only files of the very build that ran are used, and nothing "
        "is fetched from a network.",
    .options =
        (const lp_option[]){
            {"debug-dir", 0, "FOLDER", "also look for binaries and debug files here; repeatable"},
            {"output", 'o', "FILE", "write a copy as one file, and leave the trace as it is"},
            LP_OPTION_FORCE,
            {0}},
    .examples = (const lp_example[]){{"Before the program is rebuilt", "lapse symbolize run.lapse"},
                                     {"For a program that was shipped without symbols",
                                      "lapse symbolize run.lapse --debug-dir build/debug"},
                                     {0}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
