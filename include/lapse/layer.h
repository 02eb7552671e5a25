/* For libraries that are loaded into programs and record on their behalf, as the MPI layer and the
 * OpenMP tool do. Programs have no need of this.
 *
 * A program may hold the client as a static library or as source, and then exports none of it. A
 * layer that linked with liblapse would bring a second client, whose zones could not nest with the
 * program's. So each executable or library with a client has an ELF note, whose owner is
 * LAPSE_NOTE_OWNER and whose type is LAPSE_NOTE_CLIENT. Its content is an int32_t: the distance in
 * bytes from there to a lapse_client. A layer takes the first that dl_iterate_phdr leads to, and
 * loads liblapse.so.1 only if there is none. */
#ifndef LAPSE_LAYER_H
#define LAPSE_LAYER_H

#include "zones.h"

#define LAPSE_NOTE_OWNER "Lapse"
#define LAPSE_NOTE_CLIENT 1

/* Each member is the function of that name with "lapse_" before it. Later releases may add members
 * at the end, so compare `size` with the size that you need. */
typedef struct lapse_client {
    size_t size;

    lapse_site *(*site_define)(const lapse_site *description);
    lapse_token (*begin)(lapse_site *site);
    void (*end)(lapse_token zone);
    void (*discard)(lapse_token zone);
    void (*zone_text)(lapse_token zone, const char *text, size_t size);
    void (*zone_value)(lapse_token zone, int64_t value);
    int64_t (*now)(void);
    void (*zone_at)(lapse_site *site, const char *name, int64_t begin, int64_t end);
    void (*thread_name)(const char *name);

    void (*flow_begin)(uint64_t flow);
    void (*flow_end)(uint64_t flow);
    void (*warn)(const char *kind, const char *text);
    void (*set_rank)(int32_t rank);
    void (*clock_reading)(int64_t now, int64_t unix_ns, int64_t error_ns);

    void (*suspend)(void);
    void (*resume)(void);
    int (*is_recording)(void);
    int (*flush)(void);

    const void *detail; /* for other copies of the client, which pass their calls to the first */
} lapse_client;

#endif
