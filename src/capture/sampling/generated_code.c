#include "generated_code.h"

#include "../../base/map.h"
#include "../../os/perf_map.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GENERATED_PAGE_BITS = 12,
    GENERATED_MOST_BYTES = 16 << 20, /* of one function */
    GENERATED_MOST_PIECES = 1 << 20, /* past these the older ones are forgotten */
    GENERATED_MOST_UNNAMED = 1 << 16,
    GENERATED_LINE_SIZE = 4096
};
/* A stack that is unwound before its code is known ends there. */
#define GENERATED_LOOK_PERIOD_NS (LP_SECOND / 1000)

/* A function, as one of the pages that it touches lists it. */
typedef struct generated_piece {
    uint64_t start;
    uint64_t name_offset; /* in the map */
    uint32_t size;
    uint32_t older;             /* the next piece of this page, from 1 */
    lapse_location_id location; /* 0 until it is used */
    lp_generated_kind kind;
} generated_piece;

struct lp_generated_code {
    size_t users;
    lp_generated_code *parent;
    lp_encoder *encoder;
    uint32_t process_id;
    lp_os_handle file;
    bool is_open, was_refused;
    int64_t created_ns, next_look_ns;
    uint64_t read_until;
    bool is_in_long_line;
    generated_piece *pieces;
    size_t count, capacity;
    lp_map newest;  /* from a page to a piece */
    lp_map unnamed; /* from an address to its location */
};

lp_generated_code *lp_generated_code_create(lp_encoder *encoder, uint32_t process_id,
                                            lp_generated_code *parent) {
    lp_generated_code *code = (lp_generated_code *)lp_calloc(1, sizeof *code);
    if (!code)
        return NULL;
    code->users = 1;
    code->encoder = encoder;
    code->process_id = process_id;
    code->created_ns = lp_os_monotonic_ns();
    code->parent = parent && !parent->is_open ? parent->parent : parent;
    if (code->parent)
        code->parent->users++;
    return code;
}

static void generated_take_line(lp_generated_code *code, const char *line, uint64_t offset) {
    char *after_start, *name;
    generated_piece piece = {strtoull(line, &after_start, 16), 0, 0, 0, 0, LP_LISTED_FUNCTION};
    uint64_t size = strtoull(after_start, &name, 16);
    name += strspn(name, " \t");
    if (!size || size > GENERATED_MOST_BYTES || piece.start + size < size || !*name)
        return;
    if (code->count >= GENERATED_MOST_PIECES) {
        code->count = 0;
        lp_map_free(&code->newest);
    }
    piece.size = (uint32_t)size;
    piece.name_offset = offset + (uint64_t)(name - line);
    if (strncmp(name, "py::", 4) == 0)
        piece.kind = LP_LISTED_TRAMPOLINE;
    for (uint64_t page = piece.start >> GENERATED_PAGE_BITS;
         page <= (piece.start + size - 1) >> GENERATED_PAGE_BITS; page++) {
        uint64_t *newest = lp_map_insert(&code->newest, page);
        if (!newest || !LP_RESERVE(code->pieces, code->capacity, code->count + 1))
            return;
        piece.older = (uint32_t)*newest;
        code->pieces[code->count++] = piece;
        *newest = code->count;
    }
}

/* A line counts once it is whole, or too long to wait for. */
static void generated_read_on(lp_generated_code *code) {
    char text[GENERATED_LINE_SIZE + 1];
    for (size_t size = GENERATED_LINE_SIZE; size == GENERATED_LINE_SIZE;) {
        size = lp_os_read_perf_map(&code->file, text, GENERATED_LINE_SIZE, code->read_until);
        for (char *line = text, *end; line < text + size; line = end + 1) {
            end = (char *)memchr(line, '\n', size - (size_t)(line - text));
            bool is_long = !end && line == text && size == GENERATED_LINE_SIZE;
            if (!end && !is_long)
                break;
            end = is_long ? text + size : end;
            *end = '\0';
            if (!code->is_in_long_line)
                generated_take_line(code, line, code->read_until);
            code->is_in_long_line = is_long;
            code->read_until += (uint64_t)(end - line) + !is_long;
        }
    }
}

static void generated_look(lp_generated_code *code) {
    int error =
        code->is_open ? 0 : lp_os_open_perf_map(&code->file, code->process_id, code->created_ns);
    code->is_open = !error;
    if (code->is_open)
        generated_read_on(code);
    if (error != EPERM || code->was_refused)
        return;
    char text[160];
    snprintf(text, sizeof text,
             "the perf map of process %u in /tmp is not a file of its own user, so the code that "
             "it generates shows as addresses",
             (unsigned)code->process_id);
    lp_encoder_warn(code->encoder, "perf_map_refused", text, 1);
    code->was_refused = true;
}

