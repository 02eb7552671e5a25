#include "cli/table.h"

#include "os/tools/system.h"
#include "query/names.h"
#include "store/calls.h"
#include "text/escape.h"
#include "text/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HELD_ROWS 1000
#define HELD_BYTES (4 << 20)
#define GUTTER 2
/* Text wider than this pushes its own row out of line, and not every other row with it. */
#define WIDEST_PADDING 72
#define NARROWEST_SHORTENED 20
#define DEEPEST_INDENT 40
#define BAR_WIDTH 44
#define ROWS_FOR_PEOPLE 40

typedef struct held_cell {
    size_t offset, size, width;
    lp_style style;
} held_cell;

typedef struct shown_column {
    const lp_column *column;
    size_t width;
    bool has_numbers, shortened;
} shown_column;

struct lp_table_writer {
    lp_report *report;
    lp_listing listing;
    lp_cell_context context;
    uint64_t rows;
    unsigned indent;        /* of the next cell */
    const lp_column *depth; /* for people; may be null */

    shown_column *shown; /* the columns that this format has */
    size_t shown_count;
    held_cell *held;
    size_t held_count;
    lp_buffer held_text;
    bool laid_out;
};

/* Shortens `text` to at most `limit` columns, and returns the columns that it then takes up. */
static size_t fit(lapse_text *text, size_t limit) {
    size_t width = 0, at = 0;
    while (at < text->size) {
        uint32_t character;
        size_t size = lp_utf8_decode((lapse_text){text->bytes + at, text->size - at}, &character);
        if (width + lp_os_character_width(character) > limit)
            break;
        width += lp_os_character_width(character);
        at += size ? size : 1;
    }
    text->size = at;
    return width;
}

static void escape_for_people(const lp_table_writer *table, lp_buffer *out, lapse_text text) {
    if (table->report->format == LP_REPORT_MARKDOWN)
        lp_escape_markdown(out, text);
    else
        lp_escape_terminal(out, text);
}

static void hold(lp_table_writer *table, lapse_text text, lp_style style) {
    size_t offset = table->held_text.size;
    lp_put_repeated(&table->held_text,
                    table->report->format == LP_REPORT_MARKDOWN ? "&emsp;" : "  ",
                    table->indent < DEEPEST_INDENT ? table->indent : DEEPEST_INDENT);
    table->indent = 0;
    escape_for_people(table, &table->held_text, text);
    lp_require_memory(!table->held_text.failed);
    lapse_text kept = {lp_buffer_text(&table->held_text).bytes + offset,
                       table->held_text.size - offset};
    table->held[table->held_count++] = (held_cell){offset, kept.size, fit(&kept, SIZE_MAX), style};
}

static lapse_text text_of_cell(const lp_table_writer *table, const held_cell *cell) {
    return (lapse_text){lp_buffer_text(&table->held_text).bytes + cell->offset, cell->size};
}

static void lay_out(lp_table_writer *table) {
    for (size_t i = 0; i < table->held_count; i++) {
        shown_column *shown = &table->shown[i % table->shown_count];
        if (table->held[i].width > shown->width)
            shown->width = table->held[i].width;
    }
    size_t total = 0, available = lp_os_terminal_width(LP_STDOUT);
    for (size_t i = 0; i < table->shown_count; i++)
        total += table->shown[i].width + (i ? GUTTER : 0);
    for (; available && total > available; total--) {
        shown_column *widest = NULL;
        for (shown_column *shown = table->shown; shown < table->shown + table->shown_count; shown++)
            if ((shown->column->flags & LP_MAY_SHORTEN) &&
                (!widest || shown->width > widest->width))
                widest = shown;
        if (!widest || widest->width <= NARROWEST_SHORTENED)
            break;
        widest->width--;
        widest->shortened = true;
    }
    for (size_t i = 0; i < table->shown_count; i++)
        if (!table->shown[i].shortened && table->shown[i].width > WIDEST_PADDING)
            table->shown[i].width = WIDEST_PADDING;
}

