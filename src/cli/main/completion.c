#include "cli/main/completion.h"

#include <stdio.h>
#include <string.h>

#define KEYWORD_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void offer(const char *typed, const char *word, size_t size, const char *description) {
    if (strlen(typed) <= size && starts_with(word, typed))
        printf("%.*s\t%.*s\n", (int)size, word, (int)strcspn(description, ";\n"), description);
}

/* Walks a list such as "a|b" or "a (the default), b or c", offering its words unless `typed` is
 * null. False if the text is no such list. */
static bool offer_list(const char *typed, const char *text) {
    for (unsigned count = 1;; count++) {
        size_t size = strspn(text, KEYWORD_LETTERS);
        if (size == 0)
            return false;
        if (typed)
            offer(typed, text, size, "");
        text += size;
        if (starts_with(text, " (") && strchr(text, ')'))
            text = strchr(text, ')') + 1;
        if (*text == '|')
            text += 1;
        else if (starts_with(text, ", "))
            text += 2;
        else if (starts_with(text, " or "))
            text += 4;
        else
            return count > 1 && (!*text || *text == ';');
    }
}

static void complete_value(const lp_option *option, const char *typed) {
    static const char *const paths[] = {"FILE", "FOLDER", "DIR", "PATH", "TRACE", "BASE"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        if (strcmp(option->value, paths[i]) == 0) {
            puts("files");
            return;
        }
    }
    puts("words");
    if (offer_list(NULL, option->value))
        offer_list(typed, option->value);
    else if (offer_list(NULL, option->help))
        offer_list(typed, option->help);
}

static void complete_option(const lp_command *command, const char *typed) {
    puts("words");
    for (const lp_option *option = command->options; option->name; option++) {
        char word[64];
        snprintf(word, sizeof word, "--%s", option->name);
        offer(typed, word, strlen(word), option->help);
    }
    offer(typed, "--help", strlen("--help"), "describe this command");
}

/* The keywords that a form of the usage may begin with, such as the actions of `lapse control`.
 * With a null `typed` it only tells whether there are any. */
static bool offer_keywords(const lp_command *command, const char *typed) {
    bool has_keywords = false;
    for (const char *form = command->usage; *form; form += *form == '\n') {
        if (starts_with(form, "[OPTION"))
            form += strcspn(form, " \n");
        form += strspn(form, " [");
        while (*form >= 'a' && *form <= 'z') {
            size_t size = strspn(form, KEYWORD_LETTERS);
            has_keywords = true;
            if (typed)
                offer(typed, form, size, "");
            form += size + (form[size] == '|');
        }
        form += strcspn(form, "\n");
    }
    return has_keywords;
}

/* The option in `word` that takes a value, if any; `value` is then where that starts, or null if it
 * is the next word. */
static const lp_option *find_valued(const lp_command *command, const char *word,
                                    const char **value) {
    if (word[1] == '-') {
        size_t size = strcspn(word + 2, "=");
        *value = word[2 + size] ? word + 3 + size : NULL;
        for (const lp_option *option = command->options; option->name; option++)
            if (option->value && strlen(option->name) == size &&
                starts_with(word + 2, option->name))
                return option;
        return NULL;
    }
    while (*++word) {
        *value = word[1] ? word + 1 : NULL;
        for (const lp_option *option = command->options; option->name; option++)
            if (option->value && option->letter == *word)
                return option;
    }
    return NULL;
}

static void complete_arguments(const lp_command *command, int last, char **words) {
    bool takes_options = true, has_operand = false;
    const char *value, *typed = words[last];
    for (int i = 1; i <= last; i++) {
        bool is_option = takes_options && words[i][0] == '-' && (words[i][1] || i == last);
        if (!is_option && (command->program == LP_PROGRAM_AT_FIRST_WORD ||
                           (command->program == LP_PROGRAM_AFTER_DASHES && !takes_options))) {
            printf("program %d\n", i);
            return;
        }
        const lp_option *option = is_option ? find_valued(command, words[i], &value) : NULL;
        if (option && (value ? i == last && typed[1] == '-' : ++i == last)) {
            complete_value(option, value ? value : typed);
            return;
        }
        if (is_option && i >= last) {
            complete_option(command, typed);
            return;
        }
        takes_options &= strcmp(words[i], "--") != 0;
        has_operand |= !is_option && i < last;
    }
    bool is_keyword = !has_operand && offer_keywords(command, NULL);
    puts(is_keyword ? "words" : "files");
    if (is_keyword)
        offer_keywords(command, typed);
}

void lp_complete(const lp_command *const *commands, int count, char **words) {
    for (const lp_command *const *command = commands; count > 1 && *command; command++) {
        if (strcmp((*command)->name, words[0]) == 0) {
            complete_arguments(*command, count - 1, words);
            return;
        }
    }
    puts("words");
    if (count == 1 && words[0][0] == '-') {
        offer(words[0], "--help", strlen("--help"), "list the commands");
        offer(words[0], "--version", strlen("--version"), "print the version");
    } else if (count == 1 || (count == 2 && strcmp(words[0], "help") == 0)) {
        for (; *commands; commands++)
            offer(words[count - 1], (*commands)->name, strlen((*commands)->name),
                  (*commands)->summary);
    }
}
