/* The pieces of replies that routes share. */
#ifndef LAPSE_SERVER_ROUTES_ROUTES_H
#define LAPSE_SERVER_ROUTES_ROUTES_H

#include "base/map.h"
#include "query/column.h"
#include "query/facts.h"
#include "server/api.h"
#include "server/service.h"

/* Null if the request has failed, before or now. */
const lp_facts *lp_request_facts(lp_request *request);

/* A `Site`, or null for the id 0. */
void lp_reply_site(lp_request *request, const char *key, lapse_id site);
/* The same under another name, unless that is empty. With a name, the id 0 is a `Site` too. */
void lp_reply_site_as(lp_request *request, const char *key, lapse_id site, lapse_text name);
/* Opens an object, with the id and the name. */
void lp_begin_definition(lp_json *json, const lapse_definition *definition);
/* A `Wide`. */
void lp_reply_wide(lp_request *request, const char *key, const char *format, ...)
    LAPSE_PRINTF(3, 4);

/* Some of a table's columns, by their names with spaces between. "key=name" puts one under another
 * key, and "=name" into an array. They give ids in place of what those stand for, but "key=@name"
 * gives a `Site`. The getters get no data. */
typedef struct lp_picked_columns {
    struct lp_picked_column {
        const lp_column *column;
        char key[32];
        bool is_site;
    } picked[16];
    size_t count;
} lp_picked_columns;

lp_picked_columns lp_pick_columns(const lp_column *columns, const char *names);

/* These write into an object that is open. */
void lp_reply_picked(lp_request *request, const lp_picked_columns *columns, const void *row);
void lp_reply_columns(lp_request *request, const lp_column *columns, const void *row,
                      const char *names);
void lp_reply_site_members(lp_request *request, lapse_id site, lapse_text name);
/* A `SourceText`: this many lines on each side of one. The file must be one that the trace names.
 */
#define LP_SOURCE_REACH 200
void lp_reply_source_members(lp_request *request, const char *file, int32_t line);

/* Writes a page's total and opens its rows. Returns the page cut to the total. */
lp_page lp_reply_begin_page(lp_request *request, lp_page page, uint64_t total);

/* Ids that a reply names, to be listed once each at its end. A zeroed struct is empty. */
typedef struct lp_named_ids {
    lp_map ids;
    lapse_id last; /* added, and often the next one too */
    bool failed;
} lp_named_ids;

void lp_named_ids_add(lp_named_ids *named, lapse_id id);
/* Writes them as an array, and frees the set. */
void lp_reply_named_ids(lp_request *request, const char *key, lp_named_ids *named,
                        void (*reply)(lp_request *request, const char *key, lapse_id id));

#endif
