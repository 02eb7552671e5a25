#include "cli/main/man_page.h"

#include "capture/settings.h"
#include "cli/help.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Spelled so that roff neither obeys a character nor swaps it for a typographic one, which would
 * spoil a command that is copied from the page. */
static void print_escaped(const char *text, size_t size) {
    static const char special[] = "\\-'`~^\"";
    static const char *const spelled[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(ti", "\\(ha", "\\(dq"};
    for (size_t i = 0; i < size; i++) {
        const char *found = strchr(special, text[i]);
        if (found)
            printf("%s", spelled[found - special]);
        else
            putchar(text[i]);
    }
}

static void print_text(const char *text) {
    print_escaped(text, strlen(text));
}

/* Each line of `text` stays one, and an empty line parts paragraphs. */
static void print_lines(const char *text) {
    while (*text) {
        size_t size = strcspn(text, "\n");
        printf("%s", *text == '.' ? "\\&" : "");
        print_escaped(text, size);
        size_t breaks = strspn(text + size, "\n");
        text += size + breaks;
        printf("\n%s", !*text ? "" : breaks > 1 ? ".sp\n" : ".br\n");
    }
}

static void print_bold(const char *start, const char *text) {
    printf("\\fB%s", start);
    print_text(text);
    printf("\\fR");
}

static void print_head(const char *command, const char *summary) {
    printf(".TH LAPSE%s", *command ? "-" : "");
    for (const char *letter = command; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    printf(" 1 \"\" \"Lapse %d.%d.%d\" \"Lapse Manual\"\n.nh\n.ad l\n", LAPSE_VERSION_MAJOR,
           LAPSE_VERSION_MINOR, LAPSE_VERSION_PATCH);
    printf(".SH NAME\nlapse%s%s \\- ", *command ? "-" : "", command);
    print_lines(summary);
}

static void print_option(const lp_option *option) {
    printf(".TP\n");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    print_bold("\\-\\-", option->name);
    if (option->value) {
        printf(" \\fI");
        print_text(option->value);
        printf("\\fR");
    }
    printf("\n");
    print_lines(option->help);
}

static void print_examples(const lp_example *examples) {
    printf(".SH EXAMPLES\n");
    for (; examples->what; examples++) {
        printf(".TP 4\n");
        print_lines(examples->what);
        printf(".nf\n");
        print_bold("", examples->command_line);
        printf("\n.fi\n");
    }
}

void lp_man_page_for_command(const lp_command *command) {
    print_head(command->name, command->summary);
    printf(".SH SYNOPSIS\n");
    for (const char *form = command->usage; *form;) {
        size_t size = strcspn(form, "\n");
        print_bold("lapse ", command->name);
        printf(" ");
        print_escaped(form, size);
        form += size + (form[size] != '\0');
        printf("\n%s", *form ? ".br\n" : "");
    }
    printf(".SH DESCRIPTION\n");
    print_lines(command->description);
    printf(".SH OPTIONS\n");
    for (const lp_option *option = command->options; option->name; option++)
        print_option(option);
    print_examples(command->examples);
    printf(".SH SEE ALSO\n.BR lapse (1)\n");
}

static void print_environment(void) {
    printf(".SH ENVIRONMENT\nAn instrumented program reads these.\n.TP\n.B LAPSE_OUTPUT\n"
           "the trace to write, with no recorder\n");
    for (const lp_setting *setting = lp_setting_table(); setting->variable; setting++) {
        printf(".TP\n.B %s\n", setting->variable);
        print_text(setting->help);
        printf(".\nIt takes ");
        print_text(setting->forms);
        printf(".\n");
    }
    printf(".PP\nThe manual has the others, such as LAPSE_TOKEN, LAPSE_DEBUG_PATH and "
           "LAPSE_READER_MEMORY.\n");
}

void lp_man_page_for_program(const lp_command *const *commands) {
    print_head("", "real-time instrumenting profiler");
    printf(".SH SYNOPSIS\n\\fBlapse\\fR COMMAND [ARGUMENT]...\n.br\n"
           "\\fBlapse\\fR [COMMAND] \\fB\\-\\-help\\fR\n.br\n\\fBlapse \\-\\-version\\fR\n"
           ".SH DESCRIPTION\n");
    print_lines(LP_PROGRAM_PURPOSE " " LP_TRACE_FORMS);
    printf(".SH COMMANDS\n");
    for (; *commands; commands++) {
        printf(".TP\n.BR lapse-%s (1)\n", (*commands)->name);
        print_lines((*commands)->summary);
    }
    print_environment();
    printf(".SH EXIT STATUS\n0 on success and %d on an error, unless a command's page says more.\n",
           LP_EXIT_ERROR);
    print_examples(lp_program_examples);
    printf(".SH SEE ALSO\nThe manual, in\n.I share/doc/lapse/\n"
           "under the prefix that Lapse is installed in.\n");
}
