#include "stage.h"

#include "capture/drain/source.h"
#include "os/tools/files.h"
#include "os/tools/threads.h"
#include "workers.h"

#include <stdlib.h>

/* How long workers are used, or blocks put off, once that has been needed. */
#define RELIEF_NS LP_SECOND
/* They may take so much, and this part of the room that is left, which the rewritten file needs
 * too. Past that the program waits. */
#define MOST_PUT_OFF_BYTES ((uint64_t)1 << 30)
#define ROOM_PER_BYTE_PUT_OFF 4

typedef struct staged_block {
    lp_block_job job;
    lp_steps steps; /* for a worker, it points into the four below */
    lp_step_arrays arrays;
    lp_buffer notes, texts, discards;
    lapse_id last_site;
    lp_open_zones *summed;
    bool is_put_off;
    lp_early_block early;
} staged_block;

typedef struct packing_stage {
    lp_stage stage;
    lp_drain *drain;
    lp_workers *workers;                    /* null until the load is heavy */
    unsigned spare_cores;                   /* beside the drain's */
    const lp_file_output *file;             /* that blocks may be put off into, or null */
    int64_t is_heavy_until, puts_off_until; /* on the system's clock */
    uint64_t bytes_put_off, most_bytes_put_off;
} packing_stage;

static void pack_block(lp_block_job *job, lp_workbench *own) {
    staged_block *staged = (staged_block *)job;
    own->packer.is_hasty = staged->is_put_off;
    const lp_zone_block *block = lp_zone_packer_allow(own->zones, staged->last_site)
                                     ? lp_pack_zones_early(own->zones, &own->packer, &staged->steps,
                                                           &staged->early, &own->short_zones)
                                     : NULL;
    if (block)
        lp_index_block_job(job, own, block);
    else
        own->sums->failed = true;
}

static void deliver_block(void *owner, lp_block_job *job, lp_workbench *own) {
    packing_stage *self = owner;
    staged_block *staged = (staged_block *)job;
    lp_early_block *early = &staged->early;
    bool was_packed = job->block.is_summed_apart;
    if (!was_packed)
        staged->summed->depth = 0;
    if (!was_packed || !lp_complete_early_block(early, &own->packer, staged->summed)) {
        own->sums->failed |= was_packed;
        lp_encoder_lose_zones(self->drain->encoder, &staged->steps);
        return;
    }
    for (uint32_t level = early->still_open; level < early->before.depth; level++)
        lp_summary_add_earlier_sums(own->sums, &early->before.zones[level]);
    job->block.bytes = own->packer.block.bytes;
    job->block.size = own->packer.block.size;
    self->bytes_put_off += staged->is_put_off ? job->block.size : 0;
    lp_drain_deliver(self->drain, &job->block);
}

static void deliver_sums(void *owner, lp_summary *sums, size_t count) {
    lp_drain_deliver_sums(((packing_stage *)owner)->drain, sums, count);
}

static void show_progress(void *owner) {
    lp_drain_show_progress(((packing_stage *)owner)->drain);
}

static void free_block(lp_block_job *job) {
    staged_block *staged = (staged_block *)job;
    lp_free(staged->arrays.steps);
    lp_free(staged->arrays.times);
    lp_buffer_free(&staged->notes);
    lp_buffer_free(&staged->texts);
    lp_buffer_free(&staged->discards);
    lp_early_block_free(&staged->early);
}

static const lp_block_job_kind staged_blocks = {.size = sizeof(staged_block),
                                                .run = pack_block,
                                                .deliver = deliver_block,
                                                .deliver_sums = deliver_sums,
                                                .while_waiting = show_progress,
                                                .free = free_block};

/* Null if the size is 0 or memory runs out. */
static void *copy_into(lp_buffer *buffer, const void *bytes, size_t size) {
    lp_buffer_clear(buffer);
    lp_put_bytes(buffer, bytes, size);
    return buffer->size ? buffer->bytes : NULL;
}

/* The names and texts lie one after another, as in the track. */
static const lp_step_notes *copy_notes(staged_block *staged, const lp_steps *steps) {
    lp_step_notes *notes =
        copy_into(&staged->notes, steps->notes, steps->note_count * sizeof *notes);
    if (!notes)
        return NULL;
    const lapse_text *last = &notes[steps->note_count - 1].notes.text;
    const char *first = notes->notes.name.bytes;
    size_t size = (size_t)(last->bytes + last->size - first);
    const char *copy = copy_into(&staged->texts, first, size);
    for (size_t i = 0; copy && i < steps->note_count; i++) {
        lapse_zone_notes *moved = &notes[i].notes;
        moved->name.bytes = copy + (moved->name.bytes - first);
        moved->text.bytes = copy + (moved->text.bytes - first);
    }
    return copy || !size ? notes : NULL;
}

