/* The JavaScript profiles that Chrome's DevTools and Node put into a trace.
 *
 * A `P` event named Profile gives the thread and "startTime". Those named ProfileChunk, with the
 * same pid and id, add "nodes" of a call tree, "samples" that name nodes, and "timeDeltas" between
 * those. The lists are far longer than arguments may be, so they are gathered beside the event, and
 * then passed on as nodes and samples. Old traces have all of it in one instant, named CpuProfile.
 */
#ifndef LAPSE_CONVERT_CHROME_JS_PROFILE_H
#define LAPSE_CONVERT_CHROME_JS_PROFILE_H

#include "base/bytes.h"
#include "convert/chrome/relay.h"

/* A zeroed struct is empty. */
typedef struct lp_js_profile {
    int key;
    bool is_in_nodes, has_parts;
    lp_chrome_time start;
    lp_buffer nodes, children, texts, samples, deltas;
} lp_js_profile;

/* These are told what lies inside an argument; `depth` is 1 directly inside. */
void lp_js_profile_key(lp_js_profile *profile, lapse_text key, unsigned depth);
void lp_js_profile_open(lp_js_profile *profile, unsigned depth);
void lp_js_profile_scalar(lp_js_profile *profile, lapse_text text);

bool lp_is_js_profile(const lp_chrome_event *event);
void lp_js_profile_clear(lp_js_profile *profile);
/* Passes on what was gathered from `event`, which may lie in the relay's batch. False if memory ran
 * out. */
bool lp_js_profile_pass_on(const lp_js_profile *profile, const lp_chrome_event *event,
                           lp_relay *relay);
void lp_js_profile_free(lp_js_profile *profile);

#endif
