#include "client.h"

#include <lapse/detail/notes.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define CLIENT_LIBRARY "liblapse.so.1"

static bool is_any(const lapse_client *client) {
    (void)client;
    return true;
}

/* The one beside this layer, or else one on the layer's run path or the system's. */
static void *load_library(void) {
    static const char here;
    Dl_info self;
    const char *slash = dladdr(&here, &self) ? strrchr(self.dli_fname, '/') : NULL;
    void *library = NULL;
    if (slash) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%.*s/" CLIENT_LIBRARY, (int)(slash - self.dli_fname),
                       self.dli_fname);
        library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    }
    return library ? library : dlopen(CLIENT_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
}

const lapse_client *lp_find_client(void) {
    const lapse_client *client = lapse_detail_find_client(is_any);
    if (!client && !load_library()) {
        (void)fprintf(stderr, "lapse: not recording: %s\n", dlerror());
        return NULL;
    }
    if (!client)
        client = lapse_detail_find_client(is_any);
    if (client && client->size >= offsetof(lapse_client, detail))
        return client;
    (void)fputs("lapse: not recording MPI or OpenMP: the program's Lapse is older than this one\n",
                stderr);
    return NULL;
}
