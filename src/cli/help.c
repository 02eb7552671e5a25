#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#define PAGE_WIDTH 80
#define HELP_COLUMN 28

/* Prints words from column `indent`, where the cursor is. A newline in `text` is kept. */
static void print_wrapped(const char *text, int indent) {
    int column = indent;
    while (*text) {
        int size = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + size > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", size, text);
        text += size;
        if (*text == '\n')
            column = printf("\n%*s", indent, "") - 1;
        if (*text)
            text++;
    }
    printf("\n");
}

static void print_option(const lp_option *option) {
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s", option->name);
    if (option->value)
        column += printf(" %s", option->value);
    if (column + 2 > HELP_COLUMN)
        printf("\n%*s", HELP_COLUMN, "");
    else
        printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(option->help, HELP_COLUMN);
}

static void print_examples(const lp_example *examples) {
    printf("\nExamples:\n");
    for (; examples->what; examples++)
        printf("  # %s\n  %s\n", examples->what, examples->command_line);
}

void lp_help_for_command(const lp_command *command) {
    for (const char *form = command->usage; *form;) {
        size_t size = strcspn(form, "\n");
        printf("%-6s lapse %s %.*s\n", form == command->usage ? "Usage:" : "", command->name,
               (int)size, form);
        form += size + (form[size] != '\0');
    }
    printf("\n");
    print_wrapped(command->description, 0);
    printf("\nOptions:\n");
    for (const lp_option *option = command->options; option->name; option++)
        print_option(option);
    print_option(&(lp_option){"help", 'h', NULL, "show this page"});
    print_examples(command->examples);
}

const lp_example lp_program_examples[] = {
    {"Record a program", "lapse record -o run.lapse -- ./game"},
    {"See where its time went", "lapse stats run.lapse"},
    {"Look at its timeline", "lapse view run.lapse"},
    {0}};

void lp_help_for_program(const lp_command *const *commands) {
    printf("Usage: lapse COMMAND [ARGUMENT]...\n\n" LP_PROGRAM_PURPOSE "\n\nCommands:\n");
    for (; *commands; commands++)
        printf("  %-14s %s\n", (*commands)->name, (*commands)->summary);
    printf("\n" LP_TRACE_FORMS "\n"
           "'lapse COMMAND --help' describes a command; 'lapse --version' gives the version.\n");
    print_examples(lp_program_examples);
}
