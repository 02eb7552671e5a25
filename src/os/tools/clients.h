/* The processes that have handed their pools to this recorder.
 *
 * A program finds the recorder through a Unix socket named in its environment, since launchers
 * close inherited descriptors, and proves with a secret from the same variable that it was started
 * under it. The socket is abstract, so nothing is left behind however the recorder ends.
 *
 * Two descriptors tell at once when a process gives up its pool. Once half of all descriptors are
 * in use, a newcomer is watched by its process id instead, so no limit keeps it out. */
#ifndef LAPSE_OS_TOOLS_CLIENTS_H
#define LAPSE_OS_TOOLS_CLIENTS_H

#include "os/os.h"

typedef struct lp_recorded_client {
    struct lp_recorded_client *next;
    int pid;
    int link, pool_file;  /* both -1 if it is watched by its id */
    struct lp_pool *pool; /* null until it has greeted */
    uint32_t chunk_count;
    struct lp_source *source;  /* the recorder's to set */
    int64_t left_at_ns;        /* when its pool was found unmapped, by exit or exec; else 0 */
    uint32_t snapshot_signals; /* the recorder's count of those meant for it */
    int64_t snapshots_due_ns;  /* when the pool must show as many; or 0 */
} lp_recorded_client;

typedef struct lp_pool_layout {
    uint32_t version;
    size_t (*size)(uint32_t chunk_count); /* grows by the same amount with each chunk */
} lp_pool_layout;

typedef struct lp_clients {
    lp_pool_layout layout;
    int listening_socket;
    uint64_t secret;
    char variable[96]; /* NAME=VALUE, for the program's environment */
    lp_recorded_client *first;
    unsigned refused;
    int64_t next_roll_call_ns;
} lp_clients;

/* Returns 0 or an errno value. */
int lp_clients_open(lp_clients *clients, lp_pool_layout layout);
/* Accepts new clients and notices those who left, waiting up to timeout_ms for either. */
void lp_clients_poll(lp_clients *clients, int timeout_ms);
bool lp_clients_are_connecting(const lp_clients *clients);
/* Its source must have been removed. */
void lp_clients_remove(lp_clients *clients, lp_recorded_client *client);
void lp_clients_close(lp_clients *clients);

#endif
