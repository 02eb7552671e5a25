/* Sites as they are defined, and the source text around a site or a lock. */
#include "query/excerpt.h"
#include "query/names.h"
#include "query/search.h"
#include "server/routes/routes.h"

#include <stdlib.h>

#define MAX_LINE_BYTES 2000

void lp_route_site(lp_request *request) {
    lapse_id site = lp_required_id(request, "id", LP_KIND(SITE));
    if (!lp_request_failed(request))
        lp_reply_site_members(request, site, (lapse_text){0});
}

typedef struct site_list {
    lapse_id *ids;
    size_t count;
} site_list;

static int compare_sites(const void *left, const void *right, void *trace) {
    lapse_id a = *(const lapse_id *)left, b = *(const lapse_id *)right;
    int order = strcmp(lp_name_of(trace, a), lp_name_of(trace, b));
    return order ? order : LP_COMPARE(a, b);
}

typedef struct site_question {
    const char *search;
    const bool *in_scope;
} site_question;

static bool list_sites(lp_request *request, const void *context, void *result) {
    const site_question *question = context;
    site_list *list = result;
    lapse_id last_id = lapse_trace_get_info(request->trace)->last_id;
    list->ids = malloc(((size_t)last_id + 1) * sizeof *list->ids);
    const lapse_definition *site;
    for (lapse_id id = 1; list->ids && (site = lapse_trace_definition(request->trace, id)); id++)
        if (site->kind == LAPSE_DEFINES_SITE && (!question->in_scope || question->in_scope[id]) &&
            lp_search_finds_site(question->search, site))
            list->ids[list->count++] = id;
    lp_sort(list->ids, list->count, sizeof *list->ids, compare_sites, request->trace);
    return list->ids;
}

static void free_sites(void *list) {
    free(((site_list *)list)->ids);
}

void lp_route_sites(lp_request *request) {
    static const lp_result_kind kind = {
        {"search", "from", "to", "track"}, sizeof(site_list), list_sites, .release = free_sites};
    lp_page page = lp_required_page(request);
    site_question question = {lp_optional_text(request, "search"),
                              lp_request_sites_in_scope(request)};
    const site_list *list = lp_request_result(request, &kind, &question);
    if (!list)
        return;
    page = lp_reply_begin_page(request, page, list->count);
    for (uint64_t i = page.first; i < page.end; i++)
        lp_reply_site(request, NULL, list->ids[i]);
    lp_json_end_array(&request->reply);
}

/* Takes a line off the text, without its ending. */
static lapse_text take_line(lapse_text *text) {
    const char *newline = memchr(text->bytes, '\n', text->size);
    lapse_text line = {text->bytes, newline ? (size_t)(newline - text->bytes) : text->size};
    text->bytes += line.size + !!newline;
    text->size -= line.size + !!newline;
    line.size -= line.size && line.bytes[line.size - 1] == '\r';
    return line;
}

static void reply_lines(lp_json *json, lapse_text text, int64_t middle) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (text.size >= 3 && memcmp(text.bytes, byte_order_mark, 3) == 0)
        text = (lapse_text){text.bytes + 3, text.size - 3};
    int64_t first = LP_MAX(middle - LP_SOURCE_REACH, 1);
    lp_json_int(json, "first_line", first);
    lp_json_begin_array(json, "lines");
    for (int64_t number = 1; text.size && number <= middle + LP_SOURCE_REACH; number++) {
        lapse_text line = take_line(&text);
        if (number >= first)
            lp_json_text(json, NULL, lp_excerpt(line, MAX_LINE_BYTES));
    }
    lp_json_end_array(json);
}

void lp_reply_source_members(lp_request *request, const char *file, int32_t line) {
    const lp_facts *facts = lp_request_facts(request);
    if (!facts)
        return;
    lp_source_text source = {0};
    if (!*file || line <= 0) {
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "The trace gives no source line for this.");
    } else if (lp_read_embedded_source(request->trace, file, &source) ||
               lp_read_source(request->trace, file, request->service->options.source_map,
                              &source)) {
        lp_json_text(&request->reply, "path", lp_buffer_text(&source.path));
        lp_json_bool(&request->reply, "changed", source.modified_ns > facts->start_unix_ns);
        reply_lines(&request->reply, lp_buffer_text(&source.text), line);
    } else {
        lp_request_fail(request, LP_STATUS_NOT_FOUND,
                        "The source is not in the trace, and cannot be read from %.700s. Start "
                        "'lapse view' with --source-map FROM=TO, or run 'lapse embed-sources' "
                        "where the sources are.",
                        lp_buffer_chars(&source.not_found));
    }
    lp_source_text_free(&source);
}

void lp_route_source(lp_request *request) {
    lapse_id id = lp_required_id(request, "id", LP_KIND(SITE) | LP_KIND(LOCK));
    if (lp_request_failed(request))
        return;
    const lapse_definition *named = lapse_trace_definition(request->trace, id);
    lp_reply_source_members(request, named->file, named->line);
}
