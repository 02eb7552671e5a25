/* GPU zones for Direct3D 11, on a device's immediate context.
 *
 * Make these calls where you could use that context. Nothing here waits for the GPU but
 * lapse_d3d11_destroy. All take a null `d3d`, and without LAPSE_ENABLE they compile to nothing. */
#ifndef LAPSE_GPU_D3D11_H
#define LAPSE_GPU_D3D11_H

#include "../gpu.h"

#include <d3d11.h>

typedef struct lapse_d3d11 lapse_d3d11;

#ifdef LAPSE_ENABLE

/* Null, with a warning, if the device has no timestamps. */
static inline lapse_d3d11 *lapse_d3d11_create(const char *name, ID3D11Device *device,
                                              ID3D11DeviceContext *context);
/* Waits for the timestamps that are left, for two seconds at most. */
static inline void lapse_d3d11_destroy(lapse_d3d11 *d3d);
/* `name` is a run-time name or null. Zones nest up to 64 deep, and an end is the innermost's. */
static inline void lapse_d3d11_begin(lapse_d3d11 *d3d, lapse_site *site, const char *name);
static inline void lapse_d3d11_end(lapse_d3d11 *d3d);
/* Call it once a frame, as after Present. It takes the timestamps that have come. */
static inline void lapse_d3d11_collect(lapse_d3d11 *d3d);

#include "../detail/d3d11_queries.h"

#else

#define lapse_d3d11_create(...) LAPSE_DETAIL_GIVES((lapse_d3d11 *)NULL, __VA_ARGS__)
#define lapse_d3d11_destroy(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_d3d11_begin(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_d3d11_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_d3d11_collect(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif

#endif
