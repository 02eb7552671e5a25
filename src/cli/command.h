/* A command describes itself in an lp_command, from which its parsing and its --help follow.
 * To add one, write its file and name it in its kind's kind.c, or else in main/main.c.
 *
 * A function here that meets a bad value ends the program with the option's name and the forms
 * that it accepts. */
#ifndef LAPSE_CLI_COMMAND_H
#define LAPSE_CLI_COMMAND_H

#include "cli/notify.h"
#include "cli/terminal.h"

typedef struct lp_option {
    const char *name;  /* without the dashes; null ends a list */
    char letter;       /* or 0 */
    const char *value; /* what --help calls its value, such as "FILE"; null for a flag */
    const char *help;
} lp_option;

typedef struct lp_example {
    const char *what; /* null ends a list */
    const char *command_line;
} lp_example;

/* Some keys of a command's JSON and CSV, from which docs/keys.md is made. */
typedef struct lp_keys {
    const struct lp_column *columns; /* null ends a list */
    const char *list;                /* the array or object that has them; null for the answer */
    const char *with;                /* the words that bring them, as they can be run; or null */
    unsigned conditions;             /* see lp_column.when */
    void (*fill)(void);              /* makes the columns, if they are no constants; or null */
} lp_keys;

typedef enum lp_program_rule {
    LP_NO_PROGRAM,           /* words after -- are operands */
    LP_PROGRAM_AFTER_DASHES, /* words after -- are a program to run */
    LP_PROGRAM_AT_FIRST_WORD /* and so is everything from the first word that is no option */
} lp_program_rule;

typedef struct lp_arguments lp_arguments;

typedef struct lp_command {
    const char *name;
    const char *summary;     /* half a line, for the list of commands */
    const char *usage;       /* what follows "lapse NAME"; one form a line */
    const char *description; /* --help wraps it */
    const lp_option *options;
    const lp_example *examples;
    const lp_keys *keys; /* if it has --format */
    unsigned min_operands, max_operands;
    lp_program_rule program;
    int (*run)(const lp_arguments *arguments); /* returns the exit status */
} lp_command;

typedef struct lp_given_option {
    const lp_option *option;
    const char *value; /* "" for a flag */
    unsigned operands_before;
} lp_given_option;

struct lp_arguments {
    const lp_command *command;
    const char **operands;
    unsigned operand_count;
    char **program;         /* ends in a null; null if none was given */
    lp_given_option *given; /* in the order typed */
    unsigned given_count;
};

/* clang-format off */
#define LP_OPTION_FORCE {"force", 'f', NULL, "overwrite the output if it exists"}
/* clang-format on */

/* `words` follow "lapse", from the command's name on. Answers --help, or runs the command. */
int lp_command_run(const lp_command *command, int count, char **words);

/* Of an option given more than once, these take the last. */
bool lp_option_given(const lp_arguments *arguments, const char *name);
/* Null if it was not given. */
const char *lp_option_text(const lp_arguments *arguments, const char *name);
int64_t lp_option_duration(const lp_arguments *arguments, const char *name, int64_t fallback);
uint64_t lp_option_number(const lp_arguments *arguments, const char *name, uint64_t fallback,
                          uint64_t min, uint64_t max);
/* The index of the value among `choices`, which end in a null. */
int lp_option_choice(const lp_arguments *arguments, const char *name, const char *const *choices,
                     int fallback);
/* The same for a value in hand, such as one item of a list. */
int lp_choice_of(const char *name, const char *value, const char *const *choices);
/* A percentage, with or without its sign, as a fraction from 0 to `most`. */
double lp_fraction_of(const char *name, const char *value, double most);
/* Each value of a repeated option in turn, and then null. Start `position` at 0. */
const char *lp_option_next(const lp_arguments *arguments, const char *name, unsigned *position);

/* Fails with "--NAME: 'VALUE' is not valid; expected ACCEPTED". */
_Noreturn void lp_option_refuse(const char *name, const char *value, const char *accepted);
/* Fails, and points to the command's --help. */
_Noreturn void lp_fail_usage(const lp_arguments *arguments, const char *format, ...)
    LAPSE_PRINTF(2, 3);

#endif
