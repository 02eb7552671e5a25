#include "kinds/samples/instructions.h"

#include "base/search.h"
#include "common/error.h"
#include "query/excerpt.h"
#include "query/names.h"
#include "text/text.h"

#include <stdlib.h>

#define MOST_SOURCE_BYTES 200 /* of a line */
#define LEAST_HOT_SHARE 0.001

static lp_costed_instruction *instruction_at(const lp_instructions *list, uint64_t address) {
    size_t after;
    LP_LOWER_BOUND(after, list->count, list->all[after].code.address <= address);
    lp_costed_instruction *found = after ? &list->all[after - 1] : NULL;
    return found && address - found->code.address < found->code.size ? found : NULL;
}

static void charge_stacks(const lapse_trace *trace, const lp_profile *profile,
                          lapse_function_id function, lp_instructions *list) {
    for (size_t i = 0; i < profile->count; i++) {
        const lp_stack_cost *weighed = &profile->stacks[i];
        const lapse_stack *innermost = lapse_trace_stack(trace, weighed->stack);
        for (const lapse_stack *at = innermost; at; at = lapse_trace_stack(trace, at->caller)) {
            const lapse_location *location = lapse_trace_location(trace, at->location);
            if (lp_real_symbol(location)->function != function)
                continue;
            lp_costed_instruction *instruction = instruction_at(list, location->address);
            if (at == innermost)
                lp_add_cost(instruction ? &instruction->self : &list->unlisted, weighed->cost);
            if (!instruction || instruction->last_stack == i + 1)
                continue;
            lp_add_cost(&instruction->total, weighed->cost);
            instruction->last_stack = i + 1;
        }
    }
}

static lapse_text trimmed(lapse_text line) {
    for (; line.size && (*line.bytes == ' ' || *line.bytes == '\t'); line.size--)
        line.bytes++;
    return lp_excerpt(line, MOST_SOURCE_BYTES);
}

/* Gives the text of their lines to the instructions from `first` on that are in its file. */
static bool take_source(const lapse_trace *trace, lp_source_map map, lp_instructions *list,
                        size_t first) {
    const char *file = list->all[first].code.file;
    lp_source_text source = {0};
    bool is_read = *file && (lp_read_embedded_source(trace, file, &source) ||
                             lp_read_source(trace, file, map, &source));
    lapse_text *lines = NULL, rest = is_read ? lp_buffer_text(&source.text) : lp_text_of("");
    size_t count = 0, capacity = 0;
    bool going = true;
    while (rest.size && (going = LP_RESERVE(lines, capacity, count + 1)))
        lines[count++] = lp_take_source_line(&rest);
    for (size_t i = first; going && i < list->count; i++) {
        lp_costed_instruction *instruction = &list->all[i];
        if (strcmp(instruction->code.file, file) != 0)
            continue;
        size_t index = (size_t)instruction->code.line - 1;
        lapse_text text = index < count ? trimmed(lines[index]) : lp_text_of("");
        going = !text.size || lp_text_pool_keep(&list->sources, &text);
        instruction->source = text.size ? text : lp_text_of("");
    }
    free(lines);
    lp_source_text_free(&source);
    return going;
}

static bool read_listing(lp_instructions *list) {
    lp_put_bytes(&list->listing, "", 1);
    char *rest = list->listing.failed ? NULL : (char *)list->listing.bytes;
    size_t capacity = 0;
    for (lp_instruction code; lp_next_instruction(&rest, &code); list->count++) {
        if (!LP_RESERVE(list->all, capacity, list->count + 1))
            return false;
        lp_costed_instruction *added = &list->all[list->count];
        *added = (lp_costed_instruction){
            code, .starts_line = !list->count || added[-1].code.line != code.line ||
                                 strcmp(added[-1].code.file, code.file) != 0};
    }
    return !list->listing.failed;
}

bool lp_cost_instructions(const lapse_trace *trace, const lp_profile *profile,
                          lapse_function_id function, lp_source_map map, lp_instructions *result,
                          lapse_error *error) {
    *result = (lp_instructions){0};
    lp_set_error(error, "out of memory");
    lp_resolver *resolver = lp_resolver_create();
    bool going = resolver && lp_list_function(trace, resolver, function, &result->listing, error) &&
                 read_listing(result);
    lp_resolver_destroy(resolver);
    for (size_t i = 0; going && i < result->count; i++)
        going = result->all[i].source.bytes || take_source(trace, map, result, i);
    if (going)
        charge_stacks(trace, profile, function, result);
    return going;
}

