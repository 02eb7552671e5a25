/* GPU zones for Direct3D 12, on a direct or a compute queue.
 *
 * A zone may begin and end in different command lists of one queue, but not in a bundle. It counts
 * each time that they are executed. Nothing here waits for the GPU but lapse_d3d12_destroy. All
 * take a null `d3d`, and without LAPSE_ENABLE they compile to nothing. */
#ifndef LAPSE_GPU_D3D12_H
#define LAPSE_GPU_D3D12_H

#include "../gpu.h"

#include <d3d12.h>

typedef struct lapse_d3d12 lapse_d3d12;
/* Zero means that there is nothing to end. */
typedef uint32_t lapse_d3d12_zone;

#ifdef LAPSE_ENABLE

/* These four are for one thread at a time, which is the one that submits to the queue. */

/* Null, with a warning, if the queue has no timestamps or only copies. */
static inline lapse_d3d12 *lapse_d3d12_create(const char *name, ID3D12Device *device,
                                              ID3D12CommandQueue *queue);
/* Waits for the queue to be idle, and collects the rest. */
static inline void lapse_d3d12_destroy(lapse_d3d12 *d3d);
/* Call it right before each ExecuteCommandLists, with the same lists. One that has zones may be
 * there only once. */
static inline void lapse_d3d12_submit(lapse_d3d12 *d3d, UINT count,
                                      ID3D12CommandList *const *lists);
/* Call it once a frame. It takes the timestamps that have come, and executes a small command list
 * that fetches the newer ones. */
static inline void lapse_d3d12_collect(lapse_d3d12 *d3d);

/* These three are for any thread. */

/* The site must last until the list is forgotten. `name` is a run-time name or null. */
static inline lapse_d3d12_zone lapse_d3d12_begin(lapse_d3d12 *d3d, ID3D12GraphicsCommandList *list,
                                                 lapse_site *site, const char *name);
static inline void lapse_d3d12_end(lapse_d3d12 *d3d, ID3D12GraphicsCommandList *list,
                                   lapse_d3d12_zone zone);
/* Call it when a list is reset or released. Those that are not forgotten may hold 16,000 zones in
 * all. */
static inline void lapse_d3d12_forget(lapse_d3d12 *d3d, ID3D12GraphicsCommandList *list);

#include "../detail/d3d12_queries.h"

#else

#define lapse_d3d12_create(...) LAPSE_DETAIL_GIVES((lapse_d3d12 *)NULL, __VA_ARGS__)
#define lapse_d3d12_destroy(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_d3d12_submit(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_d3d12_collect(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_d3d12_begin(...) LAPSE_DETAIL_GIVES(lapse_detail_zero_32(), __VA_ARGS__)
#define lapse_d3d12_end(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)
#define lapse_d3d12_forget(...) LAPSE_DETAIL_MENTION(__VA_ARGS__)

#endif

#endif
