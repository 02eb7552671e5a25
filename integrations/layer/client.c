#include "client.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#define CLIENT_LIBRARY "liblapse.so.1"

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static const lapse_client *client_in_notes(const char *notes, size_t size, size_t alignment) {
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        const char *owner = notes + at + sizeof note;
        size_t content = round_up(at + sizeof note + note.n_namesz, alignment);
        at = round_up(content + note.n_descsz, alignment);
        int32_t distance;
        if (at > size || note.n_type != LAPSE_NOTE_CLIENT || note.n_descsz != sizeof distance ||
            note.n_namesz != sizeof LAPSE_NOTE_OWNER ||
            memcmp(owner, LAPSE_NOTE_OWNER, sizeof LAPSE_NOTE_OWNER) != 0)
            continue;
        memcpy(&distance, notes + content, sizeof distance);
        return (const lapse_client *)(const void *)(notes + content + distance);
    }
    return NULL;
}

static int look_in_module(struct dl_phdr_info *module, size_t size, void *result) {
    const lapse_client **found = result;
    (void)size;
    for (unsigned i = 0; i < module->dlpi_phnum && !*found; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            *found = client_in_notes((const char *)(module->dlpi_addr + segment->p_vaddr),
                                     segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    }
    return *found != NULL;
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
    const lapse_client *client = NULL;
    if (!dl_iterate_phdr(look_in_module, (void *)&client) && !load_library()) {
        (void)fprintf(stderr, "lapse: not recording: %s\n", dlerror());
        return NULL;
    }
    if (!client)
        dl_iterate_phdr(look_in_module, (void *)&client);
    if (client && client->size >= sizeof *client)
        return client;
    (void)fputs("lapse: not recording MPI or OpenMP: the program's Lapse is older than this one\n",
                stderr);
    return NULL;
}