static void write_aligned_row(lp_table_writer *table, const held_cell *cells) {
    lp_report *report = table->report;
    size_t spaces = 0; /* owed before the next text, so that no line ends in blanks */
    for (size_t i = 0; i < table->shown_count; i++) {
        const shown_column *shown = &table->shown[i];
        lapse_text text = text_of_cell(table, &cells[i]);
        bool cut = shown->shortened && cells[i].width > shown->width;
        size_t width = cut ? fit(&text, shown->width - 3) + 3 : cells[i].width;
        size_t padding = width < shown->width ? shown->width - width : 0;
        spaces += shown->has_numbers ? padding : 0;
        if (text.size > 0) {
            lp_put_repeated(&report->out, " ", spaces);
            lp_report_styled(report, cells[i].style, text);
            lp_put_chars(&report->out, cut ? "..." : "");
            spaces = 0;
        }
        spaces += GUTTER + (shown->has_numbers ? 0 : padding);
    }
    lp_put_chars(&report->out, "\n");
}

static void write_markdown_row(lp_table_writer *table, const held_cell *cells, bool is_titles) {
    lp_buffer *out = &table->report->out;
    for (size_t i = 0; i < table->shown_count; i++) {
        lp_put_chars(out, i ? " | " : "| ");
        lp_report_styled(table->report, is_titles ? LP_STYLE_PLAIN : cells[i].style,
                         text_of_cell(table, &cells[i]));
    }
    lp_put_chars(out, " |\n");
    if (!is_titles)
        return;
    for (size_t i = 0; i < table->shown_count; i++)
        lp_put_chars(out, table->shown[i].has_numbers ? "|--:" : "|---");
    lp_put_chars(out, "|\n");
}

static void write_held_rows(lp_table_writer *table) {
    if (!table->laid_out)
        lay_out(table);
    for (size_t i = 0; i < table->held_count; i += table->shown_count) {
        if (table->report->format == LP_REPORT_MARKDOWN)
            write_markdown_row(table, table->held + i, i == 0 && !table->laid_out);
        else
            write_aligned_row(table, table->held + i);
    }
    table->laid_out = true;
    table->held_count = 0;
    lp_buffer_clear(&table->held_text);
    lp_report_drain(table->report);
}

static void write_csv_field(lp_table_writer *table, size_t index, lapse_text text, bool is_text) {
    lp_buffer *out = &table->report->out;
    lp_put_chars(out, index ? "," : "");
    if (is_text)
        lp_escape_csv(out, text);
    else
        lp_put_bytes(out, text.bytes, text.size);
    /* Readers skip an empty line. */
    if (table->shown_count == 1 && text.size == 0)
        lp_put_chars(out, "\"\"");
    if (index + 1 == table->shown_count)
        lp_put_chars(out, "\r\n");
}

static bool has_several_processes(const lapse_trace *trace) {
    unsigned processes = 0;
    for (lapse_id id = 1; processes < 2 && id <= lapse_trace_get_info(trace)->last_id; id++)
        processes += lapse_trace_definition(trace, id)->kind == LAPSE_DEFINES_PROCESS;
    return processes > 1;
}

static bool is_met(const lp_table_writer *table, unsigned when) {
    return !when || (when & table->listing.conditions);
}

static void add_column(lp_table_writer *table, const lp_column *column) {
    if (!table->context.for_people) {
        if (column->name)
            table->shown[table->shown_count++].column = column;
    } else if (column->flags & LP_INDENTS_NEXT) {
        table->depth = column;
    } else if (column->type != LP_AS_STACK && column->title && is_met(table, column->title_when) &&
               (!(column->flags & LP_IF_PROCESSES) ||
                has_several_processes(table->context.trace))) {
        table->shown[table->shown_count++].column = column;
        hold(table, lp_text_of(column->title), LP_STYLE_HEADING);
    }
}

