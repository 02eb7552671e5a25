/* Whose time a path is: each moment belongs to the innermost zone on the path's track then. */
#ifndef LAPSE_KINDS_PATH_SHARES_H
#define LAPSE_KINDS_PATH_SHARES_H

#include "common/containers.h"
#include "kinds/path/walk.h"

typedef struct lp_share_key {
    lapse_id site;       /* 0 for the time outside any zone */
    uint32_t is_off_own; /* of that time: it is on another track than the path's own */
    uint64_t name_hash;  /* of the run-time name, if the site has none of its own */
} lp_share_key;

typedef struct lp_path_share {
    lp_share_key key;
    lapse_text name; /* that run-time name */
    lp_state_times self;
    int64_t total_ns; /* with its children, and counted once in a recursion */
    uint64_t calls;
    /* The call with the most self time on the path, without its notes. */
    lapse_zone longest;
    int64_t longest_ns;
} lp_path_share;

typedef struct lp_path_shares {
    lp_records rows;
    lp_text_pool *texts;
} lp_path_shares;

lp_path_shares lp_no_path_shares(void);
/* The path's legs must not overlap in time. The caller frees the shares, also after a failure. */
bool lp_path_shares_add(lapse_trace *trace, const lp_path *path, lp_path_shares *shares);
void lp_path_shares_free(lp_path_shares *shares);

/* The key of a zone with this run-time name. */
lp_share_key lp_share_key_of(const lapse_trace *trace, lapse_id site, lapse_text name);

/* A copy of the legs from malloc, in order of track and then time. */
lp_leg *lp_legs_by_track(const lp_path *path);

#endif
