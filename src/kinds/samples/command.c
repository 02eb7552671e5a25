/* lapse samples: the hottest functions and lines, and the call tree, of the samples. */
#include "cli/source_embedding.h"
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/samples/command_instructions.h"
#include "kinds/samples/instructions.h"
#include "kinds/zones/command/tree_options.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "text/units.h"

#include <stdlib.h>

typedef struct job {
    const lp_arguments *arguments;
    lp_report *report;
    lapse_trace *trace;
    lp_filter filter;
    lp_profile profile;
    uint64_t lost;
} job;

static bool wants_tree(const lp_arguments *arguments) {
    return lp_option_given(arguments, "tree") || lp_option_given(arguments, "bottom-up");
}

static void check_options(const lp_arguments *arguments) {
    static const char *const for_lists[] = {"lines", "group", "instructions", "sort"},
                             *const for_trees[] = {"depth", "min-percent"},
                             *const for_zones[] = {"at", "longest"},
                             *const apart[][2] = {{"lines", "group"},
                                                  {"lines", "instructions"},
                                                  {"group", "instructions"},
                                                  {"sort", "instructions"},
                                                  {"inlined", "instructions"}};
    for (size_t i = 0; i < sizeof for_lists / sizeof *for_lists; i++)
        if (wants_tree(arguments) && lp_option_given(arguments, for_lists[i]))
            lp_fail_usage(arguments, "--%s does not go with a call tree", for_lists[i]);
    for (size_t i = 0; i < sizeof apart / sizeof *apart; i++)
        if (lp_option_given(arguments, apart[i][0]) && lp_option_given(arguments, apart[i][1]))
            lp_fail_usage(arguments, "--%s does not go with --%s", apart[i][0], apart[i][1]);
    for (size_t i = 0; i < 2; i++) {
        if (!wants_tree(arguments) && lp_option_given(arguments, for_trees[i]))
            lp_fail_usage(arguments, "--%s needs --tree or --bottom-up", for_trees[i]);
        if (!lp_option_given(arguments, "zone") && lp_option_given(arguments, for_zones[i]))
            lp_fail_usage(arguments, "--%s needs --zone", for_zones[i]);
    }
}

static void describe_zone(const job *self, const lapse_zone *zone) {
    lp_json *json = &self->report->json;
    lp_buffer thread = {0};
    lp_put_track_name(&thread, self->trace, zone->track);
    lp_json_begin_object(json, "zone");
    lp_json_string(json, "name", lp_name_of(self->trace, zone->site));
    lp_json_string(json, "thread", lp_buffer_chars(&thread));
    lp_json_int(json, "start_ns", zone->begin);
    lp_json_int(json, "duration_ns", lp_length(zone->begin, zone->end));
    lp_json_end_object(json);
    lp_report_line(self->report, LP_STYLE_HEADING, "%s on %s at %s, %s long",
                   lp_name_of(self->trace, zone->site), lp_buffer_chars(&thread),
                   lp_time_label(zone->begin).text,
                   lp_duration_label(lp_length(zone->begin, zone->end)).text);
    lp_buffer_free(&thread);
}

/* One zone is a thread and a range, so the filter takes its place. */
static void narrow_to_one_zone(job *self, lp_zone_kinds kinds) {
    lp_filter *filter = &self->filter, sought = *filter;
    const char *at = lp_option_text(self->arguments, "at");
    if (at)
        sought.from = sought.to = lp_option_duration(self->arguments, "at", 0);
    lapse_zone zone;
    lp_require_memory(lp_find_longest_zone(self->trace, &sought, kinds, &zone));
    if (!zone.track)
        lp_fail("no zone that matches --zone is open %s%s",
                at ? "at " : "in that part of the trace", at ? at : "");
    bool *tracks = calloc((size_t)lapse_trace_get_info(self->trace)->last_id + 1, sizeof *tracks);
    lp_require_memory(tracks);
    tracks[zone.track] = true;
    free((void *)filter->tracks);
    filter->tracks = tracks;
    filter->from = LP_MAX(filter->from, zone.begin);
    filter->to = LP_MIN(filter->to, zone.end - 1);
    describe_zone(self, &zone);
}