/* False if memory runs out. */
static bool reserve_arrays(lp_step_arrays *arrays) {
    if (!arrays->steps)
        arrays->steps = lp_malloc(LP_MAX_STEPS * sizeof *arrays->steps);
    if (!arrays->times)
        arrays->times = lp_malloc(LP_MAX_STEPS * sizeof *arrays->times);
    arrays->capacity = LP_MAX(arrays->capacity, LP_MAX_STEPS);
    return arrays->steps && arrays->times;
}

/* So that the block outlasts the call. False if memory runs out, and then nothing is exchanged. */
static bool keep_steps(staged_block *staged, const lp_steps *steps, lp_step_arrays *arrays) {
    lp_steps *kept = &staged->steps;
    kept->notes = copy_notes(staged, steps);
    kept->discards = copy_into(&staged->discards, steps->discards,
                               steps->discard_count * sizeof *steps->discards);
    if ((!kept->notes && steps->note_count) || (!kept->discards && steps->discard_count) ||
        !reserve_arrays(&staged->arrays))
        return false;
    if (arrays) {
        const lp_step_arrays spare = staged->arrays;
        staged->arrays = *arrays;
        *arrays = spare;
    } else if (steps->count) {
        kept->steps =
            memcpy(staged->arrays.steps, steps->steps, steps->count * sizeof *steps->steps);
        kept->times =
            memcpy(staged->arrays.times, steps->times, steps->count * sizeof *steps->times);
    }
    return true;
}

/* The drain may also be behind for a slow disk, or its own part. Larger blocks would not help. */
static bool should_put_off(packing_stage *self, lp_backlog backlog, int64_t now) {
    if (!self->file || !lp_file_output_may_swell(self->file))
        return false;
    if (backlog == LP_BACKLOG_CRITICAL && lp_workers_are_behind(self->workers) &&
        now >= self->puts_off_until) {
        self->puts_off_until = now + RELIEF_NS;
        self->most_bytes_put_off =
            LP_MIN(lp_os_room_to_grow(lp_file_output_file(self->file)->handle.descriptor) /
                       ROOM_PER_BYTE_PUT_OFF,
                   MOST_PUT_OFF_BYTES);
    }
    return now < self->puts_off_until && self->bytes_put_off < self->most_bytes_put_off;
}

static bool take_block(lp_stage *stage, const lp_steps *steps, lp_step_arrays *arrays,
                       const lp_open_zones *before, lp_open_zones *summed) {
    packing_stage *self = (packing_stage *)stage;
    const int64_t now = lp_os_monotonic_ns();
    const lp_backlog backlog = self->drain->backlog;
    self->drain->backlog = LP_BACKLOG_NONE;
    if (backlog != LP_BACKLOG_NONE)
        self->is_heavy_until = now + RELIEF_NS;
    if (now >= self->is_heavy_until)
        return false;
    if (!self->workers)
        self->workers = lp_workers_create(&staged_blocks, self, self->spare_cores);
    staged_block *staged =
        self->workers ? (staged_block *)lp_workers_next_job(self->workers) : NULL;
    if (!staged || !lp_encoder_send_definitions(self->drain->encoder, &staged->last_site) ||
        !lp_open_zones_copy(&staged->early.before, before))
        return false;
    staged->steps = *steps;
    staged->summed = summed;
    staged->is_put_off = should_put_off(self, backlog, now);
    if (!self->spare_cores)
        lp_workers_run_here(self->workers);
    else if (keep_steps(staged, steps, arrays))
        lp_workers_submit(self->workers);
    else
        return false;
    return true;
}

static void settle(lp_stage *stage, bool with_sums) {
    packing_stage *self = (packing_stage *)stage;
    if (self->workers)
        lp_workers_settle(self->workers, with_sums);
}

static bool share(lp_stage *stage, lp_task *task, void *context, size_t count) {
    packing_stage *self = (packing_stage *)stage;
    if (!self->workers || !self->spare_cores || lp_os_monotonic_ns() >= self->is_heavy_until)
        return false;
    lp_workers_share(self->workers, task, context, count);
    return true;
}

lp_stage *lp_stage_create(lp_drain *drain) {
    packing_stage *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->stage = (lp_stage){take_block, settle, share};
    self->drain = drain;
    self->spare_cores = LP_MAX(lp_os_core_count(), 1) - 1;
    return drain->stage = &self->stage;
}

void lp_stage_destroy(lp_stage *stage) {
    packing_stage *self = (packing_stage *)stage;
    if (!self)
        return;
    lp_workers_destroy(self->workers);
    self->drain->stage = NULL;
    free(self);
}

void lp_stage_may_put_off(lp_stage *stage, const lp_file_output *file) {
    if (stage)
        ((packing_stage *)stage)->file = file;
}

void lp_stage_rest(lp_stage *stage) {
    if (stage && ((packing_stage *)stage)->workers)
        lp_workers_rest(((packing_stage *)stage)->workers);
}

uint64_t lp_stage_bytes_put_off(const lp_stage *stage) {
    return stage ? ((const packing_stage *)stage)->bytes_put_off : 0;
}
