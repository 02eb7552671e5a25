/* Makes an event of the parts of one JSON object. It is built in its place in a batch, and counts
 * only once it is kept. */
#ifndef LAPSE_CONVERT_CHROME_BUILDER_H
#define LAPSE_CONVERT_CHROME_BUILDER_H

#include "convert/chrome/batch.h"
#include "convert/chrome/js_profile.h"
#include "convert/json/library.h"

typedef enum lp_chrome_field {
    LP_FIELD_UNKNOWN,
    LP_FIELD_NAME,
    LP_FIELD_CATEGORY,
    LP_FIELD_LOCATION,
    LP_FIELD_ID_SCOPE,
    LP_FIELD_PID,
    LP_FIELD_TID,
    LP_FIELD_ID,
    LP_FIELD_BIND_ID,
    LP_FIELD_BINDING_POINT,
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
    LP_FIELD_FRAME_TABLE
} lp_chrome_field;

typedef struct lp_chrome_builder {
    /* Set before each object. */
    lp_chrome_batch *batch; /* with room for one more event */
    lp_js_profile *profile;
    bool may_hold_lists; /* it may be the object that holds the trace, and no event */

    lp_chrome_event *event; /* a string alone, such as a key of stackFrames, gives its id */
    lp_chrome_field list;   /* if not unknown, the builder has stopped just inside this list */
    bool has_bad_duration;
    unsigned depth; /* of open brackets */

    lp_chrome_field field;
    size_t text_size, argument_bytes;
    bool keeps_argument, needs_comma;
} lp_chrome_builder;

/* Its context is a builder. */
extern const lp_json_visitor lp_chrome_builder_visitor;

void lp_builder_keep_event(lp_chrome_builder *state);

#endif