/* clang-format off */
static const lp_column total_columns[] = {
    {"samples", LP_AS_COUNT, LP_FIELD(job, profile.all.samples),
     "all that were chosen, and the processor time that they stand for"},
    {"sampled_ns", LP_AS_DURATION, LP_FIELD(job, profile.all.ns), LP_LIKEWISE},
    {"lost_samples", LP_AS_COUNT, LP_FIELD(job, lost), "those that the system dropped"},
    {"cut_samples", LP_AS_COUNT, LP_FIELD(job, profile.cut.samples), "those with a cut stack"},
    {"cut_ns", LP_AS_DURATION, LP_FIELD(job, profile.cut.ns), LP_LIKEWISE},
    {0}};
/* clang-format on */

static void write_totals(job *self) {
    lp_cost all = self->profile.all, cut = self->profile.cut;
    lp_require_memory(lp_count_lost_samples(self->trace, &self->filter, &self->lost));
    lp_write_members(self->report, total_columns, self, NULL, NULL);
    if (all.samples)
        lp_report_line(self->report, LP_STYLE_PLAIN, "%s sample%s, for %s of processor time",
                       lp_count_label(all.samples).text, lp_plural(all.samples),
                       lp_duration_label(all.ns).text);
    if (cut.samples)
        lp_report_line(self->report, LP_STYLE_BAD,
                       "The stack is cut short in %s of them (%.1f%% of the time), so the totals "
                       "of outer functions may be too low by as much.",
                       lp_count_label(cut.samples).text,
                       100.0 * (double)cut.ns / (double)LP_MAX(all.ns, 1));
    if (self->lost)
        lp_report_line(self->report, LP_STYLE_BAD, "The system dropped %s more.",
                       lp_count_label(self->lost).text);
    lp_report_gap(self->report);
}

/* A hot spot, or a node of a tree. */
typedef struct code_row {
    const char *name;
    const lapse_function *function;
    lp_source_line source;
    lp_cost self, total;
    uint32_t depth;
} code_row;

static lp_cell place_of(const void *any, lp_cell_context *context) {
    const code_row *row = any;
    const lapse_definition *module = lapse_trace_definition(context->trace, row->function->module);
    if (*row->source.file && row->source.line > 0)
        return lp_format_cell(context, LP_CELL_TEXT, "%s:%d", lp_base_name(row->source.file),
                              (int)row->source.line);
    return lp_string_cell(lp_base_name(module ? module->file : row->source.file));
}

/* clang-format off */
LP_GETTER(module_of, code_row, lp_int_cell(row->function->module))
LP_GETTER(share_of, code_row, lp_real_cell((double)context->field.integer /
                                           (double)LP_MAX(((lp_cost *)context->data)->ns, 1)))
#define CODE(member) LP_FIELD(code_row, member)
#define SHARE(cost) LP_AS_SHARE, LP_FIELD_VIA(share_of, code_row, cost.ns)
#define SOURCE_COLUMNS(its_when) \
    {"module", LP_AS_FILE, LP_GOT_BY(module_of), "its executable or library", .when = (its_when)}, \
    {"file", LP_AS_TEXT, CODE(source.file), "the place in the source", .when = (its_when)}, \
    {"line", LP_AS_INTEGER, CODE(source.line), LP_LIKEWISE, .when = (its_when)}
#define GROUP_COLUMN(kind, title) \
    {"name", LP_AS_TEXT, CODE(name), "the " title, LP_SHORT_TITLE(title), .when = 1 << (kind)}
#define PLACE LP_AS_TEXT, LP_GOT_BY(place_of), .flags = LP_MAY_SHORTEN | LP_FAINT
static const lp_column spot_columns[] = {
    GROUP_COLUMN(LP_FUNCTIONS, "function"), GROUP_COLUMN(LP_FILES, "file"),
    GROUP_COLUMN(LP_MODULES, "module"), GROUP_COLUMN(LP_THREADS, "thread"),
    {"function", LP_AS_TEXT, CODE(name), "the line's", LP_SHORT_TITLE("function"),
     .when = 1 << LP_LINES},
    {"self_share", SHARE(self), "in its own code", .title = "self"},
    {"self_ns", LP_AS_DURATION, CODE(self.ns), LP_LIKEWISE, .title = "time"},
    {"self_samples", LP_AS_COUNT, CODE(self.samples), LP_LIKEWISE, .title = "samples"},
    {"total_share", SHARE(total), "with what it called; recursion counts once", .title = "total"},
    {"total_ns", LP_AS_DURATION, CODE(total.ns), LP_LIKEWISE, .title = "time"},
    {"total_samples", LP_AS_COUNT, CODE(total.samples), LP_LIKEWISE},
    SOURCE_COLUMNS(1 << LP_FUNCTIONS | 1 << LP_LINES),
    {NULL, PLACE, .title = "where", .when = 1 << LP_FUNCTIONS},
    {NULL, PLACE, .title = "line", .when = 1 << LP_LINES},
    {0}};
