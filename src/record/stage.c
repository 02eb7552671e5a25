#include "stage.h"

#include "capture/drain/source.h"
#include "os/tools/files.h"
#include "os/tools/threads.h"
#include "workers.h"

#include <stdlib.h>

/* A light load is up to a step in so many nanoseconds, which takes a tenth of a core or less, and
 * bursts of so many steps above that. */
#define LIGHT_NS_PER_STEP 100
#define LIGHT_BURST_STEPS (1 << 20)

/* How long blocks are put off once the drain has been behind. */
#define PUT_OFF_NS LP_SECOND
/* They may take so much, and this part of the room that is left, which the rewritten file needs
 * too. Past that the program waits. */
#define MOST_PUT_OFF_BYTES ((uint64_t)1 << 30)
#define ROOM_PER_BYTE_PUT_OFF 4

typedef struct staged_block {
    lp_block_job job;
    lp_steps steps; /* points into the four below */
    lp_buffer columns, notes, texts, discards;
    lapse_id last_site;
    lp_open_zones *summed;
    bool is_put_off;
    lp_early_block early;
} staged_block;

typedef struct packing_stage {
    lp_stage stage;
    lp_drain *drain;
    lp_workers *workers; /* null until the load is heavy */
    int64_t backlog_ns;  /* how far the steps so far are ahead of a light load */
    int64_t measured_at; /* on the trace's clock, as all times here */
    bool is_heavy;
    const lp_file_output *file; /* that blocks may be put off into, or null */
    int64_t puts_off_until;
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
    lp_buffer_free(&staged->columns);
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
static bool copy_steps(staged_block *staged, const lp_steps *steps) {
    lp_steps *copy = &staged->steps;
    *copy = *steps;
    size_t times_size = steps->count * sizeof *steps->times;
    copy_into(&staged->columns, steps->times, times_size);
    lp_put_bytes(&staged->columns, steps->steps, steps->count * sizeof *steps->steps);
    if (staged->columns.failed)
        return false;
    if (steps->count) {
        copy->times = (const void *)staged->columns.bytes;
        copy->steps = (const void *)(staged->columns.bytes + times_size);
    }
    copy->notes = copy_notes(staged, steps);
    copy->discards = copy_into(&staged->discards, steps->discards,
                               steps->discard_count * sizeof *steps->discards);
    return (copy->notes || !steps->note_count) && (copy->discards || !steps->discard_count);
}

/* It stays heavy until the backlog is gone, so that it does not change with every block. */
static bool measure_load(packing_stage *self, uint32_t steps) {
    const int64_t now = self->drain->now, most = (int64_t)LIGHT_BURST_STEPS * LIGHT_NS_PER_STEP;
    int64_t left = LP_MAX(self->backlog_ns - (now - self->measured_at), 0);
    self->measured_at = now;
    self->backlog_ns = LP_MIN(left + (int64_t)steps * LIGHT_NS_PER_STEP, most);
    self->is_heavy = self->backlog_ns == most || (self->is_heavy && left);
    return self->is_heavy;
}

static bool should_put_off(packing_stage *self, bool is_behind) {
    if (!self->file || !lp_file_output_may_swell(self->file))
        return false;
    if (is_behind && self->measured_at >= self->puts_off_until) {
        self->puts_off_until = self->measured_at + PUT_OFF_NS;
        self->most_bytes_put_off =
            LP_MIN(lp_os_room_to_grow(lp_file_output_file(self->file)->handle.descriptor) /
                       ROOM_PER_BYTE_PUT_OFF,
                   MOST_PUT_OFF_BYTES);
    }
    return self->measured_at < self->puts_off_until &&
           self->bytes_put_off < self->most_bytes_put_off;
}

static bool take_block(lp_stage *stage, const lp_steps *steps, const lp_open_zones *before,
                       lp_open_zones *summed) {
    packing_stage *self = (packing_stage *)stage;
    bool is_behind = self->drain->is_behind;
    self->drain->is_behind = false;
    if (!measure_load(self, steps->count))
        return false;
    if (!self->workers)
        self->workers = lp_workers_create(&staged_blocks, self, lp_os_core_count(), false);
    staged_block *staged =
        self->workers ? (staged_block *)lp_workers_next_job(self->workers) : NULL;
    if (!staged || !lp_encoder_send_definitions(self->drain->encoder, &staged->last_site) ||
        !copy_steps(staged, steps) || !lp_open_zones_copy(&staged->early.before, before))
        return false;
    staged->summed = summed;
    staged->is_put_off = should_put_off(self, is_behind);
    if (staged->is_put_off)
        lp_workers_run_here(self->workers);
    else
        lp_workers_submit(self->workers);
    return true;
}

static void settle(lp_stage *stage, bool with_sums) {
    packing_stage *self = (packing_stage *)stage;
    if (self->workers)
        lp_workers_settle(self->workers, with_sums);
}

lp_stage *lp_stage_create(lp_drain *drain) {
    packing_stage *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->stage = (lp_stage){take_block, settle};
    self->drain = drain;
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