lp_table_writer *lp_table_begin(lp_report *report, const lp_listing *listing) {
    size_t count = 0;
    while (listing->columns[count].type)
        count++;
    lp_table_writer *table = calloc(1, sizeof *table);
    lp_require_memory(table);
    *table = (lp_table_writer){.report = report,
                               .listing = *listing,
                               .context = {listing->trace, (void *)listing->data,
                                           .for_people = lp_report_is_for_people(report)},
                               .shown = calloc(count + 1, sizeof *table->shown),
                               .held = calloc((count + 1) * (HELD_ROWS + 1), sizeof *table->held)};
    lp_require_memory(table->shown && table->held);
    for (size_t i = 0; i < count; i++)
        if (is_met(table, listing->columns[i].when))
            add_column(table, &listing->columns[i]);
    for (size_t i = 0; report->format == LP_REPORT_CSV && i < table->shown_count; i++)
        write_csv_field(table, i, lp_text_of(table->shown[i].column->name), true);
    if (report->json.depth == 0)
        report->json.line_depth = 1;
    lp_json_begin_array(&report->json, listing->key);
    return table;
}

bool lp_table_end(lp_table_writer *table) {
    bool has_rows = table->rows > 0;
    if (has_rows && table->context.for_people)
        write_held_rows(table);
    if (has_rows && table->report->format == LP_REPORT_MARKDOWN)
        lp_put_chars(&table->report->out, "\n");
    lp_json_end_array(&table->report->json);
    lp_buffer_free(&table->held_text);
    lp_buffer_free(&table->context.scratch);
    free(table->shown);
    free(table->held);
    free(table);
    return has_rows;
}

static void end_row(lp_table_writer *table) {
    table->rows++;
    if (!table->context.for_people)
        lp_report_drain(table->report);
    else if (table->laid_out || table->rows == HELD_ROWS || table->held_text.size > HELD_BYTES)
        write_held_rows(table);
}

static lp_cell draw_bar(lp_table_writer *table, double share) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    lp_buffer *out = &table->context.scratch;
    size_t length = (size_t)ceil(fmin(fmax(share, 0), 1) * BAR_WIDTH * 8);
    if (lp_terminal_is_utf8() || table->report->format == LP_REPORT_MARKDOWN) {
        lp_put_repeated(out, "█", length / 8);
        lp_put_chars(out, eighths[length % 8]);
    } else {
        lp_put_repeated(out, "#", (length + 7) / 8);
    }
    return lp_text_cell(lp_buffer_text(out));
}

/* Gives the cell its `text`, which may lie in `label`. A number that JSON lacks is null there. */
static lp_cell spell_out(lp_table_writer *table, lp_column_type type, lp_cell cell,
                         lp_label *label) {
    lp_cell_context *context = &table->context;
    if (cell.type == LP_CELL_INTEGER && type == LP_AS_ADDRESS)
        return lp_format_cell(context, LP_CELL_TEXT, "0x%" PRIx64, (uint64_t)cell.integer);
    if (cell.type == LP_CELL_REAL && type == LP_AS_BAR)
        return draw_bar(table, cell.real);
    if (cell.type == LP_CELL_NULL ||
        (cell.type == LP_CELL_REAL && type == LP_AS_SHARE && !isfinite(cell.real)))
        return (lp_cell){LP_CELL_NULL, .text = lp_text_of("")};
    if (cell.type == LP_CELL_REAL && type == LP_AS_SHARE && context->for_people)
        return lp_format_cell(context, LP_CELL_NUMERAL, "%.1f%%", 100 * cell.real);
    if (cell.type == LP_CELL_TEXT || cell.type == LP_CELL_NUMERAL)
        return cell;
    bool is_real = cell.type == LP_CELL_REAL;
    *label = is_real ? lp_real_label(cell.real)
                     : lp_integer_label(type, cell.integer, context->for_people);
    return (lp_cell){is_real && !isfinite(cell.real) ? LP_CELL_NULL : LP_CELL_NUMERAL,
                     .text = lp_text_of(label->text)};
}

