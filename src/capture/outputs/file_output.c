/* An output that is a trace file.
 *
 * With a size limit, it ends after the step that takes it past three quarters of that, or to within
 * 4 MiB. The rest is for what the tracks still hold and for the index. Should one step bring more
 * than half of that rest, the data ends at the block that would. */
#include "../drain/source.h"

#include <errno.h>

struct lp_file_output {
    lp_output output;
    lp_drain *drain;
    lp_writer *writer; /* null once it has ended, with these: */
    lp_writer_totals totals;
    int error;
    lp_os_file file;
    uint64_t end_at_bytes, most_data_bytes; /* 0: no limit */
    bool takes_no_data;
    size_t ending_for_now; /* bytes at the end of the file that the writer knows nothing of */
};

/* By the pieces the programs tell a slow output from a stuck one. */
static int write_in_pieces(lp_file_output *self, const char *bytes, size_t size) {
    const size_t most = self->file.is_device ? 16 << 10 : 1 << 20;
    int error = 0;
    for (size_t at = 0; at < size && !error; at += most) {
        error = lp_os_write_file(&self->file, bytes + at, LP_MIN(most, size - at));
        lp_drain_show_progress(self->drain);
    }
    return error;
}

static int write_to_file(void *context, const void *bytes, size_t size) {
    lp_file_output *self = (lp_file_output *)context;
    int error = 0;
    if (self->ending_for_now) {
        error = lp_os_shorten_file(&self->file, self->ending_for_now);
        self->ending_for_now = 0;
        self->drain->last_flush_ns = 0; /* so that this step's end restates it */
    }
    error = error ? error : write_in_pieces(self, (const char *)bytes, size);
    if (error) {
        self->output.has_failed = true;
        /* A pipe is given up only after the program's end. */
        lp_os_say("cannot write %s: %s; the trace ends here%s", self->file.path,
                  lp_os_explain_file_error(error),
                  error == EAGAIN ? "" : ", and the program runs on");
    }
    return error;
}

static void append_to_file(void *context, const lp_block *block) {
    lp_file_output *self = (lp_file_output *)context;
    if (self->most_data_bytes && block->role == LP_BLOCK_DATA &&
        lp_writer_get_totals(self->writer).bytes + block->size > self->most_data_bytes)
        self->takes_no_data = true;
    if (!self->takes_no_data || block->role != LP_BLOCK_DATA)
        lp_writer_append(self->writer, block);
}

/* They include the blocks that a full file did not take. */
static void add_sums_to_file(lp_output *output, const struct lp_summary *sums, size_t count) {
    lp_file_output *self = (lp_file_output *)output;
    lp_writer_add_sums(self->writer, sums, self->takes_no_data ? 0 : count);
}

static int flush_file(lp_output *output) {
    return lp_writer_flush(((lp_file_output *)output)->writer);
}

lp_file_output *lp_file_output_open(lp_drain *drain, const lp_os_file *file,
                                    const lp_file_identity *identity) {
    lp_file_output *self = (lp_file_output *)lp_calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->output.append = append_to_file;
    self->output.flush = flush_file;
    self->output.add_sums = add_sums_to_file;
    self->drain = drain;
    self->file = *file;
    self->writer = lp_writer_create(identity, write_to_file, self);
    if (!self->writer) {
        lp_free(self);
        return NULL;
    }
    lp_drain_add_output(drain, &self->output, identity->start_time);
    /* However soon the process ends, the file is then a trace, and leads to those of its children.
     */
    if (!file->is_device)
        lp_writer_flush(self->writer);
    return self;
}

static void end_file(lp_file_output *output) {
    lp_drain_remove_output(output->drain, &output->output);
    output->totals = lp_writer_get_totals(output->writer);
    int error = lp_writer_close(output->writer, true), closing = lp_os_close_file(&output->file);
    if (closing && !error)
        lp_os_say("cannot write %s: %s", output->file.path, strerror(closing));
    output->error = error ? error : closing;
    output->writer = NULL;
}

static void end_file_if_full(lp_output *output) {
    lp_file_output *self = (lp_file_output *)output;
    if (!self->takes_no_data && lp_writer_get_totals(self->writer).bytes < self->end_at_bytes)
        return;
    lp_encoder_warn(self->drain->encoder, "max_size",
                    "a file reached the size that --max-size or LAPSE_MAX_SIZE allows, so its "
                    "recording ended before the program did",
                    1);
    end_file(self);
    lp_os_say("%s has reached its size limit; the trace ends here, and the program runs on",
              self->file.path);
}

void lp_file_output_follow(lp_file_output *output, const lp_settings *settings) {
    uint64_t limit = settings->max_file_bytes, rest = LP_MIN(limit / 4, (uint64_t)4 << 20);
    output->output.flush_period_ns = LP_MAX(settings->write_interval_ns, 0);
    output->output.after_step = limit ? end_file_if_full : NULL;
    output->end_at_bytes = limit - rest;
    output->most_data_bytes = limit - rest / 2;
}

void lp_file_output_end_for_now(lp_file_output *output, const lp_buffer *blocks) {
    if (output && output->writer && !output->file.is_device && !blocks->failed &&
        !lp_writer_flush(output->writer) && !output->output.has_failed &&
        !write_to_file(output, blocks->bytes, blocks->size))
        output->ending_for_now = blocks->size;
}

bool lp_file_output_may_swell(const lp_file_output *output) {
    return output->drain->outputs == &output->output && !output->output.next &&
           !output->file.is_device && !output->most_data_bytes;
}

const lp_os_file *lp_file_output_file(const lp_file_output *output) {
    return &output->file;
}

lp_writer_totals lp_file_output_totals(const lp_file_output *output) {
    return output->writer ? lp_writer_get_totals(output->writer) : output->totals;
}

int lp_file_output_close(lp_file_output *output, lp_writer_totals *totals) {
    if (output->writer)
        end_file(output);
    *totals = output->totals;
    int error = output->error;
    lp_free(output);
    return error;
}

int lp_source_record_to(lp_source *source, const lp_os_file *file, uint64_t recording_id) {
    lp_file_identity identity = {source->now, recording_id};
    source->whole_file = lp_file_output_open(source->drain, file, &identity);
    if (source->whole_file)
        lp_file_output_follow(source->whole_file, &source->pool->settings);
    return source->whole_file ? 0 : ENOMEM;
}

int lp_close_source_file(lp_file_output **file, uint64_t *records) {
    if (!*file)
        return ENOENT;
    lp_writer_totals totals;
    int error = lp_file_output_close(*file, &totals);
    *file = NULL;
    *records = lp_record_count(totals);
    return error;
}
