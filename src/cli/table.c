#include "cli/table.h"

#include "os/tools/system.h"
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

typedef struct held_cell {
    size_t offset, size, width;
    lp_style style;
} held_cell;

typedef struct shown_column {
    const lp_column *column;
    size_t width;
    bool has_numbers, shortened;
} shown_column;

struct lp_table {
    lp_report *report;
    const lp_column *columns;
    size_t column_count, next_column;
    uint64_t rows;
    lp_style style;
    unsigned indent;

    shown_column *shown; /* the columns that this format has */
    size_t shown_count, next_shown;
    held_cell *held;
    size_t held_count;
    lp_buffer held_text, scratch;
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

static void escape_for_people(const lp_table *table, lp_buffer *out, lapse_text text) {
    if (table->report->format == LP_REPORT_MARKDOWN)
        lp_escape_markdown(out, text);
    else
        lp_escape_terminal(out, text);
}

static void hold(lp_table *table, lapse_text text, lp_style style) {
    size_t offset = table->held_text.size;
    lp_put_repeated(&table->held_text,
                    table->report->format == LP_REPORT_MARKDOWN ? "&emsp;" : "  ",
                    table->indent < DEEPEST_INDENT ? table->indent : DEEPEST_INDENT);
    escape_for_people(table, &table->held_text, text);
    lp_require_memory(!table->held_text.failed);
    lapse_text kept = {lp_buffer_text(&table->held_text).bytes + offset,
                       table->held_text.size - offset};
    table->held[table->held_count++] = (held_cell){offset, kept.size, fit(&kept, SIZE_MAX), style};
}

static lapse_text text_of_cell(const lp_table *table, const held_cell *cell) {
    return (lapse_text){lp_buffer_text(&table->held_text).bytes + cell->offset, cell->size};
}

static void lay_out(lp_table *table) {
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
            if (shown->column->may_shorten && (!widest || shown->width > widest->width))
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

static void write_aligned_row(lp_table *table, const held_cell *cells) {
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

static void write_markdown_row(lp_table *table, const held_cell *cells, bool is_titles) {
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

static void write_held_rows(lp_table *table) {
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

static void write_csv_field(lp_table *table, size_t index, lapse_text text, bool is_text) {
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

static bool is_shown(const lp_table *table, const lp_column *column) {
    return (lp_report_is_for_people(table->report) ? column->title : column->key) != NULL;
}

lp_table *lp_table_begin(lp_report *report, const char *key, const lp_column *columns,
                         size_t count) {
    lp_table *table = calloc(1, sizeof *table);
    lp_require_memory(table);
    *table = (lp_table){.report = report,
                        .columns = columns,
                        .column_count = count,
                        .shown = calloc(count + 1, sizeof *table->shown),
                        .held = calloc((count + 1) * (HELD_ROWS + 1), sizeof *table->held)};
    lp_require_memory(table->shown && table->held);
    for (size_t i = 0; i < count; i++)
        if (is_shown(table, &columns[i]))
            table->shown[table->shown_count++].column = &columns[i];
    for (size_t i = 0; i < table->shown_count; i++) {
        if (lp_report_is_for_people(report))
            hold(table, lp_text_of(table->shown[i].column->title), LP_STYLE_HEADING);
        else if (report->format == LP_REPORT_CSV)
            write_csv_field(table, i, lp_text_of(table->shown[i].column->key), true);
    }
    if (report->json.depth == 0)
        report->json.line_depth = 1;
    lp_json_begin_array(&report->json, key);
    return table;
}

uint64_t lp_table_end(lp_table *table) {
    uint64_t rows = table->rows;
    if (rows > 0 && lp_report_is_for_people(table->report))
        write_held_rows(table);
    if (rows > 0 && table->report->format == LP_REPORT_MARKDOWN)
        lp_put_chars(&table->report->out, "\n");
    lp_json_end_array(&table->report->json);
    lp_buffer_free(&table->held_text);
    lp_buffer_free(&table->scratch);
    free(table->shown);
    free(table->held);
    free(table);
    return rows;
}

static void end_row(lp_table *table) {
    table->rows++;
    table->next_column = table->next_shown = 0;
    table->style = LP_STYLE_PLAIN;
    if (table->report->format == LP_REPORT_JSON)
        lp_json_end_object(&table->report->json);
    if (!lp_report_is_for_people(table->report))
        lp_report_drain(table->report);
    else if (table->laid_out || table->rows == HELD_ROWS || table->held_text.size > HELD_BYTES)
        write_held_rows(table);
}

/* `json` is the value if it is not text: a number, true, false or null. `text` is for people, and
 * for CSV if the cell is text. */
static void add_cell(lp_table *table, const char *json, lapse_text text) {
    lp_report *report = table->report;
    const lp_column *column = &table->columns[table->next_column];
    if (table->next_column == 0 && report->format == LP_REPORT_JSON)
        lp_json_begin_object(&report->json, NULL);
    if (is_shown(table, column)) {
        size_t index = table->next_shown++;
        bool is_null = json && strcmp(json, "null") == 0;
        if (lp_report_is_for_people(report)) {
            table->shown[index].has_numbers |= json && !is_null && !table->laid_out;
            hold(table, text, table->style);
        } else if (report->format == LP_REPORT_CSV) {
            write_csv_field(table, index, json && !is_null ? lp_text_of(json) : text, !json);
        } else if (json) {
            lp_json_raw(&report->json, column->key, json);
        } else {
            lp_json_text(&report->json, column->key, text);
        }
    }
    table->indent = 0;
    if (++table->next_column == table->column_count)
        end_row(table);
}

void lp_table_style(lp_table *table, lp_style style) {
    table->style = style;
}

void lp_table_indent(lp_table *table, unsigned levels) {
    table->indent = levels;
}

void lp_cell_text(lp_table *table, lapse_text text) {
    add_cell(table, NULL, text);
}

void lp_cell_string(lp_table *table, const char *text) {
    add_cell(table, NULL, lp_text_of(text));
}

void lp_cell_built(lp_table *table, lp_buffer *text) {
    lp_require_memory(!text->failed);
    add_cell(table, NULL, lp_buffer_text(text));
    lp_buffer_free(text);
}

void lp_cell_printf(lp_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    lp_buffer_clear(&table->scratch);
    lp_put_vformat(&table->scratch, format, arguments);
    va_end(arguments);
    lp_require_memory(!table->scratch.failed);
    add_cell(table, NULL, lp_buffer_text(&table->scratch));
}

void lp_cell_labelled(lp_table *table, const char *number, const char *label) {
    add_cell(table, number, lp_text_of(label));
}

/* `label` may be null. It is called only for people. */
static void add_integer(lp_table *table, int64_t value, lp_label (*label)(int64_t)) {
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRId64, value);
    bool labelled = label && lp_report_is_for_people(table->report);
    lp_cell_labelled(table, number, labelled ? label(value).text : number);
}

static void add_unsigned(lp_table *table, uint64_t value, lp_label label) {
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRIu64, value);
    lp_cell_labelled(table, number, label.text);
}

void lp_cell_int(lp_table *table, int64_t value) {
    add_integer(table, value, NULL);
}

void lp_cell_count(lp_table *table, uint64_t count) {
    add_unsigned(table, count, lp_count_label(count));
}

void lp_cell_real(lp_table *table, double value) {
    lp_label label = lp_real_label(value);
    lp_cell_labelled(table, isfinite(value) ? label.text : "null", label.text);
}

void lp_cell_duration(lp_table *table, int64_t ns) {
    add_integer(table, ns, lp_duration_label);
}

void lp_cell_time(lp_table *table, int64_t ns) {
    add_integer(table, ns, lp_time_label);
}

void lp_cell_bytes(lp_table *table, uint64_t bytes) {
    add_unsigned(table, bytes, lp_bytes_label(bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes));
}

void lp_cell_percent(lp_table *table, double fraction) {
    char label[48];
    (void)snprintf(label, sizeof label, "%.1f%%", 100 * fraction);
    if (isfinite(fraction))
        lp_cell_labelled(table, lp_real_label(fraction).text, label);
    else
        lp_cell_null(table);
}

void lp_cell_bool(lp_table *table, bool value) {
    lp_cell_labelled(table, value ? "true" : "false", value ? "yes" : "no");
}

void lp_cell_null(lp_table *table) {
    lp_cell_labelled(table, "null", "");
}

void lp_cell_bar(lp_table *table, double fraction, unsigned width) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t length = (size_t)ceil(fmin(fmax(fraction, 0), 1) * width * 8);
    lp_buffer_clear(&table->scratch);
    if (lp_terminal_is_utf8() || table->report->format == LP_REPORT_MARKDOWN) {
        lp_put_repeated(&table->scratch, "█", length / 8);
        lp_put_chars(&table->scratch, eighths[length % 8]);
    } else {
        lp_put_repeated(&table->scratch, "#", (length + 7) / 8);
    }
    add_cell(table, NULL, lp_buffer_text(&table->scratch));
}
