#include "kinds/samples/command_instructions.h"

#include "cli/source_embedding.h"
#include "cli/table.h"
#include "common/containers.h"
#include "kinds/samples/instructions.h"
#include "text/text.h"

#include <stdlib.h>

/* People get those that cost most, with this many on each side. */
#define NEIGHBOURS 3

LP_ORDER(costliest_first, const lp_costed_instruction *, LP_COMPARE((*b)->self.ns, (*a)->self.ns),
         LP_COMPARE((*b)->total.ns, (*a)->total.ns), LP_COMPARE(*a, *b));

/* From malloc: for each instruction, whether it is among about `limit` that are shown. */
static bool *choose_shown(const lp_instructions *list, size_t limit) {
    bool *shown = calloc(list->count + 1, sizeof *shown);
    const lp_costed_instruction **order = calloc(list->count + 1, sizeof(lp_costed_instruction *));
    lp_require_memory(shown && order);
    for (size_t i = 0; i < list->count; i++) {
        order[i] = &list->all[i];
        shown[i] = list->count <= limit;
    }
    lp_sort(order, list->count, sizeof(lp_costed_instruction *), costliest_first, NULL);
    for (size_t i = 0, count = 0; i < list->count && order[i]->total.ns && count < limit; i++) {
        size_t middle = (size_t)(order[i] - list->all);
        for (size_t at = middle - LP_MIN(middle, NEIGHBOURS);
             at <= middle + NEIGHBOURS && at < list->count; at++) {
            count += !shown[at];
            shown[at] = true;
        }
    }
    free((void *)order);
    return shown;
}

static void write_rows(const lp_arguments *arguments, lp_report *report, lapse_trace *trace,
                       const lp_profile *profile, const lp_instructions *list) {
    bool *shown = choose_shown(list, lp_row_limit(arguments, report));
    unsigned conditions = 0;
    for (size_t i = 0; i < list->count; i++)
        conditions |= shown[i] && *list->all[i].code.inlined ? LP_HAS_INLINED : 0;
    lp_table_writer *table =
        lp_table_begin(report, &(lp_listing){"instructions", lp_instruction_columns, trace,
                                             .data = &profile->all, .conditions = conditions});
    size_t count = 0;
    lp_cost hidden = list->unlisted;
    for (size_t i = 0; i < list->count; i++) {
        lp_costed_instruction row = list->all[i];
        row.starts_line |= i && !shown[i - 1];
        if (shown[i] && count && !shown[i - 1] && lp_report_is_for_people(report))
            lp_table_row(table, &(lp_costed_instruction){
                                    .code = {.text = "...", .file = "", .inlined = ""}});
        count += shown[i];
        if (shown[i])
            lp_table_row(table, &row);
        else
            lp_add_cost(&hidden, row.self);
    }
    lp_table_end(table);
    lp_json_int(&report->json, "left_out_ns", hidden.ns);
    if (count < list->count || hidden.ns)
        lp_report_line(
            report, LP_STYLE_FAINT,
            "%s instructions are left out, with %.1f%% of the time; --limit 0 shows all.",
            lp_count_label(list->count - count).text,
            100.0 * (double)hidden.ns / (double)LP_MAX(profile->all.ns, 1));
    free(shown);
}

bool lp_write_instructions(const lp_arguments *arguments, lp_report *report, lapse_trace *trace,
                           lp_patterns names, const lp_profile *profile) {
    lp_hot_spots hot;
    lp_require_memory(lp_profile_spots(trace, profile, LP_FUNCTIONS, LP_SPOTS_BY_SELF, &hot));
    lapse_function_id id = 0;
    for (size_t i = 0; !id && i < hot.count; i++) {
        const lapse_function *function = lp_function_of(trace, hot.spots[i].function);
        if (names.count ? lp_patterns_match(names, lp_text_of(function->name))
                        : lp_function_has_code(trace, function))
            id = hot.spots[i].function;
    }
    free(hot.spots);
    lp_instructions list = {0};
    if (id) {
        lp_source_map map = lp_option_source_map(arguments);
        lapse_error error;
        if (!lp_cost_instructions(trace, profile, id, map, &list, &error))
            lp_fail("%s", error.text);
        free((void *)map.rules);
        lp_json_string(&report->json, "function", lp_function_of(trace, id)->name);
        lp_report_line(report, LP_STYLE_HEADING, "%s", lp_function_of(trace, id)->name);
    }
    write_rows(arguments, report, trace, profile, &list);
    lp_instructions_free(&list);
    return id;
}
