#include "symbols/listing.h"

#include "common/error.h"
#include "store/calls.h"
#include "store/embedded.h"
#include "symbols/disassembler.h"
#include "symbols/ranges.h"
#include "text/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define MOST_CODE_BYTES (1 << 20)

/* What all pieces of the function's listing have in common. */
static lapse_definition piece_of(const lapse_trace *trace, lapse_function_id id) {
    const lapse_function *function = lp_function_of(trace, id);
    const lapse_definition *module = lapse_trace_definition(trace, function->module);
    const char *build = !module ? "" : *module->detail ? module->detail : module->file;
    return (lapse_definition){
        .kind = LAPSE_DEFINES_CODE, .name = function->name, .file = build, .line = function->line};
}

bool lp_function_has_code(const lapse_trace *trace, const lapse_function *function) {
    const lapse_definition *module = lapse_trace_definition(trace, function->module);
    return module && (*module->file != '[' || strcmp(module->file, "[vdso]") == 0);
}

bool lp_has_embedded_listing(const lapse_trace *trace, lapse_function_id function) {
    return lp_read_embedded_text(trace, piece_of(trace, function), NULL);
}

bool lp_embed_listing(const lapse_trace *trace, lapse_function_id function, lapse_text listing,
                      lp_encoder *encoder) {
    return lp_embed_text(encoder, piece_of(trace, function), listing);
}

typedef struct lister {
    lp_binary *binary;
    const lp_range *part;
    lp_buffer *listing;
} lister;

static void put_field(lp_buffer *listing, const char *text, char ending) {
    size_t at = listing->size;
    lp_put_chars(listing, text ? text : "");
    for (; at < listing->size; at++)
        if (listing->bytes[at] == '\t' || listing->bytes[at] == '\n')
            listing->bytes[at] = ' ';
    lp_put_bytes(listing, &ending, 1);
}

static void put_instruction(void *context, const lp_decoded *instruction) {
    const lister *self = context;
    lp_buffer *listing = self->listing;
    lp_symbol_list list = {0};
    lp_put_format(listing, "%" PRIx64 "\t%zu\t", instruction->address, instruction->size);
    uint64_t target = instruction->target, start, size;
    if (target && (target <= self->part->start || target >= self->part->end) &&
        lp_binary_extent(self->binary, target, &start, &size) && start == target)
        lp_binary_find(self->binary, target, &list);
    put_field(listing, instruction->text, list.count ? ' ' : '\t');
    if (list.count) {
        lp_put_chars(listing, "<");
        put_field(listing, list.symbols[list.count - 1].function, '>');
        lp_put_chars(listing, "\t");
    }
    lp_binary_find(self->binary, instruction->address, &list);
    lp_symbol_record own = list.count ? list.symbols[list.count - 1] : (lp_symbol_record){0};
    put_field(listing, own.file, '\t');
    lp_put_format(listing, "%" PRId32 "\t", own.line);
    put_field(listing, list.count > 1 ? list.symbols[0].function : "", '\n');
}

static lp_ranges find_parts(const lapse_trace *trace, lp_binary *binary,
                            lapse_function_id function) {
    lp_ranges parts = {0};
    const lapse_location *location;
    for (lapse_location_id id = 1; (location = lapse_trace_location(trace, id)); id++) {
        uint64_t start, size;
        if (lp_real_symbol(location)->function != function ||
            lp_ranges_find(&parts, location->address) ||
            !lp_binary_extent(binary, location->address, &start, &size))
            continue;
        lp_ranges_add(&parts, start, start + LP_MIN(size, MOST_CODE_BYTES), 0);
        lp_ranges_sort(&parts);
    }
    return parts;
}

/* Returns why not, or null. */
static const char *list_parts(lp_binary *binary, const lp_ranges *parts, lp_buffer *listing) {
    const char *problem = parts->count ? NULL : "no symbol or unwind table says where it lies";
    lp_buffer code = {0};
    for (size_t i = 0; !problem && i < parts->count; i++) {
        const lp_range *part = &parts->ranges[i];
        if (i && part->start < part[-1].reach)
            continue;
        lp_buffer_clear(&code);
        unsigned machine = lp_binary_read_code(binary, part->start, part->end - part->start, &code);
        if (!machine)
            problem = "its binary is not here, but only its debug information";
        else if (!lp_disassemble(machine, lp_input_of(code.bytes, code.size), part->start,
                                 put_instruction, &(lister){binary, part, listing}))
            problem = "that takes a lapse built with Zydis for x86-64, or Capstone for aarch64";
    }
    listing->failed |= code.failed;
    lp_buffer_free(&code);
    return problem;
}

bool lp_list_function(const lapse_trace *trace, lp_resolver *resolver, lapse_function_id id,
                      lp_buffer *listing, lapse_error *error) {
    const lapse_function *function = lp_function_of(trace, id);
    const lapse_definition *module = lapse_trace_definition(trace, function->module);
    const char *problem = NULL;
    if (!lp_function_has_code(trace, function)) {
        problem = "it lies in no executable or library";
    } else if (!lp_read_embedded_text(trace, piece_of(trace, id), listing)) {
        lp_binary *binary = lp_resolver_open(resolver, module);
        listing->failed |= !binary;
        lp_ranges parts = binary ? find_parts(trace, binary, id) : (lp_ranges){0};
        problem =
            binary && !lp_binary_is_found(binary)
                ? "the build that ran is not here; " LP_DEBUG_PATH_VARIABLE
                  " can name its folder, and lapse embed-sources --with-code stores it in a trace"
                : list_parts(binary, &parts, listing);
        free(parts.ranges);
    }
    if (listing->failed)
        problem = "memory ran out";
    if (problem)
        lp_set_error(error, "the code of %.200s cannot be shown: %s", function->name, problem);
    return !problem;
}

bool lp_next_instruction(char **listing, lp_instruction *instruction) {
    char *line = strsep(listing, "\n"), *fields[6];
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        if (!(fields[i] = strsep(&line, "\t")))
            return false;
    *instruction = (lp_instruction){.address = strtoull(fields[0], NULL, 16),
                                    .size = strtoull(fields[1], NULL, 10),
                                    .text = fields[2],
                                    .file = fields[3],
                                    .line = (int32_t)strtol(fields[4], NULL, 10),
                                    .inlined = fields[5]};
    return true;
}