static const lp_column node_columns[] = {
    LP_TREE_COLUMNS("function", CODE(depth), LP_AS_TEXT, CODE(name)),
    {"share", SHARE(total), "of the samples with this path of calls", .title = "share"},
    {"total_ns", LP_AS_DURATION, CODE(total.ns), LP_LIKEWISE, .title = "time"},
    {"samples", LP_AS_COUNT, CODE(total.samples), LP_LIKEWISE, .title = "samples"},
    {"self_ns", LP_AS_DURATION, CODE(self.ns), "the part in its own code", .title = "self",
     .title_when = LP_TOP_DOWN},
    SOURCE_COLUMNS(0),
    {NULL, PLACE, .title = "where"},
    {0}};
/* clang-format on */

static bool write_spots(const job *self, lp_zone_kinds inside) {
    static const char *const orders[] = {"self", "total", "name", NULL}, *const groups[] = {
                                                                             "file", "module",
                                                                             "thread", NULL};
    lp_spot_kind kind = lp_option_given(self->arguments, "lines") ? LP_LINES : LP_FUNCTIONS;
    if (lp_option_given(self->arguments, "group"))
        kind = (lp_spot_kind)(LP_FILES + lp_option_choice(self->arguments, "group", groups, 0));
    lp_spot_order order =
        (lp_spot_order)lp_option_choice(self->arguments, "sort", orders, LP_SPOTS_BY_SELF);
    size_t limit = lp_row_limit(self->arguments, self->report), count = 0;
    lp_hot_spots hot;
    lp_require_memory(kind == LP_THREADS
                          ? lp_thread_spots(self->trace, &self->filter, inside, order, &hot)
                          : lp_profile_spots(self->trace, &self->profile, kind, order, &hot));
    lp_table_writer *table =
        lp_table_begin(self->report, &(lp_listing){lp_spot_kinds[kind], spot_columns, self->trace,
                                                   &self->profile.all, .conditions = 1u << kind});
    lp_buffer room = {0};
    for (size_t i = 0; i < hot.count; i++) {
        const lp_hot_spot *spot = &hot.spots[i];
        const char *name = lp_spot_name(self->trace, spot, kind, &room);
        if (lp_patterns_match(self->filter.names, lp_text_of(name)) && count++ < limit)
            lp_table_row(table, &(code_row){name, lp_function_of(self->trace, spot->function),
                                            lp_spot_source(self->trace, spot, kind), spot->self,
                                            spot->total, 0});
    }
    lp_table_end(table);
    lp_report_rest(self->report, count, limit);
    lp_buffer_free(&room);
    free(hot.spots);
    return count > 0;
}

static bool write_tree(const job *self) {
    const lp_arguments *arguments = self->arguments;
    lp_tree_request request = lp_option_tree(arguments, self->report, &self->filter);
    size_t limit = lp_tree_limit(arguments, self->report);
    lp_tree tree;
    lp_require_memory(lp_profile_tree(self->trace, &self->profile, &request, &tree));
    lp_table_writer *table = lp_table_begin(
        self->report, &(lp_listing){"nodes", node_columns, self->trace, &self->profile.all,
                                    .conditions = request.bottom_up ? LP_BOTTOM_UP : LP_TOP_DOWN});
    for (size_t i = 0; i < LP_MIN(tree.count, limit); i++) {
        const lp_tree_node *node = &tree.nodes[i];
        const lapse_function *function = lp_function_of(self->trace, node->site);
        lp_table_row(table, &(code_row){function->name,
                                        function,
                                        {function->file, function->line},
                                        {0, node->self_ns},
                                        {node->count, node->total_ns},
                                        node->depth});
    }
    lp_table_end(table);
    return lp_finish_tree(arguments, self->report, &request, &tree);
}

