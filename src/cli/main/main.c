/* The lapse program: finds the command that the first word names, and runs it.
 *
 * --complete, --man-page and --keys serve packaging/ and docs/, and are no part of the interface.
 */
#include "cli/help.h"
#include "cli/main/completion.h"
#include "cli/main/keys_page.h"
#include "cli/main/man_page.h"
#include "cli/progress_bar.h"
#include "cli/suggestion.h"
#include "cli/trace_input.h"
#include "cli/tracy/programs.h"
#include "query/kind.h"

#include <stdio.h>
#include <string.h>

#define MOST_COMMANDS 64

extern const lp_command lp_record_command, lp_control_command, lp_view_command, lp_info_command,
    lp_query_command, lp_import_command, lp_export_command, lp_cut_command, lp_merge_command,
    lp_symbolize_command, lp_embed_sources_command, lp_report_command;

/* In the order that --help lists them, up to a null. */
static const lp_command *commands[MOST_COMMANDS] = {&lp_record_command, &lp_control_command,
                                                    &lp_view_command, &lp_info_command};

static void list_commands(void) {
    static const lp_command *const after_kinds[] = {
        &lp_report_command, &lp_query_command, &lp_import_command,    &lp_export_command,
        &lp_cut_command,    &lp_merge_command, &lp_symbolize_command, &lp_embed_sources_command};
    const lp_command **end = commands;
    while (*end)
        end++;
    LP_FOR_EACH_KIND (kind)
        if (kind->command)
            *end++ = kind->command;
    memcpy(end, after_kinds, sizeof after_kinds);
}

static const lp_command *find_command(const char *name) {
    lp_suggestion suggestion = {.typed = name};
    for (const lp_command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        lp_suggestion_offer(&suggestion, (*command)->name);
    }
    lp_suggestion_offer(&suggestion, "--help");
    lp_suggestion_offer(&suggestion, "--version");
    if (suggestion.best)
        lp_fail("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    lp_fail("unknown command '%s' (see 'lapse --help')", name);
}

/* Null unless `path`, as the program was run, names one of Tracy's. */
static lp_tracy_program *find_tracy_program(const char *path) {
    static const struct {
        const char *name;
        lp_tracy_program *run;
    } programs[] = {{"tracy-capture", lp_tracy_capture},
                    {"tracy-csvexport", lp_tracy_csvexport},
                    {"tracy-profiler", lp_tracy_profiler}};
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        if (strcmp(basename(path), programs[i].name) == 0)
            return programs[i].run;
    return NULL;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

int main(int count, char **words) {
    int status = 0;
    list_commands();
    lp_trace_input_limit_memory();
    lp_tracy_program *tracy_program = count > 0 ? find_tracy_program(words[0]) : NULL;
    if (tracy_program) {
        status = tracy_program(count, words);
    } else if (count < 2) {
        lp_help_for_program(commands);
        status = LP_EXIT_ERROR;
    } else if (strcmp(words[1], "--version") == 0) {
        printf("lapse %d.%d.%d\n", LAPSE_VERSION_MAJOR, LAPSE_VERSION_MINOR, LAPSE_VERSION_PATCH);
    } else if (strcmp(words[1], "--complete") == 0) {
        lp_complete(commands, count - 2, words + 2);
    } else if (strcmp(words[1], "--keys") == 0) {
        lp_print_keys_page(commands);
    } else if (strcmp(words[1], "--man-page") == 0) {
        if (count > 2)
            lp_man_page_for_command(find_command(words[2]));
        else
            lp_man_page_for_program(commands);
    } else if (!asks_for_help(words[1])) {
        status = lp_command_run(find_command(words[1]), count - 1, words + 1);
    } else if (count > 2) {
        lp_help_for_command(find_command(words[2]));
    } else {
        lp_help_for_program(commands);
    }
    lp_progress_bar_clear();
    return status;
}
