#include "flight.h"

#include "../../format/block.h"
#include "../../os/folders.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    LP_REASON_SIZE = 320
};

typedef struct lp_snapshot {
    struct lp_snapshot *next;
    lp_source *asker;            /* whom to tell how it went */
    int *outcome;                /* or where to leave that */
    char reason[LP_REASON_SIZE]; /* with neither, it is told on standard error */
    lp_drain *waiting_drain;     /* if it is written on the drain's own thread */
    lp_os_file file;
    int64_t start_time;
    lp_buffer prologue, epilogue;
    lp_ring_view view;
    uint32_t is_done;
    int error;
    uint64_t records;
} lp_snapshot;

struct lp_flight {
    lp_output output;
    lp_drain *drain;
    lp_ring ring;
    lp_snapshot *snapshots;
    lp_source *triggered_by;
    int64_t due_at;
    char reason[LP_REASON_SIZE];
    uint64_t triggered, numbered;
    bool is_settling; /* the program's heap may be locked, and starting a thread needs that */
    const lp_source *fears_crash;   /* the snapshot being taken ends with its possible crash */
    char provisional[LP_PATH_SIZE]; /* the path of that one, or empty */
    uint64_t provisional_number;
};

static void append_to_ring(void *context, const lp_block *block) {
    if (block->role == LP_BLOCK_DATA)
        lp_ring_append(&((lp_flight *)context)->ring, block);
}

static int begin_ring_period(lp_output *output) {
    lp_flight *flight = (lp_flight *)output;
    flight->ring.period = flight->drain->now;
    return 0;
}

int lp_flight_start(lp_drain *drain, uint64_t bytes, int64_t start_time) {
    if (drain->flight) {
        drain->flight->ring.capacity = bytes;
        drain->flight->output.is_live = false;
        return 0;
    }
    lp_flight *flight = (lp_flight *)lp_calloc(1, sizeof *flight);
    if (!flight)
        return ENOMEM;
    flight->output.append = append_to_ring;
    flight->output.flush = begin_ring_period;
    flight->drain = drain;
    flight->ring.capacity = bytes;
    drain->flight = flight;
    lp_drain_add_output(drain, &flight->output, start_time);
    /* Each snapshot gets a prologue of its own. */
    lp_ring_clear(&flight->ring);
    flight->ring.start_time = flight->ring.period = start_time;
    return 0;
}

void lp_flight_destroy(lp_flight *flight) {
    if (flight)
        lp_ring_clear(&flight->ring);
    lp_free(flight);
}

int lp_flight_keep_history(lp_drain *drain, uint64_t bytes, int64_t start_time) {
    if (drain->flight)
        return 0;
    int error = lp_flight_start(drain, bytes, start_time);
    if (drain->flight)
        drain->flight->output.is_live = true;
    return error;
}

void lp_flight_drop_history(lp_source *source) {
    lp_drain *drain = source->drain;
    if (!drain->flight || !drain->flight->output.is_live)
        return;
    lp_flight_settle(source);
    lp_drain_remove_output(drain, &drain->flight->output);
    lp_flight_destroy(drain->flight);
    drain->flight = NULL;
}

const lp_ring *lp_flight_ring(const lp_drain *drain) {
    return drain->flight ? &drain->flight->ring : NULL;
}

static int write_snapshot_bytes(void *context, const void *bytes, size_t size) {
    lp_snapshot *snapshot = (lp_snapshot *)context;
    if (snapshot->waiting_drain)
        lp_drain_show_progress(snapshot->waiting_drain);
    return lp_os_write_file(&snapshot->file, bytes, size);
}

static void write_joined_blocks(lp_writer *writer, const uint8_t *bytes, size_t size) {
    lp_block block;
    memset(&block, 0, sizeof block);
    for (size_t at = 0; at < size; at += block.size) {
        block.bytes = bytes + at;
        block.size = lp_block_size(block.bytes);
        lp_writer_append(writer, &block);
    }
}

static int write_snapshot_file(lp_snapshot *snapshot) {
    lp_file_identity identity = {snapshot->start_time, 0};
    lp_writer *writer = lp_writer_create(&identity, write_snapshot_bytes, snapshot);
    if (!writer)
        return ENOMEM;
    write_joined_blocks(writer, snapshot->prologue.bytes, snapshot->prologue.size);
    for (size_t i = 0; i < snapshot->view.count; i++)
        write_joined_blocks(writer, lp_ring_bytes(snapshot->view.blocks[i]),
                            snapshot->view.blocks[i]->size);
    write_joined_blocks(writer, snapshot->epilogue.bytes, snapshot->epilogue.size);
    snapshot->records = lp_record_count(lp_writer_get_totals(writer));
    return lp_writer_close(writer, true);
}

