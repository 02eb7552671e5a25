#include "query/names.h"
#include "server/routes/routes.h"
#include "store/store.h"

#include <stdio.h>

lp_picked_columns lp_pick_columns(const lp_column *columns, const char *names) {
    lp_picked_columns all = {0};
    char copy[256], *rest = copy;
    (void)snprintf(copy, sizeof copy, "%s", names);
    while (rest) {
        char *name = strsep(&rest, " "), *key = strsep(&name, "=");
        struct lp_picked_column *picked = &all.picked[all.count++];
        picked->is_site = name && *name == '@';
        picked->column = lp_column_named(columns, name ? name + picked->is_site : key);
        memcpy(picked->key, key, LP_MIN(strlen(key), sizeof picked->key - 1));
    }
    return all;
}

void lp_reply_picked(lp_request *request, const lp_picked_columns *columns, const void *row) {
    lp_cell_context context = {.trace = request->trace};
    for (size_t i = 0; i < columns->count; i++) {
        const struct lp_picked_column *picked = &columns->picked[i];
        lp_cell cell = lp_column_value(picked->column, row, &context);
        if (picked->is_site)
            lp_reply_site(request, picked->key, (lapse_id)cell.integer);
        else
            lp_json_cell(&request->reply, *picked->key ? picked->key : NULL, picked->column->type,
                         cell);
    }
    lp_request_check(request, !context.scratch.failed);
    lp_buffer_free(&context.scratch);
}

void lp_reply_columns(lp_request *request, const lp_column *columns, const void *row,
                      const char *names) {
    lp_picked_columns picked = lp_pick_columns(columns, names);
    lp_reply_picked(request, &picked, row);
}

void lp_reply_site_members(lp_request *request, lapse_id site, lapse_text name) {
    lp_json *json = &request->reply;
    static const lapse_definition no_site = {.detail = "", .file = ""};
    const lapse_definition *definition =
        site ? lapse_trace_definition(request->trace, site) : &no_site;
    lp_json_uint(json, "id", site);
    lp_json_text(json, "name", name.size ? name : lp_text_of(lp_name_of(request->trace, site)));
    lp_json_string(json, "function", definition->detail);
    lp_json_string(json, "file", definition->file);
    lp_json_int(json, "line", definition->line);
    lp_json_uint(json, "color", definition->color);
    if (!name.size && *definition->file && lp_store_name_is_shared(request->trace, site))
        lp_json_bool(json, "shares_name", true);
    if (lp_site_is_gpu(request->trace, site))
        lp_json_bool(json, "gpu", true);
    if (site && name.size)
        lp_json_bool(json, "by_name", true);
}

void lp_reply_site_as(lp_request *request, const char *key, lapse_id site, lapse_text name) {
    if (!site && !name.size) {
        lp_json_null(&request->reply, key);
        return;
    }
    lp_json_begin_object(&request->reply, key);
    lp_reply_site_members(request, site, name);
    lp_json_end_object(&request->reply);
}

void lp_reply_site(lp_request *request, const char *key, lapse_id site) {
    lp_reply_site_as(request, key, site, (lapse_text){0});
}

void lp_reply_wide(lp_request *request, const char *key, const char *format, ...) {
    char text[32];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lp_json_string(&request->reply, key, text);
}

lp_page lp_reply_begin_page(lp_request *request, lp_page page, uint64_t total) {
    lp_json_uint(&request->reply, "total", total);
    lp_json_begin_array(&request->reply, "rows");
    return (lp_page){page.first, LP_MIN(page.end, total)};
}

void lp_named_ids_add(lp_named_ids *named, lapse_id id) {
    if (id && id != named->last && !lp_map_insert(&named->ids, id))
        named->failed = true;
    named->last = id;
}

void lp_reply_named_ids(lp_request *request, const char *key, lp_named_ids *named,
                        void (*reply)(lp_request *request, const char *key, lapse_id id)) {
    lp_request_check(request, !named->failed);
    lp_json_begin_array(&request->reply, key);
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&named->ids, &position));)
        reply(request, NULL, (lapse_id)entry->key);
    lp_json_end_array(&request->reply);
    lp_map_free(&named->ids);
}

void lp_begin_definition(lp_json *json, const lapse_definition *definition) {
    lp_json_begin_object(json, NULL);
    lp_json_uint(json, "id", definition->id);
    lp_json_string(json, "name", definition->name);
}

LP_RESULT_KIND(trace_facts, lp_facts, void, (*result = lp_facts_of(request->trace), true),
               (void)result, {NULL});

const lp_facts *lp_request_facts(lp_request *request) {
    return lp_request_result(request, &trace_facts, NULL);
}
