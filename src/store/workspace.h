/* The working memory of one query. The trace keeps idle ones, since they are large. */
#ifndef LAPSE_STORE_WORKSPACE_H
#define LAPSE_STORE_WORKSPACE_H

#include "format/lod.h"
#include "format/zone_unpacker.h"
#include "store/trace.h"

typedef struct lp_workspace {
    lapse_trace *trace;
    lp_buffer bytes;
    lp_zone_block zones;
    lp_cached *held; /* where the zones last fetched are, if not above */
    lp_lod lod;
    const lp_site_choice *choice; /* reset when it is returned, as are the detail and the filter */
    struct lp_workspace *next_idle;
    lp_zone_unpacker unpacker; /* last, as its replay state is within it */
} lp_workspace;

/* Null if memory runs out. */
lp_workspace *lp_workspace_take(lapse_trace *trace);
void lp_workspace_return(lp_workspace *work);
/* Becomes the user of an entry of the cache, or of none, in place of the one before. */
void lp_workspace_hold(lp_workspace *work, lp_cached *entry);
void lp_free_idle_workspaces(lapse_trace *trace);

#endif
