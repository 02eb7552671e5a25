/* The files of the viewer's build, which embed_assets.cmake turns into C. */
#ifndef LAPSE_SERVER_ASSETS_H
#define LAPSE_SERVER_ASSETS_H

#include <stddef.h>

typedef struct lp_asset {
    const char *name; /* null ends the list */
    const char *media_type;
    const unsigned char *bytes;
    size_t size;
} lp_asset;

extern const lp_asset lp_assets[];

#endif
