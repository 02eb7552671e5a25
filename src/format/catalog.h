/* A table of definitions with dense ids, in which equal sites or modules are one, and the record
 * that a definition is stored as. The encoder has a table for its file, the store one for a trace.
 */
#ifndef LAPSE_FORMAT_CATALOG_H
#define LAPSE_FORMAT_CATALOG_H

#include "../base/bytes.h"
#include "../base/map.h"

#include "../../include/lapse/model.h"

/* A zeroed struct is empty. */
typedef struct lp_catalog {
    lapse_definition *definitions; /* id 1 comes first; one allocation at `name` has its strings */
    size_t capacity;
    lapse_id last_id;
    lp_map by_content; /* hash of the content to id; a collision moves on to the next hash */
    lp_buffer strings; /* of the definition being added */
} lp_catalog;

/* Copies the definition, with null strings as empty and long ones cut. 0 if memory runs out. */
lapse_id lp_catalog_add(lp_catalog *catalog, const lapse_definition *definition);
/* Replaces the definition with this id, keeping its kind. True if that changed anything, which it
 * never does for a site or a module. */
bool lp_catalog_replace(lp_catalog *catalog, const lapse_definition *definition);
void lp_catalog_free(lp_catalog *catalog);

/* Whether such definitions belong to no process, are one if they are equal, and never change. */
static inline bool lp_is_known_by_content(lapse_definition_kind kind) {
    return kind == LAPSE_DEFINES_SITE || kind == LAPSE_DEFINES_MODULE;
}

static inline const lapse_definition *lp_catalog_get(const lp_catalog *catalog, lapse_id id) {
    return id - 1 < catalog->last_id ? &catalog->definitions[id - 1] : NULL;
}

void lp_put_definition(lp_buffer *records, const lapse_definition *definition);
/* The strings point into the input. A kind that this release does not know reads as id 0. */
lapse_definition lp_get_definition(lp_input *records);

#endif