static void run_snapshot(void *argument) {
    lp_snapshot *snapshot = (lp_snapshot *)argument;
    int error = write_snapshot_file(snapshot), closing = lp_os_close_file(&snapshot->file);
    snapshot->error = error ? error : closing;
    LP_EXCHANGE(&snapshot->is_done, 1); /* pairs with the load in clear_finished_snapshots */
}

static void free_snapshot(lp_snapshot *snapshot) {
    lp_ring_release(&snapshot->view);
    lp_buffer_free(&snapshot->prologue);
    lp_buffer_free(&snapshot->epilogue);
    lp_free(snapshot);
}

/* Takes over the file. The epilogue is made first, since it brings the ring and the definitions up
 * to date. */
static int take_snapshot(lp_flight *flight, lp_os_file *file, lp_source *asker,
                         const char *reason) {
    lp_snapshot *snapshot = (lp_snapshot *)lp_calloc(1, sizeof *snapshot);
    if (snapshot) {
        lp_drain_write_epilogue(flight->drain, lp_append_block_to_buffer, &snapshot->epilogue);
        if (flight->fears_crash)
            lp_source_write_possible_crash(flight->fears_crash, &snapshot->epilogue);
        snapshot->start_time = flight->ring.start_time;
        lp_drain_write_prologue(flight->drain, snapshot->start_time, lp_append_block_to_buffer,
                                &snapshot->prologue);
    }
    if (!snapshot || snapshot->epilogue.failed || snapshot->prologue.failed ||
        !lp_ring_hold(&flight->ring, &snapshot->view)) {
        if (snapshot)
            free_snapshot(snapshot);
        lp_os_close_file(file);
        return ENOMEM;
    }
    snapshot->file = *file;
    snapshot->asker = asker;
    snprintf(snapshot->reason, sizeof snapshot->reason, "%s", reason);
    snapshot->next = flight->snapshots;
    flight->snapshots = snapshot;
    if (flight->is_settling || flight->fears_crash || !lp_os_threads_can_start() ||
        lp_os_start_thread(run_snapshot, snapshot, false)) {
        snapshot->waiting_drain = flight->drain;
        run_snapshot(snapshot);
    }
    return 0;
}

void lp_flight_snapshot_to(lp_drain *drain, lp_os_file *file, int *outcome) {
    int error = take_snapshot(drain->flight, file, NULL, "");
    *outcome = error ? error : LP_SNAPSHOT_PENDING;
    if (!error)
        drain->flight->snapshots->outcome = outcome;
}

int lp_flight_snapshot_on_request(lp_source *source, const char *path) {
    lp_flight *flight = source->drain->flight;
    lp_os_file file;
    int error = flight ? lp_os_create_file(&file, path, true) : ENODATA;
    if (!error)
        error = take_snapshot(flight, &file, source, "");
    source->is_answering = !error;
    return error;
}

static void take_numbered_snapshot(lp_flight *flight, const lp_source *source, const char *reason) {
    const char *stem = source->pool->settings.snapshot_path;
    int stem_size = (int)strnlen(stem, LP_PATH_SIZE);
    const size_t extension = strlen(".lapse");
    if ((size_t)stem_size > extension &&
        memcmp(stem + stem_size - extension, ".lapse", extension) == 0)
        stem_size -= (int)extension;
    char path[LP_PATH_SIZE + 32];
    lp_os_file file;
    int error;
    do {
        snprintf(path, sizeof path, "%.*s-%" PRIu64 ".lapse", stem_size, stem, ++flight->numbered);
        error = lp_os_create_file(&file, path, false);
    } while (error == EEXIST);
    if (!error)
        error = take_snapshot(flight, &file, NULL, reason);
    if (!error && flight->fears_crash) {
        memcpy(flight->provisional, file.path, sizeof flight->provisional);
        flight->provisional_number = flight->numbered;
    }
    if (error)
        lp_os_say("%s, but cannot write %s: %s", reason, path, strerror(error));
}

