#include "query/timeline/storing.h"

#include "os/tools/files.h"
#include "os/tools/temporary.h"
#include "query/kind.h"
#include "query/progress.h"
#include "query/timeline/coarse.h"
#include "query/timeline/event_index.h"
#include "store/store.h"

/* Together they add at most one part in so many to the file. */
#define FILE_SHARE 16

static uint64_t events_to_store(const lapse_trace *trace, const lp_kind *kind, uint64_t fewest) {
    if (!kind->rows || !kind->rows->is_stored || lp_store_has_event_lod(trace, kind->family))
        return 0;
    uint64_t events = lp_count_family(trace, kind->family);
    return events >= fewest ? events : 0;
}

static void add_block(lapse_trace *trace, const lp_kind *kind, double most_bytes,
                      lp_buffer *blocks) {
    lp_event_lod lod;
    lp_buffer block = {0};
    bool is_useful = lp_make_event_lod(trace, kind->rows, lp_temporary_file, &lod);
    while (is_useful && (!lp_pack_event_lod(trace, kind->family, &lod, &block) ||
                         (double)block.size > most_bytes))
        is_useful = lp_coarsen(&lod, lapse_trace_get_info(trace)->end);
    if (is_useful)
        lp_put_bytes(blocks, block.bytes, block.size);
    lp_buffer_free(&block);
    lp_event_lod_free(&lod);
}

static void add_blocks(lapse_trace *trace, uint64_t fewest_events, int fd) {
    double all_events = 0;
    LP_FOR_EACH_KIND (kind)
        all_events += (double)events_to_store(trace, kind, fewest_events);
    double bytes = (double)lapse_trace_get_info(trace)->file_bytes / FILE_SHARE;
    lp_buffer blocks = {0};
    /* A family leaves what it does not use to those after it. */
    LP_FOR_EACH_KIND (kind) {
        double events = (double)events_to_store(trace, kind, fewest_events);
        if (events > 0 && !lp_progress_is_cancelled())
            add_block(trace, kind, (bytes - (double)blocks.size) * events / all_events, &blocks);
        all_events -= events;
    }
    /* Reading may have found damage. */
    if (blocks.size && !blocks.failed && lp_store_takes_event_lods(trace))
        lp_store_add_event_lods(trace, fd, &blocks);
    lp_buffer_free(&blocks);
}

void lp_add_event_lods(const char *path, uint64_t fewest_events) {
    int fd = lp_os_status_of(LP_HERE, path).kind == LP_PATH_FILE ? lp_os_open_to_change(path) : -1;
    if (fd < 0)
        return;
    lapse_error error;
    lapse_trace *trace =
        lp_store_open_descriptor(lp_os_duplicate(fd), path, LP_OPEN_LAZILY, &error);
    if (trace && lp_store_takes_event_lods(trace))
        add_blocks(trace, fewest_events, fd);
    lapse_trace_close(trace);
    lp_os_close(fd);
}