/* Moves `*code` to the process that listed it. */
static generated_piece *generated_find(lp_generated_code **code, uint64_t address) {
    int64_t now = lp_os_monotonic_ns();
    if (now >= (*code)->next_look_ns) {
        generated_look(*code);
        (*code)->next_look_ns = now + GENERATED_LOOK_PERIOD_NS;
    }
    for (; *code; *code = (*code)->parent) {
        const uint64_t *newest = lp_map_find(&(*code)->newest, address >> GENERATED_PAGE_BITS);
        generated_piece *pieces = (*code)->pieces;
        for (uint64_t at = newest ? *newest : 0; at; at = pieces[at - 1].older)
            if (address - pieces[at - 1].start < pieces[at - 1].size)
                return &pieces[at - 1];
    }
    return NULL;
}

/* Takes ":NUMBER" off the end of a text. 0 if it does not end so. */
static int32_t generated_take_number(char *text) {
    char *colon = strrchr(text, ':'), *end = NULL;
    long number = colon ? strtol(colon + 1, &end, 10) : 0;
    if (number <= 0 || *end)
        return 0;
    *colon = '\0';
    return (int32_t)number;
}

/* V8 writes "JS:*name file:line:column", with a mark for how far it has optimised. The mark goes,
 * so that a function is one row. A name may have a space, but only a path starts with a slash. */
static void generated_split_javascript(char *text, lp_symbol_record *symbol) {
    char *name = text + strlen("JS:"), *space = strstr(name, " /");
    space = space ? space : strrchr(name, ' ');
    if (*name && strchr("~^+*", *name)) {
        memmove(name, name + 1, strlen(name));
        space = space ? space - 1 : NULL;
    }
    int32_t column = space ? generated_take_number(space) : 0;
    if (!column)
        return;
    int32_t line = generated_take_number(space);
    *space = '\0';
    symbol->function = *name ? text : "JS:(anonymous)";
    symbol->function_file = space + 1 + (strncmp(space + 1, "file://", 7) == 0 ? 7 : 0);
    symbol->function_line = line ? line : column;
}

/* Python writes "py::name:file". */
static void generated_split_python(char *text, lp_symbol_record *symbol) {
    char *colon = strchr(text + strlen("py::"), ':');
    if (colon) {
        *colon = '\0';
        symbol->function_file = colon + 1;
    }
}

/* Gives the piece's symbol to a location, or with 0, to the one that stands for its function. */
static lapse_location_id generated_name(const lp_generated_code *code, const generated_piece *piece,
                                        lapse_location_id location) {
    char text[LAPSE_MAX_NAME + 1];
    text[lp_os_read_perf_map(&code->file, text, LAPSE_MAX_NAME, piece->name_offset)] = '\0';
    text[strcspn(text, "\r\n")] = '\0';
    lp_symbol_list list;
    lp_symbol_record symbol = {text, "", "", 0, 0};
    if (strncmp(text, "JS:", 3) == 0)
        generated_split_javascript(text, &symbol);
    else if (strncmp(text, "py::", 4) == 0)
        generated_split_python(text, &symbol);
    symbol.file = symbol.function_file;
    symbol.line = symbol.function_line;
    if (!location)
        return lp_encoder_named_location(code->encoder, 0, &symbol);
    list.count = 1;
    list.symbols[0] = symbol;
    if (*text)
        lp_encoder_symbols(code->encoder, location, &list);
    return location;
}

lp_generated_kind lp_generated_code_kind(lp_generated_code *code, uint64_t address) {
    const generated_piece *piece = generated_find(&code, address);
    return piece ? piece->kind : LP_NOT_LISTED;
}

lapse_location_id lp_generated_code_locate(lp_generated_code *code, uint64_t address) {
    lp_generated_code *owner = code;
    generated_piece *piece = generated_find(&owner, address);
    if (piece && !piece->location)
        piece->location = generated_name(owner, piece, 0);
    if (piece)
        return piece->location;
    lapse_location_id location = lp_encoder_location(code->encoder, 0, address);
    uint64_t *kept = address < LP_CUT_ADDRESS && code->unnamed.count < GENERATED_MOST_UNNAMED
                         ? lp_map_insert(&code->unnamed, address)
                         : NULL;
    if (kept)
        *kept = location;
    return location;
}

static void generated_name_the_rest(lp_generated_code *code) {
    size_t position = 0;
    code->next_look_ns = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&code->unnamed, &position));) {
        lp_generated_code *owner = code;
        const generated_piece *piece = generated_find(&owner, entry->key);
        if (piece && entry->value)
            generated_name(owner, piece, (lapse_location_id)entry->value);
    }
    lp_map_free(&code->unnamed);
}

void lp_generated_code_release(lp_generated_code *code) {
    if (code)
        generated_name_the_rest(code);
    for (lp_generated_code *parent; code && --code->users == 0; code = parent) {
        parent = code->parent;
        if (code->is_open)
            lp_os_close_perf_map(&code->file);
        lp_map_free(&code->newest);
        lp_free(code->pieces);
        lp_free(code);
    }
}
