/* A kind of event is a folder of kinds/, which describes itself in an lp_kind in its kind.c. The
 * command line, the server, SQL and the exporters learn of it from that alone, and from the lp_api
 * of its routes.c (server/api.h). Any member may be left out. */
#ifndef LAPSE_QUERY_KIND_H
#define LAPSE_QUERY_KIND_H

#include <lapse/reader.h>
#include <stdbool.h>

struct lp_exporter;
/* These emit the items of export/items.h: for one event of the family, or for the whole trace. */
typedef void lp_event_mapping(struct lp_exporter *out, const lapse_event *event);
typedef void lp_export_mapping(struct lp_exporter *out);

#define LP_MOST_FAMILIES 16
#define LP_COUNTS_OF_KIND 2

struct lp_arguments;
struct lp_encoder;
struct lp_filter;
struct lp_warnings;

typedef struct lp_kind {
    lapse_event_family family; /* 0 if it has no events of its own */
    /* A track with an event of one of these types has recorded something. */
    lapse_event_type recorded[4];
    /* What `lapse info` counts. */
    struct lp_event_count {
        const char *key, *title;
        lapse_event_type type;
        const char *property, *property_title; /* one that says how the events were got */
    } counts[LP_COUNTS_OF_KIND];
    bool is_headline; /* the viewer shows the first count, also for a part of the trace */

    /* The stored warnings that bear on this kind alone, each between spaces. */
    const char *warnings;
    /* Reads the family's events, for the mistakes that only show then. False if memory ran out. */
    bool (*warn)(lapse_trace *trace, struct lp_warnings *warnings);
    const struct lp_event_indexer *rows;             /* query/timeline/event_index.h */
    const struct lp_table *tables;                   /* query/table.h */
    const struct lp_dependency_source *dependencies; /* kinds/threads/dependency.h */

    const struct lp_command *command; /* cli/command.h */
    /* Applies its own options to the filter of any command. */
    void (*narrow)(const struct lp_arguments *arguments, lapse_trace *trace,
                   struct lp_filter *filter);
    lp_event_mapping *export_event, *export_sample;
    lp_export_mapping *export_items;
    /* For folded stacks: adds nanoseconds to `weights`, by stack. False if memory ran out. */
    bool (*weigh_stacks)(lapse_trace *trace, uint64_t *weights);
    /* Embeds the code that its events make of interest, and counts the functions that it could and
     * could not find. False if memory ran out. */
    bool (*embed_code)(lapse_trace *trace, struct lp_encoder *encoder, unsigned *embedded,
                       unsigned *missed);
} lp_kind;

/* Ends in a null. kinds/kinds.c makes it from kinds.def. */
extern const lp_kind *const lp_kinds[];

#define LP_FOR_EACH_KIND(kind) \
    for (const lp_kind *const *kind##_at = lp_kinds, *kind; (kind = *kind##_at); kind##_at++)

/* Null if no kind has it. */
static inline const lp_kind *lp_kind_of_family(unsigned family) {
    LP_FOR_EACH_KIND (kind)
        if (kind->family == family)
            return kind;
    return NULL;
}

#endif
