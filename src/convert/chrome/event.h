/* One object of a Chrome trace, as the parser hands it on: an event, a sample or a stack frame. */
#ifndef LAPSE_CONVERT_CHROME_EVENT_H
#define LAPSE_CONVERT_CHROME_EVENT_H

#include <lapse/model.h>
#include <stdbool.h>

/* A pid, a tid or another id. 16, "16" and "0x10" are the same. */
typedef struct lp_chrome_id {
    bool given;
    uint64_t number; /* for a name, its hash */
    lapse_text name; /* empty if it is a number */
} lp_chrome_id;

typedef struct lp_chrome_time {
    bool given; /* and a number that is in range */
    int64_t ns;
} lp_chrome_time;

/* An object or an array as a value is written out much as it was in the file. */
typedef struct lp_chrome_argument {
    lapse_text key, value;
    bool is_number;
} lp_chrome_argument;

typedef struct lp_chrome_event {
    char phase;         /* 0 if there is none */
    char instant_scope; /* 'g', 'p', 't' or 0 */
    bool id_is_local, flow_in, flow_out, binds_to_enclosing;
    bool id_is_whole_key; /* async events pair by it, whatever their categories */
    lapse_text name, category, id_scope, location;
    lp_chrome_time time, duration, thread_duration;
    lp_chrome_id pid, tid, id, bind_id;
    lp_chrome_id stack_frame; /* of a sample; of a stack frame, its parent */
    const lp_chrome_argument *arguments;
    size_t argument_count;
} lp_chrome_event;

#define LP_CHROME_SAMPLE 'P'
/* No phase of the format: a member of stackFrames, whose key is the id. */
#define LP_CHROME_STACK_FRAME '\1'
/* Nor are these: parts of the JavaScript profile that has the id. A sample's time is that since the
 * one before. */
#define LP_CHROME_PROFILE_START '\2'
#define LP_CHROME_PROFILE_SAMPLE '\3'
#define LP_CHROME_PROFILE_NODE '\4'
#define LP_CHROME_PROFILE_CHILD '\5' /* says only which node its parent is */

#endif
