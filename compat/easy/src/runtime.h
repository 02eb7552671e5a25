/* What the files of this library share. */
#ifndef LAPSE_EASY_SRC_RUNTIME_H
#define LAPSE_EASY_SRC_RUNTIME_H

#include <easy/details/lapse_runtime.h>

static inline bool has_text(const char *name) {
    return name && *name;
}

static inline lapse_site *site_for(const lapse_easy_descriptor *block, const char *name) {
    return has_text(name) ? block->nameless_site : block->site;
}

/* Sees to it that the calling thread's end is recorded. */
void lapse_easy_join_thread(void);

#endif
