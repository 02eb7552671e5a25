/* Makes events of the tokens that yajl finds in a Chrome trace. It keeps just enough state to know
 * where in the file it stands. An event is built in its place in a batch, and counts from its
 * closing brace. */
#ifndef LAPSE_CONVERT_CHROME_BUILDER_H
#define LAPSE_CONVERT_CHROME_BUILDER_H

#include "convert/chrome/batch.h"

#include <yajl/yajl_parse.h>

#define LP_CHROME_MAX_NESTING 1000

typedef enum lp_chrome_field {
    LP_FIELD_NAME,
    LP_FIELD_CATEGORY,
    LP_FIELD_ID_SCOPE,
    LP_FIELD_PID,
    LP_FIELD_TID,
    LP_FIELD_ID,
    LP_FIELD_BIND_ID,
    LP_FIELD_STACK_FRAME,
    LP_FIELD_PHASE,
    LP_FIELD_INSTANT_SCOPE,
    LP_FIELD_TIME,
    LP_FIELD_DURATION,
    LP_FIELD_THREAD_DURATION,
    LP_FIELD_FLOW_IN,
    LP_FIELD_FLOW_OUT,
    LP_FIELD_ARGUMENTS,
    LP_FIELD_ID_WITH_REACH,
    LP_FIELD_EVENT_LIST,
    LP_FIELD_SAMPLE_LIST,
    LP_FIELD_FRAME_TABLE,
    LP_FIELD_UNKNOWN
} lp_chrome_field;

typedef struct lp_chrome_builder {
    /* Gives the batch to fill, with room for one more event. */
    lp_chrome_batch *(*find_room)(void *context);
    void *context;
    yajl_handle yajl;

    unsigned depth;       /* of open brackets */
    unsigned list_depth;  /* directly inside a list of events; 0 outside */
    unsigned event_depth; /* directly inside an event; 0 outside */
    lp_chrome_field list, field;
    bool saw_token, too_deep, has_event_list;
    uint64_t event_count, stray_count, objects_closed, lists_closed;

    lp_chrome_batch *batch;
    lp_chrome_event *event;
    size_t text_limit, argument_bytes;
    bool keeps_argument, needs_comma;
} lp_chrome_builder;

/* Starts a new yajl in place of any old one: at the start of a file if `list_depth` is 0, else just
 * inside a bare list of events (1) or traceEvents (2). */
void lp_builder_start(lp_chrome_builder *state, unsigned list_depth);
/* Between events, after another has used the batches. */
void lp_builder_clear_event(lp_chrome_builder *state);
void lp_builder_free(lp_chrome_builder *state);

#endif
