#include "store/workspace.h"

#include <stdlib.h>

#define MOST_IDLE_WORKSPACES 4

lp_workspace *lp_workspace_take(lapse_trace *trace) {
    lp_os_lock(&trace->lock);
    lp_workspace *work = trace->idle_workspaces;
    if (work)
        trace->idle_workspaces = work->next_idle;
    lp_os_unlock(&trace->lock);
    if (!work && (work = malloc(sizeof *work))) {
        /* The replay state is nearly all of it, and needs no clearing. */
        memset(work, 0, offsetof(lp_workspace, unpacker.replay));
        work->trace = trace;
    }
    return work;
}

static void destroy_workspace(lp_workspace *work) {
    lp_buffer_free(&work->bytes);
    lp_zone_block_free(&work->zones);
    lp_lod_free(&work->lod);
    lp_zone_unpacker_free(&work->unpacker);
    free(work);
}

void lp_workspace_hold(lp_workspace *work, lp_cached *entry) {
    lp_cache_release(&work->trace->cache, work->held);
    work->held = entry;
}

void lp_workspace_return(lp_workspace *work) {
    if (!work)
        return;
    lapse_trace *trace = work->trace;
    lp_workspace_hold(work, NULL);
    work->choice = NULL;
    work->unpacker.detail = LP_ALL_NOTES;
    work->unpacker.zone_filter = NULL;
    lp_os_lock(&trace->lock);
    unsigned idle = 0;
    for (const lp_workspace *other = trace->idle_workspaces; other; other = other->next_idle)
        idle++;
    if (idle < MOST_IDLE_WORKSPACES) {
        work->next_idle = trace->idle_workspaces;
        trace->idle_workspaces = work;
    }
    lp_os_unlock(&trace->lock);
    if (idle == MOST_IDLE_WORKSPACES)
        destroy_workspace(work);
}

void lp_free_idle_workspaces(lapse_trace *trace) {
    while (trace->idle_workspaces) {
        lp_workspace *work = trace->idle_workspaces;
        trace->idle_workspaces = work->next_idle;
        destroy_workspace(work);
    }
}
