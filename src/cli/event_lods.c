#include "cli/event_lods.h"

#include "cli/progress_bar.h"
#include "os/os.h"
#include "os/tools/signals.h"
#include "os/tools/system.h"
#include "query/progress.h"
#include "query/timeline/storing.h"

/* A replay holds every allocation that is live. This is what a recording's buffers took. */
#define MOST_MEMORY ((uint64_t)64 << 20)
#define CHECK_PERIOD_NS (20 * LP_MILLISECOND)

typedef struct limits {
    uint64_t most_heap;
    int64_t next_check_ns;
} limits;

static bool keep_going(void *context, double fraction) {
    limits *self = context;
    if (lp_os_monotonic_ns() < self->next_check_ns)
        return true;
    lp_progress_bar_update(NULL, fraction);
    uint64_t heap = lp_os_heap_in_use();
    if (!self->most_heap)
        self->most_heap = heap + MOST_MEMORY;
    bool goes_on = heap <= self->most_heap && !lp_os_take_interrupt(0).signal_number;
    self->next_check_ns = lp_os_monotonic_ns() + CHECK_PERIOD_NS;
    return goes_on;
}

void lp_finish_with_event_lods(const char *path) {
    if (strcmp(path, "-") == 0)
        return;
    lp_os_trim_heap();
    lp_os_hold_interrupts(false);
    lp_progress_bar_clear();
    lp_progress_bar_start("Indexing for the viewer (Ctrl-C skips this)");
    lp_watch_progress(keep_going, &(limits){0});
    lp_add_event_lods(path, LP_FEWEST_EVENTS_FOR_LOD);
    lp_watch_progress(NULL, NULL);
    lp_progress_bar_clear();
}

void lp_finish_recording_with_event_lods(const lp_arguments *arguments, const char *path,
                                         const lp_writer_totals *totals) {
    /* Embedding writes the file anew, and then adds them. */
    if (lp_record_count(*totals) - totals->zones >= LP_FEWEST_EVENTS_FOR_LOD &&
        !lp_option_given(arguments, "embed-sources"))
        lp_finish_with_event_lods(path);
}
