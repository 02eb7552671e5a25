/* Each thread's stack of open blocks, its name, and its frames.
 *
 * The stack holds unrecorded blocks too, because EASY_END_BLOCK ends the innermost whatever it is.
 * A frame is an outermost block. Those of the thread named "Main" become the trace's frames; until
 * one has that name, the process's own main thread stands in. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

enum {
    FRAMES_IN_A_MEAN = 10000
};

typedef struct open_block {
    lapse_token zone;
    bool *is_open;
    const char *name_to_reread;
} open_block;

/* Other threads read and restart the main thread's. */
typedef struct frame_times {
    int64_t last, longest, total, count;
} frame_times;

typedef struct easy_thread {
    open_block *blocks;
    size_t depth, capacity;
    size_t unlisted; /* blocks inside those, for which there was no memory */
    char *name;
    bool is_main, is_first_of_process, marks_frame, has_finished;
    int64_t frame_began;
    frame_times frames;
} easy_thread;

static LP_THREAD_LOCAL easy_thread *this_thread;
static bool main_is_named;
static frame_times main_frames;

void lapse_easy_finish_thread(void) {
    if (this_thread && !this_thread->has_finished) {
        this_thread->has_finished = true;
        LAPSE_INSTANT("ThreadFinished");
    }
}

static void end_thread(void) {
    easy_thread *thread = this_thread;
    if (!thread)
        return;
    lapse_easy_finish_thread();
    this_thread = NULL;
    free(thread->blocks);
    free(thread->name);
    free(thread);
}

void lapse_easy_join_thread(void) {
    if (this_thread || !(this_thread = (easy_thread *)calloc(1, sizeof *this_thread)))
        return;
    this_thread->is_first_of_process = lapse_easy_is_first_thread();
    lapse_easy_call_at_thread_end(end_thread);
}

const char *lapse_easy_name_thread(const char *name) {
    lapse_easy_join_thread();
    easy_thread *thread = this_thread;
    if (thread && !thread->name && name && (thread->name = strdup(name))) {
        thread->is_main = strcmp(name, "Main") == 0 && !LP_EXCHANGE(&main_is_named, true);
        lapse_thread_name(name);
    }
    return thread && thread->name ? thread->name : "";
}

bool lapse_easy_is_main_thread(void) {
    return this_thread && this_thread->is_main;
}

static void begin_frame(easy_thread *thread) {
    thread->frame_began = lapse_now();
    thread->marks_frame =
        thread->is_main || (thread->is_first_of_process && !LP_PEEK(&main_is_named));
    if (thread->marks_frame)
        lapse_frame_begin(0);
}

static void tally(frame_times *frames, int64_t ns) {
    int64_t count = LP_PEEK(&frames->count) % FRAMES_IN_A_MEAN;
    LP_POKE(&frames->last, ns);
    if (ns > LP_PEEK(&frames->longest))
        LP_POKE(&frames->longest, ns);
    LP_POKE(&frames->total, count ? LP_PEEK(&frames->total) + ns : ns);
    LP_POKE(&frames->count, count + 1);
}

static void end_frame(easy_thread *thread) {
    int64_t ns = lapse_now() - thread->frame_began;
    tally(&thread->frames, ns);
    if (!thread->marks_frame)
        return;
    tally(&main_frames, ns);
    lapse_frame_end(0);
}

int64_t lapse_easy_frame_ns(bool of_main_thread, lapse_easy_frame_figure figure) {
    frame_times *frames = of_main_thread ? &main_frames : this_thread ? &this_thread->frames : NULL;
    if (!frames)
        return 0;
    if (figure != LAPSE_EASY_MEAN_FRAME)
        return figure == LAPSE_EASY_LAST_FRAME ? LP_PEEK(&frames->last)
                                               : LP_EXCHANGE(&frames->longest, 0);
    int64_t total = LP_PEEK(&frames->total), count = LP_EXCHANGE(&frames->count, 0);
    return count ? total / count : 0;
}

static bool grow_blocks(easy_thread *thread) {
    size_t capacity = thread->capacity ? 2 * thread->capacity : 16;
    open_block *blocks = (open_block *)realloc(thread->blocks, capacity * sizeof *blocks);
    if (!blocks)
        return false;
    thread->blocks = blocks;
    thread->capacity = capacity;
    return true;
}

void lapse_easy_begin(const lapse_easy_descriptor *block, const char *name, bool *is_open,
                      bool rereads_name) {
    prepare_to_record();
    if (!this_thread)
        lapse_easy_join_thread();
    easy_thread *thread = this_thread;
    if (!thread)
        return;
    if (is_open)
        *is_open = true;
    if (thread->unlisted || (thread->depth == thread->capacity && !grow_blocks(thread))) {
        thread->unlisted++;
        return;
    }
    if (thread->depth == 0)
        begin_frame(thread);
    lapse_token zone = lapse_begin(site_for(block, name));
    const open_block opened = {zone, is_open, rereads_name ? name : NULL};
    thread->blocks[thread->depth++] = opened;
    if (zone && has_text(name))
        lapse_zone_name(zone, name, LAPSE_TERMINATED);
}

/* A scope may end below a non-scoped block that is still open; Lapse then warns of that. */
void lapse_easy_end(const bool *is_open) {
    easy_thread *thread = this_thread;
    if (thread && thread->unlisted) {
        thread->unlisted--;
        return;
    }
    size_t place = thread ? thread->depth : 0;
    while (is_open && place && thread->blocks[place - 1].is_open != is_open)
        place--;
    if (!place)
        return;
    open_block *block = &thread->blocks[place - 1];
    if (block->zone && has_text(block->name_to_reread))
        lapse_zone_name(block->zone, block->name_to_reread, LAPSE_TERMINATED);
    lapse_end(block->zone);
    if (block->is_open)
        *block->is_open = false;
    if (place < thread->depth)
        memmove(block, block + 1, (thread->depth - place) * sizeof *block);
    if (--thread->depth == 0)
        end_frame(thread);
}