static void write_cell(lp_table_writer *table, size_t index, const void *row, lp_style style) {
    lp_json *json = &table->report->json;
    const lp_column *column = table->shown[index].column;
    lp_label label;
    lp_cell cell =
        spell_out(table, column->type, lp_column_cell(column, row, &table->context), &label);
    lp_require_memory(!table->context.scratch.failed);
    if (table->context.for_people) {
        table->shown[index].has_numbers |= cell.type == LP_CELL_NUMERAL && !table->laid_out;
        hold(table, cell.text, style);
    } else if (table->report->format == LP_REPORT_CSV) {
        write_csv_field(table, index, cell.text, cell.type == LP_CELL_TEXT);
    } else if (cell.type == LP_CELL_TEXT) {
        lp_json_text(json, column->name, cell.text);
    } else {
        lp_json_raw(json, column->name, cell.type == LP_CELL_NULL ? "null" : cell.text.bytes);
    }
}

static void write_under_last_column(lp_table_writer *table, lapse_text line, unsigned indent) {
    for (size_t i = 1; i < table->shown_count; i++)
        hold(table, lp_text_of(""), LP_STYLE_PLAIN);
    table->indent = indent;
    hold(table, line, LP_STYLE_FAINT);
    end_row(table);
}

static void write_calls(lp_table_writer *table, const lp_column *column, const void *row) {
    const lapse_trace *trace = table->context.trace;
    const lapse_stack_id stack =
        (lapse_stack_id)lp_column_value(column, row, &table->context).integer;
    lp_buffer *line = &table->context.scratch;
    if (stack && column->title)
        write_under_last_column(table, lp_text_of(column->title), 0);
    for (lp_call call = lp_innermost_call(trace, stack); call.symbol;
         call = lp_outer_call(trace, call)) {
        lp_buffer_clear(line);
        lp_put_call(line, trace, call, lp_base_name(call.symbol->file));
        lp_require_memory(!line->failed);
        write_under_last_column(table, lp_buffer_text(line), 1);
    }
}

void lp_table_row(lp_table_writer *table, const void *row) {
    const lp_listing *listing = &table->listing;
    bool is_json = table->report->format == LP_REPORT_JSON;
    lp_style style = listing->style_of ? listing->style_of(row, listing->data) : LP_STYLE_PLAIN;
    if (is_json)
        lp_json_begin_object(&table->report->json, NULL);
    for (size_t i = 0; i < table->shown_count; i++) {
        const lp_column *column = table->shown[i].column;
        if (column->flags & (LP_FAINT | LP_PLAIN))
            style = column->flags & LP_FAINT ? LP_STYLE_FAINT : LP_STYLE_PLAIN;
        if (table->depth && i == 0)
            table->indent = (unsigned)lp_column_value(table->depth, row, &table->context).integer;
        write_cell(table, i, row, style);
    }
    if (is_json)
        lp_json_end_object(&table->report->json);
    end_row(table);
    for (const lp_column *column = listing->columns; table->context.for_people && column->type;
         column++)
        if (column->type == LP_AS_STACK && is_met(table, column->when))
            write_calls(table, column, row);
}

bool lp_write_table(lp_report *report, const lp_listing *listing, const void *rows, size_t row_size,
                    size_t count, size_t limit) {
    lp_table_writer *table = lp_table_begin(report, listing);
    for (size_t i = 0; i < LP_MIN(count, limit); i++)
        lp_table_row(table, (const char *)rows + i * row_size);
    bool has_rows = lp_table_end(table);
    lp_report_rest(report, count, limit);
    return has_rows;
}

size_t lp_row_limit(const lp_arguments *arguments, const lp_report *report) {
    uint64_t limit = lp_option_number(
        arguments, "limit", lp_report_is_for_people(report) ? ROWS_FOR_PEOPLE : 0, 0, SIZE_MAX);
    return limit ? (size_t)limit : SIZE_MAX;
}

void lp_report_rest(lp_report *report, size_t count, size_t limit) {
    if (count > limit)
        lp_report_line(report, LP_STYLE_FAINT, "... and %s more (--limit 0 shows all)",
                       lp_count_label(count - limit).text);
}
