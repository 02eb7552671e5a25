/* Divides a trace's files among the processes that read it together. Each works the division out
 * for itself: the largest file that is left always goes to whoever has the fewest bytes. */
#include "common/containers.h"
#include "store/trace.h"

#include <stdlib.h>

LP_ORDER(larger_first, lp_trace_file *, LP_COMPARE((*b)->file.size, (*a)->file.size),
         LP_COMPARE((*a)->number, (*b)->number));

/* By the number of the file; null if memory runs out. */
static bool *choose_files(const lapse_trace *trace, size_t share, size_t shares) {
    size_t count = trace->file_count;
    shares = LP_MIN(shares, count);
    lp_trace_file **files = (lp_trace_file **)calloc(count, sizeof *files);
    uint64_t *bytes = calloc(shares, sizeof *bytes);
    bool *is_own = files && bytes ? calloc(count, sizeof *is_own) : NULL;
    if (is_own) {
        memcpy((void *)files, (void *)trace->files, count * sizeof *files);
        lp_sort((void *)files, count, sizeof *files, larger_first, NULL);
    }
    for (size_t i = 0; is_own && i < count; i++) {
        size_t least = 0;
        for (size_t other = 1; other < shares; other++)
            least = bytes[other] < bytes[least] ? other : least;
        bytes[least] += files[i]->file.size;
        is_own[files[i]->number] = least == share;
    }
    free((void *)files);
    free(bytes);
    return is_own;
}

bool lp_store_keep_share(lapse_trace *trace, size_t share, size_t shares) {
    bool *is_own = choose_files(trace, share, shares);
    if (!is_own)
        return false;
    for (size_t i = 0; i < trace->file_count; i++)
        if (!is_own[i])
            trace->files[i]->index.summary_count = 0;
    lp_family *zones = &trace->families[LP_FAMILY_ZONES];
    size_t kept = 0;
    for (size_t i = 0; i < zones->count; i++)
        if (is_own[zones->sources[i].file->number])
            zones->sources[kept++] = zones->sources[i];
    zones->count = kept;
    trace->packed_until = INT64_MAX; /* so that every query goes by this list */
    free(is_own);
    return true;
}
