#include "cli/main/keys_page.h"

#include "query/column.h"

#include <stdio.h>

static bool has(const lp_keys *keys, const lp_column *column) {
    return column->name && (!column->when || (column->when & keys->conditions));
}

static const char *list_of(const lp_keys *keys) {
    return keys->list ? keys->list : "";
}

/* Further words only add to a list. */
static bool is_new(const lp_command *command, const lp_keys *keys, const lp_column *column) {
    for (const lp_keys *earlier = command->keys; earlier < keys; earlier++)
        if (earlier->columns == keys->columns && strcmp(list_of(earlier), list_of(keys)) == 0 &&
            has(earlier, column))
            return false;
    return has(keys, column);
}

static void print_cell(const char *code) {
    printf(code ? "| `%s` " : "| ", code);
}

static void print_keys(const lp_command *command, const lp_keys *keys) {
    const char *meaning = NULL; /* of the row that is open */
    if (keys->fill)
        keys->fill();
    for (const lp_column *column = keys->columns; column->type; column++) {
        if (!is_new(command, keys, column))
            continue;
        if (!column->meaning || (!*column->meaning && !meaning))
            lp_fail("the key '%s' of lapse %s has no meaning", column->name, command->name);
        if (!*column->meaning) {
            printf(", `%s`", column->name);
            continue;
        }
        if (meaning)
            printf(" | %s |\n", meaning);
        print_cell(meaning ? NULL : keys->with);
        print_cell(keys->list);
        printf("| `%s`", column->name);
        meaning = column->meaning;
    }
    if (meaning)
        printf(" | %s |\n", meaning);
}

void lp_print_keys_page(const lp_command *const *commands) {
    puts("# Keys of JSON and CSV\n\n"
         "<!-- Made by `lapse --keys`. Change the columns in the code. -->\n"
         "[Output for scripts](output.md) has the conventions. \"In\" is the list or object that "
         "holds a key, if\nthat is not the answer itself. \"With\" brings the keys from that row "
         "on.");
    for (const lp_command *command; (command = *commands); commands++) {
        if (command->keys)
            printf("\n## %s\n\n| With | In | Key | Meaning |\n|---|---|---|---|\n", command->name);
        for (const lp_keys *keys = command->keys; keys && keys->columns; keys++)
            print_keys(command, keys);
    }
}
