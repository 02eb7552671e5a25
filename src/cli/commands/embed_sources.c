/* lapse embed-sources: a copy of a trace that carries the source files it names. */
#include "cli/source_embedding.h"

static int run(const lp_arguments *arguments) {
    const char *output = lp_option_text(arguments, "output");
    if (!output)
        lp_fail_usage(arguments, "name the new trace with -o FILE");
    lp_embed_sources(arguments, arguments->operands[0], output, lp_option_given(arguments, "force"),
                     false);
    return 0;
}

const lp_command lp_embed_sources_command = {
    .name = "embed-sources",
    .summary = "put the source files that a trace names into it",
    .usage = "TRACE -o FILE [OPTION]...",
    .description =
        "Writes a copy of the trace with the text of every source file that its zones and locks "
        "name, so that the viewer shows that text on any machine, and also after the files have "
        "changed. Whoever gets the trace gets those files, so it lists them, and takes only those "
        "that are named like source code.",
    .options = (const lp_option[]){{"output", 'o', "FILE", "the trace to write"},
                                   LP_OPTION_FORCE,
                                   LP_OPTION_SOURCE_MAP,
                                   LP_OPTION_ANY_SOURCE,
                                   LP_OPTION_WITH_CODE,
                                   {0}},
    .examples = (const lp_example[]){{"Make a trace to send to a colleague",
                                      "lapse embed-sources run.lapse -o with-sources.lapse"},
                                     {"In place, for a program that was built in a container",
                                      "lapse embed-sources run.lapse -f -o run.lapse "
                                      "--source-map /build=."},
                                     {0}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