static int run_samples(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    check_options(arguments);
    lp_zone_kinds kinds = {.names = lp_option_patterns(arguments, "zone")};
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    job self = {arguments, &report, trace, .filter = lp_trace_input_filter(arguments, trace)};
    bool is_one_zone = lp_option_given(arguments, "at") || lp_option_given(arguments, "longest");
    lp_json_begin_object(&report.json, NULL);
    if (is_one_zone)
        narrow_to_one_zone(&self, kinds);
    lp_zone_kinds inside = is_one_zone ? (lp_zone_kinds){0} : kinds;
    lp_require_memory(lp_profile_compute(trace, &self.filter, inside, &self.profile));
    self.profile.shows_inlined = lp_option_given(arguments, "inlined");
    write_totals(&self);
    bool has_rows =
        lp_option_given(arguments, "instructions")
            ? lp_write_instructions(arguments, &report, trace, self.filter.names, &self.profile)
        : wants_tree(arguments) ? write_tree(&self)
                                : write_spots(&self, inside);
    if (!has_rows)
        lp_report_line(&report, LP_STYLE_PLAIN,
                       lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLE)
                           ? "No samples match. A name has to match as a whole, an inlined "
                             "function needs --inlined, and a thread is sampled only while it runs."
                           : "The trace has no samples. Record them with lapse record --sample.");
    free(self.profile.stacks);
    free((void *)kinds.names.patterns);
    return lp_finish_answer(arguments, &report, trace, &self.filter,
                            LP_ABOUT(SAMPLES) | LP_ABOUT_STACKS |
                                (lp_option_given(arguments, "zone") ? LP_ABOUT_ZONES : 0));
}

static const lp_option options[] = {
    {"lines", 0, NULL, "list source lines in place of functions"},
    {"group", 'g', "KIND", "list each file, module or thread in place of functions"},
    {"instructions", 0, NULL, "list the instructions of the hottest function that --name leaves"},
    {"inlined", 0, NULL, "count inlined functions by themselves, and not under the real one"},
    {"zone", 'z', "PATTERN",
     "only samples inside zones with this name, at any depth; may be repeated"},
    {"at", 0, "TIME", "only the one such zone that is open at this time; of several, the longest"},
    {"longest", 0, NULL, "only the longest such zone"},
    LP_OPTION_NAME("functions"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"sort", 's', "COLUMN", "self (the default), total or name"},
    LP_OPTION_LIMIT,
    {"tree", 0, NULL, "show the call tree; --name then chooses its roots"},
    {"bottom-up", 0, NULL, "show the hottest functions, and their callers below them"},
    LP_OPTIONS_TREE,
    LP_OPTION_SOURCE_MAP,
    LP_OPTION_ANY_SOURCE,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"The hottest functions", "lapse samples run.lapse"},
    {"The hottest lines in one kind of zone", "lapse samples run.lapse --lines --zone physics"},
    {"What ran in the slowest one", "lapse samples run.lapse --zone physics --longest --tree"},
    {"The libraries that took most time", "lapse samples run.lapse --group module"},
    {"What each instruction of one function cost",
     "lapse samples run.lapse --instructions --name 'solve*'"},
    {"Who calls memcpy", "lapse samples run.lapse --bottom-up --name '*memcpy*'"},
    {0}};

static const lp_keys keys[] = {
    {.columns = total_columns},
    {spot_columns, "functions", .conditions = 1 << LP_FUNCTIONS},
    {spot_columns, "lines", "--lines", .conditions = 1 << LP_LINES},
    {spot_columns, "files", "--group file", .conditions = 1 << LP_FILES},
    {spot_columns, "modules", "--group module", .conditions = 1 << LP_MODULES},
    {spot_columns, "threads", "--group thread", .conditions = 1 << LP_THREADS},
    {LP_COLUMNS(LP_KEY("function", "the one that is listed"),
                LP_KEY("left_out_ns", "its self time that no row has")),
     .with = "--instructions"},
    {lp_instruction_columns, "instructions", "--instructions", .conditions = LP_HAS_INLINED},
    {node_columns, "nodes", "--tree", .conditions = LP_TOP_DOWN},
    {LP_COLUMNS(LP_KEY("name", "the zone that was chosen"), LP_KEY("thread", LP_LIKEWISE),
                LP_KEY("start_ns", LP_LIKEWISE), LP_KEY("duration_ns", LP_LIKEWISE)),
     "zone", .with = "--zone * --longest"},
    {0}};

const lp_command lp_samples_command = {
    .name = "samples",
    .summary = "the hottest functions and lines, from sampling",
    .usage = "TRACE [OPTION]...\nTRACE --tree|--bottom-up [OPTION]...",
    .description = "Shows where the samples of lapse record --sample fell. Self is the time in a "
                   "function's own code. Total adds what it called, and counts recursion once. "
                   "Inlined code counts under the real function. Shares are of all the "
                   "samples in the chosen zones, threads and range.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_samples};