void lp_instructions_free(lp_instructions *instructions) {
    free(instructions->all);
    lp_buffer_free(&instructions->listing);
    lp_text_pool_free(instructions->sources);
}

/* clang-format off */
#define COSTED(member) LP_FIELD(lp_costed_instruction, member)
#define SHARE(cost) LP_AS_SHARE, LP_FIELD_VIA(share_of, lp_costed_instruction, cost.ns)
#define IS_REPEATED (context->for_people && !row->starts_line)
LP_GETTER(share_of, lp_costed_instruction, context->for_people && !context->field.integer
    ? lp_string_cell("") : lp_real_cell((double)context->field.integer /
                                        (double)LP_MAX(((const lp_cost *)context->data)->ns, 1)))
LP_GETTER(address_of, lp_costed_instruction,
          row->code.size ? lp_int_cell((int64_t)row->code.address) : lp_string_cell(""))
LP_GETTER(place_of, lp_costed_instruction, IS_REPEATED || row->code.line <= 0 ? lp_string_cell("")
    : lp_format_cell(context, LP_CELL_TEXT, "%s:%d", lp_base_name(row->code.file), (int)row->code.line))
LP_GETTER(source_of, lp_costed_instruction, IS_REPEATED ? lp_string_cell("") : lp_text_cell(row->source))

const lp_column lp_instruction_columns[] = {
    {"self_share", SHARE(self), "self_ns as a part of all the samples", .title = "self"},
    {"self_ns", LP_AS_DURATION, COSTED(self.ns), "the time of the samples that fell on it"},
    {"self_samples", LP_AS_COUNT, COSTED(self.samples), "how many those are"},
    {"total_share", SHARE(total), "total_ns as such a part", .title = "total"},
    {"total_ns", LP_AS_DURATION, COSTED(total.ns), "with what it called"},
    {"address", LP_AS_ADDRESS, LP_GOT_BY(address_of), "in the module, as it was linked", .title = "address"},
    {"instruction", LP_AS_TEXT, COSTED(code.text), "as text", .title = "instruction", .flags = LP_MAY_SHORTEN},
    {"file", LP_AS_TEXT, COSTED(code.file), "the source file"},
    {"line", LP_AS_INTEGER, COSTED(code.line), "the line of the function itself, or 0"},
    {NULL, LP_AS_TEXT, LP_GOT_BY(place_of), .title = "line", .flags = LP_FAINT},
    {"source", LP_AS_TEXT, LP_GOT_BY(source_of), "the text of that line", .title = "source", .flags = LP_MAY_SHORTEN},
    {"inlined_function", LP_AS_TEXT, COSTED(code.inlined), "the innermost function that it came from",
     .title = "inlined from", .flags = LP_MAY_SHORTEN, .title_when = LP_HAS_INLINED},
    {0}};
/* clang-format on */

bool lp_embed_hot_code(lapse_trace *trace, lp_encoder *encoder, unsigned *embedded,
                       unsigned *missed) {
    lp_profile profile;
    lp_hot_spots hot = {0};
    lp_buffer listing = {0};
    lp_resolver *resolver = lp_resolver_create();
    bool going = lp_profile_compute(trace, &LP_FILTER_ALL, (lp_zone_kinds){0}, &profile) &&
                 lp_profile_spots(trace, &profile, LP_FUNCTIONS, LP_SPOTS_BY_SELF, &hot) &&
                 resolver;
    for (size_t i = 0; going && i < hot.count &&
                       (double)hot.spots[i].self.ns >= LEAST_HOT_SHARE * (double)profile.all.ns;
         i++) {
        lapse_function_id function = hot.spots[i].function;
        if (!lp_function_has_code(trace, lp_function_of(trace, function)) ||
            lp_has_embedded_listing(trace, function))
            continue;
        lapse_error error;
        lp_buffer_clear(&listing);
        bool is_listed = lp_list_function(trace, resolver, function, &listing, &error);
        going = is_listed ? lp_embed_listing(trace, function, lp_buffer_text(&listing), encoder)
                          : !listing.failed;
        *embedded += is_listed;
        *missed += !is_listed;
    }
    lp_resolver_destroy(resolver);
    lp_buffer_free(&listing);
    free(hot.spots);
    free(profile.stacks);
    return going;
}