static void clear_finished_snapshots(lp_flight *flight) {
    for (lp_snapshot **place = &flight->snapshots; *place;) {
        lp_snapshot *snapshot = *place;
        if (!LP_LOAD(&snapshot->is_done)) {
            if (!lp_os_has_ended_other_threads()) {
                place = &snapshot->next;
                continue;
            }
            snapshot->error = EINTR;
        }
        if (snapshot->asker) {
            snapshot->asker->is_answering = false;
            lp_answer_request(snapshot->asker->pool, snapshot->error, snapshot->records);
        } else if (snapshot->outcome) {
            *snapshot->outcome = snapshot->error;
        } else if (snapshot->error) {
            lp_os_say("%s, but cannot write %s: %s", snapshot->reason, snapshot->file.path,
                      strerror(snapshot->error));
        } else if (snapshot->reason[0]) {
            lp_os_say("%s; wrote %s", snapshot->reason, snapshot->file.path);
        }
        *place = snapshot->next;
        free_snapshot(snapshot);
    }
}

/* Whatever else is over budget before the snapshot is due will be in it anyway. */
static lp_flight *trigger_flight(lp_source *source, int64_t time) {
    lp_flight *flight = source->drain->flight;
    const lp_settings *settings = &source->pool->settings;
    if (!flight || flight->triggered_by || flight->triggered >= settings->max_snapshots)
        return NULL;
    flight->triggered++;
    flight->triggered_by = source;
    flight->due_at = time + settings->snapshot_after_ns;
    return flight;
}

void lp_flight_frame_over_budget(lp_source *source, const lapse_event *frame) {
    lp_flight *flight = trigger_flight(source, frame->time);
    if (flight)
        snprintf(flight->reason, sizeof flight->reason, "frame %" PRIu64 " took %" PRId64 " us",
                 frame->number, frame->duration / 1000);
}

void lp_flight_zone_over_budget(lp_source *source, lapse_id site, int64_t begin, int64_t end) {
    int64_t ignoring_changed = LP_PEEK(&source->pool->budgets_apply_from_ns);
    lp_flight *flight =
        ignoring_changed > begin && ignoring_changed < end ? NULL : trigger_flight(source, end);
    if (flight)
        snprintf(flight->reason, sizeof flight->reason, "zone '%.200s' took %" PRId64 " us",
                 lp_encoder_definition(source->drain->encoder, site)->name, (end - begin) / 1000);
}

/* One at a time, unless there is no time left, so that memory stays within twice the ring. */
static void take_due_snapshots(lp_source *source, bool is_last_chance) {
    lp_flight *flight = source->drain->flight;
    if (flight->snapshots && !is_last_chance)
        return;
    if (flight->triggered_by == source && (is_last_chance || source->now >= flight->due_at)) {
        flight->triggered_by = NULL;
        take_numbered_snapshot(flight, source, flight->reason);
    }
    if (source->snapshots_taken != source->snapshots_asked) {
        source->snapshots_taken = source->snapshots_asked;
        take_numbered_snapshot(flight, source, "a snapshot was asked for");
    }
}

void lp_flight_step(lp_source *source) {
    if (!source->drain->flight)
        return;
    clear_finished_snapshots(source->drain->flight);
    take_due_snapshots(source, false);
}

void lp_flight_save_possible_crash(const lp_source *source) {
    lp_flight *flight = source->drain->flight;
    if (!flight || flight->output.is_live)
        return;
    lp_flight_retract_possible_crash(source->drain);
    flight->fears_crash = source;
    take_numbered_snapshot(flight, source, "the program had a fault");
    flight->fears_crash = NULL;
    if (flight->provisional[0] && !flight->snapshots->error)
        flight->snapshots->reason[0] = '\0'; /* not worth a word yet */
}

void lp_flight_retract_possible_crash(lp_drain *drain) {
    lp_flight *flight = drain->flight;
    if (!flight || !flight->provisional[0])
        return;
    lp_os_remove(flight->provisional);
    flight->provisional[0] = '\0';
    flight->numbered -= flight->numbered == flight->provisional_number;
}

void lp_flight_settle(lp_source *source) {
    lp_flight *flight = source->drain->flight;
    bool has_crashed = source->has_new_crash;
    source->has_new_crash = false;
    if (!flight)
        return;
    flight->is_settling = true;
    take_due_snapshots(source, true);
    if (has_crashed && !flight->output.is_live)
        take_numbered_snapshot(flight, source, "the program crashed");
    flight->is_settling = false;
    for (clear_finished_snapshots(flight); flight->snapshots; clear_finished_snapshots(flight)) {
        lp_os_wait(&flight->snapshots->is_done, 0, LP_MILLISECOND);
        lp_drain_show_progress(source->drain);
    }
}
