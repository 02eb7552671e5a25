/* A kind of event is a folder of kinds/, which describes itself in an lp_kind in its kind.c. The
 * command line, the server, SQL and the exporters learn of it from that alone. Any member may be
 * left out. */
#ifndef LAPSE_QUERY_KIND_H
#define LAPSE_QUERY_KIND_H

#include <lapse/reader.h>

struct lp_exporter;
/* Emits a kind's events as the items of export/items.h. */
typedef void lp_export_mapping(struct lp_exporter *out);

typedef struct lp_kind {
    lapse_event_family family; /* 0 if it has no events of its own */

    const struct lp_command *command; /* cli/command.h */
    lp_export_mapping *export_items, *export_samples;
} lp_kind;

/* Ends in a null. The program supplies it: `lapse` has that of kinds/kinds.c. */
extern const lp_kind *const lp_kinds[];

#define LP_FOR_EACH_KIND(kind) \
    for (const lp_kind *const *kind##_at = lp_kinds, *kind; (kind = *kind##_at); kind##_at++)

#endif
