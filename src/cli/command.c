#include "cli/command.h"

#include "cli/help.h"
#include "cli/suggestion.h"
#include "text/text.h"

#include <getopt.h>
#include <stdlib.h>

/* What getopt_long returns for an operand, and for the long form of the first option. */
#define OPERAND 1
#define FIRST_LONG 256

void lp_fail_usage(const lp_arguments *arguments, const char *format, ...) {
    lp_buffer cause = {0};
    va_list rest;
    va_start(rest, format);
    lp_put_vformat(&cause, format, rest);
    va_end(rest);
    lp_fail("%s (see 'lapse %s --help')", lp_buffer_chars(&cause), arguments->command->name);
}

_Noreturn static void refuse_word(const lp_arguments *arguments, const char *word) {
    char *typed = strndup(word, strcspn(word, "="));
    lp_require_memory(typed);
    lp_suggestion suggestion = {.typed = typed + strspn(typed, "-")};
    lp_suggestion_offer(&suggestion, "help");
    for (const lp_option *option = arguments->command->options; option->name; option++) {
        if (!option->value && strcmp(option->name, suggestion.typed) == 0 && word[1] == '-')
            lp_fail_usage(arguments, "%s takes no value", typed);
        lp_suggestion_offer(&suggestion, option->name);
    }
    if (suggestion.best)
        lp_fail("unknown option %s; did you mean --%s?", typed, suggestion.best);
    lp_fail_usage(arguments, "unknown option %s", typed);
}

static const lp_option *option_for_code(const lp_option *options, int code) {
    if (code >= FIRST_LONG)
        return &options[code - FIRST_LONG];
    while (options->letter != code)
        options++;
    return options;
}

static struct option *describe_to_getopt(const lp_command *command, lp_buffer *letters) {
    size_t count = 0;
    while (command->options[count].name)
        count++;
    struct option *described = calloc(count + 2, sizeof *described);
    lp_require_memory(described);
    lp_put_chars(letters, command->program == LP_PROGRAM_AT_FIRST_WORD ? "+:h" : "-:h");
    for (size_t i = 0; i < count; i++) {
        const lp_option *option = &command->options[i];
        described[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG + (int)i};
        if (option->letter)
            lp_put_format(letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    described[count] = (struct option){"help", no_argument, NULL, 'h'};
    lp_require_memory(!letters->failed);
    return described;
}

/* Returns false if the user asked for help. */
static bool parse(lp_arguments *arguments, int count, char **words) {
    const lp_command *command = arguments->command;
    lp_buffer letters = {0};
    struct option *described = describe_to_getopt(command, &letters);
    int code;
    optind = 0; /* starts getopt afresh, at word 1, in case tracy-profiler has used it */
    for (;;) {
        const char *word = words[optind ? optind : 1];
        code = getopt_long(count, words, lp_buffer_chars(&letters), described, NULL);
        if (code == -1 || code == 'h')
            break;
        if (code == '?')
            refuse_word(arguments, word);
        if (code == ':')
            lp_fail_usage(arguments, "%s needs a value", word);
        if (code == OPERAND) {
            arguments->operands[arguments->operand_count++] = optarg;
            continue;
        }
        const lp_option *option = option_for_code(command->options, code);
        /* getopt takes abbreviations, which a script could not rely on once options are added. */
        if (code >= FIRST_LONG && strcspn(word + 2, "=") != strlen(option->name))
            refuse_word(arguments, word);
        arguments->given[arguments->given_count++] =
            (lp_given_option){option, option->value ? optarg : "", arguments->operand_count};
    }
    free(described);
    lp_buffer_free(&letters);

    if (command->program == LP_NO_PROGRAM) {
        while (optind < count)
            arguments->operands[arguments->operand_count++] = words[optind++];
    } else if (optind < count) {
        arguments->program = words + optind;
    }
    return code != 'h';
}

static void check_operand_count(const lp_arguments *arguments) {
    const lp_command *command = arguments->command;
    if (arguments->operand_count > command->max_operands)
        lp_fail_usage(arguments, "unexpected argument '%s'",
                      arguments->operands[command->max_operands]);
    if (arguments->operand_count < command->min_operands)
        lp_fail_usage(arguments, "too few arguments; usage: lapse %s %.*s", command->name,
                      (int)strcspn(command->usage, "\n"), command->usage);
}

int lp_command_run(const lp_command *command, int count, char **words) {
    size_t most_options = 1;
    for (int i = 0; i < count; i++)
        most_options += strlen(words[i]);
    lp_arguments arguments = {.command = command,
                              .operands = calloc((size_t)count, sizeof *arguments.operands),
                              .given = calloc(most_options, sizeof *arguments.given)};
    lp_require_memory(arguments.operands && arguments.given);
    int status = 0;
    if (parse(&arguments, count, words)) {
        check_operand_count(&arguments);
        status = command->run(&arguments);
    } else {
        lp_help_for_command(command);
    }
    free(arguments.operands);
    free(arguments.given);
    return status;
}
