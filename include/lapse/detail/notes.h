/* Finding copies of the client by the ELF notes that lapse/layer.h describes. It needs _GNU_SOURCE.
 * Not part of the contract. */
#ifndef LAPSE_DETAIL_NOTES_H
#define LAPSE_DETAIL_NOTES_H

#include "../layer.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

typedef struct lapse_detail_search {
    bool (*is_wanted)(const lapse_client *);
    const lapse_client *found;
} lapse_detail_search;

static inline size_t lapse_detail_round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static inline const lapse_client *lapse_detail_client_in_notes(const char *notes, size_t size,
                                                               size_t alignment) {
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        const char *owner = notes + at + sizeof note;
        size_t content = lapse_detail_round_up(at + sizeof note + note.n_namesz, alignment);
        at = lapse_detail_round_up(content + note.n_descsz, alignment);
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

static inline int lapse_detail_look_in_module(struct dl_phdr_info *module, size_t size,
                                              void *context) {
    lapse_detail_search *search = (lapse_detail_search *)context;
    (void)size;
    for (unsigned i = 0; i < module->dlpi_phnum && !search->found; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const lapse_client *client =
            segment->p_type == PT_NOTE
                ? lapse_detail_client_in_notes((const char *)(module->dlpi_addr + segment->p_vaddr),
                                               segment->p_memsz, segment->p_align == 8 ? 8 : 4)
                : NULL;
        search->found = client && search->is_wanted(client) ? client : NULL;
    }
    return search->found != NULL;
}

/* The first that `is_wanted` accepts, or null. */
static inline const lapse_client *
lapse_detail_find_client(bool (*is_wanted)(const lapse_client *)) {
    lapse_detail_search search = {is_wanted, NULL};
    dl_iterate_phdr(lapse_detail_look_in_module, &search);
    return search.found;
}

#endif
